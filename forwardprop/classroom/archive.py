"""List the files in a folder or a zip, and in the zips inside it.

Nothing is unpacked to disk, so no entry's name can reach outside.
"""

import io
import os
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from .. import InputError

MAX_ENTRIES = 100_000  # files and folders in all
MAX_READ = 2_000_000_000  # bytes in all
MAX_ANSWER = 1_000_000  # bytes
MAX_ZIP = 100_000_000  # bytes, for a zip inside the download
MAX_ZIP_ENTRIES = 10_000
MAX_NESTING = 3  # zips inside the download, one inside another
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini")


@dataclass
class Entry:
    parts: tuple[str, ...]  # its path; a zip counts as a folder
    size: int = 0
    modified: float = 0
    open: Callable[[], IO[bytes]] | None = None  # None for a folder
    problem: str = ""  # why it cannot be used

    @property
    def path(self) -> str:
        return "/".join(self.parts)


class Archive(ExitStack):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.count, self.bytes_read = path, 0, 0

    def entries(self) -> Iterator[Entry]:
        if self.path.is_dir():
            return self.counted(in_folder(self.path, ()))
        try:
            return self.counted(
                in_zip(self.enter_context(zipfile.ZipFile(self.path)))
            )
        except FileNotFoundError:
            raise InputError(f"{self.path}: no such folder or zip.") from None
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise InputError(
                f"{self.path} is neither a folder nor a whole zip. Give the "
                "folder that holds the answers, or download the zip again."
            ) from None

    def counted(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.count += 1
            if self.count > MAX_ENTRIES or self.bytes_read > MAX_READ:
                raise InputError(
                    f"{self.path} is past the limit of {MAX_ENTRIES:,} files "
                    f"or {MAX_READ:,} bytes. Grade it in parts."
                )
            if entry.problem or not any(map(CLUTTER.fullmatch, entry.parts)):
                yield entry

    def read(self, entry: Entry, limit: int) -> bytes | None:
        """The entry's bytes, or None with the reason put in entry.problem."""
        assert entry.open
        try:
            if entry.size > limit:
                entry.problem = f"it is over the limit of {limit:,} bytes"
                return None
            self.bytes_read += entry.size
            with entry.open() as file:
                return file.read(limit)
        except Exception:  # each kind of compression has its own
            entry.problem = "it is damaged, locked or needs a password"
            return None

    def expand(self, entry: Entry, depth: int = 1) -> Iterator[Entry]:
        """The entry itself or, if it is a zip, what is in it."""
        if not (entry.open and entry.path.lower().endswith(".zip")):
            yield entry
            return
        if depth > MAX_NESTING:
            entry.problem = f"zips are nested past the limit of {MAX_NESTING}"
        elif (content := self.read(entry, MAX_ZIP)) is not None:
            try:
                inner = zipfile.ZipFile(io.BytesIO(content))
            except (zipfile.BadZipFile, ValueError, NotImplementedError):
                entry.problem = "it is not a whole zip"
            else:
                if len(inner.filelist) > MAX_ZIP_ENTRIES:
                    entry.problem = f"it holds over {MAX_ZIP_ENTRIES:,} files"
        if entry.problem:
            yield entry
            return
        for child in self.counted(in_zip(inner)):
            child.parts = entry.parts + child.parts
            yield from self.expand(child, depth + 1)


def in_folder(folder: Path, parts: tuple[str, ...]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        here = (*parts, path.name)
        if CLUTTER.fullmatch(path.name):
            continue
        if path.is_symlink():  # it could point at another student's work
            yield Entry(
                here, problem="it is a link, and links are not followed"
            )
        elif not os.access(path, os.R_OK):
            yield Entry(here, problem="permission to read it is denied")
        elif path.is_dir():
            yield Entry(here)
            yield from in_folder(path, here)
        elif path.is_file():
            info = path.stat()
            opener = partial(io.FileIO, path)
            yield Entry(here, info.st_size, info.st_mtime, opener)


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        parts = tuple(p for p in name.split("/") if p not in ("", ".", ".."))
        if not parts:
            continue
        if ".." in name.split("/") or re.match("/|[A-Za-z]:/", name):
            yield Entry(parts, problem="its path points outside the zip")
        elif name.endswith("/"):
            yield Entry(parts)
        else:
            modified = time.mktime((*info.date_time, 0, 0, -1))
            yield Entry(
                parts, info.file_size, modified, partial(archive.open, info)
            )
