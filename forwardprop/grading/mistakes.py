"""The wrong implementations: each is model.py with a step or two swapped.

To add one, add a line. Where two give the same numbers, the first is named.
"""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy import exp, log, s_

from vectorized.forward_propagation import Array

from .model import Model, Step, biased, g, total, zeroed

WRONG: list[tuple[str, Model]] = []
LAYERS = [None, s_[:1], s_[1:], s_[:-1], s_[-1:]]  # all, first, later, ...


def wrong(mistake: str, **steps: Any) -> None:
    WRONG.append((mistake, Model(**steps)))


def in_some_layers(mistake: str, **steps: Any) -> None:
    for where in LAYERS:
        wrong(mistake, where=where, **steps)


def then(*steps: Step) -> Step:
    """One step made of several: each takes the result of the one before."""

    def step(*args: Array) -> Array:
        for each in steps:
            args = (each(*args),)
        return args[0]

    return step


def last(a: Array) -> Array:
    return biased(a[::-1])[::-1]


def reshaped(matrix: Array) -> Array:
    """What `matrix` becomes if reshape is used for the transpose behind it."""
    return matrix.T.reshape(matrix.shape)


def per_class(K: int) -> Array:
    return np.arange(K)[:, None]


affine, outer, back = Model.affine, Model.outer, Model.back
keep, flip = np.asarray, np.transpose

# fmt: off
# The sigmoid
wrong("sigmoid-sign", activate=lambda z: g(-z))
wrong("sigmoid-sign", activate=lambda z: g(abs(z)))  # in one branch of two
wrong("sigmoid-sign", activate=lambda z: g(-abs(z)))
wrong("sigmoid-brackets", activate=lambda z: 1 + exp(-z))
wrong("sigmoid-brackets", activate=lambda z: 1 + exp(z))
wrong("sigmoid-denominator", activate=lambda z: exp(z))
wrong("sigmoid-denominator", activate=lambda z: 1 / (1 - exp(-z)))
wrong("sigmoid-denominator", activate=lambda z: 1 / (exp(-z) - 1))
in_some_layers("sigmoid-twice", activate=lambda z: g(g(z)))
in_some_layers("sigmoid-missing", activate=lambda z: z)

# The bias unit: in the forward pass, in the gradient, or in both
for mistake, join in [
    ("bias-missing", keep),
    ("bias-missing", lambda a: biased(a, 0)),
    ("bias-missing", lambda a: zeroed(last(a), -1)),
    ("bias-last", last),
    ("bias-through-sigmoid", lambda a: biased(a, g(1.0))),
]:
    forwards = partial(lambda join, theta, a: theta @ join(a), join)
    backwards = partial(lambda join, delta, a: delta @ join(a).T, join)
    in_some_layers(mistake, affine=forwards)
    in_some_layers(mistake, outer=backwards)
    in_some_layers(mistake, affine=forwards, outer=backwards)
    wrong(mistake, affine=forwards, outer=backwards,
          back=lambda theta, delta: theta[:, :-1].T @ delta)
wrong("bias-missing", outer=lambda delta, a: delta @ a.T,
      penalised=lambda theta: theta[:, 1:])
wrong("bias-last", back=lambda theta, delta: theta[:, :-1].T @ delta)

# The penalty
in_some_layers("bias-regularised", penalised=keep)
wrong("bias-regularised", penalised=lambda theta: zeroed(theta, 0))
wrong("bias-regularised", penalised=lambda theta: zeroed(theta, s_[:, -1]))
for edge in 0, -1, s_[:, 1], s_[:, -1]:
    wrong("loop-bound", penalised=then(Model.penalised, partial(zeroed, index=edge)))
for rest in s_[:-1], s_[:, :-1], (s_[:-1], s_[:, :-1]):
    parts = rest if rest == (s_[:-1], s_[:, :-1]) else [rest]
    only = then(Model.penalised, *[partial(zeroed, index=part) for part in parts])
    wrong("sum-overwritten", penalised=only)
    wrong("sum-overwritten", penalised=only, over_layers=lambda terms: terms[-1])

# Any Σ: its terms run down axis 0, and the loop around it down axis 1
for mistake, add in [
    ("sum-overwritten", lambda terms: terms[-1]),
    ("loop-bound", lambda terms: total(terms[1:])),
    ("loop-bound", lambda terms: total(terms[:-1])),
    ("sum-not-reset", lambda terms: total(terms).cumsum(axis=0)),
]:
    dot = then(lambda W, a: W.T[:, :, None] * a[:, None, :], add)
    wrong(mistake, affine=partial(lambda f, t, a: f(t, biased(a)), dot))
    wrong(mistake, affine=partial(lambda f, t, a: t[:, :1] + f(t[:, 1:], a), dot))
    wrong(mistake, back=partial(lambda f, t, delta: f(t[:, 1:].T, delta), dot))
    wrong(mistake, over_classes=add)
    wrong(mistake, over_examples=add)
    wrong(mistake, over_layers=add)
wrong("sum-overwritten", over_classes=lambda t: t[-1], over_examples=lambda t: t[-1])
wrong("sum-not-reset", over_layers=lambda terms: terms.cumsum().sum())

# A unit or an example left out of a result, or left at 0
for skip in [lambda v: v[1:], lambda v: v[:-1],
             lambda v: zeroed(v, 0), lambda v: zeroed(v, -1)]:
    wrong("loop-bound", affine=then(affine, skip))
    wrong("loop-bound", rows=then(flip, skip))
    wrong("loop-bound", rows=then(skip, flip))
    wrong("loop-bound", choose=then(Model.choose, skip))
    wrong("loop-bound", back=then(back, skip))
    wrong("loop-bound", outer=then(outer, skip))
    wrong("loop-bound", outer=then(outer, flip, skip, flip))
    wrong("loop-bound", combine=then(np.add, skip))
    wrong("loop-bound", hits=then(Model.hits, skip), mean=lambda m, K: 1 / (m - 1))
