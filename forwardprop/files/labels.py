"""Turn a file's labels into the engines' labels: output units, 1..K."""

from collections.abc import Callable

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from .variables import complain, size


def flat_labels(y: Array, m: int) -> tuple[Array, int]:
    """m whole numbers, and y's width if it was one-hot (else 0)."""
    if y.ndim == 2 and y.size != m and m in y.shape and min(y.shape) > 1:
        rows = y if len(y) == m else y.T
    elif m == 1 and y.shape == (1, y.size) and y.size > 1 and y.sum() == 1:
        rows = y
    elif y.size == m and m in y.shape:
        y = y.ravel().astype(float)
        complain("y", y, y % 1 != 0, "is fractional, but labels are whole")
        complain("y", y, y < 0, "is out of range: no label is negative")
        complain("y", y, y > 1e6, "is out of range for a label")
        return y.astype(int), 0
    else:
        headed = bool(y.size == m + 1 and y.flat[0] == 0)
        raise InputError(
            f"there are {m} examples, but y has {y.size} values ({size(y)}). "
            "Give one label for each row of X."
            + " Is the first 0 pandas' header? Delete it."
            * headed
        )
    ones, others = (rows == 1).sum(axis=1), (rows != 0).sum(axis=1)
    bad = np.flatnonzero((ones != 1) | (others != 1))
    if len(bad):
        raise InputError(
            f"y is {size(y)} but not one-hot: example {bad[0] + 1} needs one "
            "1 and the rest 0. Or give one label for each example."
        )
    return rows.argmax(axis=1), rows.shape[1]


def to_units(
    y: Array,
    one_hot: int,
    K: int,
    zero: str | None,
    predict: Callable[[], Array] | None,
) -> tuple[Array, list[int], list[str]]:
    """The unit for each label, the label of each unit, and what was assumed.

    `predict` runs the weights, if there are any yet and the order is in doubt.
    """
    if one_hot and one_hot != max(K, 2):
        raise InputError(
            f"y is one-hot over {one_hot} classes, but the network has {K} "
            "output units. Check that they belong together."
        )
    allowed = f"1..{K} or 0..{K - 1}, not both" if K > 1 else "0 and 1"
    low, high = y.min(), y.max()
    top = max(K - 1, 1) if low == 0 else K
    complain("y", y, y > top, f"is out of range: labels here are {allowed}")
    if K == 1:
        return y, [1], []
    orders = {"first": y % K + 1, "last": np.where(y == 0, K, y)}
    usual = "first" if one_hot else "last"
    notes = []
    if zero is None and high < K and predict:
        p = predict()
        other = "last" if one_hot else "first"
        hits = {order: units == p for order, units in orders.items()}
        if low == 0 and not one_hot:  # no reading is the plain one
            switch = hits[other].sum() > hits[usual].sum()
        else:
            switch = clearly_better(hits[other], hits[usual])
        zero = other if switch else usual
        notes.append(
            f"With label 0 as the first output unit the weights get "
            f"{hits['first'].mean():.1%} right, and as the last "
            f"{hits['last'].mean():.1%}; --zero sets the order."
        )
    zero = zero or usual
    from_zero = low == 0 or zero == "first"
    if from_zero:
        counted = "One-hot column" if one_hot else "Label"
        notes.insert(0, f"{counted} 0 is read as the {zero} output unit.")
    elif notes:
        notes.insert(0, f"Labels are read as 1..{K}: label k is unit k.")
    names = [*range(1, K), 0 if from_zero else K]
    return orders[zero], list(range(K)) if zero == "first" else names, notes


def clearly_better(hits: Array, others: Array) -> bool:
    """Does one reading beat another by more than luck would? (A sign test.)"""
    wins, losses = int(np.sum(hits & ~others)), int(np.sum(others & ~hits))
    return bool(wins - losses > 3 * np.sqrt(wins + losses))
