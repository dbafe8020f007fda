"""Why an accuracy is low, if a common mistake explains it.

This only gives advice. The data and the reported accuracy never change.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from .files import Problem
from .files.problem import evenly
from .messages import say

GOOD = 0.7  # a change must reach this accuracy to be named
SAMPLE = 1000  # examples


def advice(problem: Problem, predictions: Array) -> list[str]:
    """Sentences for the user, given a prediction for each example."""
    if problem.y is None:
        return []
    rows = evenly(SAMPLE, len(problem.X))
    hits = np.asarray(predictions)[rows] == problem.y[rows]
    tried = dict(changes(problem.take(rows), problem.y[rows]))
    best = max(tried, key=lambda change: tried[change].sum())
    wins, losses = np.sum(tried[best] & ~hits), np.sum(hits & ~tried[best])
    lucky = wins - losses <= 3 * np.sqrt(wins + losses)  # a sign test
    if lucky or tried[best].mean() < GOOD:
        return []
    return [say(f"compare.advice.{best}", accuracy=tried[best].mean())]


def changes(problem: Problem, y: Array) -> Iterator[tuple[str, Array]]:
    """Each change that might help, with the examples that it gets right."""
    X, side, K = problem.X, problem.side, problem.layers[-1]
    yield "relu", predict_with(lambda z: np.maximum(z, 0), problem) == y
    yield "tanh", predict_with(np.tanh, problem) == y
    if side:
        turned = X.reshape(-1, side, side).transpose(0, 2, 1).reshape(X.shape)
        for change, images, labels in [
            ("transpose", turned, y),
            ("divide", X / 255, y),
            ("multiply", X * 255, y),
            ("invert", X.max() - X, y),
            ("zero-first", X, y % K + 1),
            ("subtract", X, (y - 2) % K + 1),
        ]:
            yield change, replace(problem, X=images).predictions() == labels


def predict_with(g: Callable[[Array], Array], problem: Problem) -> Array:
    """The predictions if the hidden layers use g in place of the sigmoid."""
    a = problem.X.T
    with np.errstate(all="ignore"):  # ReLU has no upper limit
        for theta in problem.thetas[:-1]:
            z = vectorized.weighted_input(theta, a)
            a = np.nan_to_num(g(z)).clip(max=1e100)
        return vectorized.predict(problem.thetas[-1:], a.T)
