"""Read whose a file is from the name that Canvas or Moodle gave it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from .archive import Entry, Parts

# Browsers add " (1)" to a second copy; Canvas adds "-1" or a UUID.
ANSWER = re.compile(
    r"my_(scalar|vectorized)(?: ?\(\d+\)|-\d+|-?[\da-f-]{36})*\.py$", re.I
)
WORK = re.compile(r"|.*\.(py|ipynb|zip)", re.I)  # a text entry has no name
DATE = r"(20\d\d_\d\d?_\d\d?|\d\d?_\d\d?_20\d\d)(_.*)?\.zip"
UPLOAD = r"_(?:(?P<upload>\d+)_(?P<file>.*\..+)|(?:text|link)\.html)"
LAYOUTS = [
    (
        "Moodle",
        r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    ),
    ("Canvas", r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z\d]+)" + UPLOAD),
    (
        "Canvas",
        rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?!{DATE})(?P<id>\d+){UPLOAD}",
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
    above: Parts  # the folder that holds that part
    upload: int  # Canvas numbers its uploads in order
    file: str  # the name that the student gave it
    late: bool


def engine_of(name: str) -> str | None:
    """The engine that a file of this name answers, if any."""
    match = ANSWER.match(name)
    return match[1].lower() if match else None


def tag_of(entry: Entry, depth: int) -> Tag | None:
    for layout, pattern in LAYOUTS:
        if match := re.fullmatch(pattern, entry.parts[depth]):
            said = match.groupdict("")
            return Tag(
                Owner(said["name"] or "unnamed", said["id"], layout),
                entry.parts[:depth],
                int(said.get("upload") or 0),
                said["file"],
                bool(said.get("late")),
            )
    return None


def tags_of(entries: list[Entry]) -> list[Tag | None]:
    """Each entry's outermost tag. People's own names for zips and photos can
    look like Canvas's, so all the names in a folder are judged together."""
    found: dict[int, Tag] = {}
    for depth in range(max((len(e.parts) for e in entries), default=0)):
        folders: dict[Parts, dict[int, Tag]] = defaultdict(dict)
        for i, entry in enumerate(entries):
            untagged = i not in found and depth < len(entry.parts)
            if untagged and (tag := tag_of(entry, depth)):
                folders[tag.above][i] = tag
        for tags in folders.values():
            real = is_canvas(tags, entries)
            for i, tag in tags.items():
                if real or tag.owner.layout == "Moodle":
                    found[i] = tag
    return [found.get(i) for i in range(len(entries))]


def is_canvas(tags: dict[int, Tag], entries: list[Entry]) -> bool:
    if any(ANSWER.match(tag.file) for tag in tags.values()):
        return True
    work = {(t.owner, t.file) for t in tags.values() if WORK.fullmatch(t.file)}
    owners = {owner for owner, _ in work}
    if len(owners) > 1:  # unless the shared "id" is a year or a course
        return len({owner.id for owner in owners}) == len(owners)
    # A class of one is the whole download, and has one set of answers.
    return (
        all(i in tags or entry.folder for i, entry in enumerate(entries))
        and sum(file.lower().endswith(".zip") for _, file in work) < 2
        and sum(bool(ANSWER.search(e.parts[-1])) for e in entries) <= 2
    )
