"""Collect a learner's files, and the files of their own that those import."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from .. import InputError
from ..running import source
from ..running.source import Source
from .libraries import is_library

MAX_FILES = 300
MAX_BYTES = {".py": 1_000_000, ".ipynb": 50_000_000}  # notebooks hold pictures
IMPORT = re.compile(
    r"^[ \t]*(?:from +\.*([\w.]*) +)?import +\(?([\w., ]+|\*)", re.MULTILINE
)


@dataclass
class Project:
    root: Path
    sources: dict[str, Source] = field(default_factory=dict)  # by path
    # For each file, the file that each of its own modules stands for.
    imports: dict[str, dict[str, str]] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)  # why files were left out

    def add(self, path: Path, nearby: list[Path]) -> str:
        name = Path(os.path.relpath(path, self.root)).as_posix()
        if name in self.sources:
            return name
        if path.stat().st_size > (limit := MAX_BYTES[path.suffix.lower()]):
            raise InputError(f"{name} is larger than {limit // 10**6} MB.")
        self.sources[name] = source.read(name, path.read_bytes())
        self.imports[name] = {}
        for module in imported_by(self.sources[name]):
            if helper := find_module(module, path, nearby):
                self.imports[name][module] = self.add(helper, nearby)
        return name


def imported_by(code: Source) -> Iterator[str]:
    """`from a import b` may name the module a, or the module a.b."""
    for package, listed in IMPORT.findall(code.text):
        names = [item.split()[0] for item in listed.split(",") if item.strip()]
        found = [package, *(f"{package}.{n}".lstrip(".") for n in names)]
        for module in filter(None, found):
            is_kit = module.startswith("forwardprop.")  # a notebook imports it
            if not ("*" in module or is_kit or is_library(module)):
                yield module


def find_module(module: str, importer: Path, nearby: list[Path]) -> Path | None:
    """Beside the file, or above it, or in a sibling folder, in that order."""
    here, file = importer.parent, module.replace(".", "/") + ".py"
    for folder in here, here.parent, *nearby:
        if os.path.isfile(folder / file):
            return folder / file
    return None


def code_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        if "pyvenv.cfg" in files or "conda-meta" in folders:  # an environment
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if not f.startswith((".", "__")))
        for name in sorted(files):
            if Path(name).suffix.lower() in MAX_BYTES and name[0] != ".":
                yield Path(parent, name)


def collect(path: Path) -> Project:
    path = path.resolve(strict=True)
    if path.is_file():
        if path.suffix.lower() not in MAX_BYTES:
            raise InputError(
                f"{path.name} is not Python. Name a .py file, a notebook "
                "(.ipynb) or a folder."
            )
        project = Project(path.parent)
        project.add(path, sibling_folders(path.parent))
        return project
    files = list(islice(code_files(path), MAX_FILES + 1))
    if not files:
        raise InputError(f"{path} has no .py file and no notebook in it.")
    if len(files) > MAX_FILES:
        raise InputError(
            f"{path} has over {MAX_FILES} Python files. Name the exercise's "
            "folder, or one file."
        )
    project = Project(path)
    nearby = [*dict.fromkeys(f.parent for f in files), *sibling_folders(path)]
    for file in files:
        try:
            project.add(file, nearby)
        except InputError as error:
            project.unread.append(str(error))
    return project


def sibling_folders(folder: Path) -> list[Path]:
    return sorted(folder.parent.glob("[!.]*/"))
