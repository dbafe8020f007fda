"""Read a folder or a zip as a list of files. A zip inside it is a folder too.

Nothing is unpacked to disk, so no name in a zip can reach outside it.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from .. import InputError
from ..messages import say
from .entries import CODE, Entry

MAX_ENTRIES = 100_000  # files and folders in all
MAX_SIZE = 10**9  # bytes of code, once it is unzipped
MAX_BYTES = {"py": 10**6, "txt": 10**6, "ipynb": 20 * 10**6, "zip": 10**8}
MAX_ZIP_ENTRIES = 10_000
MAX_NESTING = 3  # zips inside the download, one inside another
MAX_DEPTH = 50  # a file in more folders than this is moved up
UTF8_FLAG = 0x800
# Only programs write these, and they can hold thousands of files.
MACHINE_MADE = re.compile(
    r"__MACOSX|__pycache__|site-packages|\.git|\.(\w+_)?cache"
    r"|\.[#~].*|\._(?!\d+_assignsubmission_).*"
)


class Download:
    def __init__(self, path: Path, shown_as: str = "") -> None:
        self.path, self.shown_as = path, shown_as
        self.entries: list[Entry] = []
        self.size = 0
        if path.is_dir():
            self.read_folder(path, [])
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            try:
                file = zipfile.ZipFile(path)
            except (zipfile.BadZipFile, ValueError, NotImplementedError):
                raise InputError(say("grade.cut", path=path)) from None
            with file:
                self.read_zip(file, [], nesting=0)
        else:
            self.shown_as = shown_as.rpartition("/")[0]
            self.read_path(path, [path.name])

    def add(self, parts: list[str], problem: str = "") -> Entry:
        parts = [unicodedata.normalize("NFC", p) for p in parts]  # macOS's é
        path = "/".join(filter(None, [self.shown_as, *parts]))
        self.entries.append(Entry(path, parts, problem=problem))
        if len(self.entries) > MAX_ENTRIES or self.size > MAX_SIZE:
            limits = {"files": MAX_ENTRIES, "size": MAX_SIZE}
            raise InputError(say("grade.limit", path=self.path, **limits))
        return self.entries[-1]

    def read_folder(self, folder: Path, above: list[str]) -> None:
        for path in sorted(folder.iterdir()):
            parts = [*above, path.name]
            if MACHINE_MADE.fullmatch(path.name):
                continue
            if path.is_symlink() or not os.access(path, os.R_OK):
                # A link could point at another student's work.
                self.add([*parts, ""], say("grade.locked"))
            elif path.is_dir():
                self.add([*parts, ""])
                self.read_folder(path, parts)
            elif path.is_file():
                self.read_path(path, parts)

    def read_path(self, path: Path, parts: list[str]) -> None:
        self.read_file(parts, partial(io.FileIO, path), path.stat().st_size, 0)

    def read_zip(
        self, file: zipfile.ZipFile, above: list[str], nesting: int
    ) -> None:
        for info in sorted(file.filelist, key=lambda info: info.filename):
            name = info.filename
            if not info.flag_bits & UTF8_FLAG:  # macOS leaves out that flag
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode("utf-8")
            *folders, last = re.split(r"[/\\]", name)
            folders = [f for f in folders if f.strip(".")][:MAX_DEPTH]
            parts = [*above, *folders, last]
            if not any(map(MACHINE_MADE.fullmatch, parts)):
                opener = partial(file.open, info)
                self.read_file(parts, opener, info.file_size, nesting)

    def read_file(
        self,
        parts: list[str],
        opener: Callable[[], IO[bytes]],
        size: int,
        nesting: int,
    ) -> None:
        """Only code and zips are opened."""
        kind = parts[-1].rpartition(".")[2].lower()
        entry = self.add([*parts, ""] if kind == "zip" else parts)
        if kind != "zip" and not CODE.search(entry.name):
            return
        if size > MAX_BYTES[kind]:
            entry.problem = say("grade.large", limit=MAX_BYTES[kind])
            return
        try:
            with opener() as file:
                content = file.read(size)
            if kind != "zip":
                entry.content = content
                self.size += size
                return
            inner = zipfile.ZipFile(io.BytesIO(content))
        except Exception:  # each kind of compression has its own error
            entry.problem = say("grade.damaged")
            return
        if len(inner.filelist) > MAX_ZIP_ENTRIES or nesting == MAX_NESTING:
            limits = {"files": MAX_ZIP_ENTRIES, "depth": MAX_NESTING}
            entry.problem = say("grade.crowded", **limits)
        else:
            self.read_zip(inner, parts, nesting + 1)
