"""Fair timings, and a ladder that hands numpy more work at each step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ..files import Problem
from ..messages import say
from .plan import random_network
from .rounding import REPEAT, bound

BATCHES = 1, 10, 100, 1000  # examples, through 400-25-10
WIDTHS = 5, 25, 100, 400  # hidden units, on 50 examples

Times = dict[str, float]  # method -> seconds per example


def warm_median(work: Any, *args: Any, budget: float = 0.2) -> float:
    """The median seconds of a call. The first only warms up, if it is quick."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = perf_counter()
        work(*args)
        times.append(perf_counter() - start)
    return median(times[1:] or times)


def blas() -> str:
    """The library that does numpy's matrix products, and its threads."""
    pools = [p for p in threadpool_info() if p["user_api"] == "blas"]
    pools.sort(key=lambda p: "numpy" not in Path(p["filepath"]).parent.name)
    return say("compare.blas", **pools[0]) if pools else say("compare.no-blas")


def dot_per_unit(theta: Array, a: Array) -> Array:
    """numpy does the loop over k."""
    return np.array([row[0] + np.dot(row[1:], a) for row in theta])


def product_per_example(theta: Array, a: Array) -> Array:
    """numpy does the loops over j and k."""
    return theta[:, 0] + theta[:, 1:] @ a


def methods(thetas: list[Array], X: Array) -> dict[str, Callable[[], Any]]:
    def each_example(weighted_input: Callable[[Array, Array], Array]) -> Array:
        H = []
        for a in X:
            for theta in thetas:
                a = vectorized.sigmoid(weighted_input(theta, a))
            H.append(a)
        return np.array(H)

    lists = [theta.tolist() for theta in thetas], X.tolist()
    return {
        "loops": partial(scalar.hypothesis, *lists),
        "dot product per unit": partial(each_example, dot_per_unit),
        "product per example": partial(each_example, product_per_example),
        "one product for all": partial(vectorized.hypothesis, thetas, X),
    }


def climb(thetas: list[Array], X: Array, budget: float = 0.03) -> Times:
    runs, m = methods(thetas, X).items(), len(X)
    return {name: warm_median(run, budget=budget) / m for name, run in runs}


class Ladder:
    """Climb on as much work as the kit's 5,000 digits are, then sweep."""

    def __init__(self, problem: Problem) -> None:
        def network(m: int, width: int = 25) -> tuple[list[Array], Array]:
            return random_network([400, width, 10], 0.1, m)

        sample = problem.spread(min(5000, len(next(problem.blocks()).X)))
        self.examples, self.multiply_adds = len(sample.X), sample.weights
        self.blas = blas()
        self.seconds_per_example = climb(sample.thetas, sample.X, budget=0.2)
        self.by_batch = {m: climb(*network(m)) for m in BATCHES}
        self.by_width = {width: climb(*network(50, width)) for width in WIDTHS}
        H = {name: run() for name, run in methods(*network(10)).items()}
        gaps = {name: abs(np.subtract(H[name], H["loops"])) for name in H}
        room = bound(H["loops"], REPEAT)
        self.disagreeing = [n for n in gaps if not (gaps[n] <= room).all()]
