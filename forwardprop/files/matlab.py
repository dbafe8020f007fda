"""MATLAB's and Octave's files. scipy loads slowly, so it is imported late."""

import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, check_size, error, lines_of

PLAIN = ("double", "single", "int", "uint", "logical", "sparse", "char")
# A cell array does not declare its size, so only these few are read.
CELLS = ("y", "Y", "output_classes", "input_names", "label_column")
Section = tuple[dict[str, str], list[str]]  # a header, and the lines below it


def read_mat(file: IO[bytes]) -> Variables:
    """Versions 4 to 7."""
    from scipy.io.matlab import loadmat, varmats_from_mat, whosmat

    try:
        listing = whosmat(file)
    except TypeError:  # whosmat fails on objects: strings, tables and dates
        listing = []
        for name, part in varmats_from_mat(file):
            try:
                listing += whosmat(part) if name else []
            except TypeError:
                if name == "None":  # scipy 1.17 has the name in a field
                    name = loadmat(part)[name][0][0].decode()
                listing.append((name, (), "object"))
    shapes = {n: s for n, s, kind in listing if kind.startswith(PLAIN)}
    shapes |= {n: s for n, s, kind in listing if kind == "cell" and n in CELLS}
    check_size(shapes.values())
    values = loadmat(file, variable_names=list(shapes))
    return {n: plain(values[n]) if n in shapes else None for n, _, _ in listing}


def plain(matrix: Any) -> Array | None:
    if not isinstance(matrix, np.ndarray):  # it is sparse
        matrix = matrix.tocsc()
        matrix.check_format(full_check=True)  # toarray trusts the indices
        return matrix.toarray()
    if not matrix.dtype.hasobject:
        return matrix
    if all(cell.dtype.kind == "U" for cell in matrix.flat):
        return np.array(["".join(cell.flat) for cell in matrix.flat])
    return None


def read_mat73(file: IO[bytes]) -> Variables:
    """Version 7.3, which is HDF5 with the axes reversed."""
    try:
        import h5py
    except ImportError:
        raise error("h5py") from None
    with h5py.File(file) as root:
        nodes = {n: node for n, node in root.items() if not n.startswith("#")}
        check_size(map(shape73, nodes.values()))
        return {name: value73(node) for name, node in nodes.items()}


def shape73(node: Any) -> tuple[int, ...]:
    if "MATLAB_sparse" in node.attrs:
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    return getattr(node, "shape", ())  # a struct has none


def value73(node: Any) -> Array | None:
    from scipy.sparse import csc_array

    kind = np.bytes_(node.attrs.get("MATLAB_class", "double")).decode()
    if not kind.startswith(PLAIN) or node.attrs.get("MATLAB_empty"):
        return None
    if "MATLAB_sparse" in node.attrs:
        data, *places = (
            np.array(node.get(p, [])) for p in ("data", "ir", "jc")
        )
        if data.dtype.names:
            return None  # it is complex
        return plain(csc_array((data, *places), shape73(node)))
    values = np.asarray(node).T
    if kind == "char":
        return np.array(["".join(map(chr, row.flat)) for row in values])
    return values


def read_octave(file: IO[bytes]) -> Variables:
    """Octave's default, which is text: `# key: value` lines, then values."""
    found = sections(lines_of(file))
    shapes = {name: octave_shape(*section) for name, section in found.items()}
    check_size(shapes.values())
    return {n: octave_value(*found[n], shape) for n, shape in shapes.items()}


def sections(lines: Iterator[str]) -> dict[str, Section]:
    """The top-level variables. A struct's members may also be called X."""
    found: dict[str, Section] = {}
    header, body = dict[str, str](), list[str]()
    members = 0  # how many of the next names belong to a struct or a function
    for line in lines:
        if not (match := re.match(r"[#%] (\w+): (.*)", line)):
            body += [line] if line.strip() and line[0] not in "#%" else []
            continue
        key, word = match[1], match[2].strip()
        if key == "name":
            header, body = {}, []
            if word != "<cell-element>":
                found |= {} if members else {word: (header, body)}
                members = max(members - 1, 0)
        elif key == "length" and "string" in header["type"]:
            body.append(next(lines))  # read on, as text may look like a header
            while len(body[-1].replace("\ufffd", "?").encode()) <= int(word):
                body[-1] += next(lines)
        elif key == "length":
            members += int(word)
        header[key] = word
    return found


def octave_shape(header: dict[str, str], body: list[str]) -> list[int]:
    if "range" in header["type"]:
        first, last, step = map(float, body[0].split())
        return [max(int((last - first) / step + 1e-10) + 1, 0)]
    sizes = [header.get("rows", "1"), header.get("columns", "1")]
    return list(map(int, body[0].split() if "ndims" in header else sizes))


def octave_value(
    header: dict[str, str], body: list[str], shape: list[int]
) -> Array | None:
    kind, by_column = header["type"], "ndims" in header
    if not re.fullmatch(
        r"(?!.*(complex|perm|null)).*(matrix|scalar|bool|range)", kind
    ):
        return np.array(body) if "string" in kind else None
    if body and not body[-1].endswith("\n"):
        raise ValueError("the last number may be cut short")
    numbers = np.loadtxt(line.replace("NA", "nan") for line in body[by_column:])
    if "range" in kind:
        return numbers[0] + numbers[2] * np.arange(shape[0])
    matrix = np.zeros(shape)
    if "sparse" in kind:
        rows, columns, values = numbers.reshape(int(header["nnz"]), 3).T
        matrix[rows.astype(int) - 1, columns.astype(int) - 1] = values
    elif "diagonal" in kind:
        np.fill_diagonal(matrix, numbers.reshape(min(shape)))
    else:
        matrix = numbers.ravel().reshape(shape, order="F" if by_column else "C")
    return matrix
