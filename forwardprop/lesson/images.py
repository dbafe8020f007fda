"""Draw a row of X as a picture, where we know that it is one."""

from math import isclose, isqrt

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..files import Problem
from ..messages import say

ORDERS = "rows", "columns", "none"  # the choices of --images
COURSE_SUM = 262678.26015968  # of all the pixels of the course's 5,000 digits


class Images:
    def __init__(self, problem: Problem, order: str) -> None:
        self.side, self.order = isqrt(problem.layers[0]), order
        if self.side**2 != problem.layers[0]:
            raise InputError(say("lesson.not-square", count=problem.layers[0]))
        # Standardised pixels have a few huge values, which must not set white.
        self.greys = np.percentile(np.unique(problem.spread(200).X), [2, 95])

    def square(self, row: Array) -> Array:
        square = row.reshape(self.side, self.side)
        return square.T if self.order == "columns" else square

    def shades(self, x: Array) -> Array:
        """The picture, from 0 for black to 1 for white."""
        return np.interp(self.square(x), self.greys, [0, 1])

    def as_text(self, x: Array) -> str:
        step = self.side // 40 + 1  # two characters a pixel, in 80 columns
        levels = np.round(self.shades(x)[::step, ::step] * 6).astype(int)
        lines = ["".join(" .:+*#@"[v] * 2 for v in row) for row in levels]
        return "\n".join(line.rstrip() for line in lines).strip("\n")


def of(problem: Problem, order: str | None) -> Images | None:
    """A row of numbers does not say that it is a picture, so `order` must.
    Only a file of images and the course's digits need no telling."""
    order = order or problem.pixel_order
    if order is None and isclose(problem.X.sum(), COURSE_SUM, rel_tol=1e-6):
        order = "columns"
    return None if order in (None, "none") else Images(problem, str(order))


def question(problem: Problem, order: str | None) -> list[str]:
    """What to ask about inputs that could be pictures, if anything."""
    if order or not problem.side or of(problem, order):
        return []
    return [say("lesson.ask-images", side=problem.side)]
