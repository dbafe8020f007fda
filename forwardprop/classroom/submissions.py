"""Work out whose each file is, and which two are that student's answers."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import InputError
from ..grading.exercises import ENGINES
from ..grading.grader import decode
from .archive import MAX_ANSWER, Archive, Entry

CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
LAYOUTS = [
    (
        "Moodle",
        r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    ),
    (
        "Canvas",
        r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z\d]+)" + CANVAS_FILE,
    ),
    (
        "Canvas",
        r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)" + CANVAS_FILE,
    ),
]
# Browsers add " (1)" to a second copy; Canvas adds "-1" or a UUID.
ANSWER = re.compile(
    r"my_(scalar|vectorized)(?: ?\(\d+\)|-\d+|-?[\da-f-]{36})*\.py",
    re.IGNORECASE,
)
HANDED_OUT = re.compile(
    r"test_exercises\.py|pytest\.ini|README\.md|neural_network_\w+\.mat|lesson\.html"
)


@dataclass
class Candidate:
    entry: Entry
    upload: int  # Canvas numbers its uploads in order
    copy: list[int]  # the numbers in a name like my_scalar (2).py
    source: str


@dataclass
class Submission:
    name: str
    id: str | None = None
    layout: str = "plain"
    notes: list[str] = field(default_factory=list)
    candidates: dict[str, list[Candidate]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)


def platform(entry: Entry) -> tuple[str, dict[str, str]] | None:
    """The platform that made this top-level name, and what the name says."""
    for layout, pattern in LAYOUTS:
        match = re.fullmatch(pattern, entry.parts[0])
        if match and (layout == "Moodle" or not in_a_folder(entry)):
            return layout, match.groupdict("")
    return None


def in_a_folder(entry: Entry) -> bool:
    return len(entry.parts) > 1 or not (entry.open or entry.problem)


def is_zip(entry: Entry) -> bool:
    return entry.path.lower().endswith(".zip")


def holds_work(entry: Entry) -> bool:
    return is_zip(entry) or bool(ANSWER.search(entry.parts[-1]))


def unwrap(entries: list[Entry], name: str) -> tuple[list[Entry], str]:
    """Step into a folder that only wraps the whole class."""
    while len({e.parts[0] for e in entries}) == 1 and not platform(entries[0]):
        inner = [replace(e, parts=e.parts[1:]) for e in entries if e.parts[1:]]
        owners = {e.parts[0] for e in inner if holds_work(e)}
        alone = any(ANSWER.fullmatch(owner) for owner in owners)
        if (alone or len(owners) < 2) and not any(map(platform, inner)):
            break
        entries, name = inner, entries[0].parts[0]
    return entries, name


def find(path: Path) -> tuple[list[Submission], list[str]]:
    """Every submission, in order of name, and the files that are nobody's."""
    found: dict[tuple[str, str], Submission] = {}
    strays = []
    with Archive(path) as archive:
        title = path.resolve().name if path.is_dir() else path.stem
        entries, title = unwrap(list(archive.entries()), title)
        loose = any(ANSWER.fullmatch(e.parts[0]) for e in entries)
        others = [
            e for e in entries if in_a_folder(e) or is_zip(e) or platform(e)
        ]
        # With answers at the top, it is a class only if others have some too.
        owners = {e.parts[0] for e in others if holds_work(e)}
        is_class = bool(owners if loose else others)
        for entry in entries:
            top, upload, file = entry.parts[0], 0, entry.parts[-1]
            if said := platform(entry):
                layout, fields = said
                new = Submission(
                    fields["name"] or "unnamed", fields["id"], layout
                )
                upload = int(fields.get("upload") or 0)
                file = file if entry.parts[1:] else fields["file"] or file
            elif is_class and (in_a_folder(entry) or is_zip(entry)):
                new = Submission(top if in_a_folder(entry) else top[:-4])
            elif is_class and not ANSWER.fullmatch(top):
                why = entry.problem or "it is in no student's folder"
                strays.append(f"Not used: {top}, as {why}.")
                continue
            else:
                new, top = Submission(title), ""
            student = found.setdefault((new.layout, new.id or top), new)
            if said and said[1].get("late") and "Late." not in student.notes:
                student.notes.append("Late.")
            for each in archive.expand(entry):
                name = file if each is entry else each.parts[-1]
                consider(archive, student, each, name, upload)
    if not found:
        raise InputError(
            f"{path} holds no submissions. Give a student's folder, a folder "
            "of those, or the zip from Canvas or Moodle."
        )
    for student in found.values():
        choose(student)
    return sorted(
        found.values(), key=lambda s: (s.name.casefold(), s.id or "")
    ), strays


def consider(
    archive: Archive, student: Submission, entry: Entry, name: str, upload: int
) -> None:
    if entry.open and not entry.problem:
        if match := ANSWER.fullmatch(name):
            if (content := archive.read(entry, MAX_ANSWER)) is not None:
                entry.open = None  # lets go of the zip that held it
                copy = re.findall(r"[(-](\d{1,4})(?=[).])", name)
                student.candidates.setdefault(match[1].lower(), []).append(
                    Candidate(
                        entry, upload, list(map(int, copy)), decode(content)
                    )
                )
        elif not HANDED_OUT.fullmatch(name):
            entry.problem = "it is not named my_scalar.py or my_vectorized.py"
    if entry.problem:
        student.notes.append(f"Not used: {entry.path}, as {entry.problem}.")


def choose(student: Submission) -> None:
    """Take the latest upload, then the shallowest copy, then the newest."""
    for engine in ENGINES:
        every = student.candidates.pop(engine, [])
        if not every:
            student.notes.insert(0, f"Missing: my_{engine}.py.")
            continue
        best = max((c.upload, -len(c.entry.parts)) for c in every)
        top = [c for c in every if (c.upload, -len(c.entry.parts)) == best]
        # Files downloaded together get nearly one time, which says nothing.
        newest = max(c.entry.modified for c in top) - 60
        used = max(
            (c for c in top if c.entry.modified >= newest),
            key=lambda c: (c.copy, c.entry.modified, c.entry.path),
        )
        student.answers[engine] = used.source
        if len(every) > 1:
            rest = ", ".join(c.entry.path for c in every if c is not used)
            student.notes.append(
                f"Used {used.entry.path} as the latest, and not {rest}."
            )
