"""Read MAT files. scipy loads slowly, so it is imported late."""

from typing import IO, Any

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, check_size, error
from .known import Record

PLAIN = ("double", "single", "int", "uint", "logical", "sparse", "char")
# A cell array does not declare its size, so only these few are read.
CELLS = ("y", "Y", *Record._fields)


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
    found: Variables = {}
    shapes = {}
    for name, shape, kind in listing:
        found[name] = None
        if kind.startswith(PLAIN) or (kind == "cell" and name in CELLS):
            shapes[name] = shape
    check_size(shapes.values())
    values = loadmat(file, variable_names=list(shapes))
    return found | {name: plain(values[name]) for name in shapes}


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
        parts = [np.array(node.get(part, [])) for part in ("data", "ir", "jc")]
        if parts[0].dtype.names:
            return None  # it is complex
        return plain(csc_array(tuple(parts), shape73(node)))
    values = np.asarray(node).T
    if kind == "char":
        return np.array(["".join(map(chr, row.flat)) for row in values])
    return values
