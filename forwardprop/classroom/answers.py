"""Choose the files to mark in one student's work, and ask of the others
whether they could hold an exercise that lost marks.

The choice never depends on which file would score better.
"""

import re

from ..learner.folder import NOT_HELPERS
from ..messages import say
from .entries import CODE, FROM_START, HISTORY, Entry, paths_of
from .marks import Student
from .platforms import BLACKBOARD

# Data, settings, hidden files, and a virtual environment.
NOT_WRITING = re.compile(
    r"(?i)\.(mat|np[yz]|csv|toml|ini|cfg|db)$|(^|/)(\.|v?env/)"
)
# These go with an answer, and can stand in its place only if there is none.
BESIDE_CODE = re.compile(r"(?i)report|报告|\.(png|jpe?g|gif|svg|md)$|^$")


class Answers:
    def __init__(self, student: Student) -> None:
        self.student = student
        self.entries = [e for e in student.entries if not e.is_folder]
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
            others = [e for e in self.entries if not e.engine]
            found += [e for e in others if e.answers and e.style == engine]
        if not found:
            return
        best = self.best_of(found) if len(found) > 1 else found
        used = min(best, key=lambda e: (len(e.parts), len(e.name), e.path))
        self.chosen[engine] = used
        self.settled |= {e for e in found if e.code.text == used.code.text}
        if rivals := [entry for entry in best if self.is_rival(entry, used)]:
            paths = paths_of([used, *rivals])
            self.student.doubt("copies", paths=paths, engine=engine)
        if not used.engine:
            self.student.doubt("name", path=used.path, engine=engine)
        elif used.signature or len(found) > 1:
            note = say("feedback.used", path=used.path, engine=engine)
            self.student.notes.append(note)

    def best_of(self, found: list[Entry]) -> list[Entry]:
        """Work beats a starter or a script, and a later upload wins."""
        imported = {module for entry in found for module in entry.imports}

        def claim(entry: Entry) -> tuple[bool, ...]:
            is_usual, is_old = not entry.signature, HISTORY.search(entry.path)
            is_helper = entry.module_in(entry.parts[:-1]) in imported
            is_answer = entry.answers and not is_helper
            return not entry.is_blank, is_usual or is_answer, not is_old

        most = max(map(claim, found))
        best = [entry for entry in found if claim(entry) == most]
        last = {self.slot(e): e for e in sorted(best, key=lambda e: e.upload)}
        self.settled |= {e for e in found if HISTORY.search(e.path)}
        return [e for e in best if e.upload == last[self.slot(e)].upload]

    def slot(self, entry: Entry) -> str:
        """A later upload replaces the one in its slot. A Blackboard attempt
        replaces files of any name, but Canvas numbers each file."""
        is_attempt = self.student.owner.platform == BLACKBOARD
        return "" if is_attempt else entry.first_path.lower()

    def is_rival(self, entry: Entry, used: Entry) -> bool:
        """Has it as good a claim, or could it be another student's?"""
        is_apart = entry.parts[: len(used.parts) - 1] != used.parts[:-1]
        signatures = {entry.signature, used.signature} - {""}
        if not self.student.owner.id and (is_apart or len(signatures) > 1):
            return not entry.is_blank
        is_level = is_apart or len(entry.parts) == len(used.parts)
        return is_level and entry not in self.settled and not entry.is_blank

    def add_helpers(self, user: Entry, folder: list[str]) -> None:
        """The student's own modules that an answer imports, directly or not."""
        for entry in sorted(self.entries, key=lambda entry: -entry.upload):
            module = entry.module_in(folder)
            if module and module in user.imports - NOT_HELPERS:
                self.settled.add(entry)
                if module not in self.helpers:
                    self.helpers[module] = entry
                    self.add_helpers(entry, folder)

    def unused(self) -> list[Entry]:
        """What is not marked, and may be the student's own writing."""
        last = max((e.upload for e in self.chosen.values()), default=0)
        found = []
        for entry in self.entries:
            is_receipt = not (entry.name or entry.problem)
            is_known = entry.name in FROM_START
            is_known |= is_receipt and entry.upload <= last
            is_known |= bool(NOT_WRITING.search(entry.first_path))
            if not is_known or entry.engine or entry.answers:
                found.append(entry)
        return [entry for entry in found if entry not in self.settled]

    def could_hold(self, entry: Entry, exercise: str) -> bool:
        engine, function = exercise.split(".")
        used = self.chosen.get(engine)
        if entry is used:
            return False
        if entry.engine not in (engine, None) or entry in self.settled:
            # It is an answer already, unless the two names were swapped.
            fits = entry.style == engine and function in entry.functions
            return fits and (not used or used.style != engine)
        work = None if not used or used.is_blank else used
        same_slot = work and self.slot(entry) == self.slot(work)
        if work and same_slot and entry.upload != work.upload:
            return entry.upload > work.upload
        if function in entry.functions or entry.problem:
            return True
        if entry.engine:  # unless it is a starter, a part, or a test
            is_test = f"my_{engine}" in entry.imports
            return not (entry.is_blank or entry.answers or is_test)
        is_beside = BESIDE_CODE.search(entry.name) or CODE.search(entry.name)
        return not (is_beside and work)
