"""The wrong implementations: each is model.py with a step or two swapped.

To add one, add a line. Where two give the same numbers, the first is named.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy import exp, log, s_

from vectorized.forward_propagation import Array

from .model import Model, Step, biased, g, total, zeroed

WRONG: list[tuple[str, Model]] = []
keep: Step = np.asarray
flip: Step = np.transpose


def wrong(mistake: str, **steps: Any) -> None:
    WRONG.append((mistake, Model(**steps)))


def in_some_layers(mistake: str, **steps: Any) -> None:
    """In all layers, the first, the later, the hidden, or the last."""
    for where in None, s_[:1], s_[1:], s_[:-1], s_[-1:]:
        wrong(mistake, where=where, **steps)


def then(*steps: Step) -> Step:
    """One step made of several: each takes the result of the one before."""

    def step(*args: Array) -> Array:
        for each in steps:
            args = (each(*args),)
        return args[0]

    return step


def zero(index: Any) -> Step:
    return lambda matrix: zeroed(matrix, index)


def reshaped(matrix: Array) -> Array:
    """What `matrix` becomes if reshape is used for the transpose behind it."""
    return matrix.T.reshape(matrix.shape)


# fmt: off
def bias(mistake: str, join: Step) -> None:
    """`join` adds the bias unit: going forward, in the gradient, or both."""
    forward = {"affine": lambda theta, a: theta @ join(a)}
    backward = {"outer": lambda delta, a: delta @ join(a).T}
    for steps in forward, backward, forward | backward:
        in_some_layers(mistake, **steps)
    wrong(mistake, **forward, **backward, back=lambda t, d: t[:, :-1].T @ d)


def products(mistake: str, times: Step, after: Step = keep) -> None:
    """`times` does a matrix product, with the bias joined to a or apart."""
    for step, form in [
        ("affine", lambda t, a: times(t, biased(a))),
        ("affine", lambda t, a: times(t, biased(a.T))),
        ("affine", lambda t, a: t[:, :1] + times(t[:, 1:], a)),
        ("back", lambda t, d: times(t[:, 1:].T, d)),
        ("back", lambda t, d: times(t.T, d)[1:]),
        ("outer", lambda d, a: times(d, biased(a).T)),
        ("outer", lambda d, a: np.c_[d.sum(axis=1), times(d, a.T)]),
    ]:
        wrong(mistake, **{step: then(form, after)})


def sums(mistake: str, add: Step) -> None:
    """`add` does a Σ. Its terms run down axis 0, the loop around it down 1."""
    products(mistake, lambda A, B: add(A.T[:, :, None] * B[:, None, :]))
    for step in "over_classes", "over_examples", "over_layers":
        wrong(mistake, **{step: add})


def entrywise(times: Step) -> None:
    """`times` does a product that should be entry by entry."""
    for step, form in [
        ("loss", lambda t, h: -times(t, log(h)) - times(1 - t, log(1 - h))),
        ("square", lambda W: times(W[:, 1:], W[:, 1:])),
        ("gate", lambda back, z, a: times(back, a * (1 - a))),
        ("gate", lambda back, z, a: times(a * (1 - a), back)),
        ("gate", lambda back, z, a: times(back * a, 1 - a)),
        ("gate", lambda back, z, a: times(back, a) * (1 - a)),
        ("gate", lambda back, z, a: back * times(a, 1 - a)),
    ]:
        wrong("elementwise-product", **{step: form})


# The sigmoid
wrong("sigmoid-sign", activate=lambda z: g(-z))
# In the hidden layers alone. In the output alone, it would be argmin's twin
wrong("sigmoid-sign", activate=lambda z: g(-z), where=s_[:-1])
wrong("sigmoid-sign", activate=lambda z: g(abs(z)))  # in one branch of two
wrong("sigmoid-sign", activate=lambda z: g(-abs(z)))
wrong("sigmoid-brackets", activate=lambda z: 1 + exp(-z))
wrong("sigmoid-brackets", activate=lambda z: 1 + exp(z))
wrong("sigmoid-denominator", activate=lambda z: exp(z))
wrong("sigmoid-denominator", activate=lambda z: 1 / (1 - exp(-z)))
wrong("sigmoid-denominator", activate=lambda z: 1 / (exp(-z) - 1))
in_some_layers("sigmoid-twice", activate=lambda z: g(g(z)))
in_some_layers("sigmoid-missing", activate=lambda z: z)

# The bias
bias("bias-missing", keep)
bias("bias-missing", lambda a: biased(a, 0))
bias("bias-missing", lambda a: biased(a[::-1], 0)[::-1])
bias("bias-last", lambda a: biased(a[::-1])[::-1])
bias("bias-through-sigmoid", lambda a: biased(a, g(1.0)))
wrong("bias-missing", outer=lambda d, a: d @ a.T, penalised=lambda t: t[:, 1:])
wrong("bias-last", back=lambda theta, delta: theta[:, :-1].T @ delta)
in_some_layers("bias-regularised", penalised=keep)
wrong("bias-regularised", penalised=zero(0))
wrong("bias-regularised", penalised=zero(s_[:, -1]))

# Sums and loops
sums("sum-overwritten", lambda terms: terms[-1])
sums("sum-not-reset", lambda terms: total(terms).cumsum(axis=0))
sums("loop-bound", lambda terms: total(terms[1:]))
sums("loop-bound", lambda terms: total(terms[:-1]))
wrong("sum-overwritten", over_classes=lambda t: t[-1],
      over_examples=lambda t: t[-1])
wrong("sum-overwritten", hits=then(Model.hits, np.any, np.ravel))  # =+ 1
wrong("sum-overwritten", combine=lambda d, rest: np.c_[d[:, 0], rest[:, 1:]])
wrong("sum-overwritten", combine=lambda data, penalty: float(penalty),
      over_layers=lambda t: t[-1])  # J = penalty, in the loop over layers
wrong("sum-not-reset", over_layers=lambda terms: terms.cumsum().sum())
for lost in [s_[:-1]], [s_[:, :-1]], [s_[:-1], s_[:, :-1]]:
    rest = then(Model.penalised, *map(zero, lost))
    wrong("sum-overwritten", penalised=rest)
    wrong("sum-overwritten", penalised=rest, over_layers=lambda t: t[-1])
for edge in 0, -1, s_[:, 1], s_[:, -1]:
    wrong("loop-bound", penalised=then(Model.penalised, zero(edge)))
for skip in lambda v: v[1:], lambda v: v[:-1], zero(0), zero(-1):
    for step in "affine", "rows", "choose", "back", "outer", "combine":
        wrong("loop-bound", **{step: then(getattr(Model, step), skip)})
    for step in "rows", "outer", "combine":
        sideways = then(getattr(Model, step), flip, skip, flip)
        wrong("loop-bound", **{step: sideways})
    wrong("loop-bound", hits=then(Model.hits, skip),
          mean=lambda m, K: 1 / (m - 1))
wrong("loop-bound", choose=lambda H: H[:, 1:].argmax(axis=1) + 2)
wrong("loop-bound", chain=lambda thetas: thetas[:-1])

# The prediction. Before the transposes, as argmax down H is argmax along H.T
for first in keep, lambda p: p + 1:
    wrong("argmax-axis", choose=then(lambda H: H.argmax(axis=0), first))
    for order, copies in product([keep, flip], [lambda H: (), len]):
        wrong("argmax-axis", choose=then(
            lambda H, o=order, n=copies: np.full(n(H), o(H).argmax()), first))
wrong("label-offset", choose=lambda H: H.argmax(axis=1))
wrong("label-offset", choose=lambda H: (H.argmax(axis=1) + 1) % H.shape[1])
wrong("label-offset", choose=lambda H: (H.argmax(axis=1) - 1) % H.shape[1] + 1)

# Transposes and products
for left, right, after in product([keep, flip], repeat=3):
    products("transpose", lambda A, B, l=left, r=right: l(A) @ r(B), after)
for turn in reshaped, then(flip, reshaped, flip):
    products("transpose", lambda A, B, turn=turn: turn(A) @ B)
    products("transpose", lambda A, B, turn=turn: A @ turn(B))
    products("transpose", np.matmul, turn)
for turn in keep, then(flip, reshaped):
    wrong("transpose", columns=turn)
    wrong("transpose", rows=turn)
    wrong("transpose", columns=turn, rows=turn)
for turn in flip, reshaped, then(flip, reshaped, flip):
    wrong("transpose", target=then(Model.target, turn))
    wrong("transpose", combine=then(Model.combine, turn))
for left, right in product([keep, flip], repeat=2):
    products("elementwise-product", lambda A, B, l=left, r=right: l(A) * r(B))
    entrywise(lambda A, B, l=left, r=right: l(A) @ r(B))
entrywise(lambda A, B: B @ A)  # with an example per row

# Labels and accuracy
wrong("label-offset", target=lambda y, K: np.c_[:K] == y)
wrong("label-offset", target=lambda y, K: np.c_[:K] == y % K)
wrong("label-offset", target=lambda y, K: np.c_[:K] == y - 2)
wrong("label-offset", hits=lambda p, y: p + 1 == y.ravel())
wrong("label-offset", hits=lambda p, y: p - 1 == y.ravel())
for grid, add in product(
    [np.equal, lambda p, y: np.c_[p] == y, lambda p, y: np.c_[p] == y.ravel()],
    [lambda t: np.c_[t].sum(axis=1), lambda t: np.c_[t].mean(axis=1)],
):
    wrong("label-broadcast", hits=then(grid, add))
for places in 0, 1, 2, 12:
    wrong("percent", mean=lambda m, K: 1,
          over_examples=lambda t, n=places: np.round(100 * t.mean(axis=0), n))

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
    lambda m, K: 1 / m, lambda m, K: 2 / m, lambda m, K: 1 / (2 * m),
    lambda m, K: 1 / (m * K), lambda m, K: 1 / K, lambda m, K: 1 / m**2,
    lambda m, K: 1, lambda m, K: 2, lambda m, K: 1 / 2, lambda m, K: m,
]
for mean, strength in product(FACTORS, repeat=2):
    wrong("mean-factor", mean=mean, strength=strength)
wrong("mean-factor", outer=lambda d, a: d @ biased(a, len(a.T)).T)  # bias only

# The course's m. diagnosis.py finds other fixed sizes by trying them
for mean, strength in product([Model.mean, lambda m, K: 1 / 5000], repeat=2):
    wrong("fixed-size", mean=mean, strength=strength)
# fmt: on
