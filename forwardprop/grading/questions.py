"""Each exercise: its inputs, its stages and the cases that mark it."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

import scalar
import vectorized

from . import cases, method
from .cases import (
    LONG_ARRAYS,
    LONG_LOOPS,
    NETWORKS,
    SMALL,
    TINY,
    WIDE,
    Network,
    Recipe,
)
from .exercises import STEPS
from .matching import same
from .method import Stage, Values

# The stages on the way, and then those whose values the function returns.
Stages = tuple[list[Stage], list[Stage]]
# To avoid log 0, a loss may add this much to h, or clip h this near 0 and 1.
MOST_ADDED, MOST_CLIPPED = 1e-4, 1e-5


@dataclass(frozen=True, eq=False)
class Exercise:
    function: str
    arguments: Callable[[Network, Recipe, str], dict[str, Any]]
    stages: Callable[[int], Stages]  # for a network with L layers
    recipes: list[Recipe]
    typical: Recipe = SMALL  # the case on which a wrong answer is followed
    factors: bool = False  # can a mistake make the result 2 or m times larger?

    def cases(self, engine: str) -> list["Case"]:
        own = (r for r in self.recipes if r.engine in ("", engine))
        return [case(self, engine, recipe) for recipe in own]


@dataclass(frozen=True, eq=False)
class Case:
    """One call, with its right result. Make it with `case`, which keeps it."""

    exercise: Exercise
    engine: str
    recipe: Recipe

    @cached_property
    def arrays(self) -> dict[str, Any]:
        net = cases.network(self.recipe)
        return self.exercise.arguments(net, self.recipe, self.engine)

    @cached_property
    def args(self) -> dict[str, Any]:
        """The arguments as lists, which is how a finding shows them."""
        return {name: as_lists(value) for name, value in self.arrays.items()}

    @cached_property
    def packed(self) -> bytes:
        return pack(self.engine, self.arrays)

    @cached_property
    def expected(self) -> Any:
        """The engine's result, or None if the arguments do not fit together."""
        function = self.exercise.function
        if self.engine == "scalar" and function in STEPS:
            return np.array(getattr(scalar, function)(**self.args))
        arrays = dict(self.arrays)
        one_example = "a" in arrays and arrays["a"].ndim == 1
        if one_example:
            arrays["a"] = arrays["a"][:, None]
        try:
            result = getattr(vectorized, function)(**arrays)
        except ValueError:
            return None
        return result[:, 0] if one_example else result

    @cached_property
    def leeway(self) -> tuple[float, float]:
        """How far below and above `expected` a guard against log 0 can go."""
        if self.exercise.function not in ("loss", "cost"):
            return 0, 0
        net = cases.network(self.recipe)
        z, t = outputs(net, self.recipe, "vectorized").values()
        in_logs = vectorized.sigmoid(np.where(t, z, -z))  # h or 1 - h
        drops = np.log1p(MOST_ADDED / np.maximum(in_logs, MOST_ADDED)).sum(0)
        below = (
            drops.mean() if self.exercise.function == "cost" else drops.max()
        )
        return below, -len(z) * np.log1p(-MOST_CLIPPED)

    def accepts(self, value: Any) -> bool:
        below, above = self.leeway
        if not below:
            return same(value, self.expected, self.recipe.margin)
        middle = self.expected + (above - below) / 2
        return same(value, middle, (above + below) / 2)

    @cached_property
    def values(self) -> Values:
        """What the first stages start from."""
        values: Values = {"m": self.recipe.m, "K": self.recipe.layers[-1]}
        values |= self.arrays
        for l, theta in enumerate(self.arrays.get("thetas", []), start=1):
            values[f"theta{l}"] = theta
        if "X" in values:
            values["a1"] = values["X"].T
        for name in "a", "t", "next_delta", *(["z"] if "t" in values else []):
            if name in values:  # one example becomes a column
                values[name] = values[name].reshape(len(values[name]), -1)
        return values

    def but(self, **changes: Any) -> "Case":
        """The same case, with these changes to its recipe."""
        return case(self.exercise, self.engine, replace(self.recipe, **changes))


