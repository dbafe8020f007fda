"""Gather each student's files, and choose the two that are the answers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import ENGINES, InputError
from ..grading.grader import decode
from .archive import Archive, Entry
from .folders import class_folders, plain_owner, started
from .platforms import ANSWER, Owner, engine_of, tags_of

HANDED_OUT = re.compile(
    r"test_exercises\.py|pytest\.ini|README\.md|neural_network_\w+\.mat"
    r"|conftest\.py|lesson\.html"
)
LOOSE = "This row is for answers that lie loose, beside the folders."


@dataclass
class File:
    entry: Entry
    name: str  # without what a platform put in front
    upload: int = 0
    late: bool = False


@dataclass
class Submission:
    name: str
    id: str | None
    layout: str
    notes: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)


def find(path: Path) -> tuple[list[Submission], list[str]]:
    """Every submission, in order of name, and notes on what is nobody's."""
    entries = Archive(path, ANSWER).entries()
    tags = tags_of(entries)
    classes = class_folders(entries, tags)
    title = path.resolve().name if path.is_dir() else path.stem
    found: dict[Owner, list[File]] = {}
    strays = []
    for entry, tag in zip(entries, tags):
        file = File(entry, entry.parts[-1])
        if tag:
            named = tag.file if entry.parts[:-1] == tag.above else file.name
            file = File(entry, named, tag.upload, tag.late)
            found.setdefault(tag.owner, []).append(file)
        elif entry.parts in classes:
            continue
        elif owner := plain_owner(entry, classes, title):
            found.setdefault(owner, []).append(file)
        else:
            why = entry.problem or "it is in no student's folder"
            strays.append(f"Not used: {entry.path}, as {why}.")
    students = []
    namesakes = Counter(owner.name for owner in found)
    for owner, files in found.items():
        names = {file.name for file in files}
        marks = {"grades.csv", "results.json", "summary.txt"} <= names
        if marks and not owner.id and not any(map(ANSWER.match, names)):
            strays.append(f"Not used: {owner.name}, as it holds earlier marks.")
        else:
            students.append(submission(owner, files))
            if not owner.id and owner.folder in classes:
                students[-1].notes.insert(0, LOOSE)
            if namesakes[owner.name] > 1 and owner.folder:
                students[-1].notes.insert(0, f"From {'/'.join(owner.folder)}.")
    if not students:
        raise InputError(
            f"{path} holds no submissions. Give a student's folder, a folder "
            "of those, or the zip from Canvas or Moodle."
        )
    return sorted(
        students, key=lambda s: (s.name.casefold(), s.id or "")
    ), strays


def submission(owner: Owner, files: list[File]) -> Submission:
    student = Submission(owner.name, owner.id, owner.layout)
    if any(file.late for file in files):
        student.notes.append("Late.")
    for engine in ENGINES:
        copies = [
            file
            for file in files
            if engine_of(file.name) == engine and file.entry.content is not None
        ]
        if not copies:
            student.notes.append(f"Missing: my_{engine}.py.")
            continue
        used, reason = best(copies)
        student.answers[engine] = decode(used.content or b"")
        if rest := [c.entry.path for c in copies if c.entry is not used]:
            student.notes.append(
                f"Used {used.path} as {reason}, and not {', '.join(rest)}."
            )
    for file in files:
        entry, why = file.entry, file.entry.problem
        known = ANSWER.match(file.name) or HANDED_OUT.fullmatch(file.name)
        if why or not (known or entry.folder):
            why = why or "it is not named my_scalar.py or my_vectorized.py"
            student.notes.append(f"Not used: {entry.path}, as {why}.")
    return student


def best(copies: list[File]) -> tuple[Entry, str]:
    """The copy to mark, and the first rule that left it alone on top."""

    def numbers(copy: File) -> list[int]:
        found = re.findall(r"[(-](\d{1,4})(?=\)?\.\w+(?:/|$))", copy.entry.path)
        return [*map(int, found)]

    def rules() -> Iterator[tuple[str, Callable[[File], Any]]]:
        yield "the one that was worked on", lambda c: started(c.entry)
        yield "the latest", lambda c: c.upload
        yield "the nearest to the top folder", lambda c: -len(c.entry.parts)
        # Files downloaded together get nearly one time, which says nothing.
        newest = max(c.entry.modified for c in copies)  # of those still left
        yield "the latest", lambda c: c.entry.modified >= newest - 60
        yield "the latest", lambda c: (numbers(c), c.entry.modified)
        yield "the last by name", lambda c: c.entry.path

    for reason, rule in rules():
        ranks = list(map(rule, copies))
        top = max(ranks)
        copies = [copy for copy, rank in zip(copies, ranks) if rank == top]
        if len(copies) == 1:
            return copies[0].entry, reason
    return copies[-1].entry, "the last in the zip"
