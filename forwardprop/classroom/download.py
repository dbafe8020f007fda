"""Read a folder or a zip as a list of files. A zip inside it is a folder too.

Nothing is unpacked to disk, so no name in a zip can reach outside it.
"""

import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from .. import InputError
from ..messages import say
from .work import Entry

MAX_ENTRIES, MAX_SIZE = 100_000, 10**9  # files, and bytes of unzipped code
MAX_BYTES = {".ipynb": 2 * 10**7, ".zip": 10**8}
MAX_BYTES |= dict.fromkeys([".py", ".txt", ".md"], 10**6)
MAX_INNER, MAX_NESTING = 10_000, 3  # files and depth, for a zip inside it
UTF8_FLAG = 0x800
# Only programs write these, and they can hold thousands of files.
MACHINE_MADE = re.compile(
    r"__MACOSX|__pycache__|\.git|\.(\w+_)?cache|\.DS_Store"
    r"|\.[#~].*|\._(?!\d+_assignsubmission_).*"
)


def is_machine_made(parts: list[str]) -> bool:
    """A student may put an answer in site-packages, so that it imports."""
    package = r"(^|/)site-packages/(?!my_(scalar|vectori))"
    is_package = bool(re.search(package, "/".join(parts)))
    return is_package or any(map(MACHINE_MADE.fullmatch, parts))


def read(path: Path, shown_as: str = "") -> list[Entry]:
    if path.is_dir():
        found = on_disk(path, [])
    elif path.suffix.lower() == ".zip":
        try:
            found = in_zip(ZipFile(path), [], 0)
        except (BadZipFile, ValueError, NotImplementedError):
            raise InputError(say("grade.cut", path=path)) from None
    else:
        found, shown_as = on_disk(path, [path.name]), os.path.dirname(shown_as)
    entries, size = [], 0
    for entry in found:
        entry.parts = [unicodedata.normalize("NFC", p) for p in entry.parts]
        entry.path = "/".join(filter(None, [shown_as, *entry.parts]))
        entries.append(entry)
        is_unzipped = ".zip/" in f"{path}/{entry.path}".lower()
        size += len(entry.content) if is_unzipped else 0
        if len(entries) > MAX_ENTRIES or size > MAX_SIZE:
            limits = {"files": MAX_ENTRIES, "size": MAX_SIZE}
            raise InputError(say("grade.limit", path=path, **limits))
    return entries


def on_disk(path: Path, parts: list[str]) -> Iterator[Entry]:
    if not path.is_dir():
        size = path.stat().st_size
        yield from in_file(partial(io.FileIO, path), parts, size, 0)
        return
    yield Entry([*parts, ""])
    for child in sorted(path.iterdir()):
        if is_machine_made([*parts[-1:], child.name]):
            continue
        # A link could point at another student's work.
        if child.is_symlink() or not os.access(child, os.R_OK):
            yield Entry([*parts, child.name, ""], problem=say("grade.locked"))
        elif child.is_dir() or child.is_file():
            yield from on_disk(child, [*parts, child.name])


def in_zip(file: ZipFile, above: list[str], nesting: int) -> Iterator[Entry]:
    with file:
        for info in sorted(file.filelist, key=lambda info: info.filename):
            name, opener = info.filename, partial(file.open, info)
            if not info.flag_bits & UTF8_FLAG:  # macOS leaves out that flag
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode("utf-8")
            *folders, last = re.split(r"[/\\]", name)
            parts = [*above, *(f for f in folders if f.strip(".")), last]
            if not is_machine_made(parts):
                yield from in_file(opener, parts, info.file_size, nesting)


def in_file(
    opener: Callable[[], IO[bytes]], parts: list[str], size: int, nesting: int
) -> Iterator[Entry]:
    """Only code, text and zips are opened."""
    kind = os.path.splitext(parts[-1])[1].lower()
    entry, inner = Entry([*parts, ""] if kind == ".zip" else parts), None
    if size > MAX_BYTES.get(kind, size):
        entry.problem = say("grade.large", limit=MAX_BYTES[kind])
    elif kind in MAX_BYTES:
        try:
            with opener() as file:
                if kind == ".zip":
                    inner = ZipFile(io.BytesIO(file.read(size)))
                else:
                    entry.content = file.read(size)
        except Exception:  # each kind of compression has its own error
            entry.problem = say("grade.damaged")
    if inner and (nesting == MAX_NESTING or len(inner.filelist) > MAX_INNER):
        limits = {"files": MAX_INNER, "depth": MAX_NESTING}
        entry.problem = say("grade.crowded", **limits)
    elif inner:
        yield from in_zip(inner, parts, nesting + 1)
    yield entry
