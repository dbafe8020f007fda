"""Lay out a sum of products as a column that adds up."""

import numpy as np

from vectorized.forward_propagation import Array

RULE = f"{'-' * 11:>44}"


def fixed(value: float) -> str:
    if abs(value) >= 1e9:
        return f"{value:.6e}"
    return f"{round(float(value), 6) + 0.0:.6f}"  # + 0.0 turns -0.0 into 0.0


def result(name: str, value: float) -> str:
    return f"{name:>30} = {fixed(value):>11}"


def largest(values: Array, count: int) -> list[int]:
    """Every position, or only those of the largest if there are many."""
    if len(values) <= count + 1:
        return list(range(len(values)))
    return np.argsort(-abs(values), kind="stable")[:count].tolist()


def terms(
    headings: tuple[str, str, str],
    factors: dict[int, tuple[float, float]],
    count: int,
    total: float,
) -> list[str]:
    """A line for each pair of factors, and one for the rest of the terms."""
    lines = ["{:>4} {:>13} {:>11}{:>14}".format(*headings, "term")]
    rest = round(total, 6)
    for index, (left, right) in factors.items():
        product = f"{index:4} {fixed(left):>13} * {fixed(right):>9}"
        lines.append(result(product, left * right))
        rest -= round(float(left * right), 6)
    if len(factors) < count:
        # The rest takes up the rounding above, so that the column adds up.
        lines.append(result(f"the other {count - len(factors)} terms", rest))
    return [*lines, RULE]
