"""Notice examples that are put into another order without their targets."""

from collections import defaultdict
from typing import Any

import numpy as np

from .evidence import Doubt, Mark
from .steps import Step

FIRST = 4  # positions, by which an order is known


class Shuffles:
    def __init__(self) -> None:
        # For each order, the lines that used it and the row that came first.
        self.uses: dict[object, list[tuple[Mark, Any]]] = defaultdict(list)

    def add(self, mark: Mark, index: Any, part: Any = None) -> None:
        """An index is used. In X[order] or X[:, order], it picks `part`."""
        indices = index if type(index) is tuple else [index]
        for axis, order in enumerate(indices):
            if is_order(order):
                is_table = isinstance(part, np.ndarray) and part.ndim > axis
                is_numbers = is_table and part.dtype != object
                row = part.take(0, axis) if is_numbers else None
                self.uses[tuple(order.flat[:FIRST])].append((mark, row))

    def check(self, steps: list[Step]) -> None:
        """The inputs must not come in an order that nothing else is in."""
        for step in steps:
            a, t = step.runs[0].layers[0].a, np.asarray(step.runs[0].targets)
            # An autoencoder has no labels, and np.eye(n)[words] is no shuffle.
            is_usual = not np.array_equal(a, t) and np.any(a.sum(axis=1) != 1)
            for uses in self.uses.values():
                same = [np.array_equal(np.ravel(row), a[0]) for _, row in uses]
                if all(same) and is_usual:
                    raise Doubt("order", uses[0][0])
                if any(same):  # a later batch may use another part of the order
                    return


def check_pairs(steps: list[Step]) -> None:
    """Does an example that comes again have the same class as before?"""
    classes: dict[bytes, bytes] = {}
    agreements = []
    for run in (run for step in steps for run in step.runs):
        rows, t = [row.tobytes() for row in run.layers[0].a[:2000]], run.targets
        # Data with equal rows may give them different classes.
        if t is None or (t % 1).any() or len(set(rows)) < max(len(rows), 4):
            return
        for row, target in zip(rows, map(np.ndarray.tobytes, t)):
            agreements += [classes[row] == target] if row in classes else []
            classes[row] = target
    if agreements.count(False) > max(1, len(agreements) / 5):
        raise Doubt("pairs", steps[0].runs[0].layers[0].first)


def is_order(index: Any) -> bool:
    """Is it an array of positions that do not simply count up?

    An order that starts with 0 is left out, as its first row shows nothing.
    """
    if not isinstance(index, np.ndarray) or index.dtype.kind != "i":
        return False
    start = index.flat[:FIRST]
    is_uneven = len(start) == FIRST and bool(np.ptp(np.diff(start)))
    return is_uneven and start[0] != 0
