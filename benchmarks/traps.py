"""Measure the lesson's traps in the timing: python benchmarks/traps.py"""

from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np

import scalar
from forwardprop.comparison.timing import warm_median
from forwardprop.files import load
from forwardprop.training import fitting


def main() -> None:
    problem = load()
    thetas, X, y = problem.thetas, problem.X, problem.y
    assert y is not None

    def show(what: str, work: Callable[[], object]) -> None:
        print(f"{warm_median(work, budget=5):6.2f} s  {what}")

    lists = [theta.tolist() for theta in thetas], X[:200].tolist()
    for kind, args in ("lists", lists), ("arrays", (thetas, X[:200])):
        show(f"200 digits, loops on {kind}", partial(scalar.hypothesis, *args))

    rng = np.random.default_rng(0)
    steps = partial(fitting.train, problem.layers, X, y, 3, 100, rng)
    show("100 steps of training, one thread", steps)
    with patch.object(fitting, "threadpool_limits"):
        show("100 steps of training, all threads", steps)


if __name__ == "__main__":
    main()
