"""The usual activation functions, their slopes, and the usual mistakes.

Each row of z is an example.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .history import close
from .tape import Array, Event


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def softmax(z: Array) -> Array:
    powers = np.exp(z - z.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


ROWS = 50  # enough to rule a function out quickly
Curve = Callable[[Array], Array]
CURVES: dict[str, Curve] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "softmax": softmax,
    "ReLU": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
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
    value: Array  # before any dropout
    slope: Array
    kept: Array | float = 1.0  # what dropout multiplies each unit by


def activation(z: Array, a: Array, dropout: bool = False) -> Activation | None:
    """The usual function that turns z into a, if there is one."""
    lowest = np.where(a != 0, z, np.inf).argmin()
    leak = a.flat[lowest] / z.flat[lowest]
    curves = dict(CURVES)
    if 0 < leak < 0.5 and z.flat[lowest] < 0:
        leaky: Curve = lambda z: np.maximum(z, leak * z)  # noqa: E731
        curves = {"leaky ReLU": leaky} | curves if z.max() > 0 else curves
        curves["leaky ReLU"] = leaky
    for name, curve in curves.items():
        if not dropout and not close(a[:ROWS], curve(z[:ROWS])):
            continue
        value, kept = curve(z), np.ones(1)
        if dropout and name not in ("linear", "softmax"):
            top = np.abs(a).argmax()
            dropped = (a == 0) & (value != 0)
            kept = ~dropped * a.flat[top] / value.flat[top]
        if close(a, value * kept) and kept.min() >= 0:
            if name in SLOPES_OF_Z:
                slope = SLOPES_OF_Z[name](z)
            else:
                slope = (curve(z + 1e-6) - curve(z - 1e-6)) / 2e-6
            return Activation(name, value, slope * kept, kept)
    return None


def wrong_curve(z: Array, a: Array) -> str | None:
    if min(z.shape) > 1 and a.min() > 0 and a.max() <= 1:
        # It is e^z, times one factor for each row and one for each column.
        rest = np.log(a) - z
        if np.ptp(rest - rest[:1] - rest[:, :1]) < 1e-4:
            return "softmax-axis"
    fits = (name for name, curve in WRONG_CURVES if close(a, curve(z)))
    return next(fits, None) if a.any() else None


def wrong_slopes(
    z: Array, g: Activation, back: Array
) -> list[tuple[str, Array]]:
    """What people use by mistake, where `back` needs the slope of g."""
    found = [("derivative-missing", np.ones_like(z))]
    if g.name in SLOPES_OF_A:
        found.append(("derivative-of-activation", SLOPES_OF_Z[g.name](g.value)))
        found.append(("derivative-of-z", SLOPES_OF_A[g.name](z)))
    found.append(("activation-for-derivative", g.value))
    for name, slope in SLOPES_OF_Z.items():
        found.append(("derivative-of-error", slope(back)))
        if name != g.name:
            found.append(("other-derivative", slope(z)))
            found.append(
                ("other-derivative", SLOPES_OF_A.get(name, slope)(g.value))
            )
    return found


def is_usual(call: Event, curves: list[Curve]) -> bool:
    """The call gave one of these functions of its first argument."""
    if call.name != "call" or not call.inputs:
        return False
    x, y = np.atleast_1d(call.inputs[0], call.result)
    return any(close(y, f(x)) or close(y.T, f(x.T)) for f in curves)
