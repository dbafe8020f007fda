"""The axis of the charts of speed and of rounding."""

from math import ceil, floor, inf, log10

import numpy as np


class LogAxis:
    """Whole powers of ten, wide enough for all of the values."""

    def __init__(self, values: list[float]) -> None:
        powers = [log10(v) for v in values if 0 < v < inf] or [0]
        self.low, self.high = ceil(min(powers) - 1.2), floor(max(powers)) + 1
        step = ceil((self.high - self.low) / 6)
        self.ticks = [10.0**n for n in range(self.low, self.high + 1, step)]

    def __call__(self, value: float) -> float:
        """How far along the axis, from 0 to 100."""
        power = log10(value) if value > 0 else self.low
        return np.interp(power, [self.low, self.high], [0, 100]).round(1)
