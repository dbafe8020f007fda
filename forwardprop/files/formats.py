"""Tell a file's format from its first bytes, and call its reader."""

import gzip
import io
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from vectorized.forward_propagation import Array

from .. import InputError
from .arrays import read_idx, read_npy, read_npz
from .checks import MAX_NUMBERS, Variables, about, check_size, error
from .delimited import read_table
from .matlab import read_mat, read_mat73
from .octave import read_octave
from .table import Table

Contents = Variables | Array | Table
MAX_LINE = 50_000_000  # characters
START = rb"(\xef\xbb\xbf)?\s*"  # of a text file


class File(NamedTuple):
    name: str
    contents: Contents
    is_matlab: bool = False  # or Octave


# The first pattern that matches gives the reader, or the reason to refuse.
FORMATS: dict[bytes, Callable[[Any], Contents] | str] = {
    START + rb"\Z": "empty",
    rb"version https://git-lfs": "lfs",
    START + rb"(?i:<(!doctype|!--|html|head|body|\?xml))": "html",
    rb"\x80[\x02-\x05]": "pickle",
    rb"Octave-1-[LB]": "octave-binary",
    rb"\x89HDF": "hdf5",
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"\x93NUMPY": read_npy,
    rb"PK[\x03\x05]": read_npz,
    rb"MATLAB 7\.3|MATLAB.{506}\x89HDF": read_mat73,  # it may say 7.0
    rb"MATLAB 5|.{124}(\x00\x01IM|\x01\x00MI)": read_mat,
    rb"\x00\x00[\x08\x09\x0b-\x0e][\x01-\x04]": read_idx,
    rb".\x00\x00\x00|\x00\x00[\x03\x04]": read_mat,  # version 4
    rb".*\x00": "unknown",
    START + rb'(\{\s*"|\[\s*[-\[{"\d])': "json",
    START + rb"(?i:(.*\n)?[ \t]*@relation\s)": "arff",
    START + rb"([#%][^\n]*\n\s*)*[#%] name: [^\n]*\n[#%] type: ": read_octave,
    rb"": read_table,
}


def read(path: Path) -> File:
    with about(path), warnings.catch_warnings(action="ignore"):
        if not path.is_file():
            raise error("folder" if path.is_dir() else "absent")
        check_size([[path.stat().st_size // 8]])
        try:
            with path.open("rb") as raw:
                zipped = raw.peek(2).startswith(b"\x1f\x8b")
                file = gzip.GzipFile(fileobj=raw) if zipped else raw
                return read_open(str(path), file)
        except InputError:
            raise
        except PermissionError as cause:
            raise error("locked") from cause
        except Exception as cause:  # each library raises many kinds
            raise error("damaged") from cause


def read_open(name: str, file: Any) -> File:
    head = file.read(30_000)  # ARFF may have pages of comments
    file.seek(0)
    pattern = next(p for p in FORMATS if re.match(p, head, re.DOTALL))
    reader = FORMATS[pattern]
    if isinstance(reader, str):
        raise error(reader)
    source = lines_of(file) if reader in (read_octave, read_table) else file
    is_matlab = reader in (read_mat, read_mat73, read_octave)
    return File(name, reader(source), is_matlab)


def lines_of(file: IO[bytes]) -> Iterator[str]:
    total = 0  # a gzipped file does not declare its size
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        while line := text.readline(MAX_LINE + 1):
            total += len(line)
            if len(line) > MAX_LINE or total > 8 * MAX_NUMBERS:
                raise error("limit")
            yield line
