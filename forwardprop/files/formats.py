"""Tell a file's format from its first bytes, and read it."""

import gzip
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from vectorized.forward_propagation import Array

from .. import InputError
from .checks import MAX_NUMBERS, Record, about, check_size, error
from .table import Table, read_table

Variables = dict[str, Array | None]  # None: it is neither numbers nor text
IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
PLAIN = ("double", "single", "int", "uint", "logical", "sparse", "char")
MAX_LINE = 50_000_000  # characters
START = rb"(\xef\xbb\xbf)?\s*"  # of a text file


class File(NamedTuple):
    name: str
    contents: Variables | Array | Table
    is_matlab: bool = False  # or Octave


def read_npy(file: IO[bytes]) -> Array:
    old = npy.read_magic(file) == (1, 0)
    header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise error("pickle")
    check_size([(*shape, dtype.itemsize // 8)])
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def read_npz(file: IO[bytes]) -> Variables:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if not all(part.filename.endswith(".npy") for part in parts):
            raise error("zip")
        check_size([part.file_size // 8] for part in parts)
        return {p.filename[:-4]: read_npy(archive.open(p)) for p in parts}


def read_idx(file: IO[bytes]) -> Array:
    _, _, kind, axes = file.read(4)
    shape = np.frombuffer(file.read(4 * axes), ">u4", count=axes).tolist()
    check_size([shape])
    body = file.read(8 * int(np.prod(shape)) + 1)
    return np.frombuffer(body, IDX_TYPES[kind]).reshape(shape)


def read_mat(file: IO[bytes]) -> Variables:
    """Versions 4 to 7. scipy loads slowly, so only these files import it."""
    from scipy.io.matlab import loadmat, varmats_from_mat, whosmat

    try:
        listing = whosmat(file)
    except TypeError:  # whosmat fails on objects: strings, tables and dates
        listing = []
        for name, part in varmats_from_mat(file):
            with suppress(TypeError):
                listing += whosmat(part) if name else []
    texts = ("y", "Y", *Record._fields)  # other cell arrays could be any size
    shapes = {n: s for n, s, k in listing if k.startswith(PLAIN) or n in texts}
    check_size(shapes.values())
    values = loadmat(file, variable_names=list(shapes))
    return {name: plain(values[name]) for name in shapes}


def plain(matrix: Any) -> Array | None:
    if not isinstance(matrix, np.ndarray):  # it is sparse
        (matrix := matrix.tocsc()).check_format()  # toarray trusts the indices
        return matrix.toarray()
    if matrix.dtype == object and all(c.dtype.kind == "U" for c in matrix.flat):
        return np.array(["".join(cell.flat) for cell in matrix.flat])
    return matrix


def read_mat73(file: IO[bytes]) -> Variables:
    """The full matrices of version 7.3, which is HDF5 with reversed axes."""
    try:
        import h5py
    except ImportError:
        raise error("h5py") from None
    with h5py.File(file) as root:
        found: Variables = dict.fromkeys(root)
        check_size(getattr(node, "shape", ()) for node in root.values())
        for name, node in root.items():
            kind = np.bytes_(node.attrs.get("MATLAB_class", "double")).decode()
            full = hasattr(node, "shape") and "MATLAB_empty" not in node.attrs
            if full and kind != "char" and kind.startswith(PLAIN):
                found[name] = np.asarray(node).T
        return found


def lines_of(file: IO[bytes]) -> Iterator[str]:
    total = 0  # a gzipped file does not declare its size
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        while line := text.readline(MAX_LINE + 1):
            total += len(line)
            if len(line) > MAX_LINE or total > 8 * MAX_NUMBERS:
                raise error("limit")
            yield line


def read_octave(file: IO[bytes]) -> Variables:
    """Octave's default, which is text: `# key: value` lines, then values."""
    found: dict[str, tuple[dict[str, str], list[str]]] = {}
    header, body, lines = dict[str, str](), list[str](), lines_of(file)
    members = 0  # how many of the next names belong to a struct or a function
    for line in lines:
        key, word = re.findall(r"^(?:[#%] (\w+): (.*))?", line)[0]
        if key == "name":
            header, body = {}, []
            if word != "<cell-element>":
                found |= {} if members else {word: (header, body)}
                members = max(members - 1, 0)
        elif key == "length" and "string" in header["type"]:
            body.append(next(lines))  # read on, as text may look like a header
            while len(body[-1].encode()) <= int(word):
                body[-1] += next(lines)
        elif key == "length":
            members += int(word)
        elif line.strip() and line[0] not in "#%":
            body.append(line)
        header[key] = word
    return {name: octave_value(*section) for name, section in found.items()}


def octave_value(header: dict[str, str], body: list[str]) -> Array | None:
    kind, by_column = header["type"], "ndims" in header
    if not re.fullmatch(
        r"((global|float|u?int\d+|bool) )*(matrix|scalar)", kind
    ):
        return np.array(body) if "string" in kind else None
    sizes = [header.get("rows", "1"), header.get("columns", "1")]
    shape = list(map(int, body[0].split() if by_column else sizes))
    check_size([shape])
    # A line with no end was cut short. Without it, the shape cannot fit.
    rows = [r.replace("NA", "nan") for r in body[by_column:] if r[-1] == "\n"]
    return np.loadtxt(rows).reshape(shape, order="F" if by_column else "C")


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
    rb"": lambda file: read_table(lines_of(file)),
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
                head = file.read(30_000)  # ARFF may have pages of comments
                file.seek(0)
                kind = next(k for k in FORMATS if re.match(k, head, re.S))
                if isinstance(how := FORMATS[kind], str):
                    raise error(how)
                is_matlab = how in (read_mat, read_mat73, read_octave)
                return File(str(path), how(file), is_matlab)
        except InputError:
            raise
        except Exception as cause:  # each library raises many kinds
            locked = isinstance(cause, PermissionError)
            raise error("locked" if locked else "damaged") from cause
