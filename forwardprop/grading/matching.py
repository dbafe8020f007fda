"""When two results count as the same."""

from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

# Tight enough to see a penalised bias, and loose enough for log(h + 1e-9).
RELATIVE, ABSOLUTE = 1e-6, 1e-8


def as_array(value: Any) -> Array | None:
    """The value as an array, if it is a regular block of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype.kind not in "biuf":  # bool, int, unsigned int or float
        return None
    return array.astype(float, copy=False)


def shaped_like(got: Any, expected: Any) -> Array | None:
    """`got`, if its shape is right. A row or a column will do for a list."""
    array, shape = as_array(got), np.shape(expected)
    if array is None or array.shape == shape:
        return array
    flat = len(shape) < 2 and array.ndim >= len(shape)
    if flat and array.squeeze().shape == np.squeeze(expected).shape:
        return array.reshape(shape)
    return None


def parts(got: Any, expected: Any) -> list[tuple[Any, Any]]:
    """Pairs to compare. The gradients have a part for each layer."""
    if not isinstance(expected, list):
        return [(got, expected)]
    if not isinstance(got, list) or len(got) != len(expected):
        got = [None] * len(expected)
    return list(zip(got, expected))


def well_shaped(got: Any, expected: Any) -> bool:
    return all(shaped_like(*pair) is not None for pair in parts(got, expected))


def close(got: Array, expected: Any, tolerance: float = 0) -> Array:
    gap = max(tolerance, ABSOLUTE) + RELATIVE * abs(expected)
    return abs(got - expected) <= gap


def same(got: Any, expected: Any, tolerance: float = 0) -> bool:
    for part, right in parts(got, expected):
        array = shaped_like(part, right)
        if array is None or not close(array, right, tolerance).all():
            return False
    return True
