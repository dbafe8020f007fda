"""When two results count as the same, and how to say where they are not."""

from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

# Tight enough for a penalised bias; loose enough for log(h + 1e-9).
RELATIVE, ABSOLUTE = 1e-6, 1e-8


def as_array(value: Any) -> Array | None:
    """The value as an array, if it is a regular block of numbers."""
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def shape_words(array: Array) -> str:
    words = ["a single number", "a list of {}", "{} row(s) of {}"]
    if array.ndim < len(words):
        return words[array.ndim].format(*array.shape)
    return f"shape {array.shape}"


def misshapen(got: Any, expected: Any) -> str | None:
    """How the shapes differ. A row or column will do for a flat list."""
    if isinstance(expected, list):  # the gradients
        if not isinstance(got, list) or len(got) != len(expected):
            return f"it is not a list of {len(expected)} matrices"
        faults = enumerate(map(misshapen, got, expected))
        return next((f"in matrix [{l}], {f}" for l, f in faults if f), None)
    array, right = as_array(got), np.asarray(expected)
    if array is None:
        return "it is not a regular block of numbers"
    flat = right.ndim < 2 and array.ndim >= right.ndim
    if flat and array.squeeze().shape == right.squeeze().shape:
        return None
    if array.shape == right.shape or array.size == right.size == 0:
        return None
    return f"it is {shape_words(array)}, where {shape_words(right)} is wanted"


def first_difference(got: Any, expected: Any, at: str = "") -> str | None:
    """For results of the same shape."""
    if isinstance(expected, list):
        places = [f"[{l}]" for l in range(len(expected))]
        found = map(first_difference, got, expected, places)
        return next(filter(None, found), None)
    right = np.asarray(expected, float)
    array = np.array(got, float).reshape(right.shape)
    if np.isfinite(right).all():  # np.isclose, at a fraction of its cost
        close = abs(array - right) <= ABSOLUTE + RELATIVE * abs(right)
    else:
        close = np.isclose(array, right, RELATIVE, ABSOLUTE, equal_nan=True)
    if close.all():
        return None
    index = np.unravel_index(close.argmin(), close.shape)
    at += "".join(f"[{i}]" for i in index)
    what = f"entry {at}" if at else "it"
    return f"{what} is {array[index]:.8g}, where {right[index]:.8g} is wanted"


def nearly(got: Any, expected: Any) -> bool:
    """Right to about two decimals, as if it had been rounded."""
    if misshapen(got, expected):
        return False
    if isinstance(expected, list):
        return all(map(nearly, got, expected))
    return np.allclose(np.ravel(got), np.ravel(expected), 0, 0.005)


def same(got: Any, expected: Any) -> bool:
    return not (misshapen(got, expected) or first_difference(got, expected))
