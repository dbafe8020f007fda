"""Write a result whole or not at all, and replace a file only on request."""

import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import InputError
from .messages import say


def check_free(args: Namespace, ours: bool = False) -> None:
    """Check --out before the work starts, so that none of it is wasted.

    A file that is `ours`, from an earlier run, needs no --force.
    """
    path = args.out
    for option in "data", "labels", "weights":
        given = getattr(args, option, None) or []
        files = given if isinstance(given, list) else [given]
        if path.exists() and any(
            f.exists() and path.samefile(f) for f in files
        ):
            raise InputError(
                say("options.out-is-input", path=path, option=option)
            )
    if path.is_dir():
        raise InputError(say("options.out-is-folder", path=path))
    if not path.parent.is_dir():
        raise InputError(
            say("options.no-folder", path=path, folder=path.parent)
        )
    if path.exists() and not (args.force or ours):
        raise InputError(say("options.out-exists", path=path))
    try:
        with folder_beside(path):
            pass
    except OSError:
        folder = path.parent.absolute()
        raise InputError(say("options.not-writable", folder=folder)) from None


@contextmanager
def folder_beside(path: Path) -> Iterator[Path]:
    """On Windows, what is made in tempfile's folders stays private for good."""
    folder = path.with_name(f".draft-{os.urandom(4).hex()}")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place for a file or folder that becomes `path` once it is done."""
    with folder_beside(path) as folder:
        yield folder / path.name
        (folder / path.name).replace(path)
