"""Lay out a sum of products as a column that adds up."""

import numpy as np

from vectorized.forward_propagation import Array

from ..console import width
from ..messages import say
from .example import Example


def right(text: str, columns: int) -> str:
    return " " * (columns - width(text)) + text


def fixed(value: float) -> str:
    return f"{value:.6e}" if abs(value) >= 1e9 else f"{value:z.6f}"


def result(name: str, value: float) -> str:
    return f"{right(name, 30)} = {fixed(value):>11}"


def largest(values: Array, count: int) -> list[int]:
    """Every position, or only those of the largest if there are many."""
    if len(values) <= count + 1:
        return list(range(len(values)))
    return np.argsort(-abs(values), kind="stable")[:count].tolist()


def terms(
    names: list[str], u: Array, v: Array, shown: list[int], first: int
) -> list[str]:
    """The terms u[i] * v[i], numbered from `first`. `names` are of i, u, v."""
    term = right(say("explain.term"), 14)
    lines = ["{:>4} {:>13} {:>11}".format(*names) + term]
    for i in shown:
        product = f"{i + first:4} {fixed(u[i]):>13} * {fixed(v[i]):>9}"
        lines.append(result(product, u[i] * v[i]))
    if len(shown) < len(u):
        # The rest takes up the rounding above, so that the column adds up.
        rest = np.round(u @ v, 6) - np.round(u * v, 6)[shown].sum()
        others = say("explain.other-terms", count=len(u) - len(shown))
        lines.append(result(others, rest))
    return [*lines, right("-" * 11, 44)]


def of_unit(run: Example, l: int, j: int, count: int) -> str:
    """Unit j of layer l: the bias, the largest terms and all the rest. Under
    them are z and a from both engines, with all their digits."""
    row, inputs = run.thetas[l - 2][j - 1], run.inputs(l)
    ks = [0] + [k + 1 for k in largest(row[1:] * inputs[1:], count)]
    names = ["k", f"Theta{l - 1}[{j},k]", f"a({l - 1})[k]"]
    z, a = run.z[l][j - 1], run.a[l][j - 1]
    lines = [
        *terms(names, row, inputs, ks, first=0),
        result(f"z({l})[{j}]", z),
        result("g(z) = 1 / (1 + e^(-z))", a),
        f"\n {'scalar':>24}{'vectorized':>24}",
        f"z{z:24}{run.Z[l][j - 1, 0]:24}",
        f"a{a:24}{run.A[l][j - 1, 0]:24}",
    ]
    return "\n".join(lines)
