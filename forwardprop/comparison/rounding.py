"""How far apart two right programs can be, from rounding alone.

A dot product of n terms, summed in any order, is within γ(n) Σ|θ||a| of the
exact one (Higham, Accuracy and Stability of Numerical Algorithms, §3.1).
Errors already in its inputs add Σ|θ| e. Each engine is within that error of
the exact value, so the two are within twice that of each other.

Nothing here calls an engine: a faulty one must not widen its own bound.
"""

import numpy as np

from vectorized.forward_propagation import Array

from ..files import Problem
from .runs import Values

U = 2.0**-53  # the most that one rounding changes a float64, relatively
TINY = 2.0**-1022  # below this, results lose digits or become 0
FUNCTION = 12  # roundings allowed for g or log g: a library call, ÷ and +


def gamma(n: int) -> float:
    return n * U / (1 - n * U)


def g(z: Array) -> Array:
    return np.exp(-np.logaddexp(0, -z))


def with_row(first: float, rest: Array) -> Array:
    return np.vstack([np.full(rest.shape[1], first), rest])


def product_error(theta: Array, a: Array, error: Array, n: int) -> Array:
    """The error of theta @ a, when a is off by `error` and n terms round."""
    return abs(theta) @ (error + gamma(n) * (abs(a) + error)) + n * TINY


def bounds(block: Problem, lam: float, gradients: bool, m: int) -> Values:
    """The largest gap for each value of a block, in a run of m examples."""
    error: Values = {}
    a, e = {1: block.X.T}, {1: np.zeros(block.X.T.shape)}
    for l, theta in enumerate(block.thetas, start=2):
        inputs, n = with_row(1, a[l - 1]), theta.shape[1]
        z = theta @ inputs
        ez = product_error(theta, inputs, with_row(0, e[l - 1]), n)
        # g is steepest at the point nearest 0 that any program's z can reach.
        nearest = np.maximum(abs(z) - 2 * ez, 0)
        moved = np.minimum(g(nearest) * g(-nearest) * ez, 1)
        a[l] = g(z)
        e[l] = moved + gamma(FUNCTION) * (a[l] + 2 * moved) + TINY
        error["z", l], error["a", l] = ez, e[l]
    L, K = len(a), len(z)
    error["h", L] = e[L]

    if block.y is not None:
        t = np.arange(1, K + 1)[:, None] == block.y
        squares = sum(np.sum(theta[:, 1:] ** 2) for theta in block.thetas)
        J = np.logaddexp(0, np.where(t, -z, z)).sum() + lam / 2 * squares
        terms = m + K + block.weights + FUNCTION  # all of them positive
        moved = (np.minimum(abs(a[L] - t) + 2 * e[L], 1) * ez).sum()  # slope δ
        error["cost", L] = (moved + gamma(terms) * J) / len(block.X) + TINY
        if gradients:
            error |= gradient_errors(block, a, e, a[L] - t, lam, m)
    return {key: 2 * value for key, value in error.items()}


def gradient_errors(
    block: Problem,
    a: dict[int, Array],
    e: dict[int, Array],
    delta: Array,
    lam: float,
    m: int,
) -> Values:
    """Carry the errors e of the activations a back through the layers."""
    error: Values = {}
    ed = e[len(a)] + U * abs(delta)
    for l in range(len(a) - 1, 0, -1):
        W, n = block.thetas[l - 1][:, 1:], m + FUNCTION
        inputs, ei = with_row(1, a[l]).T, with_row(0, e[l]).T
        total = product_error(delta, inputs, ei, n) + ed @ (abs(inputs) + ei)
        total[:, 1:] += gamma(n) * lam * abs(W)
        error["gradient", l] = total / len(block.X)
        if l > 1:
            back, eb = W.T @ delta, product_error(W.T, delta, ed, len(W) + 1)
            slope = a[l] * (1 - a[l])
            es = e[l] + gamma(3) * slope
            delta, ed = slope * back, (slope + es) * eb + es * abs(back)
    return error
