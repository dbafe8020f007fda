"""Check one engine's results on some examples, one equation at a time.

Each step is done again with matrices, from the engine's own values. So both
start the step from the same inputs, and gaps do not add up over the layers.
"""

from functools import partial
from typing import Any

import numpy as np

import vectorized
from vectorized.backpropagation import layer_gradient
from vectorized.forward_propagation import Array, Layers

from ..files import Problem
from ..messages import say, say_first
from . import plan
from .agreement import Agreement, Gap
from .rounding import REPEAT, bound, close


def as_matrices(examples: Any) -> Layers:
    """The loops' values in each layer, with an example per column."""
    return {l: np.array([one[l] for one in examples]).T for l in examples[0]}


class Run:
    """Call check_forward first: the other checks start from its z and a."""

    def __init__(self, engine: str, data: Problem, totals: Agreement) -> None:
        def given(array: Array) -> Any:
            """Loops are fastest on lists. Matrices get a read-only view."""
            view = np.broadcast_to(array, array.shape)
            return array.tolist() if engine == "scalar" else view

        self.engine, self.data, self.totals = engine, data, totals
        self.thetas = [given(theta) for theta in data.thetas]
        self.X, self.y = given(data.X), given(plan.labels(data))
        self.L, self.K, self.m = len(data.layers), data.layers[-1], len(data.X)
        self.passes: list[Any] = []  # what scalar.forward gave for each example
        self.seconds = 0.0

    def check(self, name: str, function: str, l: int, *values: Any) -> Array:
        """`values`: the engine's result, ours, and the largest fair gap."""
        x, y, room = (np.array(value, float) for value in values)
        one, twin = f"{self.engine}.{function}", f"vectorized.{function}"
        other = say_first(f"compare.again.{function}") or twin
        fault = partial(self.totals.add_fault, one=one, other=other)
        if x.shape != y.shape:
            raise ValueError(fault("shape", name=name, x=x.shape, y=y.shape))
        gap = np.where(x == y, 0, np.nan_to_num(abs(x - y), nan=np.inf))
        room = np.broadcast_to(room, gap.shape)
        row = self.totals.gaps.setdefault(name, Gap(name))
        row.examples = max(row.examples, self.totals.done + self.m)
        largest = float(gap.max()), float(room[gap == gap.max()].max())
        row.gap, row.bound = max((row.gap, row.bound), largest)
        row.unclear |= bool(np.any((gap >= close(y)) & (gap <= room)))
        if row.fault is None and np.any(gap > room):
            at = tuple(np.argwhere(np.transpose(gap > room))[0][::-1])
            name = self.place(name, l, at) if at else name
            row.fault = fault("gap", name=name, x=x[at], y=y[at], room=room[at])
        return x

    def place(self, name: str, l: int, at: tuple[int, ...]) -> str:
        """An entry's position in words, counted as the equations count."""
        known = {"name": name, "l": l, "j": at[0] + 1}
        if name.startswith(("dJ/", "descent_step")):
            return say("compare.at.weight", k=at[-1], **known)
        key = "compare.at.unit" if len(at) > 1 else "compare.at.example"
        return say(key, i=self.data.numbers[at[-1]], **known)

    def check_same(self, name: str, found: Any, twin: Any) -> None:
        terms = {"loss": self.K, "penalty": self.data.weights}.get(name, 0)
        self.check(name, name, self.L, found, twin, bound(twin, terms))

    def check_forward(self, z: Layers, a: Layers) -> None:
        self.z, self.a = z, a | {1: self.data.X.T}
        for l, theta in enumerate(self.data.thetas, start=2):
            again = vectorized.weighted_input(theta, self.a[l - 1])
            size = abs(theta[:, 1:]) @ abs(self.a[l - 1]) + abs(theta[:, :1])
            self.z_bound = bound(size, theta.shape[1])  # ties use the last one
            self.check(f"z({l})", "forward", l, z[l], again, self.z_bound)
            again = vectorized.activation(z[l])
            self.check(f"a({l})", "forward", l, a[l], again, bound(again))

    def check_outputs(self, H: Any) -> None:
        h, L = self.a[self.L], self.L
        self.check("h", "hypothesis", L, np.transpose(H), h, bound(h, REPEAT))

    def check_predictions(self, p: Any) -> None:
        """Each must be the largest output, unless it is tied with that one."""
        self.p, z = p, self.z[self.L]
        right = z.argmax(axis=0) + 1 if self.K > 1 else (z[0] >= 0).astype(int)
        for i in np.flatnonzero(np.ravel(p) != right):
            if self.tied(i, p[i], right[i]):
                right[i] = p[i]
        self.check("predictions", "predict", self.L, p, right, 0)

    def tied(self, i: Any, p: int, q: int) -> bool:
        """Are outputs p and q both the largest, as far as rounding can tell?"""
        z = self.z[self.L][:, i]
        room = np.minimum(self.z_bound[:, i], close(z))
        if self.K == 1:
            return {p, q} == {0, 1} and bool(abs(z[0]) <= room[0])
        largest = np.flatnonzero(z + room >= (z - room).max()) + 1
        return p in largest and q in largest

    def check_accuracy(self, accuracy: float) -> None:
        again = vectorized.accuracy(np.array(self.p), self.y)
        self.check_same("accuracy", accuracy, again)
        self.hits = round(accuracy * self.m)

    def check_cost(self, J: float, lam: float) -> None:
        T = vectorized.target(self.y, self.K)
        again = np.mean(vectorized.loss(self.z[self.L], T))
        again += lam / (2 * self.m) * vectorized.penalty(self.data.thetas)
        room = bound(again, REPEAT + self.m + self.data.weights)
        self.J = float(self.check("cost", "cost", self.L, J, again, room))

    def check_errors(self, delta: Layers, T: Array) -> None:
        self.delta, L, again = delta, self.L, self.a[self.L] - T
        self.check(f"delta({L})", "errors", L, delta[L], again, bound(again))
        for l in reversed(range(2, L)):
            theta, a = self.data.thetas[l - 1], self.a[l]
            again = vectorized.hidden_errors(theta, a, delta[l + 1])
            size = a * (1 - a) * (abs(theta[:, 1:]).T @ abs(delta[l + 1]))
            room = bound(size, len(theta))
            self.check(f"delta({l})", "errors", l, delta[l], again, room)

    def check_gradients(self, grads: Any, lam: float) -> None:
        self.grads = [np.array(grad) for grad in grads]
        for l, theta in enumerate(self.data.thetas, start=1):
            name, a, delta = f"dJ/dTheta{l}", self.a[l], self.delta[l + 1]
            again = layer_gradient(theta, a, delta, lam)
            size = layer_gradient(abs(theta), abs(a), abs(delta), lam)
            room = bound(size.max(), REPEAT + self.m)
            self.check(name, "gradients", l, grads[l - 1], again, room)

    def check_step(self, new: Any, alpha: float) -> None:
        for l, theta in enumerate(self.data.thetas, start=1):
            name, change = "descent_step", alpha * self.grads[l - 1]
            room = bound(abs(theta) + abs(change))
            self.check(name, name, l, new[l - 1], theta - change, room)

    def add_to_totals(self, twin: "Run") -> None:
        """Add both engines' results on this block to those on the others."""
        totals, share = self.totals, self.m / len(self.totals.problem.X)
        totals.done += self.m
        for run in self, twin:
            totals.hits[run.engine] += run.hits
            totals.seconds[run.engine] += run.seconds
            totals.cost[run.engine] += share * run.J
            if totals.gradients:
                top = run.grads[0][:4, 0]
                totals.first_gradients[run.engine] += share * top
        gap = float(abs(self.a[self.L] - twin.a[self.L]).max())
        totals.output_gap = max(totals.output_gap, gap)
        for i in np.flatnonzero(np.not_equal(self.p, twin.p)):
            totals.differing += 1
            if twin.tied(i, self.p[i], twin.p[i]):
                totals.ties.append(int(self.data.numbers[i]))
