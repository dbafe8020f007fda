"""Look for values in the trace of a learner's code.

The inputs are random, so each value on the way is like a fingerprint. If one
expression gave all its numbers, the code made that value, whatever its name
or layout.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..running.outcome import Outcome
from ..running.tracing import MAX_LENGTH, VALUES

TRACED_EXAMPLES = 12  # a trace holds at least this many of the first examples
TOLERANCE = 3e-7


def among(numbers: Any, pool: Array) -> Array:
    """For each number, is it in `pool`? `pool` must be sorted."""
    numbers = np.asarray(numbers, float)
    if not len(pool):
        return np.zeros(numbers.shape, bool)
    gap = TOLERANCE * abs(numbers) + 1e-12
    nearest = pool.take(pool.searchsorted(numbers - gap), mode="clip")
    return abs(nearest - numbers) < gap


def pool_of(*values: Any) -> Array:
    return np.sort(np.concatenate([[], *map(np.ravel, values)]))


def joined(rows: Iterable[list[float]]) -> tuple[Array, Array]:
    """All the numbers in one array, and the row that each came from."""
    rows = list(rows)
    numbers = np.array([number for row in rows for number in row], float)
    return numbers, np.repeat(np.arange(len(rows)), list(map(len, rows)))


class Evidence:
    def __init__(self, outcome: Outcome) -> None:
        self.outcome, sites = outcome, outcome.sites
        values = [v for v in outcome.trace if sites[v[0]].kind in VALUES]
        numbers, rows = joined(numbers for _, numbers in values)
        order = numbers.argsort()
        # The pool is every number in the trace, sorted so that it is quick to
        # search. Beside it are each number's site, and the size of its record.
        self.pool = numbers[order]
        self.sites = np.array([site for site, _ in values], int)[rows][order]
        self.sizes = np.bincount(rows)[rows][order]
        self.made_at = cache(lambda site: self.pool[self.sites == site])

    def sign_of(self, value: Array) -> int:
        """1 if the value turned up, -1 if its negative did, and else 0.

        Code may carry a minus sign or the 1/m from an early stage onwards.
        Code that raised an error may have done only the first example.
        """
        m = value.shape[1]
        examples = TRACED_EXAMPLES if self.outcome.returned else 1
        shown = value[:MAX_LENGTH, :examples]
        for scale in 1, -1, 1 / m, -1 / m:
            for site in self.sites_of(scale * value.item(0), value.shape):
                if among(scale * shown, self.made_at(site)).all():
                    return 1 if scale > 0 else -1
        return 0

    def sites_of(self, number: float, shape: tuple[int, ...]) -> set[int]:
        """Where a number turned up, in a value for one example or for all.

        A value between those sizes, such as a flat array minus a column, holds
        the right numbers among many wrong ones.
        """
        gap = TOLERANCE * abs(number) + 1e-12
        start, end = self.pool.searchsorted((number - gap, number + gap))
        if start == end:
            return set()
        s, m = (min(size, MAX_LENGTH) for size in shape)
        sizes = self.sizes[start:end]
        fits = (sizes <= s + 1) | (sizes >= s * m)
        return set(self.sites[start:end][fits].tolist())
