"""Tell a file's format from its first bytes, and hand it to its reader."""

import gzip
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vectorized.forward_propagation import Array

from .. import InputError
from .arrays import read_idx, read_npy, read_npz
from .limits import MAX_BYTES
from .matlab import Variables, read_mat, read_mat73
from .octave import read_octave
from .table import Table, read_table

Contents = Variables | Array | Table

SAVE_V7 = "Load it in Octave and save it again with: save -v7 new.mat"
AGAIN = "Download it again, with the site's Raw or Download button."
BOM = rb"(\xef\xbb\xbf)?\s*"

# The first pattern that matches gives the reader, or the reason to refuse.
FORMATS: dict[bytes, Callable[[Any], Contents] | str] = {
    BOM + rb"\Z": "the file is empty. Download or save it again.",
    rb"version https://git-lfs": "this is a Git LFS pointer, not the data. "
    f"{AGAIN} In a clone, run: git lfs pull",
    BOM + rb"(?i:<(!doctype|!--|html|head|body|\?xml))": "this is an HTML "
    f"web page, not the data. {AGAIN}",
    rb"\x80[\x02-\x05]": "this is a pickle, and pickled objects are never "
    "loaded, as they can run code. Save plain arrays with numpy.savez.",
    rb"Octave-1-[LB]": f"this is Octave's own binary format. {SAVE_V7}",
    rb"\x89HDF": "this is an HDF5 file, not a MAT file. Save its arrays with "
    "numpy.savez, or from Octave with: save -v7 new.mat",
    rb"\xff\xfe|\xfe\xff": "this is UTF-16 text. Save it as CSV UTF-8.",
    rb"\x93NUMPY": read_npy,
    rb"PK[\x03\x05]": read_npz,
    rb"MATLAB 7\.3": read_mat73,
    rb"MATLAB 5|.{124}(\x00\x01IM|\x01\x00MI)": read_mat,
    rb"\x00\x00[\x08\x09\x0b-\x0e][\x01-\x04]": read_idx,
    rb".\x00\x00\x00|\x00\x00[\x03\x04]": read_mat,  # version 4
    rb".*\x00": "this format is not one that the kit reads. Use .mat, .npz, "
    ".npy, .csv or MNIST's IDX.",
    BOM + rb"([#%][^\n]*\n\s*)*[#%] name: [^\n]*\n[#%] type: ": read_octave,
    rb"": read_table,
}


@contextmanager
def about(name: object) -> Iterator[None]:
    """Put a file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read(path: Path) -> Contents:
    with about(path):
        if path.is_dir():
            raise InputError("this is a folder. Name the file inside it.")
        if not path.is_file():
            raise InputError("no such file. Check the name and the folder.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"the limit for a file is {MAX_BYTES:,} bytes. Save a part."
            )
        try:
            with warnings.catch_warnings(action="ignore"):
                return decode(path)
        except InputError:
            raise
        except PermissionError:
            raise InputError(
                "permission denied. Close any program that has it open."
            ) from None
        except Exception as error:  # each library has its own, and many
            raise InputError(
                "the file is cut short or damaged. Download or save it again."
            ) from error


def decode(path: Path) -> Contents:
    with path.open("rb") as raw:
        zipped = raw.peek(2).startswith(b"\x1f\x8b")
        file = gzip.GzipFile(fileobj=raw) if zipped else raw
        head = file.read(4096)
        file.seek(0)
        reader = next(v for k, v in FORMATS.items() if re.match(k, head, re.S))
        if isinstance(reader, str):
            raise InputError(reader)
        return reader(file)
