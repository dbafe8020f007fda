"""The usual activation functions, their slopes, and the usual mistakes.

Each row of z is an example.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array, sigmoid

from .events import close

Curve = Callable[[Array], Array]
STEEP = 12  # beyond this z, an ε or a clip changes an output too much
ROWS = 50  # enough to rule a function out quickly


def softmax(z: Array) -> Array:
    powers = np.exp(z - z.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


CURVES: dict[str, Curve] = {
    "linear": lambda z: z,
    "ReLU": lambda z: np.maximum(z, 0),
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "softmax": softmax,
    "softplus": lambda z: np.logaddexp(0, z),
    "ELU": lambda z: np.where(z > 0, z, np.expm1(z)),
    "tanh(z / 2)": lambda z: np.tanh(z / 2),
    "swish": lambda z: z * sigmoid(z),
}
WRONG_CURVES: list[tuple[str, Curve]] = [
    ("sigmoid-twice", lambda z: sigmoid(sigmoid(z))),
    ("sigmoid-sign", lambda z: sigmoid(-z)),
    ("sigmoid-denominator", lambda z: 1 / (1 - np.exp(-z))),
    ("sigmoid-denominator", lambda z: 1 / (1 - np.exp(z))),
    ("sigmoid-brackets", lambda z: 1 + np.exp(-z)),
    ("relu-minimum", lambda z: np.minimum(z, 0)),
]
# People write a slope as a function of z, or of the activation a.
SLOPES_OF_Z: dict[str, Curve] = {
    "sigmoid": lambda z: sigmoid(z) * sigmoid(-z),
    "tanh": lambda z: 1 - np.tanh(z) ** 2,
    "ReLU": lambda z: 1.0 * (z > 0),
}
SLOPES_OF_A: dict[str, Curve] = {
    "sigmoid": lambda a: a * (1 - a),
    "tanh": lambda a: 1 - a**2,
}


class Activation(NamedTuple):
    name: str
    curve: Curve
    kept: Array | float = 1.0  # what dropout multiplies each unit by

    def value(self, z: Array) -> Array:
        """z may hold only the first examples."""
        return self.curve(z) * np.atleast_2d(self.kept)[: len(z)]

    def slope(self, z: Array) -> Array:
        if self.name in SLOPES_OF_Z:
            return SLOPES_OF_Z[self.name](z) * self.kept
        return (self.curve(z + 1e-6) - self.curve(z - 1e-6)) / 2e-6 * self.kept


def activation(z: Array, a: Array, dropout: bool = False) -> Activation | None:
    """The usual function that turns z into a most exactly, if any does."""
    curves, lowest = dict(CURVES), np.where(a != 0, z, np.inf).argmin()
    if z.shape[1] == 1:  # it would always give 1, as a clipped output may
        del curves["softmax"]
    top = np.abs(a).argmax()  # dropout makes the units that it keeps larger
    growth = a.flat[top] / z.flat[top] if dropout and a.flat[top] > 0 else 1
    leak = a.flat[lowest] / z.flat[lowest] / growth
    if z.flat[lowest] < 0 < leak < 0.51:  # some people use exactly 0.5
        curves["leaky ReLU"] = lambda z: np.maximum(z, leak * z)
    found = [Activation(name, curve) for name, curve in curves.items()]
    for g in found[1:] if dropout and a.any() else []:
        value = g.curve(z)
        kept = ((a != 0) | (value == 0)) * abs(a.flat[top] / value.flat[top])
        found.append(g._replace(kept=kept))

    gaps = [np.abs(g.value(z[:ROWS]) - a[:ROWS]).max() for g in found]
    # Of those that are exact, the first is the simplest.
    best = found[np.nan_to_num(gaps, nan=np.inf).clip(1e-12).argmin()]
    return best if close(a, best.value(z)) else None


def wrong_curve(z: Array, a: Array) -> str | None:
    totals = a.sum(axis=0), a.sum()
    if len(z) > 1 and a.min() > 0 and any(np.allclose(x, 1) for x in totals):
        return "softmax-axis"
    if z.shape[1] > 2 and close(a, softmax(-z)):  # of two, it is also 1 - h
        return "softmax-sign"
    kept = ~np.isinf(a)  # a wrong denominator can be 0
    fits = (name for name, g in WRONG_CURVES if close(a[kept], g(z)[kept]))
    return next(fits, None) if a[kept].any() else None


def wrong_slopes(
    z: Array, g: Activation, back: Array
) -> list[tuple[str, Array]]:
    """What people use by mistake, where `back` needs the slope of g."""
    a = g.curve(z)
    found = [("derivative-missing", np.ones_like(z))]
    if g.name in SLOPES_OF_A:
        found.append(("derivative-of-activation", SLOPES_OF_Z[g.name](a)))
        found.append(("derivative-of-z", SLOPES_OF_A[g.name](z)))
    found.append(("activation-for-derivative", a))
    for name, slope in SLOPES_OF_Z.items():
        found.append(("derivative-of-error", slope(back)))
        if name != g.name:
            found.append(("other-derivative", slope(z)))
            found.append(("other-derivative", SLOPES_OF_A.get(name, slope)(a)))
    return found
