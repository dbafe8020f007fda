"""Work out whose each file is: from a platform's names, or from folders."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from .archive import Entry, Parts

# Browsers add " (1)" to a second copy; Canvas adds "-1" or a UUID.
ANSWER = re.compile(
    r"my_(scalar|vectorized)(?: ?\(\d+\)|-\d+|-?[\da-f-]{36})*\.py$", re.I
)
CODE = re.compile(r"(?!test).*\.(py|ipynb)", re.I)
NOT_A_STUDENT = re.compile(
    r"(my_)?(scalar|vectorized)|backups?|old|copy|src|(v|part) ?\d+", re.I
)
NOT_A_DATE = r"(?!20\d\d_\d\d?_\d\d?(?:_.*)?\.zip)"
UPLOAD = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
LAYOUTS = [
    (
        "Moodle",
        r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    ),
    ("Canvas", r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z\d]+)" + UPLOAD),
    (
        "Canvas",
        rf"(?P<name>.*?)(?P<late>_LATE|_late)?_{NOT_A_DATE}(?P<id>\d+){UPLOAD}",
    ),
]


@dataclass(frozen=True)
class Owner:
    name: str
    id: str | None = None
    layout: str = "plain"
    folder: Parts = ()  # keeps plain namesakes apart


@dataclass
class Tag:
    """What a platform wrote into one part of a path."""

    owner: Owner
    depth: int
    upload: int  # Canvas numbers its uploads in order
    file: str  # the name that the student gave it
    late: bool


def tag_of(entry: Entry) -> Tag | None:
    for depth, part in enumerate(entry.parts):
        for layout, pattern in LAYOUTS:
            if match := re.fullmatch(pattern, part):
                said = match.groupdict("")
                owner = Owner(said["name"] or "unnamed", said["id"], layout)
                upload, late = (
                    int(said.get("upload") or 0),
                    bool(said.get("late")),
                )
                return Tag(owner, depth, upload, said["file"], late)
    return None


def tags_of(entries: list[Entry]) -> list[Tag | None]:
    """Students' own names for folders and zips can look like Canvas's."""
    tags = [tag_of(entry) for entry in entries]
    uploads = {
        (tag.owner, tag.upload, tag.file)
        for tag in tags
        if tag and tag.owner.layout == "Canvas" and "." in (tag.file or ".")
    }
    zips = Counter(u[:2] for u in uploads if u[2].lower().endswith(".zip"))
    real = {u[:2] for u in uploads if zips[u[:2]] < 2}
    return [
        tag
        if tag
        and (tag.owner.layout == "Moodle" or (tag.owner, tag.upload) in real)
        else None
        for tag in tags
    ]


def class_folders(entries: list[Entry], tags: list[Tag | None]) -> set[Parts]:
    """The folders that hold students, such as a wrapper or a section.

    There are none if the whole download is one student's.
    """
    found = {
        entry.parts[:depth]
        for entry, tag in zip(entries, tags)
        if tag
        for depth in range(tag.depth + 1)
    }
    plain = [entry for entry, tag in zip(entries, tags) if not tag]
    answered = {e.parts[:-1] for e in plain if ANSWER.match(e.parts[-1])}
    code = {e.parts[:-1] for e in plain if CODE.fullmatch(e.parts[-1])}
    below: dict[Parts, set[Parts]] = defaultdict(set)  # subfolders with work
    for folder in answered if () in answered else code:
        for depth, name in enumerate(folder):
            if NOT_A_STUDENT.fullmatch(name):
                break
            below[folder[:depth]].add(folder[: depth + 1])

    def holds_students(folder: Parts) -> bool:
        inner = below[folder]
        several = len(inner) > 1 or any(map(holds_students, inner))
        return several and folder not in answered

    level = below[()]
    if level or (not code and any(e.folder or e.parts[1:] for e in plain)):
        found.add(())
    while level and all(map(holds_students, level)):
        found |= level
        level = set().union(*(below[folder] for folder in level))
    return found


def plain_owner(entry: Entry, classes: set[Parts], title: str) -> Owner | None:
    """The student's folder that it lies in, if any."""
    depth = 0
    while depth < len(entry.parts) and entry.parts[:depth] in classes:
        depth += 1
    folder = entry.parts[:depth]
    if folder == entry.parts and not entry.folder:  # loose among the students
        if not ANSWER.match(folder[-1]):
            return None
        folder = folder[:-1]
    name = re.sub(r"(?i)\.zip$", "", folder[-1]) if folder else title
    return Owner(name, folder=folder)
