"""Where the speed comes from: hand numpy more of the work, a step at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ..files import Problem
from .rounding import REPEAT, bound
from .timing import blas, warm_median

BATCHES = 1, 10, 100, 1000  # examples, through 400-25-10
WIDTHS = 5, 25, 100, 400  # hidden units, on 50 examples


def dot_per_unit(thetas: list[Array], X: Array) -> Array:
    """numpy does the loop over k."""
    H = []
    for a in X:
        for theta in thetas:
            z = [row[0] + np.dot(row[1:], a) for row in theta]
            a = vectorized.sigmoid(np.array(z))
        H.append(a)
    return np.array(H)


def product_per_example(thetas: list[Array], X: Array) -> Array:
    """numpy does the loops over j and k."""
    H = []
    for a in X:
        for theta in thetas:
            a = vectorized.sigmoid(theta[:, 0] + theta[:, 1:] @ a)
        H.append(a)
    return np.array(H)


def methods(thetas: list[Array], X: Array) -> dict[str, Callable[[], Any]]:
    lists = [theta.tolist() for theta in thetas], X.tolist()
    return {
        "loops": partial(scalar.hypothesis, *lists),
        "dot product per unit": partial(dot_per_unit, thetas, X),
        "product per example": partial(product_per_example, thetas, X),
        "one product for all": partial(vectorized.hypothesis, thetas, X),
    }


Times = dict[str, float]  # method -> seconds per example


@dataclass
class Ladder:
    examples: int
    multiply_adds: int  # for one example
    blas: str
    disagreeing: list[str]  # methods that differ by more than rounding
    seconds_per_example: Times
    by_batch: dict[int, Times]
    by_width: dict[int, Times]


def climb(thetas: list[Array], X: Array, budget: float = 0.03) -> Times:
    return {
        name: warm_median(method, budget) / len(X)
        for name, method in methods(thetas, X).items()
    }


def network(m: int, width: int) -> tuple[list[Array], Array]:
    """Random thetas and X, which take as long as real ones."""
    rng = np.random.default_rng(0)
    thetas = [rng.normal(0, 0.1, s) for s in [(width, 401), (10, width + 1)]]
    return thetas, rng.random((m, 400))


def measure(problem: Problem) -> Ladder:
    """Climb on as much work as the kit's 5,000 digits are, then sweep."""
    sample = problem.spread(min(5000, len(next(problem.blocks()).X)))
    times = climb(sample.thetas, sample.X, budget=0.2)
    by_batch = {m: climb(*network(m, 25)) for m in BATCHES}
    by_width = {width: climb(*network(50, width)) for width in WIDTHS}
    H = {name: method() for name, method in methods(*network(10, 25)).items()}
    room = bound(H["loops"], REPEAT)
    wrong = [
        n for n in H if not np.all(abs(np.subtract(H[n], H["loops"])) <= room)
    ]
    m = len(sample.X)
    return Ladder(m, sample.weights, blas(), wrong, times, by_batch, by_width)
