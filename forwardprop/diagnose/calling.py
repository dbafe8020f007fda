"""Call one of the learner's functions under a convention."""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import signature
from time import process_time
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading.cases import Network, Recipe, network
from ..running.outcome import Outcome
from ..running.source import Place
from .conventions import WEIGHTS, Convention, turned
from .course import FILES
from .functions import Function
from .meanings import assignments, meaning_of
from .own_code import OwnCode

CALL_SECONDS = 1.5
UNFIT = TypeError, ValueError, LookupError, AttributeError  # wrong arguments
USUAL = Convention(())
LAMBDA = re.compile(r"lam|lmb|lmd", re.I)
NOT_WEIGHTS = re.compile(r"grad|delta|^d|moment", re.I)


class Caller:
    def __init__(
        self, code: OwnCode, names: dict[str, Any], function: Function
    ) -> None:
        """`names` are those that the function's file has once it has run."""
        self.code, self.names, self.function = code, names, function

    def watched(self, action: Callable[[], Any]) -> Outcome:
        """Run `action`, with its values traced. Its result stays as it is."""
        code = self.code
        code.recorder.clear()
        code.libraries.missing.clear()
        code.deadline = process_time() + CALL_SECONDS
        with code.watch() as outcome:
            outcome.value = action()
        outcome.sites, outcome.trace = code.recorder.sites, code.recorder.trace
        return outcome

    def call(self, convention: Convention, recipe: Recipe) -> Outcome:
        """The outcome's value is a list, with the result of each call."""
        whole = network(recipe)
        nets = [whole]
        if convention.one_at_a_time:
            rows = [slice(i, i + 1) for i in range(recipe.m)]
            nets = [Network(whole.thetas, whole.X[i], whole.y[i]) for i in rows]
        given: list[dict[str, Any]] = []  # holds only the latest call's values

        def each_call() -> Iterator[Any]:
            for net in nets:
                given[:] = [convention.values(net, recipe.lam)]
                yield self.call_once(convention, whole, given[0])

        outcome = self.watched(lambda: list(each_call()))
        outcome.changed = weights_changed(given[0], convention, whole)
        return outcome

    def call_once(
        self, convention: Convention, net: Network, values: dict[str, Any]
    ) -> Any:
        if "h" in values:  # the outputs are given, so they count as made
            self.code.recorder.note(self.function.place, values["h"])
        target = self.bound(convention, net, values["lam"])
        return call_with(target, dict(convention.meanings), values)

    def line_that_changes(
        self, convention: Convention, recipe: Recipe
    ) -> Place | None:
        net = network(recipe)
        values = convention.values(net, recipe.lam)
        self.code.deadline = process_time() + CALL_SECONDS
        return self.code.line_that_changes(
            lambda: self.call_once(convention, net, values),
            lambda: weights_changed(values, convention, net),
        )

    def bound(
        self,
        convention: Convention = USUAL,
        net: Network | None = None,
        lam: float = 0.0,
    ) -> Any:
        """The function, with our values in what it takes from outside."""
        function, net = self.function, net or network(FILES)
        never_set = set(self.code.missing) - set(self.names)
        for name in function.all_words & never_set:
            values, meaning = USUAL.values(net, lam), meaning_of(name)
            if meaning and meaning in values:  # its line could not be run here
                self.names[name] = values[meaning]
        self.set_outside(self.names, convention, net, lam)
        if not function.owner:
            return self.names[function.name]
        instance = self.instance(self.names[function.owner], convention, net)
        self.set_outside(vars(instance), convention, net, lam)
        return getattr(instance, function.name)

    def set_outside(
        self,
        variables: dict[str, Any],
        convention: Convention,
        net: Network,
        lam: float,
    ) -> None:
        """Put our λ and weights in the globals or attributes that it uses."""
        for name in self.function.all_words & set(variables):
            weights = meaning_of(name) in ("theta1", "theta2", "weights")
            if LAMBDA.search(name) and isinstance(variables[name], int | float):
                variables[name] = lam
            elif weights and not convention.has_weights:
                variables[name] = replaced(name, variables[name], net.thetas)

    def instance(self, kind: type, convention: Convention, net: Network) -> Any:
        """A copy of the script's own object or, if it made none, a new one."""
        for value in self.names.values():
            if type(value) is kind:
                return copy.deepcopy(value)
        parameters = signature(kind).parameters.values()
        required = [p.name for p in parameters if p.default is p.empty]
        values = Convention((), labels=convention.labels).values(net, 0.0)
        for held in assignments(required, []):
            with suppress(*UNFIT):
                return call_with(kind, held, values)
        return object.__new__(kind)


def call_with(target: Any, held: dict[str, str], values: dict[str, Any]) -> Any:
    """Parameters are given by name, unless one of them is like *thetas."""
    if not any(name.startswith("*") for name in held):
        named = {name: values[meaning] for name, meaning in held.items()}
        return target(**named)
    args = [values[meaning] for name, meaning in held.items() if name[0] != "*"]
    if isinstance(values["weights"], list):
        return target(*args, *values["weights"])
    return target(*args, values["weights"])


def weights_changed(
    values: dict[str, Any], convention: Convention, net: Network
) -> bool:
    """Are the weights in `values` no longer those that were given?"""
    before = WEIGHTS[convention.weights](net.thetas)
    if isinstance(before, list):
        return not all(map(np.array_equal, values["weights"], before))
    return not np.array_equal(values["weights"], before)


def replaced(name: str, value: Any, thetas: list[Array]) -> Any:
    """Our weights in place of any that the code keeps, found by their shape."""
    if NOT_WEIGHTS.search(name):
        return value
    if isinstance(value, list | tuple) and len(value) < 4:
        return [replaced(name, part, thetas) for part in value]
    if isinstance(value, np.ndarray):
        for theta in thetas + turned(thetas):
            if theta.shape == value.shape:
                return theta.copy().view(type(value))
    return value
