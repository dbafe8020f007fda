"""List the files in a folder or a zip. A zip inside it counts as a folder.

Nothing is unpacked to disk, so no entry's name can reach outside.
"""

import io
import os
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from .. import InputError

MAX_ENTRIES = 100_000  # files and folders in all
MAX_GROWTH = 1_000_000_000  # bytes gained by unzipping, in all
MAX_FILE = 1_000_000  # bytes
MAX_ZIP = 100_000_000  # bytes, for a zip inside the download
MAX_ZIP_ENTRIES = 10_000
MAX_NESTING = 3  # zips inside the download, one inside another
MAX_DEPTH = 50  # folders in a zip, one inside another
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini")
BAD_ZIP = zipfile.BadZipFile, ValueError, NotImplementedError

Parts = tuple[str, ...]


@dataclass
class Entry:
    parts: Parts
    folder: bool = False
    modified: float = 0
    content: bytes | None = None  # only for files that are wanted
    problem: str = ""  # why it cannot be used

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Archive:
    def __init__(self, path: Path, wanted: re.Pattern[str]) -> None:
        self.path, self.wanted = path, wanted
        self.count = self.growth = 0

    def entries(self) -> list[Entry]:
        if self.path.is_dir():
            return list(self.in_folder(self.path, ()))
        if not self.path.exists():
            raise InputError(f"{self.path}: no such folder or zip.")
        try:
            file = zipfile.ZipFile(self.path)
        except BAD_ZIP:
            raise InputError(
                f"{self.path} is neither a folder nor a whole zip. Give the "
                "folder that holds the answers, or download the zip again."
            ) from None
        with file:
            return list(self.in_zip(file, (), 0))

    def spend(self, count: int = 0, growth: int = 0) -> None:
        self.count += count
        self.growth += growth
        if self.count > MAX_ENTRIES or self.growth > MAX_GROWTH:
            raise InputError(
                f"{self.path} is past the limit of {MAX_ENTRIES:,} files, or "
                f"grows by over {MAX_GROWTH:,} bytes when unzipped. Grade it "
                "in parts."
            )

    def in_folder(self, folder: Path, above: Parts) -> Iterator[Entry]:
        for path in sorted(folder.iterdir()):
            self.spend(count=1)
            parts = (*above, path.name)
            if CLUTTER.fullmatch(path.name):
                continue
            if path.is_symlink():  # it could point at another student's work
                yield Entry(parts, path.is_dir(), problem="it is a link")
            elif not os.access(path, os.R_OK):
                yield Entry(parts, path.is_dir(), problem="it is locked")
            elif path.is_dir():
                yield Entry(parts, folder=True)
                yield from self.in_folder(path, parts)
            elif path.is_file():
                entry = Entry(parts, modified=path.stat().st_mtime)
                size, opener = path.stat().st_size, partial(io.FileIO, path)
                yield from self.in_file(entry, opener, size, size, 0)

    def in_zip(
        self, file: zipfile.ZipFile, above: Parts, depth: int
    ) -> Iterator[Entry]:
        self.spend(count=len(file.filelist))
        for info in file.filelist:
            name = info.filename.replace("\\", "/")
            own = [p for p in name.split("/") if p not in ("", ".", "..")]
            entry = Entry((*above, *own[:MAX_DEPTH]), folder=name.endswith("/"))
            if not own or any(map(CLUTTER.fullmatch, own)):
                continue
            if ".." in name.split("/") or re.match("/|[A-Za-z]:/", name):
                entry.problem = "its path points outside the zip"
            if len(own) > MAX_DEPTH:
                entry.problem = f"its path is over {MAX_DEPTH} folders deep"
            if entry.folder or entry.problem:
                yield entry
                continue
            entry.modified = time.mktime((*info.date_time, 0, 0, -1))
            sizes = info.file_size, info.compress_size
            yield from self.in_file(
                entry, partial(file.open, info), *sizes, depth
            )

    def in_file(
        self,
        entry: Entry,
        opener: Callable[[], IO[bytes]],
        size: int,
        stored: int,
        depth: int,
    ) -> Iterator[Entry]:
        """The file's entry and, if it is a zip, those inside it."""
        entry.folder = entry.path.lower().endswith(".zip")
        limit, inner = MAX_ZIP if entry.folder else MAX_FILE, None
        if not (entry.folder or self.wanted.search(entry.parts[-1])):
            pass
        elif size > limit:
            entry.problem = f"it is over the limit of {limit:,} bytes"
        elif entry.folder and depth == MAX_NESTING:
            entry.problem = f"zips are nested past the limit of {MAX_NESTING}"
        else:
            self.spend(growth=max(size - stored, 0))
            try:
                with opener() as file:
                    content = file.read(size)
                if entry.folder:
                    inner = zipfile.ZipFile(io.BytesIO(content))
                else:
                    entry.content = content
            except Exception:  # each kind of compression has its own
                entry.problem = "it is damaged, or needs a password"
        if inner and len(inner.filelist) > MAX_ZIP_ENTRIES:
            entry.problem = f"it holds over {MAX_ZIP_ENTRIES:,} files"
        yield entry
        if inner and not entry.problem:
            yield from self.in_zip(inner, entry.parts, depth + 1)
