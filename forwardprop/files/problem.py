"""Examples, labels and weights, in the form that the engines take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isqrt

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..messages import say

KIT = "the kit's own"  # the source of a file that the user left out


def evenly(count: int, m: int) -> Array:
    """`count` positions spread over 0..m - 1, or all of them if m is less."""
    count = min(count, m)
    return (2 * np.arange(count) + 1) * m // max(2 * count, 1)


def units_of(K: int) -> range:
    """The labels that the engines take: 1..K, or 0 and 1 for one output."""
    return range(1, K + 1) if K > 1 else range(2)


@dataclass(frozen=True)
class Problem:
    thetas: list[Array]
    X: Array  # (m, n), float64
    y: Array | None  # (m,): 1..K, or 0 and 1 for one output unit
    numbers: Array  # each example's row in its file, counted from 1
    classes: Sequence[int | str]  # each unit's label; a single output has two
    sources: tuple[str, str]  # the names of the data and of the weights
    notes: list[str]  # what was assumed or converted, for the user to read
    pixel_order: str | None = None  # "rows" or "columns", if X was images

    @property
    def layers(self) -> list[int]:
        return [self.X.shape[1], *map(len, self.thetas)]

    @property
    def weights(self) -> int:
        """How many there are: the multiply-adds for one example."""
        return sum(theta.size for theta in self.thetas)

    @property
    def side(self) -> int | None:
        """The side of the input, if it could be a square image."""
        side = isqrt(self.layers[0])
        return side if side >= 8 and side**2 == self.layers[0] else None

    def short_name(self, unit: int) -> str:
        return self.name(unit).replace(say("files.ten"), "0")

    def name(self, unit: int) -> str:
        """A prediction or an entry of y, as the user knows it."""
        if self.layers[-1] == 1:
            return str(self.classes[unit])
        label = self.classes[unit - 1]
        is_zero = label == len(self.classes) == 10 and self.layers[0] == 400
        return say("files.ten") if is_zero else str(label)

    def take(self, rows: slice | Array) -> "Problem":
        y = None if self.y is None else self.y[rows]
        return replace(self, X=self.X[rows], y=y, numbers=self.numbers[rows])

    def spread(self, count: int | None) -> "Problem":
        """`count` examples from all over the file, which may be sorted."""
        m = len(self.X)
        if count is None or count >= m:
            return self
        return self.take(evenly(max(count, 1), m))

    def blocks(self, work: int = 60_000_000) -> Iterator["Problem"]:
        """The examples, about `work` multiply-adds at a time."""
        step = max(1, work // (self.weights + 20 * sum(self.layers[1:])))
        for start in range(0, len(self.X), step):
            yield self.take(slice(start, start + step))

    def predictions(self) -> Array:
        found = [vectorized.predict(self.thetas, b.X) for b in self.blocks()]
        return np.concatenate(found)
