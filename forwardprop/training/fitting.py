"""Find weights with the kit's own cost and gradients, and scipy's L-BFGS."""

from itertools import pairwise
from math import isqrt

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

import vectorized
from vectorized.forward_propagation import Array

from .. import console
from ..messages import say


def train(
    layers: list[int],
    X: Array,
    y: Array,
    lam: float,
    steps: int,
    rng: np.random.Generator,
) -> list[Array]:
    """Train on scaled inputs, and return weights for the inputs as they are."""
    centre, scale = scaling(X)
    X = (X - centre) / scale
    shapes = [(s, n + 1) for n, s in pairwise(layers)]
    ends = np.cumsum([s * n for s, n in shapes])

    def as_thetas(flat: Array) -> list[Array]:
        return list(map(np.reshape, np.split(flat, ends[:-1]), shapes))

    def cost_and_slope(flat: Array) -> tuple[float, Array]:
        thetas = as_thetas(flat)
        slopes = vectorized.gradients(thetas, X, y, lam)
        return vectorized.cost(thetas, X, y, lam), np.concatenate(slopes, None)

    # Glorot's range, which for the course's first layer is its ±0.12.
    start = [
        rng.uniform(-1, 1, s * n) * (6 / (s + n)) ** 0.5 for s, n in shapes
    ]
    bar = console.progress(steps, say("train.training"), say("train.steps"))
    # numpy and scipy each bring BLAS threads, and they fight inside L-BFGS.
    with bar, threadpool_limits(1):
        result = minimize(
            cost_and_slope,
            np.concatenate(start),
            method="L-BFGS-B",
            jac=True,
            options={"maxiter": steps, "maxfun": 100 * steps},
            callback=lambda _: bar.update(),
        )
    # w (x − centre) / scale + b is (w / scale) x + (b − (w / scale) centre).
    first, *rest = as_thetas(result.x)
    weights = first[:, 1:] / scale
    return [np.column_stack([first[:, 0] - weights @ centre, weights]), *rest]


def scaling(X: Array) -> tuple[Array, Array]:
    """What to subtract from each column, and what to divide it by."""
    n, spans = X.shape[1], np.ptp(X, axis=0)
    is_square = n >= 64 and isqrt(n) ** 2 == n
    if is_square and np.quantile(spans, 0.75) > spans.max() / 2:
        # Pixels share one scale, so a nearly blank corner is not magnified.
        white = np.abs(X).max()
        if white < 2 * spans.max():
            return np.zeros(n), np.full(n, 1 if 0.5 <= white <= 2 else white)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    constant = spread <= 1e-12 * np.abs(centre) + 1e-100
    return centre, np.where(constant, np.inf, spread)  # so its weights are 0


def accuracy(thetas: list[Array], X: Array, y: Array) -> float:
    return vectorized.accuracy(vectorized.predict(thetas, X), y)
