"""Find weights with the kit's own cost and gradients, and scipy's L-BFGS."""

from argparse import Namespace
from itertools import pairwise, product
from math import isqrt, sqrt

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

import vectorized
from vectorized.forward_propagation import Array

from .. import console
from ..messages import say

STEPS = 400
FITS = 0.95  # below this accuracy, the usual λ may be too strong
AS_GOOD = 0.02  # two trials' accuracies differ this much by chance
SMALL = 10_000  # input values; so few can afford more steps and new starts


def fitted(
    layers: list[int], X: Array, y: Array, args: Namespace, rng: Generator
) -> tuple[list[Array], float]:
    """The weights and their λ, which is weaker if the usual fits badly."""
    # 3 suits the digits, and small sets need less.
    usual = min(3, len(X) / 300) if args.lam is None else args.lam
    steps = args.iterations or STEPS
    thetas = train(layers, X, y, usual, steps, rng)
    if args.lam is not None or steps < STEPS or accuracy(thetas, X, y) >= FITS:
        return thetas, usual
    print(console.wrap(say("train.search")))
    lam = best_lambda(layers, X, y, usual)
    steps, starts = (10 * STEPS, 5) if X.size <= SMALL else (STEPS, 1)
    for _ in range(starts if lam < usual else 0):
        thetas = train(layers, X, y, lam, args.iterations or steps, rng)
        if accuracy(thetas, X, y) >= FITS:
            break
    return thetas, lam


def best_lambda(layers: list[int], X: Array, y: Array, usual: float) -> float:
    """A weaker penalty fits noise too, so unseen examples are the judges."""
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(X))[:2000]
    quarters = np.array_split(sample, min(4, len(X)))
    scores = dict.fromkeys([usual, usual / 30, usual / 1000], 0.0)
    for lam, held in product(scores, quarters):
        seen = np.setdiff1d(sample, held)
        thetas = train(layers, X[seen], y[seen], lam, STEPS, rng)
        scores[lam] += accuracy(thetas, X[held], y[held]) / len(quarters)
    return min(l for l in scores if scores[l] > max(scores.values()) - AS_GOOD)


def train(
    sizes: list[int], X: Array, y: Array, lam: float, steps: int, rng: Generator
) -> list[Array]:
    """Train on scaled inputs, and return weights for the inputs as they are."""
    centre, scale = scaling(X)
    X = (X - centre) / scale
    shapes = [(s, n + 1) for n, s in pairwise(sizes)]
    ends = np.cumsum([s * n for s, n in shapes])

    def as_thetas(flat: Array) -> list[Array]:
        return list(map(np.reshape, np.split(flat, ends[:-1]), shapes))

    def cost_and_slope(flat: Array) -> tuple[float, Array]:
        thetas = as_thetas(flat)
        slopes = vectorized.gradients(thetas, X, y, lam)
        return vectorized.cost(thetas, X, y, lam), np.concatenate(slopes, None)

    # Glorot's range, which for the course's first layer is its ±0.12.
    start = [rng.uniform(-1, 1, s * n) * sqrt(6 / (s + n)) for s, n in shapes]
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
