"""Read whose a file is from the name that a teaching platform gave it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"
ANONYMOUS = "Anonymous"  # Canvas with hidden names, whose ids are not user ids

# The numbers in a name such as bo_2026_10_hw.zip are a date, and not ids.
DATE = r"(20\d\d_\d\d?|\d\d?_\d\d?_20\d\d)[_.]"
UPLOAD = r"(_(?P<upload>[1-9]\d*)|(?=_(text|link)\.html$))_(?P<file>.+)"
PATTERNS = {  # the first that fits a name decides
    MOODLE: r"(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+"
    r"_?(?P<file>.*)",
    # The word before the time is "attempt" in the language of the course.
    BLACKBOARD: r"(?P<name>.+?_(?P<id>[^_]+))_[^_\d]+"
    r"_(?P<upload>\d{4}(-\d\d){5})(_(?P<file>.*)|\.txt)",
    ANONYMOUS: rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+){UPLOAD}",
    CANVAS: r"(?P<name>[^\s.@]*?)(?P<late>_LATE|[_-]late)?"
    rf"_(?!{DATE})(?P<id>[1-9]\d*){UPLOAD}",
}
SMALL = 100  # people number teams and homework below this, and Canvas above
Names = Collection[str]


class Owner(NamedTuple):
    name: str
    id: str | None = None
    platform: str | None = None

    @property
    def key(self) -> tuple[str | None, str]:
        """The same for one student in every run."""
        return self.platform, (self.id or self.name.split("/")[0]).casefold()


class Tag(NamedTuple):
    owner: Owner
    upload: int  # Canvas's attachment id, or the time of a Blackboard attempt
    file: str  # the name that the student gave it
    late: bool  # by the platform's own due date


def tag_of(name: str) -> Tag | None:
    for platform, pattern in PATTERNS.items():
        if match := re.fullmatch(pattern, name):
            said = {"upload": "", "late": ""} | match.groupdict("")
            owner = Owner(said["name"], said["id"] or None, platform)
            upload = int(said["upload"].replace("-", "") or 0)
            return Tag(owner, upload, said["file"], bool(said["late"]))
    return None


def tags_of(folder: dict[str, set[str]], ids: Names) -> dict[str, Tag]:
    """A folder's names as one platform's download, or nothing if it is none.

    Each name comes with the engines whose answers it holds.
    """
    tags = {name: tag for name in folder if (tag := tag_of(name))}
    counts = Counter(tag.owner.platform for tag in tags.values())
    platform = max(PATTERNS, key=lambda each: counts[each])
    tags = {n: tag for n, tag in tags.items() if tag.owner.platform == platform}
    if platform != CANVAS:
        return tags
    tags = with_groups(tags, ids)
    # Canvas counts its uploads up, so among large numbers a small one is not
    # its own. It is in a name such as ann_hw_3_1_my_scalar.py.
    if any(tag.upload >= 10 * SMALL for tag in tags.values()):
        tags = {n: tag for n, tag in tags.items() if not 0 < tag.upload < SMALL}
    files = {
        n: tag for n, tag in tags.items() if "." in n or tag.owner.id in ids
    }
    return tags if files and is_canvas(files, folder, ids) else {}


def is_canvas(
    tags: dict[str, Tag], folder: dict[str, set[str]], ids: Names
) -> bool:
    """People's own names, such as hw_3_1_my_scalar.py, can fit its pattern."""
    if any(tag.late for tag in tags.values()):
        return True
    own = {*tags, *(name.rpartition(".")[0] for name in tags)}  # or unpacked
    others = [name for name in folder if folder[name] and name not in own]
    answers = [engine for name in tags for engine in folder[name]]
    if others and len(others) >= sum(bool(folder[name]) for name in tags):
        return False
    users = {tag.owner.id for tag in tags.values()}
    uploads = {tag.upload or SMALL for tag in tags.values()}  # text has no id
    has_repeats = len(uploads) < len(tags) or len(set(answers)) < len(answers)
    if len(users) == 1 and users.isdisjoint(ids) and has_repeats:
        return False  # as in lab_3_<student number>_my_scalar.py
    return max(uploads) >= SMALL or (len(users) > 1 and len(uploads) > 1)


def with_groups(tags: dict[str, Tag], ids: Names) -> dict[str, Tag]:
    """team_1_4711_9100_my_scalar.py is user 4711's, in the group team_1, or is
    user 1's file 9100_my_scalar.py."""
    readings = {name: [tag] for name, tag in tags.items()}  # likeliest first
    for name, (owner, upload, file, late) in tags.items():
        if not late and (match := re.fullmatch(r"([1-9]\d*)_(.+)", file)):
            team = Owner(f"{owner.name}_{owner.id}", str(upload), CANVAS)
            tag = Tag(team, int(match[1]), match[2], False)
            is_likely = int(owner.id or 0) < SMALL and upload < tag.upload
            readings[name].insert(0 if is_likely else 1, tag)
    possible = set(chain(*readings.values()))
    uses = Counter((tag.owner.name, tag.upload) for tag in possible)

    def evidence(tag: Tag) -> tuple[bool, bool]:
        """Canvas never gives two files one attachment id."""
        return uses[tag.owner.name, tag.upload] == 1, tag.owner.id in ids

    return {name: max(own, key=evidence) for name, own in readings.items()}


def on_blackboard(owner: Owner, receipt: str, ids: Names) -> Owner:
    """A username can have _ in it, so a file's name does not show its start.
    The receipt does, with a first line like `Name: Ann Lee (a_lee)`."""
    match = re.match(r".+?: (.+) \((\S+)\)\s*$", receipt[:500], re.M)
    if match and owner.name.endswith(f"_{match[2]}"):
        return Owner(match[1], match[2], BLACKBOARD)
    # With no receipt, it is the longest known username that ends the name.
    fits = [id for id in ids if owner.name.casefold().endswith(f"_{id}")]
    username = owner.name[-max(map(len, [owner.id or "", *fits])) :]
    return Owner(username, username, BLACKBOARD)


def attachment_among(tags: Iterable[Tag | None]) -> int:
    """Canvas renames feedback to an upload's name, so a text file's is best."""
    uploads = {tag.upload: tag.file.lower() for tag in tags if tag}
    texts = [n for n, file in uploads.items() if file.endswith((".py", ".txt"))]
    return max(texts or uploads, default=0)
