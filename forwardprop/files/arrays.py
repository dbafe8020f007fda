"""Read numpy's .npy and .npz files, and MNIST's IDX."""

import zipfile
from typing import IO

import numpy as np
from numpy.lib import format as npy

from vectorized.forward_propagation import Array

from .checks import Variables, check_size, error

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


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
