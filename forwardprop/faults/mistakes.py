"""The mistakes that people make. Each is a wrong rule for one stage.

A wrong rule takes the same values as the right one in method.py. It applies
to one layer at a time, and is tried together with the mistakes of other
stages. Where two give the same numbers, the first is named.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import exp, log, s_

from vectorized.forward_propagation import Array

from ..grading.cases import Case
from . import method
from .method import g, log_loss, one_hot, ones_on, without_biases

Mistakes = list[tuple[str, Callable[..., Any]]]  # (id, wrong rule)
WRONG: dict[method.Rule, Mistakes] = {}


def zeroed(matrix: Array, where: Any) -> Array:
    matrix = matrix.copy()
    matrix[where] = 0
    return matrix


def ones_under(a: Array) -> Array:
    return ones_on(a[::-1])[::-1]


def reshaped(matrix: Array) -> Array:
    """The matrix, after it is unrolled by columns and rebuilt by rows."""
    return matrix.T.reshape(matrix.shape)


# W is the layer's theta, a is its input, and x is the network's input.
WRONG[method.SUM] = [
    # Column 0 is skipped.
    ("bias-missing", lambda W, a, x: W[:, 1:] @ a),
    # No 1 is added, so each input meets the column before its own.
    ("bias-missing", lambda W, a, x: W[:, : len(a)] @ a),
    # The 1 is added after the inputs.
    ("bias-last", lambda W, a, x: W @ ones_under(a)),
    # A 1, or a 0, is added to z before the sigmoid.
    ("bias-through-sigmoid", lambda W, a, x: W @ ones_on(a, g(1))),
    ("bias-through-sigmoid", lambda W, a, x: W @ ones_on(a, g(0))),
    # A second 1 is added, and it pushes out the last input.
    ("bias-twice", lambda W, a, x: W @ ones_on(ones_on(a))[:-1]),
    # The bias weight is added twice.
    ("bias-twice", lambda W, a, x: W @ ones_on(a, 2)),
    # The first input, or the last, is skipped.
    ("loop-bound", lambda W, a, x: W @ ones_on(zeroed(a, 0))),
    ("loop-bound", lambda W, a, x: W @ ones_on(zeroed(a, -1))),
    # The first unit, or the last, is skipped.
    ("loop-bound", lambda W, a, x: W[1:] @ ones_on(a)),
    ("loop-bound", lambda W, a, x: W[:-1] @ ones_on(a)),
    # total = term, with or without the bias added at the end.
    ("sum-overwritten", lambda W, a, x: W[:, -1:] * a[-1]),
    ("sum-overwritten", lambda W, a, x: W[:, -1:] * a[-1] + W[:, :1]),
    # total = 0 stands above the loop over units.
    ("sum-not-reset", lambda W, a, x: (W @ ones_on(a)).cumsum(axis=0)),
    # Every layer is given x.
    ("wrong-input", lambda W, a, x: W[:, : len(x) + 1] @ ones_on(x)),
    # theta is transposed, with or without its bias column.
    ("transpose", lambda W, a, x: W.T @ ones_on(a)),
    ("transpose", lambda W, a, x: W[:, 1:].T @ a + W[:, :1]),
    # The examples, or the result, have rows where they need columns.
    ("transpose", lambda W, a, x: W @ ones_on(a.T)),
    ("transpose", lambda W, a, x: (W @ ones_on(a)).T),
    # reshape is used in place of a transpose, on the examples or the result.
    ("transpose", lambda W, a, x: W @ ones_on(reshaped(a))),
    ("transpose", lambda W, a, x: reshaped(W @ ones_on(a))),
    # theta is unrolled in one order, and rebuilt in the other.
    ("transpose", lambda W, a, x: reshaped(W) @ ones_on(a)),
    ("transpose", lambda W, a, x: reshaped(W.T).T @ ones_on(a)),
    # * is used in place of @.
    ("elementwise-product", lambda W, a, x: W * ones_on(a)),
    ("elementwise-product", lambda W, a, x: W.T * ones_on(a)),
    ("elementwise-product", lambda W, a, x: W[:, 1:] * a + W[:, :1]),
]

WRONG[method.SIGMOID] = [
    # The minus sign is left out, everywhere or in one of two branches.
    ("sigmoid-sign", lambda z: g(-z)),
    ("sigmoid-sign", lambda z: g(abs(z))),
    ("sigmoid-sign", lambda z: g(-abs(z))),
    ("sigmoid-brackets", lambda z: 1 / 1 + exp(-z)),
    ("sigmoid-brackets", lambda z: 1 / 1 + exp(z)),
    ("sigmoid-denominator", lambda z: 1 / exp(-z)),
    ("sigmoid-denominator", lambda z: 1 / (1 - exp(-z))),
    ("sigmoid-denominator", lambda z: 1 / (exp(-z) - 1)),
    ("sigmoid-twice", lambda z: g(g(z))),
    ("sigmoid-missing", lambda z: z),
    # Softmax, or tanh, as in other courses.
    ("other-activation", lambda z: exp(z) / exp(z).sum(axis=0)),
    ("other-activation", lambda z: np.tanh(z)),
    # The results are stored in zeros_like(z), and z holds integers.
    ("integer-array", lambda z: g(z).astype(z.dtype)),
]

WRONG[method.OUTPUTS] = [
    # The last transpose is left out, or reshape is used in its place.
    ("transpose", lambda h: h),
    ("transpose", lambda h: reshaped(h.T)),
    # The first example, or the last, is skipped.
    ("loop-bound", lambda h: h.T[1:]),
    ("loop-bound", lambda h: h.T[:-1]),
]

WRONG[method.WINNER] = [
    # The 1 is not added, or it is added twice.
    ("label-offset", lambda h: h.argmax(axis=0)),
    ("label-offset", lambda h: h.argmax(axis=0) + 2),
    # K becomes 0, or 0 becomes K, as with the course's digit zero.
    ("label-offset", lambda h: (h.argmax(axis=0) + 1) % len(h)),
    ("label-offset", lambda h: (h.argmax(axis=0) - 1) % len(h) + 1),
    # Each output unit gets a winning example.
    ("argmax-axis", lambda h: h.argmax(axis=1) + 1),
    ("argmax-axis", lambda h: h.argmax(axis=1)),
    # No axis is given, so there is one winner for the whole matrix.
    ("argmax-axis", lambda h: h.T.argmax() + 1),
    ("argmax-axis", lambda h: np.full(h.shape[1], h.T.argmax() + 1)),
    ("smallest-output", lambda h: h.argmin(axis=0) + 1),
    ("max-for-argmax", lambda h: h.max(axis=0)),
    ("max-for-argmax", lambda h: h.max(axis=0) + 1),
    # The first unit, or the last, can never win.
    ("loop-bound", lambda h: h[1:].argmax(axis=0) + 2),
    ("loop-bound", lambda h: h[:-1].argmax(axis=0) + 1),
    # The first example, or the last, is skipped.
    ("loop-bound", lambda h: h[:, 1:].argmax(axis=0) + 1),
    ("loop-bound", lambda h: h[:, :-1].argmax(axis=0) + 1),
]

WRONG[method.SHARE] = [
    # A flat p is compared with a column, and then averaged or summed.
    ("label-broadcast", lambda p, y: np.mean(p == y.reshape(-1, 1))),
    ("label-broadcast", lambda p, y: np.sum(p == y.reshape(-1, 1)) / len(y)),
    # A percentage that is rounded. known_factors has the one that is not.
    ("percent", lambda p, y: round(100 * np.mean(p == y.ravel()), 2)),
    ("percent", lambda p, y: round(100 * np.mean(p == y.ravel()))),
    ("percent", lambda p, y: int(100 * np.mean(p == y.ravel()))),
    ("label-offset", lambda p, y: np.mean(p + 1 == y.ravel())),
    ("label-offset", lambda p, y: np.mean(p - 1 == y.ravel())),
    # One example is skipped.
    ("loop-bound", lambda p, y: np.sum(p[1:] == y.ravel()[1:]) / len(y)),
    # total = 1, or total =+ 1.
    ("sum-overwritten", lambda p, y: 1 / len(y)),
]


WRONG[method.TARGET] = [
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

WRONG[method.LOSS] = [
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
WRONG[method.MEAN_LOSS] = [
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


def weights(rule: Any, layers: slice, thetas: list[Array]) -> Array:
    """As method.decay, but with a wrong rule for these layers."""
    found = without_biases(thetas)
    found[layers] = map(rule, thetas[layers])
    return np.concatenate(found, axis=None)


WRONG[method.DECAY] = [
    (mistake, partial(weights, rule, layers))
    for mistake, rule in PENALISED
    for layers in s_[:, :1, -1:]  # all of them, the first, or the last
]
WRONG[method.PENALTY] = [
    (mistake, lambda thetas, f=f: (f(thetas) ** 2).sum())
    for mistake, f in WRONG[method.DECAY]
] + [
    (mistake, lambda thetas, f=f: sum(map(f, without_biases(thetas))))
    for mistake, f in SQUARES
]


# For the `loss` step, whose result has one sum for each example.
WRONG[method.TOTAL] = [
    ("cost-sign", lambda terms: -terms.sum(axis=0)),
    ("mean-factor", lambda terms: terms.mean(axis=0)),
    ("sum-overwritten", lambda terms: terms[-1]),
    ("loop-bound", lambda terms: terms[1:].sum(axis=0)),
    ("loop-bound", lambda terms: terms[:-1].sum(axis=0)),
]

WRONG[method.ERROR] = [
    ("cost-sign", lambda h, t: t - h),
    # Only the unit that should be 1 gets an error.
    ("cost-term-missing", lambda h, t: t * (h - 1)),
    # The slope is applied, as in books that use the squared error.
    ("derivative-at-output", lambda h, t: (h - t) * h * (1 - h)),
    ("derivative-at-output", lambda h, t: (h - t) * g(h) * (1 - g(h))),
]

# d is the error after W, and raw is d before the slope multiplied it.
WRONG[method.SEND_BACK] = [
    # The last column is dropped, in place of column 0.
    ("bias-last", lambda W, d, raw: W[:, :-1].T @ d),
    # The error is sent further back before its slope is applied.
    ("derivative-missing", lambda W, d, raw: W[:, 1:].T @ raw),
    # total = term
    ("sum-overwritten", lambda W, d, raw: W[-1:, 1:].T * d[-1]),
    # total = 0 stands above the loop over units.
    ("sum-not-reset", lambda W, d, raw: (W[:, 1:].T @ d).cumsum(axis=0)),
    # The first unit of the next layer, or the last, is skipped.
    ("loop-bound", lambda W, d, raw: W[1:, 1:].T @ d[1:]),
    ("loop-bound", lambda W, d, raw: W[:-1, 1:].T @ d[:-1]),
    ("transpose", lambda W, d, raw: W[:, 1:] @ d),
    ("elementwise-product", lambda W, d, raw: W[:, 1:].T * d),
]

WRONG[method.SLOPE] = [
    ("derivative-missing", lambda back, z, a: back),
    ("derivative-of-activation", lambda back, z, a: back * g(a) * (1 - g(a))),
    ("derivative-of-z", lambda back, z, a: back * z * (1 - z)),
    ("derivative-brackets", lambda back, z, a: back * a * 1 - a),
    ("cost-sign", lambda back, z, a: back * a * (a - 1)),
    # @ is used in place of *.
    ("elementwise-product", lambda back, z, a: back @ (a * (1 - a))),
    ("elementwise-product", lambda back, z, a: (a * (1 - a)) @ back),
]

WRONG[method.GRADIENT] = [
    # The bias column holds 0s, or is left out.
    ("bias-missing", lambda d, a, m: d @ ones_on(a, 0).T / m),
    ("bias-missing", lambda d, a, m: d @ a.T / m),
    ("bias-last", lambda d, a, m: d @ ones_under(a).T / m),
    ("bias-through-sigmoid", lambda d, a, m: d @ ones_on(a, g(1)).T / m),
    # The bias column is not divided by m.
    ("mean-factor", lambda d, a, m: d @ ones_on(a, m).T / m),
    # The penalty replaces the sum, in every column but column 0.
    ("sum-overwritten", lambda d, a, m: d @ ones_on(0 * a).T / m),
    # Only the last example is left.
    ("sum-overwritten", lambda d, a, m: d[:, -1:] @ ones_on(a).T[-1:] / m),
    # The first example, or the last, is skipped.
    ("loop-bound", lambda d, a, m: d[:, 1:] @ ones_on(a).T[1:] / m),
    ("loop-bound", lambda d, a, m: d[:, :-1] @ ones_on(a).T[:-1] / m),
    # The gradient is transposed.
    ("transpose", lambda d, a, m: ones_on(a) @ d.T / m),
    # It is unrolled in another order than the weights were.
    ("transpose", lambda d, a, m: reshaped(d @ ones_on(a).T) / m),
    ("transpose", lambda d, a, m: reshaped(ones_on(a) @ d.T).T / m),
]


def known_factors(case: Case) -> dict[float, list[str]]:
    """Numbers that a whole mean gets multiplied by, each with its ids."""
    if case.function not in ("accuracy", "cost", "gradients"):
        return {1: []}
    m, K = case.recipe.m, case.recipe.layers[-1]
    missing_or_extra = [m, 1 / m, 2, 1 / 2, 4, 2 * m, m / 2, m * m, 2 / m]
    wrong_count = [1 / K, m / K, m / max(m - 1, 1), m / (m + 1)]
    factors = {size: ["mean-factor"] for size in missing_or_extra + wrong_count}
    factors[m / 5000] = ["fixed-size"]  # the course has 5,000 examples
    factors[100] = ["percent"]
    factors[1] = []
    return factors | {-f: ["cost-sign", *ids] for f, ids in factors.items()}
