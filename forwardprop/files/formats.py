"""Tell a file's format from its first bytes, and read it."""

import gzip
import re
import warnings
import zipfile
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from vectorized.forward_propagation import Array

from .. import InputError
from .checks import MAX_BYTES, Variables, about, check_size, error, within
from .matlab import read_mat, read_mat73, read_octave
from .table import Table, read_table

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
START = rb"(\xef\xbb\xbf)?\s*"  # of a text file


class File(NamedTuple):
    name: str
    contents: Variables | Array | Table
    is_matlab: bool = False  # or Octave


def npy_shape(file: IO[bytes]) -> tuple[int, ...]:
    """The shape in the header, and a factor for entries over 8 bytes."""
    old = npy.read_magic(file) == (1, 0)
    header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise error("pickle")
    file.seek(0)
    return *shape, dtype.itemsize // 8


def read_npy(file: IO[bytes]) -> Array:
    check_size([npy_shape(file)])
    return npy.read_array(file, allow_pickle=False)


def read_npz(file: IO[bytes]) -> Variables:
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        if not all(name.endswith(".npy") for name in names):
            raise error("zip")
        check_size(npy_shape(archive.open(name)) for name in names)
        return {name[:-4]: read_npy(archive.open(name)) for name in names}


def read_idx(file: IO[bytes]) -> Array:
    _, _, kind, axes = file.read(4)
    shape = np.frombuffer(file.read(4 * axes), ">u4", count=axes).tolist()
    check_size([shape])
    dtype = np.dtype(IDX_TYPES[kind])
    body = file.read(prod(shape) * dtype.itemsize + 1)  # +1 finds extra bytes
    return np.frombuffer(body, dtype).reshape(shape)


# The first pattern that matches gives the reader, or the reason to refuse.
FORMATS: dict[bytes, Callable[[Any], Variables | Array | Table] | str] = {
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
        within(path.stat().st_size, MAX_BYTES, "bytes")
        try:
            return decode(path)
        except InputError:
            raise
        except Exception as cause:  # each library raises many kinds
            locked = isinstance(cause, PermissionError)
            raise error("locked" if locked else "damaged") from cause


def decode(path: Path) -> File:
    with path.open("rb") as raw:
        zipped = raw.peek(2).startswith(b"\x1f\x8b")
        file = gzip.GzipFile(fileobj=raw) if zipped else raw
        head = file.read(30_000)  # ARFF may start with pages of comments
        file.seek(0)
        reader = next(v for k, v in FORMATS.items() if re.match(k, head, re.S))
        if isinstance(reader, str):
            raise error(reader)
        is_matlab = reader in (read_mat, read_mat73, read_octave)
        return File(str(path), reader(file), is_matlab)
