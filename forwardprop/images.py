"""Draw a row of X as a picture, where it is one."""

from dataclasses import dataclass

import numpy as np

from vectorized.forward_propagation import Array

from .files import Problem


@dataclass
class Images:
    side: int
    black: float
    white: float

    @classmethod
    def of(cls, problem: Problem) -> "Images | None":
        """Pictures are square, and a pixel resembles the ones next to it."""
        side = problem.side
        if side is None:
            return None
        X = problem.spread(200).X
        squares = X.reshape(-1, side, side)
        spread = squares.var(axis=(1, 2)).mean()
        steps = [np.mean(np.diff(squares, axis=axis) ** 2) for axis in (1, 2)]
        if max(steps) >= 1.7 * spread:  # unrelated numbers give 2
            return None
        return cls(side, max(X.min(), 0) if X.max() > 0 else X.min(), X.max())

    def square(self, row: Array) -> Array:
        """The course unrolls its 20 x 20 by column; everyone else by row."""
        order = "F" if self.side == 20 else "C"
        return row.reshape(self.side, self.side, order=order)  # type: ignore

    def shades(self, x: Array) -> Array:
        """The picture, from 0 for blank to 1 for full ink."""
        return np.interp(self.square(x), [self.black, self.white], [0, 1])

    def as_text(self, x: Array) -> str:
        step = self.side // 40 + 1  # two characters a pixel, in 80 columns
        levels = np.round(self.shades(x)[::step, ::step] * 6).astype(int)
        lines = ["".join(" .:+*#@"[v] * 2 for v in row) for row in levels]
        return "\n".join(line.rstrip() for line in lines).strip("\n")
