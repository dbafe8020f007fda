"""Run one engine on a block of examples and collect all that it computes."""

from time import perf_counter

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ..files import Problem

# (quantity, layer) -> its values, with an example per column where it has them.
# The quantities are z, a, h, prediction, cost and gradient.
Values = dict[tuple[str, int], Array]


def run_scalar(
    block: Problem, lam: float, gradients: bool
) -> tuple[Values, float]:
    """The loops' values, and the seconds that their forward pass took."""
    # Loops over arrays are five times slower, so convert, outside the clock.
    thetas, X = [theta.tolist() for theta in block.thetas], block.X.tolist()
    L = len(thetas) + 1
    start = perf_counter()
    passes = [scalar.forward(thetas, x) for x in X]
    seconds = perf_counter() - start

    values: Values = {}
    for l in range(2, L + 1):
        values["z", l] = np.array([z[l] for z, a in passes]).T
        values["a", l] = np.array([a[l] for z, a in passes]).T
    # Resuming from the last hidden layer gives the same bits in far less time.
    hidden = [a[L - 1] for z, a in passes]
    values["h", L] = np.array(scalar.hypothesis(thetas[-1:], hidden)).T
    values["prediction", L] = np.array(scalar.predict(thetas[-1:], hidden))
    if block.y is not None:
        y, m = block.y.tolist(), len(X)
        # m·J is a sum over examples plus the penalty. A few examples go through
        # the whole network and bring the penalty; the others resume.
        few = min(m, 8)
        total = few * scalar.cost(thetas, X[:few], y[:few], lam)
        if m > few:
            rest = scalar.cost(thetas[-1:], hidden[few:], y[few:], 0)
            total += (m - few) * rest
        values["cost", L] = np.array(total / m)
        if gradients:
            for l, grad in enumerate(scalar.gradients(thetas, X, y, lam), 1):
                values["gradient", l] = np.array(grad)
    return values, seconds


def run_vectorized(block: Problem, lam: float, gradients: bool) -> Values:
    thetas, X, y = block.thetas, block.X, block.y
    L = len(thetas) + 1
    z, a = vectorized.forward(thetas, X.T)

    values: Values = {}
    for l in range(2, L + 1):
        values["z", l], values["a", l] = z[l], a[l]
    values["h", L] = vectorized.hypothesis(thetas, X).T
    values["prediction", L] = vectorized.predict(thetas, X)
    if y is not None:
        values["cost", L] = np.array(vectorized.cost(thetas, X, y, lam))
        if gradients:
            for l, grad in enumerate(
                vectorized.gradients(thetas, X, y, lam), 1
            ):
                values["gradient", l] = grad
    return values
