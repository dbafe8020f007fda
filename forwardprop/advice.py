"""Why the accuracy on images is low, if a common mistake explains it.

This only gives advice. The data and the reported accuracy never change.
"""

from dataclasses import replace

import numpy as np

from vectorized.forward_propagation import Array

from .files import Problem
from .files.labels import clearly_better
from .files.problem import evenly

LOW = 0.6  # a higher accuracy needs no advice
GOOD = 0.7  # a fix must reach this accuracy to be named
SAMPLE = 1000  # examples


def advice(problem: Problem, predictions: Array) -> list[str]:
    """Sentences for the user, given a prediction for each example."""
    if problem.y is None or problem.side is None:
        return []
    rows = evenly(SAMPLE, len(problem.X))
    X, y = problem.X[rows], problem.y[rows]
    hits = np.asarray(predictions)[rows] == y
    if hits.mean() > LOW:
        return []
    side, K = problem.side, problem.layers[-1]
    transposed = X.reshape(-1, side, side).transpose(0, 2, 1).reshape(X.shape)
    fixes = {
        "the pixels are in row order where the weights expect column order, "
        "or the reverse. Transposing each image": (transposed, y),
        "the grey levels run to 255. Dividing X by 255": (X / 255, y),
        "the grey levels were divided twice. 255 times X": (X * 255, y),
        "the ink is dark on light. Inverting the images": (X.max() - X, y),
        "these weights put label 0 first. --zero first": (X, y % K + 1),
        "each label is one too high. Subtracting 1": (X, (y - 2) % K + 1),
    }
    tried = {
        cause: replace(problem, X=images).predictions() == units
        for cause, (images, units) in fixes.items()
    }
    cause = max(tried, key=lambda cause: tried[cause].sum())
    if tried[cause].mean() < GOOD or not clearly_better(tried[cause], hits):
        return []
    return [
        f"The accuracy is low, probably because {cause} gives about "
        f"{tried[cause].mean():.0%}."
    ]
