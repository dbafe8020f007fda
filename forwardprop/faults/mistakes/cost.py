"""Mistakes in the targets, the loss and the penalty."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import log, s_

from vectorized.forward_propagation import Array

from ...grading.method import log_loss, one_hot, ones_on, without_biases
from .shapes import Mistakes, reshaped, zeroed

TARGET: Mistakes = [
    # The label is used as a position, and K is lost or becomes 0.
    ("label-offset", lambda y, K: one_hot(y, K)),
    ("label-offset", lambda y, K: one_hot(y % K, K)),
    # 1 is taken from the label twice, and label 1 is lost or becomes K.
    ("label-offset", lambda y, K: one_hot(y - 2, K)),
    ("label-offset", lambda y, K: one_hot((y - 2) % K, K)),
    ("labels-as-targets", lambda y, K: np.tile(y, (K, 1))),
    # One list serves every example, so its 1s pile up.
    ("too-many-ones", lambda y, K: one_hot(y - 1, K).cumsum(axis=1) > 0),
    # The table is transposed, or reshape is used in place of a transpose.
    ("transpose", lambda y, K: one_hot(y - 1, K).T),
    ("transpose", lambda y, K: reshaped(one_hot(y - 1, K))),
    ("transpose", lambda y, K: reshaped(one_hot(y - 1, K).T).T),
]

LOSS: Mistakes = [
    # The minus sign reaches only one of the two terms.
    ("cost-sign", lambda h, t: t * log(h) - (1 - t) * log(1 - h)),
    ("cost-term-missing", lambda h, t: -t * log(h)),
    ("cost-term-missing", lambda h, t: -(1 - t) * log(1 - h)),
    ("terms-swapped", lambda h, t: log_loss(h, 1 - t)),
    ("squared-error", lambda h, t: (h - t) ** 2),
    ("log-base", lambda h, t: log_loss(h, t) / log(10)),
    ("log-base", lambda h, t: log_loss(h, t) / log(2)),
    # A matrix product mixes every example, or every unit, with every other.
    (
        "elementwise-product",
        lambda h, t: -t.T @ log(h) - (1 - t.T) @ log(1 - h),
    ),
    (
        "elementwise-product",
        lambda h, t: -t @ log(h.T) - (1 - t) @ log(1 - h.T),
    ),
]

# terms has the loss of each output unit, for each example.
MEAN_LOSS: Mistakes = [
    # Only the last example, the last unit, or the last term is left.
    ("sum-overwritten", lambda terms, m: terms[:, -1].sum() / m),
    ("sum-overwritten", lambda terms, m: terms[-1].sum() / m),
    ("sum-overwritten", lambda terms, m: terms[-1, -1] / m),
    # Each example's total starts from the one before it.
    ("sum-not-reset", lambda terms, m: terms.sum(axis=0).cumsum().sum() / m),
    # The first example, or the last, is skipped.
    ("loop-bound", lambda terms, m: terms[:, 1:].sum() / m),
    ("loop-bound", lambda terms, m: terms[:, :-1].sum() / m),
    # The first unit, or the last, is skipped.
    ("loop-bound", lambda terms, m: terms[1:].sum() / m),
    ("loop-bound", lambda terms, m: terms[:-1].sum() / m),
    # The division by m is inside the loop over examples.
    (
        "mean-factor",
        lambda terms, m: terms.sum(axis=0) @ (1 / m) ** np.r_[m:0:-1],
    ),
]

# The weights of a layer that are penalised. The right rule zeroes column 0.
PENALISED: Mistakes = [
    # Every weight is.
    ("bias-regularised", lambda W: W),
    # The first row, or the last column, is left out in place of column 0.
    ("bias-regularised", lambda W: zeroed(W, 0)),
    ("bias-regularised", lambda W: zeroed(W, s_[:, -1])),
    # Column 0 is filled with 1s, where it needs 0s.
    ("bias-regularised", lambda W: ones_on(W[:, 1:].T).T),
    # The first row, or the last, is left out as well.
    ("loop-bound", lambda W: zeroed(zeroed(W, s_[:, 0]), 0)),
    ("loop-bound", lambda W: zeroed(zeroed(W, s_[:, 0]), -1)),
    # Column 1, or the last column, is left out as well.
    ("loop-bound", lambda W: zeroed(W, s_[:, :2])),
    ("loop-bound", lambda W: zeroed(W, s_[:, [0, -1]])),
    ("penalty-layer-missing", lambda W: 0 * W),
]

# What the cost adds up for those weights. The right rule sums their squares.
SQUARES: Mistakes = [
    ("penalty-not-squared", lambda W: W.sum()),
    ("penalty-not-squared", lambda W: abs(W).sum()),
    ("penalty-not-squared", lambda W: W.sum() ** 2),
    ("elementwise-product", lambda W: (W @ W.T).sum()),
    ("elementwise-product", lambda W: (W.T @ W).sum()),
]


def penalised(rule: Any, layers: slice) -> Callable[[list[Array]], list[Array]]:
    """A wrong rule for these layers, and the right one for the others."""

    def weights(thetas: list[Array]) -> list[Array]:
        found = without_biases(thetas)
        found[layers] = map(rule, thetas[layers])
        return found

    return weights


WEIGHTS = [
    (mistake, penalised(rule, layers))
    for mistake, rule in PENALISED
    for layers in s_[:, :1, -1:]
]
DECAY: Mistakes = [
    (mistake, lambda thetas, f=f: np.concatenate(f(thetas), axis=None))
    for mistake, f in WEIGHTS
]
PENALTY: Mistakes = [
    (mistake, lambda thetas, f=f: (f(thetas) ** 2).sum())
    for mistake, f in DECAY
] + [
    (mistake, lambda thetas, f=f: sum(map(f, without_biases(thetas))))
    for mistake, f in SQUARES
]
