"""The backward pass in words and numbers: the errors, a gradient, a step."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from .. import InputError
from ..console import printable, wrap
from ..files import Problem
from ..messages import say
from . import sums
from .example import Example, Unit
from .stepper import ALPHA


class Backward(Example):
    """One example's errors and gradients. With one example, J is its loss."""

    def __init__(self, problem: Problem, i: int) -> None:
        super().__init__(problem, i)
        if self.label is None:
            raise InputError(say("explain.no-label"))
        self.X, self.y = self.data.X, np.array([self.label])
        self.t = scalar.target(self.label, problem.layers[-1])
        self.delta = scalar.errors(self.lists, self.a, self.t)
        self.grads = vectorized.gradients(self.thetas, self.X, self.y, 0)

    def cost(self, thetas: list[Array]) -> float:
        return vectorized.cost(thetas, self.X, self.y, 0)

    def top_unit(self, l: int) -> int:
        """The unit of layer l with the largest error."""
        return int(np.argmax(np.abs(self.delta[l]))) + 1


def output_errors(run: Backward, count: int) -> Iterator[str]:
    h, delta = run.a[run.L], run.delta[run.L]
    yield say("explain.output-errors", l=run.L)
    yield f"{'j':>4} {'h[j]':>13} {'t[j]':>11}{f'delta({run.L})[j]':>14}"
    shown = sums.largest(np.array(delta), max(count, 10))
    for j in shown:
        difference = f"{j + 1:4} {sums.fixed(h[j]):>13} - {run.t[j]:9.0f}"
        line = sums.result(difference, delta[j])
        if len(h) > 1:
            line += "   " + say("explain.label", name=run.data.name(j + 1))
        yield printable(line)
    if len(shown) < len(h):
        yield say("explain.other-errors", count=len(h) - len(shown))


def hidden_error(run: Backward, l: int, k: int, count: int) -> list[str]:
    """Unit k of layer l collects errors through column k of Θ⁽ˡ⁾."""
    column, after = run.thetas[l - 1][:, k], np.array(run.delta[l + 1])
    shown = sums.largest(column * after, max(count, 9))
    names = ["j", f"Theta{l}[j,{k}]", f"delta({l + 1})[j]"]
    a = run.a[l][k - 1]
    return [
        say("explain.hidden-error", l=l, k=k),
        *sums.terms(names, column, after, shown, first=1),
        sums.result(say("explain.total"), column @ after),
        sums.result(f"a({l})[{k}]", a),
        sums.result(say("explain.slope"), scalar.sigmoid_slope(a)),
        sums.result(say("explain.delta", l=l, k=k), run.delta[l][k - 1]),
    ]


def gradient(run: Backward, l: int, j: int) -> Iterator[str]:
    """The gradient of the weight that carries this unit's largest input."""
    k = int(np.argmax(abs(run.inputs(l)[1:]))) + 1
    weight = f"Theta{l - 1}[{j},{k}]"
    delta, a = run.delta[l][j - 1], run.inputs(l)[k]
    yield (
        f"{say('explain.gradient', weight=weight)}\n"
        f"  delta({l})[{j}] * a({l - 1})[{k}] = {delta:.6g} * {a:.6g} "
        f"= {run.grads[l - 2][j - 1, k]:.6g}"
    )
    # A large input needs a smaller nudge, or z would move too far.
    nudge = 1e-4 / 10 ** floor(log10(max(abs(a), 1)))
    costs = {}
    for name, change in ("up", nudge), ("down", -nudge):
        thetas = [theta.copy() for theta in run.thetas]
        thetas[l - 2][j - 1, k] += change
        costs[name] = run.cost(thetas)
    slope = (costs["up"] - costs["down"]) / (2 * nudge)
    yield say("explain.nudge", weight=weight, by=nudge, slope=slope, **costs)


def paragraphs(run: Backward, units: list[Unit], count: int) -> Iterator[str]:
    """Go back through `units`, and take a gradient in the last one's layer."""
    before = run.cost(run.thetas)
    yield wrap(say("explain.backward", cost=before))
    yield "\n".join(output_errors(run, count))
    for l, k in units:
        if l < run.L:
            yield "\n".join(hidden_error(run, l, k, count))
    l = units[-1][0]
    shown = [j for layer, j in units if layer == l]
    j = max(shown, key=lambda j: abs(run.delta[l][j - 1]))
    yield from gradient(run, l, j)
    after = run.cost(vectorized.descent_step(run.thetas, run.grads, ALPHA))
    yield say("explain.descent", alpha=ALPHA, before=before, after=after)
    if after > before:
        yield say("explain.rose")
