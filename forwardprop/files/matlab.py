"""MAT files: versions 4 to 7 through scipy, and 7.3 through h5py."""

from typing import IO, Any

import numpy as np
import scipy.io
import scipy.sparse

from vectorized.forward_propagation import Array

from .. import InputError
from .limits import check_size

Variables = dict[str, Array | None]  # None: there, but not numbers

NUMERIC = ("double", "single", "int", "uint", "logical", "sparse")


def read_mat(file: IO[bytes]) -> Variables:
    listing = scipy.io.whosmat(file)
    shapes = {
        n: shape for n, shape, kind in listing if kind.startswith(NUMERIC)
    }
    check_size(shapes.values())
    found = scipy.io.loadmat(file, variable_names=list(shapes))
    return {n: dense(found[n]) if n in shapes else None for n, _, _ in listing}


def dense(matrix: Any) -> Array:
    if not scipy.sparse.issparse(matrix):
        return matrix
    matrix = matrix.tocsc()
    matrix.check_format(full_check=True)  # toarray trusts the indices
    return matrix.toarray()


def read_mat73(file: IO[bytes]) -> Variables:
    try:
        import h5py
    except ImportError:
        raise InputError(
            "a MAT version 7.3 file needs h5py. Run `pip install h5py` (with "
            "uv: `uv pip install h5py`), or save it again in MATLAB with: "
            "save('new.mat', '-v7')"
        ) from None
    with h5py.File(file) as root:
        nodes = {n: node for n, node in root.items() if not n.startswith("#")}
        shapes = {n: shape73(node) for n, node in nodes.items()}
        check_size(shapes.values())
        return {
            n: value73(nodes[n], shape) if shape else None
            for n, shape in shapes.items()
        }


def shape73(node: Any) -> tuple[int, ...]:
    """MATLAB's shape of a variable, or () if it is not numbers."""
    kind = np.bytes_(node.attrs.get("MATLAB_class", "double")).decode()
    if not kind.startswith(NUMERIC) or node.attrs.get("MATLAB_empty"):
        return ()
    if "MATLAB_sparse" in node.attrs:
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    return getattr(node, "shape", ())[::-1]  # HDF5 has the axes reversed


def value73(node: Any, shape: tuple[int, ...]) -> Array:
    sparse = "MATLAB_sparse" in node.attrs
    values = np.asarray(node.get("data", []) if sparse else node)
    if values.dtype.names:
        values = values["real"] + 1j * values["imag"]
    if not sparse:
        return values.T
    indices = [np.asarray(node.get(part, []), int) for part in ("ir", "jc")]
    return dense(scipy.sparse.csc_array((values, *indices), shape))
