"""Name the mistakes in a penalty. It is what λ adds to the result at λ = 0."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading.matching import parts, ratio, shaped_like
from ..grading.questions import Case
from .mistakes.cost import PENALISED, SQUARES
from .mistakes.factors import mistakes_in_factor
from .mistakes.shapes import zeroed


def difference(got: Any, before: Any, case: Case) -> Array | None:
    """`got` minus `before`, as one flat array, if both have the right shape."""
    found = []
    for (new, right), (old, _) in zip(
        parts(got, case.expected), parts(before, case.expected)
    ):
        new, old = shaped_like(new, right), shaped_like(old, right)
        if new is None or old is None or not np.isfinite(new - old).all():
            return None
        found.append(np.ravel(new - old))
    return np.concatenate(found)


def penalised(thetas: list[Array]) -> Iterator[tuple[list[str], list[Array]]]:
    """The right weights to penalise; then wrong ones, in all layers or one."""
    right = [zeroed(theta, np.s_[:, 0]) for theta in thetas]
    yield [], right
    for mistake, rule in PENALISED:
        wrong = [rule(theta) for theta in thetas]
        yield [mistake], wrong
        for l in range(len(thetas)):
            yield [mistake], [*right[:l], wrong[l], *right[l + 1 :]]


def penalties(case: Case) -> Iterator[tuple[list[str], Array]]:
    """The right penalty, then the wrong ones, each with its mistakes."""
    strength = case.recipe.lam / case.recipe.m
    for ids, weights in penalised(case.values["thetas"]):
        flat = np.concatenate([w.ravel() for w in weights])
        if isinstance(case.expected, list):  # the gradients
            yield ids, strength * flat
            continue
        yield ids, np.array([strength / 2 * flat @ flat])
        if ids:  # a wrong sum is tried only on the right weights
            continue
        for mistake, rule in SQUARES:
            yield [mistake], np.array([strength / 2 * sum(map(rule, weights))])


def mistakes_in(added: Array, case: Case) -> list[str] | None:
    """The mistakes that give this penalty: [] if right, None if unknown."""
    found = []
    for ids, value in penalties(case):
        more = mistakes_in_factor(ratio(added, value), case.recipe)
        if more == ids == []:
            return []
        if more is not None:
            found.append(ids + more)
    return min(found, key=len, default=None)
