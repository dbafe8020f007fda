"""Draw a row of X as a picture, where it is one."""

from dataclasses import dataclass

import numpy as np

from vectorized.forward_propagation import Array

from ..files import Problem


@dataclass
class Images:
    side: int
    black: float
    white: float
    by_column: bool  # how the pixels were unrolled into a row of X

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
        black = max(X.min(), 0) if X.max() > 0 else X.min()
        # The course unrolls its 20 x 20 images by column. Others go by row.
        return cls(side, black, X.max(), side == 20 and not problem.stacked)

    def square(self, row: Array) -> Array:
        square = row.reshape(self.side, self.side)
        return square.T if self.by_column else square

    def shades(self, x: Array) -> Array:
        """The picture, from 0 for blank to 1 for full ink."""
        return np.interp(self.square(x), [self.black, self.white], [0, 1])

    def as_text(self, x: Array) -> str:
        step = self.side // 40 + 1  # two characters a pixel, in 80 columns
        levels = np.round(self.shades(x)[::step, ::step] * 6).astype(int)
        lines = ["".join(" .:+*#@"[v] * 2 for v in row) for row in levels]
        return "\n".join(line.rstrip() for line in lines).strip("\n")
