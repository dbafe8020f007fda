"""Gather each student's files, and choose the two that are the answers."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .. import ENGINES, InputError
from ..grading.grader import decode
from .archive import Archive, Entry
from .owners import ANSWER, Owner, class_folders, plain_owner, tags_of

HANDED_OUT = re.compile(
    r"test_exercises\.py|pytest\.ini|README\.md|neural_network_\w+\.mat"
    r"|lesson\.html"
)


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
            named = (
                tag.file if entry.parts[tag.depth + 1 :] == () else file.name
            )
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
            if (match := ANSWER.match(file.name))
            and match[1].lower() == engine
            and file.entry.content is not None
        ]
        if not copies:
            student.notes.append(f"Missing: my_{engine}.py.")
            continue
        used = latest(copies).entry
        student.answers[engine] = decode(used.content or b"")
        if rest := [c.entry.path for c in copies if c.entry is not used]:
            student.notes.append(
                f"Used {used.path} as the latest, and not {', '.join(rest)}."
            )
    for file in files:
        entry, why = file.entry, file.entry.problem
        known = ANSWER.match(file.name) or HANDED_OUT.fullmatch(file.name)
        if why or not (known or entry.folder):
            why = why or "it is not named my_scalar.py or my_vectorized.py"
            student.notes.append(f"Not used: {entry.path}, as {why}.")
    return student


def latest(copies: list[File]) -> File:
    """The last upload, then the shallowest copy, then the newest."""
    best = max((c.upload, -len(c.entry.parts)) for c in copies)
    top = [c for c in copies if (c.upload, -len(c.entry.parts)) == best]
    # Files downloaded together get nearly one time, which says nothing.
    newest = max(c.entry.modified for c in top) - 60

    def order(copy: File) -> tuple[list[int], float, str]:
        numbers = re.findall(
            r"[(-](\d{1,4})(?=\)?\.\w+(?:/|$))", copy.entry.path
        )
        return [*map(int, numbers)], copy.entry.modified, copy.entry.path

    return max((c for c in top if c.entry.modified >= newest), key=order)
