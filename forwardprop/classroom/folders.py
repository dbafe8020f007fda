"""Tell students' own folders from the folders that hold several students.

In doubt a folder is split, since an extra row loses less than a missing one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from ..grading.exercises import STARTER
from ..grading.grader import answers_in, decode
from .archive import Entry, Parts
from .platforms import ANSWER, Owner, Tag, engine_of

CODE = re.compile(r"(?!test).*\.(py|ipynb)", re.I)
NOT_A_NAME = re.compile(
    r"(my_)?(scalar|vectorized)|(v|version|attempt|try|part)[ _-]?\d+"
    r"|(backups?|old|new|copy|src|draft|final)[ _-]?\d*",
    re.I,
)
STARTERS = answers_in(STARTER).values()

# Each folder that holds students, and what to put in front of their names.
Classes = dict[Parts, str]


def started(entry: Entry) -> bool:
    """Is it an answer file, with more in it than was handed out?"""
    text = decode(entry.content or b"").strip()
    return not any(starter.startswith(text) for starter in STARTERS)


class Tree:
    """The folders that lead to some files."""

    def __init__(self, files: Iterable[Entry]) -> None:
        self.holders = {file.parts[:-1] for file in files}
        self.below: dict[Parts, set[Parts]] = defaultdict(set)
        for folder in self.holders:
            for depth in range(len(folder)):
                self.below[folder[:depth]].add(folder[: depth + 1])

    def named(self, folder: Parts) -> list[Parts]:
        """The subfolders that could be students'."""
        return [
            f for f in self.below[folder] if not NOT_A_NAME.fullmatch(f[-1])
        ]

    def people(self, folder: Parts, copies: bool = False) -> int:
        """How many it holds at least. With `copies`, hw (1) is hw again."""
        named = self.named(folder)
        names = [f[-1].removesuffix(".zip") for f in named]
        if copies and names:
            copy = re.compile(re.escape(min(names, key=len)) + r"($|[\W_])")
            names = [name for name in names if not copy.match(name)] + [""]
        inner = named if folder in self.holders else self.below[folder]
        return max([len(names), *(self.people(f, copies) for f in inner)])


def class_folders(entries: list[Entry], tags: list[Tag | None]) -> Classes:
    """The download, its wrappers and its sections. One student's has none."""
    found = {
        tag.above[:depth]: ""
        for tag in filter(None, tags)
        for depth in range(len(tag.above) + 1)
    }
    plain = [entry for entry, tag in zip(entries, tags) if not tag]
    answers = defaultdict(list)  # by engine, as each can have its own folder
    for entry in plain:
        kit = entry.parts[-3:-1] == STARTER.parts[-2:]  # in a copy of the kit
        if not kit and (engine := engine_of(entry.parts[-1])):
            answers[engine].append(entry)
    engines = [Tree(files) for files in answers.values()]
    work = Tree(chain(*answers.values()))
    code = Tree(entry for entry in plain if CODE.fullmatch(entry.parts[-1]))
    if () in work.holders:
        code = work

    def size(folder: Parts) -> int:
        return max((e.people(folder, copies=True) for e in engines), default=0)

    def step_into(folder: Parts, prefix: str, top: bool) -> None:
        """`top` says that only wrappers lie above the folder."""
        found.setdefault(folder, prefix)
        inner = code.below[folder]
        # At the top, subfolders that all look like sections are sections.
        alike = top and all(
            code.people(f) > 1 and f not in work.holders for f in inner
        )
        # Else it takes several people's answers, or most of the class nearby.
        sizes = {f: size(f) for f in work.below[folder]}
        inside = sum(n for n in sizes.values() if n > 1)
        outside = sum(n < 2 for n in sizes.values())
        wrapper = top and len(inner) == 1
        for f in inner:
            several = sizes.get(f, 0) > 1
            nearby = inside > outside and f not in code.holders
            if alike or f in found or (several and inside > 2 * outside):
                step_into(f, prefix, wrapper)
            elif several or (nearby and len(code.named(f)) == 1):
                step_into(f, f"{prefix}{f[-1]}/", wrapper)

    folders = any(entry.folder or entry.parts[1:] for entry in plain)
    if found or code.named(()) or size(()) > 1:
        step_into((), "", top=True)
    elif folders and not code.holders:
        found[()] = ""
    return found


def plain_owner(entry: Entry, classes: Classes, title: str) -> Owner | None:
    """The student's folder that it lies in, if any."""
    depth = 0
    while depth < len(entry.parts) and entry.parts[:depth] in classes:
        depth += 1
    folder = entry.parts[:depth]
    if folder == entry.parts and not entry.folder:  # loose among the students
        if not (ANSWER.match(folder[-1]) and started(entry)):
            return None
        folder = folder[:-1]
    name = re.sub(r"(?i)\.zip$", "", folder[-1]) if folder else title
    return Owner(classes.get(folder[:-1], "") + name, folder=folder)