wrong("loop-bound", choose=lambda H: H[:, 1:].argmax(axis=1) + 2)
wrong("loop-bound", chain=lambda thetas: thetas[:-1])

# Any product, with the bias joined to a or added afterwards
for (mistake, times), left, right, after in product(
    [("transpose", np.matmul), ("elementwise-product", np.multiply)],
    [keep, flip, reshaped], [keep, flip, reshaped], [keep, flip],
):
    if times is np.multiply and (reshaped in (left, right) or after is flip):
        continue
    f = partial(lambda op, l, r, A, B: op(l(A), r(B)), times, left, right)
    for step, forms in {
        "affine": [lambda f, t, a: f(t, biased(a)),
                   lambda f, t, a: f(t, biased(a.T)),
                   lambda f, t, a: t[:, :1] + f(t[:, 1:], a)],
        "back": [lambda f, t, delta: f(t[:, 1:].T, delta),
                 lambda f, t, delta: f(t.T, delta)[1:]],
        "outer": [lambda f, d, a: f(d, biased(a).T),
                  lambda f, d, a: np.c_[d.sum(axis=1), f(d, a.T)]],
    }.items():
        for form in forms:
            wrong(mistake, **{step: then(partial(form, f), after)})
for times in np.matmul, lambda A, B: A @ B.T, lambda A, B: A.T @ B:
    for step, form in [
        ("loss", lambda f, t, h: -f(t, log(h)) - f(1 - t, log(1 - h))),
        ("square", lambda f, W: f(W[:, 1:], W[:, 1:])),
        ("gate", lambda f, back, z, a: f(back, a * (1 - a))),
        ("gate", lambda f, back, z, a: f(back.T, (a * (1 - a)).T).T),
        ("gate", lambda f, back, z, a: f(a * (1 - a), back)),
        ("gate", lambda f, back, z, a: f(back * a, 1 - a)),
        ("gate", lambda f, back, z, a: f(back, a) * (1 - a)),
        ("gate", lambda f, back, z, a: back * f(a, 1 - a)),
    ]:
        wrong("elementwise-product", **{step: partial(form, times)})

# The prediction. Before the transposes, as argmax down H is argmax along H.T
for plus in 1, 0:
    for axis in 0, None:
        pick = partial(lambda n, axis, H: H.argmax(axis) + n, plus, axis)
        wrong("argmax-axis", choose=pick)
        wrong("argmax-axis", choose=then(flip, pick) if axis is None else pick)
wrong("label-offset", choose=lambda H: H.argmax(axis=1))
wrong("label-offset", choose=lambda H: (H.argmax(axis=1) + 1) % H.shape[1])
wrong("label-offset", choose=lambda H: (H.argmax(axis=1) - 1) % H.shape[1] + 1)

for turn in keep, then(flip, reshaped):
    wrong("transpose", columns=turn)
    wrong("transpose", rows=turn)
    wrong("transpose", columns=turn, rows=turn)
for turn in flip, reshaped, then(flip, reshaped, flip):
    wrong("transpose", target=then(Model.target, turn))
    wrong("transpose", combine=then(np.add, turn))

# Labels and accuracy
wrong("label-offset", target=lambda y, K: per_class(K) == y)
wrong("label-offset", target=lambda y, K: per_class(K) == y % K)
wrong("label-offset", target=lambda y, K: per_class(K) + 1 == y - 1)
wrong("label-offset", hits=lambda p, y: p + 1 == y.ravel())
wrong("label-offset", hits=lambda p, y: p - 1 == y.ravel())
for grid in [lambda p, y: p == y, lambda p, y: p[:, None] == y,
             lambda p, y: p[:, None] == y.ravel()]:
    for add in np.sum, np.mean:
        each = partial(lambda f, hits: f(hits.reshape(len(hits), -1), 1), add)
        wrong("label-broadcast", hits=then(grid, each))
wrong("percent", hits=lambda p, y: 100 * (p == y.ravel()))

# The cost and its slope
wrong("cost-sign", combine=lambda data, penalty: penalty - data)
wrong("cost-sign", combine=lambda data, penalty: -penalty - data)
wrong("cost-sign", loss=lambda t, h: t * log(h) - (1 - t) * log(1 - h))
wrong("cost-sign", loss=lambda t, h: (1 - t) * log(1 - h) - t * log(h))
wrong("cost-term-missing", loss=lambda t, h: -t * log(h))
wrong("cost-term-missing", loss=lambda t, h: -(1 - t) * log(1 - h))
wrong("cost-term-missing", error=lambda h, t: t * (h - 1))
wrong("derivative-of-activation", gate=lambda back, z, a: back * g(a) * g(-a))
wrong("derivative-missing", gate=lambda back, z, a: back)
FACTORS = [
    lambda m, K: 1 / m, lambda m, K: 1, lambda m, K: 2 / m, lambda m, K: 0.5 / m,
    lambda m, K: 1 / (m * K), lambda m, K: 1 / K, lambda m, K: 1 / m**2,
    lambda m, K: 2, lambda m, K: 0.5, lambda m, K: m,
]
for mean, strength in product(FACTORS, FACTORS):
    wrong("mean-factor", mean=mean, strength=strength)

# The course's sizes. diagnosis.py finds the others by trying sizes
for mean, strength in product([Model.mean, lambda m, K: 1 / 5000], repeat=2):
    wrong("fixed-size", mean=mean, strength=strength)
# fmt: on
