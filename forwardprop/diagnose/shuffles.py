"""Notice examples that are put into another order without their targets."""

from collections import defaultdict
from typing import Any

import numpy as np

from .evidence import Doubt, Mark
from .network import Pass

FIRST = 4  # positions, by which an order is known


class Shuffles:
    def __init__(self) -> None:
        # For each order, the lines that used it and the row that came first.
        self.uses: dict[object, list[tuple[Mark, Any]]] = defaultdict(list)

    def add(self, mark: Mark, index: Any, part: Any) -> None:
        """`part` was picked with this index, as in X[order] or X[:, order]."""
        for axis, order in enumerate(
            index if type(index) is tuple else [index]
        ):
            if is_order(order):
                is_table = isinstance(part, np.ndarray) and part.ndim > axis
                row = part.take(0, axis) if is_table else None
                self.uses[tuple(order.flat[:FIRST])].append((mark, row))

    def check(self, run: Pass) -> None:
        """The inputs must not come from an order that nothing else is in."""
        inputs = run.layers[0].a
        if run.targets is None or np.array_equal(inputs, run.targets):
            return
        for uses in self.uses.values():
            if all(np.array_equal(np.ravel(row), inputs[0]) for _, row in uses):
                raise Doubt("pairs", uses[0][0])


def is_order(index: Any) -> bool:
    """Is it an array of positions that do not simply count up?"""
    if not isinstance(index, np.ndarray) or index.dtype.kind != "i":
        return False
    start = index.flat[:FIRST]
    return (
        len(start) == FIRST and start[0] != 0 and bool(np.ptp(np.diff(start)))
    )
