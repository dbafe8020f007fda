"""Read MAT files. scipy loads slowly, so it is imported late."""

from contextlib import suppress
from typing import IO, Any

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, check_size, error

PLAIN = ("double", "single", "int", "uint", "logical", "char")


def read_mat(file: IO[bytes]) -> Variables:
    """Versions 4 to 7."""
    from scipy.io.matlab import loadmat, varmats_from_mat, whosmat

    with suppress(TypeError):  # whosmat fails on strings, tables and dates
        check_size(*(shape for _, shape, _ in whosmat(file)))
    found = loadmat(file)
    # scipy calls each of those "None", and keeps its name inside it.
    for name, part in varmats_from_mat(file) if "None" in found else []:
        if name == "None":
            found[loadmat(part)[name][0]["s0"].decode()] = np.array(None)
    return {n: plain(found[n]) for n in found if n[:2] != "__" and n != "None"}


def plain(matrix: Any) -> Array | None:
    """A sparse matrix, or a cell array of text, as an ordinary array."""
    if not isinstance(matrix, np.ndarray):
        check_size(matrix.shape)
        matrix = matrix.tocsc()
        matrix.check_format(full_check=True)  # toarray trusts the indices
        return matrix.toarray()
    if not matrix.dtype.hasobject:
        return matrix
    if all(np.asarray(cell).dtype.kind == "U" for cell in matrix.flat):
        return np.array(["".join(cell.flat) for cell in matrix.flat])
    return None


def read_mat73(file: IO[bytes]) -> Variables:
    """Version 7.3, which is HDF5 with the axes reversed."""
    try:
        import h5py
    except ImportError:
        raise error("h5py") from None
    with h5py.File(file) as root:
        return {name: value73(root[name]) for name in root if name[0] != "#"}


def value73(node: Any) -> Array | None:
    from scipy.sparse import csc_array

    kind = np.bytes_(node.attrs.get("MATLAB_class", "double")).decode()
    if not kind.startswith(PLAIN) or node.attrs.get("MATLAB_empty"):
        return None
    if "MATLAB_sparse" in node.attrs:
        parts = [np.array(node.get(part, [])) for part in ("data", "ir", "jc")]
        shape = int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
        is_complex = parts[0].dtype.names
        return None if is_complex else plain(csc_array(tuple(parts), shape))
    check_size(node.shape)
    values = np.asarray(node).T
    if kind == "char":
        return np.array(["".join(map(chr, row.flat)) for row in values])
    return values
