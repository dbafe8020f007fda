"""Lay out a sum of products as a column that adds up."""

import numpy as np

from vectorized.forward_propagation import Array

from ...console import width
from ...messages import say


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
