"""What is special when the examples are images."""

from dataclasses import replace

import numpy as np

from vectorized.forward_propagation import Array

from .. import digits
from .labels import clearly_better
from .problem import Problem


def as_rows(X: Array, n: int | None) -> Array:
    """An example per row, from a lone example or a stack of images too."""
    one_image = X.shape == (28, 28) and n in (400, 784)
    if one_image or (X.shape in [(n,), (n, 1)] and n != 1):
        return X.reshape(1, -1)
    if X.ndim == 3 and X.shape[0] == X.shape[1] == 28 != X.shape[2]:
        X = np.moveaxis(X, 2, 0)  # MATLAB stacks images along the last axis
    return X.reshape(len(X), -1)


def prepared(X: Array, n: int | None, notes: list[str]) -> Array:
    """X in float64, through the course's recipe where that applies."""
    grey = X.shape[1] == 784 and X.min() >= 0 and X.max() <= 255
    white = 255 if grey and X.max() > 1 else 1
    if grey and n in (400, None):
        notes.append(
            f"The 28 x 28 images (grey levels 0..{white}) went through the "
            "course's recipe: scaled to 0..1, shrunk to 20 x 20, and unrolled "
            "column by column."
        )
        return digits.shrink(X, white)
    if white == 255:
        notes.append(
            "The grey levels are used as they are, not divided by 255."
        )
    return np.asarray(X, float)


def likely_cause(problem: Problem) -> list[str]:
    """Why the accuracy on images is so low, if a usual slip explains it."""
    X, y, K, side = problem.X, problem.y, problem.layers[-1], problem.side
    if y is None or side is None:
        return []
    hits = problem.predictions() == y
    if hits.mean() > 0.6:
        return []
    turned = X.reshape(-1, side, side).transpose(0, 2, 1).reshape(X.shape)
    slips = {
        "the pixels are in row order where the weights expect column order, "
        "or the reverse. Transposing each image": (turned, y),
        "the grey levels run to 255. Dividing X by 255": (X / 255, y),
        "the grey levels were divided twice. 255 times X": (X * 255, y),
        "the ink is dark on light. Inverting the images": (X.max() - X, y),
        "these weights put label 0 first. --zero first": (X, y % K + 1),
        "each label is one too high. Subtracting 1": (X, (y - 2) % K + 1),
    }
    tried = {
        cause: replace(problem, X=images).predictions() == units
        for cause, (images, units) in slips.items()
    }
    cause = max(tried, key=lambda cause: tried[cause].sum())
    if tried[cause].mean() < 0.7 or not clearly_better(tried[cause], hits):
        return []
    return [
        f"The accuracy is low, probably because {cause} gives about "
        f"{tried[cause].mean():.0%}."
    ]
