"""The ways in which people pass the weights, the examples and the labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..grading.cases import Network
from .functions import Function
from .meanings import assignments, meaning_of

MAX_ASSIGNMENTS = 40  # ways to give the parameters a meaning, for one function


def with_ones(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def unrolled(thetas: list[Array]) -> Array:
    return np.concatenate([theta.ravel() for theta in thetas])


def turned(thetas: list[Array]) -> list[Array]:
    return [theta.T for theta in thetas]


def one_hot(y: Array, K: int) -> Array:
    return np.eye(K)[y - 1]


# Each table starts with the most usual form. messages has words for each name.
WEIGHTS: dict[str, Callable[[list[Array]], Any]] = {
    "matrices": lambda thetas: thetas,
    "unrolled-by-rows": unrolled,
    "unrolled-by-columns": lambda thetas: unrolled(turned(thetas)),
    "transposed": turned,
    "column-by-rows": lambda thetas: unrolled(thetas)[:, None],
    "column-by-columns": lambda thetas: unrolled(turned(thetas))[:, None],
}
EXAMPLES: dict[str, Callable[[Array], Any]] = {
    "rows": lambda X: X,
    "rows-with-ones": with_ones,
    "columns": lambda X: X.T,
    "columns-with-ones": lambda X: with_ones(X).T,
    "flat": np.ravel,
    "flat-with-ones": lambda X: with_ones(X).ravel(),
}
LABELS: dict[str, Callable[[Array, int], Any]] = {
    "from-1": lambda y, K: y,
    "column-from-1": lambda y, K: y[:, None],
    "from-0": lambda y, K: y - 1,
    "column-from-0": lambda y, K: y[:, None] - 1,
    "one-hot-rows": one_hot,
    "one-hot-columns": lambda y, K: one_hot(y, K).T,
    "ten-is-0": lambda y, K: y % K,
    "column-ten-is-0": lambda y, K: y[:, None] % K,
    "one-hot-rows-0-first": lambda y, K: one_hot(y % K + 1, K),
    "one-hot-columns-0-first": lambda y, K: one_hot(y % K + 1, K).T,
}
# How a function's predictions become labels from 1.
PREDICTIONS: dict[str, Callable[[Array, int], Array]] = {
    "predicts-from-1": lambda p, K: p,
    "predicts-from-0": lambda p, K: p + 1,
    "predicts-ten-as-0": lambda p, K: np.where(p == 0, K, p),
}


@dataclass(frozen=True)
class Convention:
    meanings: tuple[tuple[str, str], ...]  # (parameter, what it holds)
    weights: str = "matrices"
    examples: str = "rows"
    labels: str = "from-1"
    one_at_a_time: bool = False  # it is called once for each example
    counts_bias: bool = False  # its input size is 401, and not 400
    matrix: bool = False  # its arrays are np.matrix

    def takes(self, *meanings: str) -> bool:
        return any(meaning in meanings for _, meaning in self.meanings)

    @property
    def has_weights(self) -> bool:
        return self.takes("weights", "theta1")

    @property
    def by_columns(self) -> bool:
        """Are the weights' entries in the order of the transposed matrices?"""
        return self.weights.endswith(("by-columns", "transposed"))

    def values(self, net: Network, lam: float) -> dict[str, Any]:
        """New copies of everything that a parameter could hold."""
        n, s, K = net.X.shape[1], *map(len, net.thetas)
        weights = WEIGHTS[self.weights](net.thetas)
        X, y = EXAMPLES[self.examples](net.X), LABELS[self.labels](net.y, K)
        if self.one_at_a_time and self.labels.startswith("one-hot-rows"):
            y = y[0]

        def copy(value: Any) -> Any:
            if isinstance(value, list):
                return [copy(part) for part in value]
            if self.matrix and value.ndim == 2:
                return np.matrix(value)
            return value.copy()

        found = {
            "weights": copy(weights),
            "X": copy(X),
            "y": copy(y),
            "lam": lam,
        }
        if isinstance(weights, list):
            found["theta1"], found["theta2"] = found["weights"]
        if self.counts_bias:
            n += 1
        sizes = {"n": n, "s": s, "K": K, "m": len(net.X), "layers": [n, s, K]}
        if self.takes("h"):
            found["h"] = copy(vectorized.hypothesis(net.thetas, net.X))
        return found | sizes | {"flag": True}


def conventions(function: Function) -> list[Convention]:
    """The ways to pass the weights and the examples, the most usual first."""
    found = assignments(function.required, function.optional)
    bases = [Convention(tuple(held.items())) for held in found]
    # Logistic regression has a cost of h too, but with no layers beside it.
    bases = [
        base
        for base in bases
        if base.takes("weights", "theta1", "s") or not base.takes("h")
    ]
    forms = [
        form
        for base in sorted(bases, key=unusualness)[:MAX_ASSIGNMENTS]
        for form in variations(base)
        if is_possible(function, form)
    ]
    return sorted(forms, key=unusualness)


def variations(base: Convention) -> Iterator[Convention]:
    weights = list(WEIGHTS) if base.takes("weights") else ["matrices"]
    if base.takes("theta1"):
        weights.append("transposed")
    examples = list(EXAMPLES) if base.takes("X") else ["rows"]
    alone = [False, True] if base.takes("X") else [False]
    counts = [False, True] if base.takes("n", "layers") else [False]
    matrix = [False, True]
    for w, x, *flags in product(weights, examples, alone, counts, matrix):
        yield Convention(base.meanings, w, x, base.labels, *flags)


def unusualness(form: Convention) -> int:
    """Conventions with a lower number are tried first."""
    rare = [
        form.one_at_a_time,
        form.counts_bias,
        form.matrix,
        not form.has_weights,
    ]
    rare += [
        not meaning_of(name) and m in ("lam", "layers", "flag")
        for name, m in form.meanings
    ]
    score = list(WEIGHTS).index(form.weights)
    score += list(EXAMPLES).index(form.examples)
    score += 2 * sum(rare)
    return score if form.takes("X") else score + 4


def is_possible(function: Function, form: Convention) -> bool:
    """Unrolled arrays need a reshape. Two long ones could fill the memory."""
    long_weights = "-by-" in form.weights
    long_examples = form.examples.startswith("flat") and not form.one_at_a_time
    if form.counts_bias and "ones" not in form.examples:
        return False
    if long_examples and form.weights.startswith("column"):
        return False
    if long_weights or long_examples:
        return function.uses("reshape|resize")
    return True
