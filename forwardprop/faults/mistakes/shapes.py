"""Small changes to matrices, from which the mistakes are built."""

from collections.abc import Callable
from typing import Any

from vectorized.forward_propagation import Array

from ...grading.method import ones_on

Mistakes = list[tuple[str, Callable[..., Any]]]  # (id, wrong rule)


def zeroed(matrix: Array, where: Any) -> Array:
    matrix = matrix.copy()
    matrix[where] = 0
    return matrix


def ones_under(a: Array) -> Array:
    return ones_on(a[::-1])[::-1]


def reshaped(matrix: Array) -> Array:
    """The matrix, after it is unrolled by columns and rebuilt by rows."""
    return matrix.T.reshape(matrix.shape)
