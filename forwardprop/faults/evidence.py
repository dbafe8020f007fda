"""Look for values in the trace of a learner's code.

The inputs are random, so each value on the way is like a fingerprint. If one
expression gave all its numbers, the code made that value, whatever its name
or layout.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..running.outcome import Outcome, Site
from ..running.tracing import MAX_LENGTH
from .findings import Spot

TRACED_EXAMPLES = 12  # a trace holds at least this many of the first examples
TOLERANCE = 3e-7

Record = tuple[Site, list[float]]


def among(numbers: Any, pool: Array) -> Array:
    """For each number, is it in `pool`? `pool` must be sorted."""
    numbers = np.asarray(numbers, float)
    if not len(pool):
        return np.zeros(numbers.shape, bool)
    gap = TOLERANCE * abs(numbers) + 1e-12
    nearest = pool.take(pool.searchsorted(numbers - gap), mode="clip")
    return abs(nearest - numbers) <= gap


def pool_of(*values: Any) -> Array:
    return np.sort(np.concatenate([np.ravel(value) for value in values]))


def joined(rows: list[list[float]]) -> tuple[Array, Array]:
    """All the numbers in one array, and the row that each came from."""
    numbers = np.array([number for row in rows for number in row], float)
    return numbers, np.repeat(np.arange(len(rows)), list(map(len, rows)))


class Evidence:
    def __init__(self, outcome: Outcome, trusted: Collection[str]) -> None:
        """A fault is never placed in a `trusted` function: it has passed."""
        self.outcome, self.trusted = outcome, trusted
        numbers, rows = joined([numbers for _, numbers in outcome.trace])
        sites = np.array([site for site, _ in outcome.trace], int)[rows]
        order = numbers.argsort()
        # The pool is every number in the trace, sorted so that it is quick to
        # search. Beside it are each number's site, and the size of its record.
        self.pool, self.pool_sites = numbers[order], sites[order]
        self.pool_sizes = np.bincount(rows)[rows][order]
        self.made_at = cache(lambda site: self.pool[self.pool_sites == site])
        # These are in the order that they ran. A position is an index here.
        self.records: list[Record] = [
            (outcome.sites[site], numbers)
            for site, numbers in outcome.trace
            if outcome.sites[site].function not in trusted
        ]
        self.numbers, self.record_of = joined([n for _, n in self.records])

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
        sizes = self.pool_sizes[start:end]
        fits = (sizes <= s + 1) | (sizes >= s * m)
        return set(self.pool_sites[start:end][fits].tolist())

    def examples_seen(self, value: Array) -> Array:
        """For each example, did its column of `value` turn up?"""
        seen = among(value[:MAX_LENGTH, :TRACED_EXAMPLES], self.pool)
        return np.asarray(seen.all(axis=0))

    def position(self, value: Array, after: int = -1) -> int | None:
        """The first later record by which all these numbers had turned up."""
        wanted = np.unique(value)
        hits = np.flatnonzero(
            among(self.numbers, wanted) & (self.record_of > after)
        )
        if not among(wanted, np.sort(self.numbers[hits])).all():
            return None
        if not np.any(wanted.round(9) % 1):  # whole numbers are everywhere
            return None
        nearest = abs(self.numbers[hits, None] - wanted).argmin(axis=1)
        first_hits = np.unique(nearest, return_index=True)[1]
        return int(self.record_of[hits[first_hits].max()])

    def spot(self, position: int | None) -> Spot | None:
        """If that line stores the same numbers, the spot has their name."""
        if position is None:
            return None
        site, numbers = self.records[position]
        for later, stored in self.records[position : position + 3]:
            same_line = later.place == site.place
            if later.variable and same_line and numbers[-1] in stored:
                return Spot(site.place, later.variable, stored)
        return Spot(site.place, "", numbers)

    def unknown(self, known: Array, after: int) -> list[Record]:
        """The later records in which most numbers are not `known` or whole."""
        odd = ~among(abs(self.numbers), known) & (self.numbers % 1 != 0)
        counts = np.bincount(self.record_of, odd, len(self.records))
        return [
            record
            for record, count in list(zip(self.records, counts))[after + 1 :]
            if 2 * count >= len(record[1])
        ]

    def line_after(self, after: int) -> Spot | None:
        done = self.records[after][0].place if after >= 0 else None
        later = [r for r in self.records[after + 1 :] if r[0].place != done]
        return Spot(later[0][0].place) if later else self.last_line()

    def last_line(self) -> Spot | None:
        return Spot(self.records[-1][0].place) if self.records else None

    def failing_line(self) -> Spot | None:
        """The innermost line that raised, outside the trusted functions."""
        calls = self.outcome.calls
        own = [call for call in calls if call.function not in self.trusted]
        return Spot((own or calls)[-1].place) if calls else None

    def line_with_labels(self) -> Spot | None:
        """The first line that uses y without X, where the targets start."""
        for site, _ in self.records:
            words = site.place.variables()
            if "y" in words and "X" not in words:
                return Spot(site.place)
        return None
