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
    path, folder = args.out, args.out.parent.absolute()
    if path.is_dir():
        raise InputError(say("options.out-is-folder", path=path))
    if not folder.is_dir():
        raise InputError(say("options.no-folder", path=path, folder=folder))
    for option in "data", "labels", "weights":
        given = getattr(args, option, None) or []
        for file in given if isinstance(given, list) else [given]:
            if path.exists() and file.exists() and path.samefile(file):
                why = say("options.out-is-input", path=path, option=option)
                raise InputError(why)
    if path.exists() and not (args.force or ours):
        raise InputError(say("options.out-exists", path=path))
    try:
        new_folder_beside(path).rmdir()
    except OSError:
        raise InputError(say("options.not-writable", folder=folder)) from None


def new_folder_beside(path: Path) -> Path:
    """On Windows, what is made in tempfile's folders stays private for good."""
    folder = path.with_name(f".draft-{os.urandom(4).hex()}")
    folder.mkdir()
    return folder


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place for a file or folder that becomes `path` once it is done."""
    draft = new_folder_beside(path) / path.name
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft.parent)
