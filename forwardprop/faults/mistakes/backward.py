"""Mistakes in backpropagation. W is a theta, and d is the error after it."""

from ...grading.method import g, ones_on
from .shapes import Mistakes, ones_under, reshaped

ERROR: Mistakes = [
    ("cost-sign", lambda h, t: t - h),
    # Only the unit that should be 1 gets an error.
    ("cost-term-missing", lambda h, t: t * (h - 1)),
    # The slope is applied, as in books that use the squared error.
    ("derivative-at-output", lambda h, t: (h - t) * h * (1 - h)),
    ("derivative-at-output", lambda h, t: (h - t) * g(h) * (1 - g(h))),
]

# raw is d before the slope multiplied it.
SEND_BACK: Mistakes = [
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

SLOPE: Mistakes = [
    ("derivative-missing", lambda back, z, a: back),
    ("derivative-of-activation", lambda back, z, a: back * g(a) * (1 - g(a))),
    ("derivative-of-z", lambda back, z, a: back * z * (1 - z)),
    ("derivative-brackets", lambda back, z, a: back * a * 1 - a),
    ("cost-sign", lambda back, z, a: back * a * (a - 1)),
    # @ is used in place of *.
    ("elementwise-product", lambda back, z, a: back @ (a * (1 - a))),
    ("elementwise-product", lambda back, z, a: (a * (1 - a)) @ back),
]

GRADIENT: Mistakes = [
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
