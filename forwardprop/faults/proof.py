"""What the numbers in a trace show about the statements that made them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.method import Stage, Values, g, ones_on
from ..running.tracing import ORDER, Site
from .flow import Execution, reached, sources
from .paths import TRACED_EXAMPLES, among, pool_of

EXAMPLES = 64  # no trace holds the terms of more examples than this


class Numbers:
    """The recorded numbers, without whole ones, which could be anything."""

    def __init__(self, records: list[tuple[Execution, list[float]]]) -> None:
        self.records = records
        numbers = np.array([number for _, held in records for number in held])
        sizes = [len(held) for _, held in records]
        telling = numbers % 1 != 0
        self.numbers = numbers[telling]
        self.record_of = np.repeat(np.arange(len(records)), sizes)[telling]
        self.is_first = np.zeros(len(self.numbers), bool)
        self.is_first[np.unique(self.numbers, return_index=True)[1]] = True

    def holding(self, chosen: Any) -> list[tuple[Execution, list[float]]]:
        return [self.records[n] for n in np.unique(self.record_of[chosen])]

    def makers(self, values: list[Array]) -> list[Execution]:
        """The first runs to hold these numbers, if they stored no others."""
        early = [np.atleast_2d(value)[:, :TRACED_EXAMPLES] for value in values]
        first = self.is_first & among(self.numbers, pool_of(*early))
        others = ~among(self.numbers, pool_of(*values))
        mixed = {id(held) for _, held in self.holding(others)}
        return [
            run
            for run, _ in self.holding(first)
            if run.value and id(run.value) not in mixed
            if len(run.site.sets) < 2
            if "lam" not in run.site.reads  # it may be right for one λ only
        ]

    def strangers(self, known: Array) -> list[Execution]:
        """The runs with numbers that right code is not known to hold."""
        unknown = self.holding(~among(abs(self.numbers), known))
        # A file's constants, and what np.empty leaves, may be any numbers.
        return [
            run
            for run, _ in unknown
            if run.site.owner >= 0 and "empty" not in run.site.places[0].code
        ]


def proved_runs(
    right: list[Execution], doubtful: set[Execution]
) -> set[Execution]:
    """The runs whose data went into right values. A bound is not data."""

    def earlier(run: Execution) -> list[Execution]:
        used = run.writers(run.inputs.keys() - run.changes)
        return [each for each in used if each not in doubtful]

    return set(reached(right, earlier))


def proved_sites(
    makers: list[Execution], proved: set[Execution], doubtful: set[Execution]
) -> set[Site]:
    """The statements behind a value that is right for every example.

    One that sets a name which the value did not need is not proved.
    """
    found = set()
    for maker in {run.site: run for run in reversed(makers)}.values():
        behind = sources([maker], doubtful)
        needed = {ORDER}.union(*(run.site.reads for run in behind))
        callers = {run.cause for run in behind if run.site.kind == "enter"}
        for run in set(behind) - (callers - proved):
            if run.started < maker.ended and run.site.sets <= needed:
                found.add(run.site)
    return found


def sums(terms: Array) -> list[Array]:
    """A table's entries, and its totals so far, by row and over all."""
    return [terms, terms.cumsum(axis=1), terms.cumsum(), terms.sum(axis=0)]


def products(left: Array, right: Array) -> list[Array]:
    """The terms of left @ right, and their totals so far."""
    terms = left[:, :EXAMPLES, None] * right[:EXAMPLES, :EXAMPLES]
    return [terms, terms.cumsum(axis=1)]


# What right code may hold on its way through a stage. W is a theta.
ON_THE_WAY: dict[method.Rule, Callable[..., list[Any]]] = {
    method.SUM: lambda W, a, x: products(W, ones_on(a)) + products(W[:, 1:], a),
    method.SIGMOID: lambda z: [
        [np.exp(v), 1 + np.exp(v), g(v), np.log(g(v))] for v in (z, -z)
    ],
    method.LOSS: lambda h, t: [
        *sums((t * np.log(h)).T),
        *sums(((1 - t) * np.log(1 - h)).T),
        *sums(method.log_loss(h, t).T),
    ],
    method.SEND_BACK: lambda W, d, raw: products(W.T, d),
    method.SLOPE: lambda back, z, a: [back * a, 1 - a, a * (1 - a)],
    method.GRADIENT: lambda d, a, m: products(d, ones_on(a).T),
}


def known_numbers(stages: list[Stage], values: Values) -> Array:
    """The numbers that right code may hold on the way, without their signs."""
    found = [value for name, value in values.items() if name != "thetas"]
    for stage in stages:
        if stage.rule in ON_THE_WAY and values[stage.makes].size:
            found += ON_THE_WAY[stage.rule](*(values[n] for n in stage.uses))
    if thetas := values.get("thetas"):
        lam, totals = values.get("lam", 1), (method.decay(thetas) ** 2).cumsum()
        found += [lam / 2, lam * pool_of(*thetas)]
        found += [totals, lam * totals, lam / 2 * totals]
        found += [total for W in thetas for total in sums(W[:, 1:] ** 2)]
    sizes = abs(pool_of(1, *found))
    return pool_of(sizes, sizes / values["m"])
