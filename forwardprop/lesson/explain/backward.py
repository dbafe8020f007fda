"""The backward pass in words and numbers: the errors, a gradient, a step."""

from math import floor, log10

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ... import InputError
from ...console import printable, wrap
from ...files import Problem
from . import sums
from .trace import ALPHA, Trace


class Backward:
    """One example's errors and gradients. With one example, J is its loss."""

    def __init__(self, one: Problem) -> None:
        if one.y is None:
            raise InputError(
                "--backward needs the example's label, because an error is "
                "measured from the right answer. Add --labels FILE."
            )
        self.one, self.y, self.L = one, one.y, len(one.layers)
        [self.trace] = Trace.each(one)
        self.t = scalar.target(int(one.y[0]), one.layers[-1])
        lists = [theta.tolist() for theta in one.thetas]
        self.delta = scalar.errors(lists, self.trace.a, self.t)
        self.gradients = vectorized.gradients(one.thetas, one.X, one.y, 0)

    def cost(self, thetas: list[Array]) -> float:
        return vectorized.cost(thetas, self.one.X, self.y, 0)

    def output_errors(self, shown: int) -> str:
        h, delta = self.trace.a[self.L], self.delta[self.L]
        lines = [
            f"Layer {self.L}, the output: delta = h - t, equation (14)",
            f"{'j':>4} {'h[j]':>13} {'t[j]':>11}{f'delta({self.L})[j]':>14}",
        ]
        listed = sums.largest(np.array(delta), max(shown, 10))
        for j in listed:
            difference = f"{j + 1:4} {sums.fixed(h[j]):>13} - {self.t[j]:9.0f}"
            lines.append(sums.result(difference, delta[j]))
            if len(h) > 1:
                lines[-1] += printable(f"   label {self.one.name(j + 1)}")
        if len(listed) < len(h):
            lines.append(f"The other {len(h) - len(listed)} are smaller.")
        return "\n".join(lines)

    def hidden_error(self, l: int, k: int, shown: int) -> str:
        """Unit k of layer l collects errors through column k of Θ⁽ˡ⁾."""
        column, after = self.one.thetas[l - 1][:, k], self.delta[l + 1]
        listed = sums.largest(column * after, max(shown, 9))
        factors = {j + 1: (column[j], after[j]) for j in listed}
        headings = "j", f"Theta{l}[j,{k}]", f"delta({l + 1})[j]"
        total, a = float(column @ after), self.trace.a[l][k - 1]
        lines = [
            f"Layer {l}, unit {k}: the errors come back, equation (14)",
            *sums.terms(headings, factors, len(column), total),
            sums.result("total", total),
            sums.result(f"a({l})[{k}]", a),
            sums.result("slope = a * (1 - a)", scalar.sigmoid_slope(a)),
            sums.result(
                f"delta({l})[{k}] = slope * total", self.delta[l][k - 1]
            ),
        ]
        return "\n".join(lines)

    def gradient(self, l: int, j: int) -> list[str]:
        """The gradient of the weight that carries this unit's largest input."""
        inputs = self.trace.inputs(l)
        k = int(np.argmax(abs(inputs[1:]))) + 1
        weight = f"Theta{l - 1}[{j},{k}]"
        delta, a = self.delta[l][j - 1], inputs[k]
        # A large input needs a smaller nudge, or z would move too far.
        nudge = 1e-4 / 10 ** floor(log10(max(abs(a), 1)))
        costs = []
        for change in nudge, -nudge:
            thetas = [theta.copy() for theta in self.one.thetas]
            thetas[l - 2][j - 1, k] += change
            costs.append(self.cost(thetas))
        up, down = costs
        return [
            f"The gradient of {weight} is error * input, equation (15)\n"
            f"  delta({l})[{j}] * a({l - 1})[{k}] = {delta:.6g} * {a:.6g} "
            f"= {self.gradients[l - 2][j - 1, k]:.6g}",
            "Check it: nudge that weight, and see how far the cost moves\n"
            f"  J with {weight} + {nudge:g} = {up:.12g}\n"
            f"  J with {weight} - {nudge:g} = {down:.12g}\n"
            f"  the difference / {2 * nudge:g} = {(up - down) / nudge / 2:.6g}",
        ]

    def descent(self) -> str:
        thetas = self.one.thetas
        moved = [t - ALPHA * grad for t, grad in zip(thetas, self.gradients)]
        before, after = self.cost(thetas), self.cost(moved)
        text = (
            "One step of descent on this example, for all the weights\n"
            f"  Theta <- Theta - {ALPHA} * gradient\n"
            f"  J goes from {before:.6g} to {after:.6g}"
        )
        if after > before:
            text += "\nJ rose, so this network needs a smaller step."
        return text


def paragraphs(
    one: Problem, layer: int | None, unit: int | None, shown: int
) -> list[str]:
    """Go back from the output as far as `layer`, and take a gradient there."""
    backward = Backward(one)
    sizes, L, last = one.layers, len(one.layers), layer or 2
    is_small = sum(sizes[1:]) <= 10 and not unit
    parts = [
        wrap(
            f"The cost of this one example is J = "
            f"{backward.cost(one.thetas):.6g}, with lambda = 0. A unit's "
            "error, delta, says how fast J changes with that unit's z. The "
            "target t is what the output h should be."
        ),
        backward.output_errors(shown),
    ]
    chosen = {
        l: int(np.argmax(np.abs(errors))) + 1
        for l, errors in backward.delta.items()
    }
    chosen[last] = unit or chosen[last]
    for l in range(L - 1, last - 1, -1):
        units = range(1, sizes[l - 1] + 1) if is_small else [chosen[l]]
        parts += [backward.hidden_error(l, k, shown) for k in units]
    return [*parts, *backward.gradient(last, chosen[last]), backward.descent()]
