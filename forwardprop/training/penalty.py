"""Train with the usual λ, and with a weaker one if that fits badly."""

from argparse import Namespace
from itertools import product

import numpy as np
from numpy.random import Generator

from vectorized.forward_propagation import Array

from .. import console
from ..messages import say
from .fitting import accuracy, train

STEPS = 400
FITS = 0.95  # below this accuracy, the usual λ may be too strong
AS_GOOD = 0.02  # two trials' accuracies differ this much by chance
SMALL = 10_000  # input values; so few can afford more steps and new starts


def fitted(
    layers: list[int], X: Array, y: Array, args: Namespace, rng: Generator
) -> tuple[list[Array], float]:
    """The weights and their λ. 3 suits the digits, and small sets need less."""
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
