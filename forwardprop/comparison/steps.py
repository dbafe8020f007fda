"""Check one engine's work on some examples, one equation at a time.

The engine runs the network. Its twin then repeats each step from the engine's
own values, so the two always start a step from the same inputs.
"""

from typing import Any

import numpy as np

from vectorized.forward_propagation import Array, Layers

from ..files import Problem
from ..files.problem import units_of
from . import rounding
from .agreement import Agreement, Result, shaped
from .engines import BrokenEngine, Engine
from .rounding import FUNCTION


def result(engine: Engine, function: str, *args: Any) -> Result:
    return Result(f"{engine.name}.{function}", engine(function, *args))


class Steps:
    """Call forward first: the other checks start from its z and a."""

    def __init__(
        self,
        agreement: Agreement,
        block: Problem,
        engine: Engine,
        twin: Engine,
    ) -> None:
        self.agreement, self.block = agreement, block
        self.engine, self.twin = engine, twin
        self.L, self.K = len(block.layers), block.layers[-1]
        self.m = len(block.X)
        self.z: Layers = {}
        self.a: Layers = {1: block.X.T}
        self.z_bound: Array = np.zeros(0)  # for the last z that was checked

    def compare(
        self, name: str, l: int, one: Result, other: Result, bound: Array
    ) -> Array:
        """Compare two results with a column for each example in layer l."""
        one, other = (shaped(name, r, bound.shape) for r in (one, other))
        self.agreement.measure(name, one, other, bound, self.block.numbers, l)
        return one.values

    def both(
        self, function: str, l: int, shape: tuple[int, ...], n: int, *args: Any
    ) -> Array:
        """Give both engines the same call, which rounds n times at most."""
        one, other = (
            shaped(function, result(engine, function, *args), shape)
            for engine in (self.engine, self.twin)
        )
        bound = rounding.of_sum(rounding.smaller(one.values, other.values), n)
        return self.compare(function, l, one, other, bound)

    def by_layer(self, function: str, found: Any, first: int) -> Any:
        """The engine's results, which must be keyed by layer, `first` to L."""
        source, layers = f"{self.engine.name}.{function}", self.block.layers
        keys = range(first, self.L + 1)
        if not isinstance(found, dict) or set(found) != set(keys):
            raise BrokenEngine(
                f"{source}, which does not give layers {first} to {self.L}"
            )
        return {
            l: shaped(
                f"layer {l}", Result(source, found[l]), (layers[l - 1], self.m)
            )
            for l in keys
        }

    def forward(self) -> None:
        """Equations 2 to 4."""
        match result(self.engine, "forward", self.block.thetas, self.a[1]):
            case _, [z, a]:
                z = self.by_layer("forward", z, 2)
                a = self.by_layer("forward", a, 1)
            case source, _:
                raise BrokenEngine(f"{source}, which does not give z and a")
        if not np.array_equal(a[1].values, self.a[1]):
            raise BrokenEngine(f"{a[1].source}, whose a(1) is not the input")
        for l, theta in enumerate(self.block.thetas, start=2):
            again = result(self.twin, "weighted_input", theta, self.a[l - 1])
            self.z_bound = rounding.of_weighted_input(theta, self.a[l - 1])
            self.z[l] = self.compare(f"z({l})", l, z[l], again, self.z_bound)

            again = result(self.twin, "activation", self.z[l])
            again = shaped(f"a({l})", again, self.z[l].shape)
            size = rounding.smaller(a[l].values, again.values)
            bound = rounding.of_sum(size, FUNCTION)
            self.a[l] = self.compare(f"a({l})", l, a[l], again, bound)

    def network(self, start: int) -> tuple[list[Array], Array]:
        """The thetas and X of the part of the network from layer `start` on."""
        return self.block.thetas[start - 1 :], self.a[start].T

    def hypothesis(self, start: int = 1) -> None:
        """Equation 5."""
        found = result(self.engine, "hypothesis", *self.network(start))
        H = shaped("h", found, (self.m, self.K)).values
        again = result(self.twin, "activation", self.z[self.L])
        bound = rounding.of_repeat(abs(self.a[self.L]), 0)
        self.compare("h", self.L, Result(found.source, H.T), again, bound)

    def predict(self, start: int = 1) -> Array:
        """Equation 6."""
        found = result(self.engine, "predict", *self.network(start))
        p, z = shaped("p", found, (self.m,)).values, self.z[self.L]
        units = units_of(self.K)
        right = z.argmax(axis=0) + 1 if self.K > 1 else (z[0] >= 0).astype(int)
        for i in np.flatnonzero(p != right):
            if not self.tied(i, p[i], right[i]):
                label = f"{p[i]:g}, which is not a class"
                if p[i] in units:
                    label = self.block.name(int(p[i]))
                self.agreement.wrong_predictions = True
                self.agreement.add_fault(
                    f"the prediction for example {self.block.numbers[i]}: "
                    f"{found.source} gives {label}, but its own outputs give "
                    f"{self.block.name(right[i])}"
                )
        return p.astype(int)

    def tied(self, i: Any, p: int, q: int) -> bool:
        return rounding.tied(p, q, self.z[self.L][:, i], self.z_bound[:, i])

    def small_functions(self) -> None:
        """Equations 1, 7 to 11 and 13, which do not run the network."""
        y, K, L = self.block.y, self.K, self.L
        assert y is not None
        for l, z in self.z.items():
            self.both("sigmoid", l, z.shape, FUNCTION, z)
        for p in y, np.roll(y, 1), y + 1:  # all, some and none are right
            self.both("accuracy", L, (), 2, p, y)
        t = self.both("target", L, (K, self.m), 0, y, K)
        for l, z in self.z.items():
            self.both("log_sigmoid", l, z.shape, FUNCTION, z)
        self.both("loss", L, (self.m,), K + FUNCTION, self.z[L], t)
        self.both("penalty", L, (), self.block.weights, self.block.thetas)
        for l, z in self.z.items():
            self.both("sigmoid_slope", l, z.shape, 3, self.a[l])

    def cost(self, lam: float, start: int = 1) -> float:
        """Equation 12."""
        (thetas, X), y, twin = self.network(start), self.block.y, self.twin
        found = result(self.engine, "cost", thetas, X, y, lam)
        losses = twin("loss", self.z[self.L], twin("target", y, self.K))
        J = np.mean(losses) + lam / (2 * self.m) * twin("penalty", thetas)
        bound = rounding.of_repeat(abs(J), self.m + self.block.weights)
        again = Result("equation 12", J)
        return float(self.compare("cost", self.L, found, again, bound))

    def errors(self) -> Layers:
        """Equation 14."""
        thetas, a, L = self.block.thetas, self.a, self.L
        t = self.twin("target", self.block.y, self.K)
        found = self.by_layer("errors", self.engine("errors", thetas, a, t), 2)
        again = Result("equation 14", a[L] - t)
        bound = rounding.of_sum(abs(again.values), 1)
        delta = {L: self.compare(f"delta({L})", L, found[L], again, bound)}
        for l in reversed(range(2, L)):
            inputs = thetas[l - 1], a[l], delta[l + 1]
            again = result(self.twin, "backpropagation.hidden_errors", *inputs)
            bound = rounding.of_hidden_errors(*inputs)
            delta[l] = self.compare(f"delta({l})", l, found[l], again, bound)
        return delta

    def gradients(self, delta: Layers, lam: float) -> list[Array]:
        """Equation 15."""
        thetas, m = self.block.thetas, self.m
        source, grads = result(
            self.engine, "gradients", *self.network(1), self.block.y, lam
        )
        if not isinstance(grads, list | tuple) or len(grads) != len(thetas):
            raise BrokenEngine(f"{source}, which does not give one per theta")
        for l, theta in enumerate(thetas, start=1):
            name = f"dJ/dTheta{l}"
            found = shaped(name, Result(source, grads[l - 1]), theta.shape)
            inputs = np.vstack([np.ones(m), self.a[l]]).T
            penalty = lam * theta * (np.arange(theta.shape[1]) >= 1)
            again = Result("equation 15", (delta[l + 1] @ inputs + penalty) / m)
            size = (abs(delta[l + 1]) @ abs(inputs) + abs(penalty)) / m
            bound = rounding.of_repeat(size.max(), m)
            self.agreement.measure(name, found, again, bound, None, l)
        return grads
