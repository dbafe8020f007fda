"""Read whose a file is from the name that a teaching platform gave it."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable
from typing import NamedTuple

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"
ANONYMOUS = "Anonymous"  # Canvas with hidden names, whose ids are not user ids

# The numbers in a name such as bo_2026_10_hw.zip are a date, and not ids.
DATE = r"(20\d\d_\d\d?|\d\d?_\d\d?_20\d\d)[_.]"
UPLOAD = r"(_(?P<upload>[1-9]\d*)|(?=_(text|link)\.html$))_(?P<file>.*\..+)"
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


def tags_of(
    names: Collection[str], work: Collection[str], ids: Container[str]
) -> dict[str, Tag]:
    """A folder's names as one platform's download, or nothing if it is none.

    People's own names, such as hw_3_1_my_scalar.py, can look like Canvas's. So
    most of the names that hold `work` must fit that pattern.
    """
    tags = {name: tag for name in names if (tag := tag_of(name))}
    for platform in MOODLE, BLACKBOARD, ANONYMOUS:
        own = {n: t for n, t in tags.items() if t.owner.platform == platform}
        if own:
            return own
    readings = [*tags.values(), *filter(None, map(as_group, tags.values()))]
    # Canvas never gives two files one attachment id.
    uses = Counter((tag.owner.name, tag.upload) for tag in readings)
    shared = {upload for upload, count in uses.items() if count > 1}
    tags = {name: regrouped(tag, shared, ids) for name, tag in tags.items()}
    most_fit = not work or 2 * len(tags.keys() & work) > len(work)
    for tag in tags.values():
        is_real = tag.owner.id in ids or not 0 < tag.upload < SMALL
        if tag.late or (most_fit and is_real):
            return tags
    return {}


def regrouped(
    tag: Tag, shared: Container[tuple[str, int]], ids: Container[str]
) -> Tag:
    """team_1_4711_9100_my_scalar.py is user 4711's, in the group team_1, or is
    user 1's file 9100_my_scalar.py. The first test that fits only one wins."""
    group = as_group(tag)
    if not group:
        return tag
    if (tag.owner.name, tag.upload) in shared:
        return group
    if (group.owner.name, group.upload) in shared:
        return tag
    if (tag.owner.id in ids) != (group.owner.id in ids):
        return group if group.owner.id in ids else tag
    is_small = int(tag.owner.id or 0) < SMALL
    return group if is_small and tag.upload < group.upload else tag


def as_group(tag: Tag) -> Tag | None:
    """The reading in which the first number is a part of the name."""
    match = re.fullmatch(r"([1-9]\d*)_(.+)", tag.file)
    if not match or tag.late:
        return None
    owner = Owner(f"{tag.owner.name}_{tag.owner.id}", str(tag.upload), CANVAS)
    return Tag(owner, int(match[1]), match[2], False)


def on_blackboard(
    owner: Owner, texts: list[bytes], ids: Collection[str]
) -> Owner:
    """A username can have _ in it, so a file's name does not show its start.
    The receipt does, with a first line like `Name: Ann Lee (a_lee)`."""
    text = b"".join(texts)[:500].decode(errors="replace")
    match = re.match(r".+?: (.+) \((\S+)\)\s*$", text, re.M)
    if match and owner.name.endswith(f"_{match[2]}"):
        return Owner(match[1], match[2], BLACKBOARD)
    # With no receipt, it is the longest known username that ends the name.
    fits = [id for id in ids if owner.name.casefold().endswith(f"_{id}")]
    length = max(len(id) for id in [owner.id or "", *fits])
    username = owner.name[-length:]
    return Owner(username, username, BLACKBOARD)


def attachment_among(tags: Iterable[Tag | None]) -> int:
    """Canvas renames feedback to an upload's name, so a text file's is best."""
    uploads = {tag.upload: tag.file.lower() for tag in tags if tag}
    texts = [n for n, file in uploads.items() if file.endswith((".py", ".txt"))]
    return max(texts or uploads, default=0)


def tags_in_paths(paths: Iterable[str]) -> list[Tag]:
    """The first name in each path that a platform wrote."""
    found = []
    for path in paths:
        found += [tag for name in path.split("/") if (tag := tag_of(name))][:1]
    return found