case = cache(Case)  # so that the values of a case are worked out only once


def as_lists(value: Any) -> Any:
    if isinstance(value, list):
        return [as_lists(part) for part in value]
    return np.asarray(value).tolist()


def pack(engine: str, arrays: dict[str, Any]) -> bytes:
    """The arguments of a Request: lists for `scalar`, or else arrays."""
    values = list(arrays.values())
    return pickle.dumps(as_lists(values) if engine == "scalar" else values)


# Each of these picks one exercise's arguments from a network.


def one_z(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    z = (net.thetas[0][:, 1:2] * net.X[:, 0] * 2).round(recipe.decimals)
    if recipe.z is not None:
        z = np.atleast_1d(recipe.z)
    return {"z": z.flat[0] if engine == "scalar" else z}


def one_layer(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    return {
        "theta": net.thetas[0],
        "a": net.X[0] if engine == "scalar" else net.X.T,
    }


def examples(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    return {"thetas": net.thetas, "X": net.X}


def labelled(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    return {"thetas": net.thetas, "X": net.X, "y": net.y, "lam": recipe.lam}


def guesses(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    """The first and last guesses are right, and about 60% of the others."""
    y, rng = net.y, np.random.default_rng([recipe.seed, recipe.m])
    misses = np.where((y > 1) & (rng.random(len(y)) < 0.5), y - 1, y + 1)
    misses = np.where(y > 10, y - 10, misses)  # 1 is not 11
    hits = rng.permutation(len(y)) < 0.6 * len(y)
    if len(y) > 4:
        hits[[0, -1]] = True
    if recipe.change is cases.few_classes:  # in this case, no guess is right
        hits[:] = False
    column = recipe.column and engine == "vectorized"
    return {"p": np.where(hits, y, misses), "y": y[:, None] if column else y}


def labels(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    y = net.y.max() if recipe.large else net.y[0]
    return {"y": y if engine == "scalar" else net.y, "K": recipe.layers[-1]}


def outputs(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    z = cases.output_z(net.thetas, net.X).round(recipe.decimals + 1)
    t = vectorized.target(net.y, len(z))
    return {"z": columns(z, engine), "t": columns(t, engine)}


def weights(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    return {"thetas": net.thetas}


def one_back(net: Network, recipe: Recipe, engine: str) -> dict[str, Any]:
    theta = net.thetas[0]
    a = vectorized.sigmoid(net.X.T).round(recipe.decimals + 1)
    next_delta = np.sin(theta[:, 1:] @ a + 2).round(recipe.decimals)
    a, next_delta = columns(a, engine), columns(next_delta, engine)
    return {"theta": theta, "a": a, "next_delta": next_delta}


def columns(examples: Any, engine: str) -> Any:
    """A scalar function takes only the first example."""
    return examples[:, 0] if engine == "scalar" else examples


MANY = replace(SMALL, m=41, column=True)  # a few labels could match by luck
USUAL_Z = 2.0, -1.5, 0.5, -0.25, 0.0, 9.0, -9.0, 1, -1, 0, (0, 1, -2, 1, 3)
FINE_Z = 0.123456789, 0.1234, 12.0, -12.0, cases.STEEP, -cases.STEEP
LARGE_Z = 25.0, -25.0, 45.0, -45.0, 150.0, -150.0, 600.0, -600.0, 1e3, -1e3
STEEP = [replace(SMALL, change=c) for c in (cases.near_zero, cases.near_one)]
HUGE = replace(SMALL, change=cases.large_weights, tolerance=np.inf)
CHANGES = cases.other_inputs, cases.last_weights, cases.first_weights
FORWARD = [
    *cases.again(*CHANGES),
    cases.EXACT,
    cases.DEEP,
    WIDE,
    LONG_LOOPS,
    LONG_ARRAYS,
]
AGAIN = cases.again(cases.other_labels, *CHANGES)
ONE_STEP = [*NETWORKS, *AGAIN, cases.EXACT, WIDE, LONG_ARRAYS]
LEARNING = [*ONE_STEP, cases.DEEP, LONG_LOOPS, cases.CONFIDENT]

EXERCISES = [
    Exercise(
        "sigmoid",
        one_z,
        lambda L: ([], [Stage(method.SIGMOID, "a", "z")]),
        [replace(TINY, z=z) for z in USUAL_Z + FINE_Z]
        + [SMALL, Recipe((2, 1, 2), 5), Recipe((4, 4, 4), 4), LONG_ARRAYS]
        + [Recipe((2, 260, 2), 3, large=True, engine="vectorized")]
        + cases.again(cases.other_inputs)
        + [replace(TINY, z=z, tolerance=1e-3) for z in LARGE_Z],
        typical=replace(SMALL, z=(-1.5, 2.0, 0.25)),
    ),
    Exercise(
        "weighted_input",
        one_layer,
        lambda L: ([], [Stage(method.SUM, "z", "theta a a")]),
        [*ONE_STEP, replace(WIDE, layers=(1, 260, 2))]
        + [replace(SMALL, change=cases.large_inputs)],
    ),
    Exercise(
        "hypothesis",
        examples,
        lambda L: (method.forward(L), [Stage(method.OUTPUTS, "H", f"a{L}")]),
        [*NETWORKS, *STEEP, *FORWARD]
        + [replace(SMALL, change=cases.large_inputs, tolerance=1e-3)],
    ),
    Exercise(
        "predict",
        examples,
        lambda L: (
            method.forward_to_z(L),
            [Stage(method.WINNER, "p", f"a{L}")],
        ),
        [replace(r, m=r.m + 20) if r.change else r for r in NETWORKS]
        + [replace(MANY, change=cases.low_outputs)]
        + [replace(MANY, change=cases.high_outputs), *STEEP, *FORWARD],
        typical=MANY,
    ),
    Exercise(
        "accuracy",
        guesses,
        lambda L: ([], [Stage(method.SHARE, "accuracy", "p y")]),
        [*NETWORKS[:11], MANY, *cases.again(cases.other_labels)]
        + [cases.MANY_CLASSES]
        + [
            LONG_LOOPS,
            replace(LONG_ARRAYS, layers=(1, 2), m=60_001),
        ],  # past int16
        typical=MANY,
        factors=True,
    ),
    Exercise(
        "target",
        labels,
        lambda L: ([], [Stage(method.TARGET, "t", "y K")]),
        [*ONE_STEP, cases.MANY_CLASSES],
    ),
    Exercise(
        "loss",
        outputs,
        lambda L: (method.loss_terms(), [Stage(method.TOTAL, "sum", "loss")]),
        [*ONE_STEP, cases.CONFIDENT],
    ),
    Exercise(
        "penalty",
        weights,
        lambda L: ([], [Stage(method.PENALTY, "penalty", "thetas")]),
        [*ONE_STEP, cases.DEEP],
    ),
    Exercise(
        "cost",
        labelled,
        lambda L: (
            method.forward_to_z(L) + method.losses(L),
            [Stage(method.MEAN_LOSS, "J", "loss m")],
        ),
        [*LEARNING, HUGE],
        factors=True,
    ),
    Exercise("hidden_errors", one_back, lambda L: method.one_back(), ONE_STEP),
    Exercise(
        "gradients",
        labelled,
        lambda L: (method.forward(L) + method.errors(L), method.gradients(L)),
        LEARNING,
        factors=True,
    ),
]
BY_FUNCTION = {exercise.function: exercise for exercise in EXERCISES}
