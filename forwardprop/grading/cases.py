"""The inputs that answers are tried on. All are seeded."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from inspect import signature
from itertools import pairwise
from typing import Any

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from .sandbox import arguments, plain


@dataclass(frozen=True)
class Recipe:
    layers: tuple[int, ...]
    m: int
    kind: str = "typical"  # its sizes all differ, and it has every class
    lam: float = 1.5
    seed: int = 0
    no_bias: tuple[int, ...] = ()  # the thetas that lack their bias column


SMALL = Recipe((2, 6, 4), 9)
# With 20 more of everything, any loop but the layers' runs 20 more lines.
GROWING = [replace(SMALL, kind="small"), Recipe((22, 26, 24), 29, "large")]
GRADED = [
    Recipe((2, 3, 2), 2, "tiny"),  # first, so that it is the one shown
    Recipe((2, 6, 4), 1, "one example"),
    SMALL,
    replace(SMALL, kind="lacks classes"),
    Recipe((7, 5, 3), 10, lam=0.7),
    Recipe((3, 9, 5), 7, "no penalty", lam=0.0),
    Recipe((4, 8, 6, 3), 11),
    Recipe((5, 3, 7, 2, 12), 14, lam=3.0),
    Recipe((5, 3), 8, "no hidden layer"),
    Recipe((4, 4, 4), 4, "square"),
    Recipe((3, 4, 5), 6, "square"),  # with the bias column
]

# Probes cost no marks. A slip that raises on most sizes returns numbers on
# these, and the numbers tell which slip it is.
PROBES = [
    replace(recipe, seed=seed)
    for seed in (1, 2)
    for recipe in [
        Recipe((4, 4, 4), 4, "square"),
        Recipe((4, 4), 4, "square"),
        Recipe((3, 4), 4, "square"),
        Recipe((3, 3, 3), 4, "square"),
        Recipe((3, 4, 5), 6, "square"),
        Recipe((1, 1, 2), 3, "square"),
        replace(SMALL, kind="lacks classes"),
        replace(SMALL, kind="z within 0..1"),
        *[
            Recipe((3, 6, 4), 9, "ill-formed", no_bias=which)
            for which in [(0, 1), (0,), (1,)]
        ],
    ]
]
# Sizes that get written into code: the lecture's and the course's.
FAMILIAR = [
    Recipe((3, 5, 7), 9),
    Recipe((5, 3, 7), 9),
    Recipe((25, 10, 3), 5),
    Recipe((400, 25, 10), 12),
    Recipe((2, 4, 3), 5000),
]
EXTREME = replace(SMALL, kind="extreme")


@dataclass
class Case:
    engine: str
    function: str
    recipe: Recipe
    args: dict[str, Any]  # as lists

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The arguments as `vectorized` takes them."""
        arrays = arguments("vectorized", self.args)
        if self.engine == "scalar" and "a" in arrays:
            arrays["a"] = arrays["a"][:, None]
        return arrays

    def run(self, engine: Any) -> Any:
        """What an engine of arrays, right or wrong, gives for this case."""
        result = getattr(engine, self.function)(**self.arrays)
        one = self.engine == "scalar" and "a" in self.args
        return result[:, 0] if one and result.shape[1] == 1 else result

    @cached_property
    def expected(self) -> Any:
        return None if self.recipe.no_bias else self.run(vectorized)


def numbers(recipe: Recipe) -> tuple[list[Array], Array, Array]:
    """Short, non-zero numbers, that keep every h well away from 0 and 1."""
    rng = np.random.default_rng([recipe.seed, recipe.m, *recipe.layers])
    digits = 1 if recipe.kind == "tiny" else 2

    def draw(size: float, *shape: int) -> Array:
        signs = rng.choice([-1, 1], shape)
        return (signs * rng.uniform(0.15, 1, shape) * size).round(digits)

    m, K = recipe.m, recipe.layers[-1]
    thetas = [draw(3 / n**0.5, s, n + 1) for n, s in pairwise(recipe.layers)]
    X = draw(1.5, m, recipe.layers[0])
    if m > 2:  # centre the outputs, so that the predictions vary
        z = vectorized.forward(thetas, X.T)[0][len(recipe.layers)]
        thetas[-1][:, 0] = (thetas[-1][:, 0] - z.mean(axis=1)).round(2) + 0.005
    y = rng.permutation(np.arange(m) % K + 1)
    if recipe.kind == "lacks classes":
        y = np.where(y > 2, 3, 1)
    if recipe.kind == "z within 0..1":  # so that log z exists, if g is left out
        thetas, X = [abs(theta) / 15 for theta in thetas], abs(X)
    if recipe.kind == "extreme":
        thetas = [theta * 1000 for theta in thetas]
    for l in recipe.no_bias:
        thetas[l] = thetas[l][:, 1:]
    return thetas, X, y


@cache
def case(engine: str, function: str, recipe: Recipe) -> Case:
    sized = recipe
    if function == "predict" and recipe.kind == "typical":
        sized = replace(recipe, m=recipe.m + 24 * (recipe.m < 100))
    thetas, X, y = numbers(sized)  # labels are coarse, so predict needs more
    rng = np.random.default_rng([recipe.seed, recipe.m, len(recipe.kind)])
    hits = rng.permutation(len(y)) < 0.6 * len(y)
    misses = np.where((y > 1) & (rng.random(len(y)) < 0.5), y - 1, y + 1)
    z = (thetas[0][:, 1:2] * X[:, 0] * 2).round(1)  # units by examples
    pool = {
        "z": z[0] if recipe.kind in ("tiny", "no hidden layer") else z,
        "theta": thetas[0],
        "a": X.T,
        "thetas": thetas,
        "X": X,
        "y": y,
        "p": np.where(hits, y, misses),
        "lam": recipe.lam,
    }
    if engine == "scalar":
        pool["a"] = X[0]
        pool["z"] = -1000.0 if recipe == EXTREME else one_z(recipe)
    elif function == "accuracy" and recipe.m % 2 == 0:
        pool["y"] = y[:, None]
    names = signature(getattr(vectorized, function)).parameters
    args = {name: plain(pool[name]) for name in names}
    return Case(engine, function, recipe, args)


def one_z(recipe: Recipe) -> float:
    zs = [2.0, -1.5, 0.5, -0.25, 0.0, 3.75, -4.0, 9.0, -9.0, 1.0, -1.0]
    return zs[GRADED.index(recipe) % len(zs)] if recipe in GRADED else 0.75
