"""The method as a chain of stages, each of which makes one value.

As in `vectorized`, z, a, t and delta have an example in each column.
In a rule, W is a theta and d is a delta. A rule also takes any value that only
its mistakes need, such as the network's input x.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..grading.cases import Case

Values = dict[str, Any]  # by name, such as z2, a2 or theta1
g: Callable[[Any], Array] = vectorized.sigmoid


def ones_on(a: Array, unit: Any = 1.0) -> Array:
    """[1; A]"""
    joined = np.empty((len(a) + 1, a.shape[1]))
    joined[0], joined[1:] = unit, a
    return joined


def one_hot(positions: Array, K: int) -> Array:
    """A column for each position, with a 1 there. Positions count from 0."""
    return 1.0 * np.equal.outer(np.arange(K), positions)


def log_loss(h: Array, t: Array) -> Array:
    return -t * np.log(h) - (1 - t) * np.log(1 - h)


def without_biases(thetas: list[Array]) -> list[Array]:
    """Each theta, with 0s in column 0."""
    return [ones_on(theta[:, 1:].T, 0).T for theta in thetas]


def decay(thetas: list[Array]) -> Array:
    """The penalty's share of the gradients, before λ / m, as one flat array."""
    return np.concatenate(without_biases(thetas), axis=None)


class Rule(NamedTuple):
    step: str  # its name in a finding
    equation: str  # the engine function whose docstring states it
    right: Callable[..., Any]


SUM = Rule("weighted-input", "weighted_input", lambda W, a, x: W @ ones_on(a))
SIGMOID = Rule("activation", "sigmoid", g)
OUTPUTS = Rule("result", "hypothesis", lambda h: h.T)
WINNER = Rule("prediction", "predict", lambda h: h.argmax(axis=0) + 1)
SHARE = Rule("accuracy", "accuracy", lambda p, y: np.mean(p == y.ravel()))
TARGET = Rule("target", "target", lambda y, K: one_hot(y - 1, K))
LOSS = Rule("loss", "loss", log_loss)
MEAN_LOSS = Rule("loss", "cost", lambda terms, m: terms.sum() / m)
TOTAL = Rule("loss", "loss", lambda terms: terms.sum(axis=0))
PENALTY = Rule("penalty", "penalty", vectorized.penalty)
DECAY = Rule("penalty", "gradients", decay)
ERROR = Rule("output-error", "errors", lambda h, t: h - t)
SEND_BACK = Rule(
    "hidden-error", "hidden_errors", lambda W, d, raw: W[:, 1:].T @ d
)
SLOPE = Rule(
    "hidden-error", "hidden_errors", lambda back, z, a: back * a * (1 - a)
)
GRADIENT = Rule("gradient", "gradients", lambda d, a, m: d @ ones_on(a).T / m)


class Stage(NamedTuple):
    rule: Rule
    makes: str
    inputs: str  # the names of the values that the rule takes
    layer: int | None = None
    stored: bool = True  # does all right code hold this value at some time?

    @property
    def uses(self) -> list[str]:
        return self.inputs.split()


TARGETS = Stage(TARGET, "t", "y K", stored=False)
PENALTIES = Stage(PENALTY, "penalty", "thetas")
DECAYS = Stage(DECAY, "decay", "thetas")
RESULT = Stage(Rule("result", "", lambda: None), "result", "")


def stages(function: str, L: int) -> tuple[list[Stage], list[Stage]]:
    """The stages on the way, and then those whose values are returned."""
    forward = []
    for l in range(2, L + 1):
        forward.append(Stage(SUM, f"z{l}", f"theta{l - 1} a{l - 1} a1", l))
        forward.append(Stage(SIGMOID, f"a{l}", f"z{l}", l))
    # The prediction and the loss can also be made from z, without h.
    to_z = [*forward[:-1], forward[-1]._replace(stored=False)]
    h = f"a{L}"
    loss = Stage(LOSS, "loss", f"{h} t", stored=False)
    # `back` is Θᵀδ, before the slope multiplies it.
    errors = [TARGETS, Stage(ERROR, f"delta{L}", f"{h} t", L)]
    for l in reversed(range(2, L)):
        raw = f"back{l + 1}" if l + 1 < L else f"delta{L}"
        inputs = f"theta{l} delta{l + 1} {raw}"
        errors.append(Stage(SEND_BACK, f"back{l}", inputs, l, stored=False))
        errors.append(Stage(SLOPE, f"delta{l}", f"back{l} z{l} a{l}", l))
    gradients = [
        Stage(GRADIENT, f"grad{l}", f"delta{l + 1} a{l} m", l)
        for l in range(1, L)
    ]
    outputs = Stage(SIGMOID, h, "z", stored=False)
    back = Stage(SEND_BACK, "back", "theta next_delta next_delta", stored=False)
    return {
        "sigmoid": ([], [Stage(SIGMOID, "a", "z")]),
        "weighted_input": ([], [Stage(SUM, "z", "theta a a")]),
        "hypothesis": (forward, [Stage(OUTPUTS, "H", h)]),
        "predict": (to_z, [Stage(WINNER, "p", h)]),
        "accuracy": ([], [Stage(SHARE, "accuracy", "p y")]),
        "target": ([], [Stage(TARGET, "t", "y K")]),
        "loss": ([outputs, loss], [Stage(TOTAL, "total", "loss")]),
        "penalty": ([], [PENALTIES]),
        "cost": ([*to_z, TARGETS, loss], [Stage(MEAN_LOSS, "J", "loss m")]),
        "hidden_errors": ([back], [Stage(SLOPE, "delta", "back a a")]),
        "gradients": (forward + errors, gradients),
    }[function]


def first_values(case: Case) -> Values:
    """What the first stages start from."""
    values = {"m": case.recipe.m, "K": case.recipe.layers[-1], **case.arrays}
    for l, theta in enumerate(values.get("thetas", []), start=1):
        values[f"theta{l}"] = theta
    if "X" in values:
        values["a1"] = values["X"].T
    if case.function in ("weighted_input", "loss", "hidden_errors"):
        for name, value in case.arrays.items():  # one example becomes a column
            values[name] = value.reshape(len(value), -1)
    return values
