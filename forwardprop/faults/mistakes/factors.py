"""Mistakes that multiply a whole result by one number."""

from functools import cache

from ...grading.cases import Recipe
from ...grading.matching import RELATIVE


@cache
def known_factors(m: int, K: int) -> dict[float, list[str]]:
    """Numbers that a whole result gets multiplied by, each with its id."""
    missing_or_extra = [m, 1 / m, 2, 1 / 2, 4, 2 * m, m / 2, m * m, 2 / m]
    wrong_count = [1 / K, m / K, m / max(m - 1, 1), m / (m + 1)]
    factors = {size: ["mean-factor"] for size in missing_or_extra + wrong_count}
    factors[m / 5000] = ["fixed-size"]  # the course has 5,000 examples
    factors[100] = ["percent"]
    factors[1] = []
    return factors


def mistakes_in_factor(
    factor: float | None, recipe: Recipe
) -> list[str] | None:
    """The mistakes that multiply a result by `factor`, or None if unknown."""
    for size, ids in known_factors(recipe.m, recipe.layers[-1]).items():
        if factor and abs(abs(factor) - size) <= RELATIVE * size:
            return ["cost-sign", *ids] if factor < 0 else ids
    return None
