"""Choose the files to mark in one student's work, and ask of the others
whether they could hold an exercise that lost marks.

The choice never depends on which file would score better.
"""

import re

from ..messages import say
from .entries import CODE, FROM_START, HISTORY, Entry, paths_of
from .marks import Student
from .platforms import BLACKBOARD

DATA = re.compile(r"(?i)\.(mat|np[yz]|csv|toml|ini|cfg|json|pyc|db|DS_Store)$")
TOOL = re.compile(r"(^|/)(\.|venv/|env/)")  # hidden, or a virtual environment
# These go with code, and stand in its place only if there is none.
BESIDE_CODE = re.compile(r"(?i)report|报告|\.(png|jpe?g|gif|svg|txt|md)$|^$")


class Answers:
    def __init__(self, student: Student) -> None:
        self.student = student
        self.entries = [
            e for e in student.entries if e.name or e.problem or e.content
        ]
        self.chosen: dict[str, Entry] = {}  # by engine
        self.helpers: dict[str, Entry] = {}  # by module name
        self.settled: set[Entry] = set()  # marked, or copies of what is marked
        for engine in student.rubric.engines:
            self.choose(engine)
        for answer in self.chosen.values():
            self.add_helpers(answer, answer.parts[:-1])

    def choose(self, engine: str) -> None:
        found = [e for e in self.entries if e.engine == engine]
        found = [e for e in found if e.code.text or not e.problem]
        if all(entry.is_blank for entry in found):  # try names like hw3.py
            unnamed = [
                e for e in self.entries if not e.engine and e.has_exercises
            ]
            found += [entry for entry in unnamed if entry.style == engine]
        if not found:
            return
        best = self.best_of(found) if len(found) > 1 else found
        used = min(best, key=lambda e: (len(e.parts), len(e.name), e.path))
        self.chosen[engine] = used
        self.settled |= {e for e in found if e.code.text == used.code.text}
        said = {"path": used.path, "engine": engine}
        if rivals := [entry for entry in best if self.is_rival(entry, used)]:
            paths = paths_of([used, *rivals])
            self.student.doubts.append(
                say("review.copies", paths=paths, **said)
            )
        if not used.engine:
            self.student.doubts.append(say("review.name", **said))
        elif used.signature or len(found) > 1:
            self.student.notes.append(say("feedback.used", **said))

    def best_of(self, found: list[Entry]) -> list[Entry]:
        """Work beats a starter or a script, and a later upload wins."""
        imported = {module for entry in found for module in entry.imports}
        claims = {
            entry: (
                not entry.is_blank,
                CODE.sub("", entry.name) not in imported or not entry.signature,
                entry.has_exercises or not entry.signature,
                not HISTORY.search(entry.path),
            )
            for entry in found
        }
        best = [e for e in found if claims[e] == max(claims.values())]
        replaced = {e for e in best for new in best if self.replaces(new, e)}
        self.settled |= replaced | {e for e in found if HISTORY.search(e.path)}
        return [entry for entry in best if entry not in replaced]

    def replaces(self, new: Entry, old: Entry) -> bool:
        """A Blackboard attempt is whole, but Canvas numbers each file."""
        is_attempt = self.student.owner.platform == BLACKBOARD
        same_name = new.first_path.lower() == old.first_path.lower()
        return new.upload > old.upload and (is_attempt or same_name)

    def is_rival(self, entry: Entry, used: Entry) -> bool:
        """Has it as good a claim, or could it be another student's?"""
        if entry.is_blank:
            return False
        is_apart = entry.parts[: len(used.parts) - 1] != used.parts[:-1]
        signatures = {entry.signature, used.signature} - {""}
        if not self.student.owner.id and (is_apart or len(signatures) > 1):
            return True
        is_level = is_apart or len(entry.parts) == len(used.parts)
        return is_level and entry.code.text != used.code.text

    def add_helpers(self, user: Entry, folder: list[str]) -> None:
        """The student's own modules that an answer imports, directly or not."""
        for entry in sorted(self.entries, key=lambda entry: -entry.upload):
            path = entry.first_path.split("/")[len(folder) :]
            module = re.sub(r"(\.__init__)?\.py$", "", ".".join(path))
            is_beside = entry.parts[: len(folder)] == folder
            is_module = entry.name.endswith(".py") and entry.signature
            if is_beside and is_module and module in user.imports:
                self.settled.add(entry)
                if module not in self.helpers:
                    self.helpers[module] = entry
                    self.add_helpers(entry, folder)

    def unused(self) -> list[Entry]:
        """What is not marked, apart from what no student writes by hand."""
        return [
            entry
            for entry in self.entries
            if entry not in self.settled
            if entry.has_exercises
            or entry.engine
            or not (
                entry.name in FROM_START
                or DATA.search(entry.name)
                or TOOL.search("/".join(entry.parts))
                or (self.chosen and not entry.name and not entry.problem)
            )
        ]

    def could_hold(self, entry: Entry, exercise: str) -> bool:
        engine, function = exercise.split(".")
        used = self.chosen.get(engine)
        if entry is used:
            return False
        if entry.engine not in (engine, None) or entry in self.settled:
            # It is the other answer, unless the two names were swapped.
            fits = entry.style == engine and function in entry.functions
            return fits and not (used and used.style == engine)
        if function in entry.functions or entry.problem:
            return True
        if BESIDE_CODE.search(entry.name) or CODE.search(entry.name):
            is_starter = entry.engine and entry.is_blank
            return not is_starter and (not used or used.is_blank)
        return True
