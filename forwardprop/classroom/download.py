"""Read a folder or a zip as a list of files. A zip inside it is a folder too.

Nothing is unpacked to disk, so no name in a zip can reach outside it.
"""

import hashlib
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
from ..running import source
from .work import Entry

MAX_ENTRIES, MAX_SIZE = 100_000, 10**9  # files, and letters of code
MAX_BYTES = {".ipynb": 2 * 10**7, ".zip": 10**8}
MAX_BYTES |= dict.fromkeys([".py", ".txt", ".md"], 10**6)
MAX_INNER, MAX_NESTING = 10_000, 3  # files and depth, for a zip inside it
UTF8_FLAG = 0x800
# Only programs write these, and there can be thousands of them.
NOT_READ = re.compile(
    r"(^|/)((__MACOSX|__pycache__|\.git|\.(\w+_)?cache|\.DS_Store)(/|$)"
    r"|site-packages/(?!my_(scalar|vectori))|\.[_#~](?!\d+_assignsubmission))"
)


def read(path: Path, shown_as: str = "") -> list[Entry]:
    if path.is_file() and path.suffix.lower() == ".zip":
        try:
            found = in_zip(ZipFile(path), [], 0)
        except (BadZipFile, ValueError, NotImplementedError):
            raise InputError(say("grade.cut", path=path)) from None
    elif path.is_dir():
        found = on_disk(path, [])
    else:
        found, shown_as = on_disk(path, [path.name]), os.path.dirname(shown_as)
    entries, size = [], 0
    for entry in found:
        entry.parts = [unicodedata.normalize("NFC", p) for p in entry.parts]
        entry.path = "/".join(filter(None, [shown_as, *entry.parts]))
        entries.append(entry)
        size += len(entry.code.text)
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
        if NOT_READ.search("/".join([*parts, child.name])):
            continue
        # A link could point at another student's work.
        if child.is_symlink() or not os.access(child, os.R_OK):
            yield Entry([*parts, child.name], problem=say("grade.locked"))
        elif child.is_dir() or child.is_file():
            yield from on_disk(child, [*parts, child.name])


def in_zip(file: ZipFile, above: list[str], nesting: int) -> Iterator[Entry]:
    yield Entry([*above, ""])
    with file:
        for info in sorted(file.filelist, key=lambda info: info.filename):
            name, opener = info.filename, partial(file.open, info)
            if not info.flag_bits & UTF8_FLAG:  # macOS leaves out that flag
                with suppress(UnicodeError):
                    raw = name.encode("cp437")
                    name = raw.decode(say("grade.zip-names"), errors="replace")
                    name = raw.decode("utf-8")  # if it fits
            *folders, last = re.split(r"[/\\]", name)
            parts = [*above, *(f for f in folders if f.strip(".")), last]
            if not NOT_READ.search("/".join(parts)):
                yield from in_file(opener, parts, info.file_size, nesting)


def in_file(
    opener: Callable[[], IO[bytes]], parts: list[str], size: int, nesting: int
) -> Iterator[Entry]:
    """Only code, text and zips are opened. No file stops the whole class."""
    name = parts[-1].replace(".ipynb.txt", ".ipynb")
    kind = os.path.splitext(name)[1].lower()
    if kind not in MAX_BYTES:
        yield Entry(parts)
        return
    try:
        if size > MAX_BYTES[kind]:
            raise InputError(say("grade.large", limit=MAX_BYTES[kind]))
        with opener() as file:
            content = file.read(size)
        if kind != ".zip":
            digest = hashlib.sha256(content).hexdigest()
            yield Entry(parts, source.read(name, content), digest)
            return
        inner = ZipFile(io.BytesIO(content))
        if nesting == MAX_NESTING or len(inner.filelist) > MAX_INNER:
            limits = {"files": MAX_INNER, "depth": MAX_NESTING}
            raise InputError(say("grade.crowded", **limits))
        yield from in_zip(inner, parts, nesting + 1)
    except InputError as error:
        yield Entry(parts, problem=str(error))
    except Exception:  # each kind of compression has its own error
        yield Entry(parts, problem=say("grade.damaged"))
