"""Train with the usual λ, and with a weaker one if that fits badly."""

from argparse import Namespace

import numpy as np
from numpy.random import Generator

from vectorized.forward_propagation import Array

from .. import console
from ..messages import say
from .fitting import accuracy, train

STEPS = 400
WIDE = 4  # first weights this much larger find a winding boundary sooner
FITS = 0.95  # below this accuracy, the default λ may be too strong
AS_GOOD = 0.02  # two trials' accuracies differ this much by chance
WORK = 20_000_000  # steps times input values: a few seconds


def fitted(
    layers: list[int], X: Array, y: Array, args: Namespace, rng: Generator
) -> tuple[list[Array], float]:
    """The weights and their λ. 3 suits the digits, and small sets need less."""
    usual = min(3, len(X) / 300) if args.lam is None else args.lam
    steps = args.iterations or STEPS
    thetas = train(layers, X, y, usual, steps, rng)
    if args.lam is not None or steps < STEPS or accuracy(thetas, X, y) >= FITS:
        return thetas, usual
    # A weaker penalty fits noise too, so unseen examples must be the judges.
    tried = usual, usual / 30, usual / 1000
    scores = {lam: cross_validated(layers, X, y, lam) for lam in tried}
    best = max(scores.values())
    weak = min(lam for lam in tried if scores[lam] > best - AS_GOOD)
    print(console.wrap(say("train.search", lam=weak, score=scores[weak])))
    if weak == usual:
        return thetas, usual
    # It needs more steps, and perhaps a new start. A small set can afford both.
    affordable = WORK // X.size
    steps = args.iterations or int(np.clip(affordable, STEPS, 10 * STEPS))
    found = []
    for _ in range(np.clip(affordable // steps, 1, 5)):
        found.append(train(layers, X, y, weak, steps, rng, WIDE))
        if accuracy(found[-1], X, y) >= FITS:
            break
    return max(found, key=lambda thetas: accuracy(thetas, X, y)), weak


def cross_validated(layers: list[int], X: Array, y: Array, lam: float) -> float:
    """The accuracy on each quarter of a sample, after training on the rest."""
    rng, scores = np.random.default_rng(0), []
    sample = rng.permutation(len(X))[:2000]
    for held in np.array_split(sample, min(4, len(X))):
        seen = np.setdiff1d(sample, held)
        thetas = train(layers, X[seen], y[seen], lam, STEPS, rng, WIDE)
        scores.append(accuracy(thetas, X[held], y[held]))
    return float(np.mean(scores))
