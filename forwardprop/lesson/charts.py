"""The measurements behind the charts of speed and of rounding."""

from math import ceil, floor, log10
from typing import Any

import numpy as np

from compare import experiment

from ..comparison import ladder
from ..comparison.agreement import Agreement
from ..files import Problem
from .figures import WORK


def measurements(problem: Problem) -> tuple[Agreement, ladder.Ladder]:
    sample = problem.spread(min(1000, WORK // problem.weights))
    return experiment(sample, 0, False), ladder.measure(sample)


def layer_gaps(agreement: Agreement) -> list[Any]:
    """The gaps in z and a, for the first three layers and the last three."""
    rows = agreement.gaps.values()
    gaps = [row for row in rows if row.name.startswith(("z(", "a("))]
    return gaps if len(gaps) <= 12 else gaps[:6] + gaps[-6:]


class LogAxis:
    """Whole powers of ten, wide enough for all of the values."""

    def __init__(self, values: list[float]) -> None:
        powers = [log10(v) for v in values if 0 < v < np.inf] or [0]
        self.low, self.high = ceil(min(powers) - 1.2), floor(max(powers)) + 1
        step = ceil((self.high - self.low) / 6)
        self.ticks = [10.0**n for n in range(self.low, self.high + 1, step)]

    def __call__(self, value: float) -> float:
        """How far along the axis, from 0 to 100."""
        power = log10(value) if value > 0 else self.low
        return round(
            float(np.interp(power, [self.low, self.high], [0, 100])), 1
        )
