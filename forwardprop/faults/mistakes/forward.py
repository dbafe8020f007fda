"""Mistakes in the forward pass, the prediction and the accuracy."""

import numpy as np
from numpy import exp

from ...grading.method import g, ones_on
from .shapes import Mistakes, ones_under, reshaped, zeroed

# W is the layer's theta, a is its input, and x is the network's input.
SUM: Mistakes = [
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

SIGMOID: Mistakes = [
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

OUTPUTS: Mistakes = [
    # The last transpose is left out, or reshape is used in its place.
    ("transpose", lambda h: h),
    ("transpose", lambda h: reshaped(h.T)),
    # The first example, or the last, is skipped.
    ("loop-bound", lambda h: h.T[1:]),
    ("loop-bound", lambda h: h.T[:-1]),
]

WINNER: Mistakes = [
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

SHARE: Mistakes = [
    # A flat p is compared with a column, and then averaged or summed.
    ("label-broadcast", lambda p, y: np.mean(p == y.reshape(-1, 1))),
    ("label-broadcast", lambda p, y: np.sum(p == y.reshape(-1, 1)) / len(y)),
    # A percentage that is rounded. factors.py has the one that is not.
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
