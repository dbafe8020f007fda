"""The numbers and pictures behind the figures of a network and its data."""

import base64
import io
from math import ceil, floor, inf, log10
from typing import Any

import numpy as np
from PIL import Image

from vectorized.forward_propagation import Array

from ..files import Problem
from ..files.digits import resampling_matrix
from ..files.problem import KIT, evenly, units_of
from . import sums
from .example import Example, Unit
from .images import Images

# These keep the page under 3 MB and 10 s for a network of any usual size.
MAX_LAYERS, MAX_UNITS, MAX_SUMS, MAX_EXAMPLES, MAX_CLASSES = 8, 40, 900, 24, 20
MAX_PAD_WEIGHTS = 50_000
WORK = 15_000_000  # multiply-adds for each run of the loops


class ShownExample(Example):
    """An example, with the sum of each unit that the page shows."""

    def __init__(self, problem: Problem, i: int) -> None:
        super().__init__(problem, i)
        self.winner = self.top_unit(self.L)
        self.is_wrong = self.label not in (None, self.predicted)
        units = sorted({*shown_units(problem), (self.L, self.winner)})
        self.sums = {unit: sums.of_unit(self, *unit, count=6) for unit in units}


class LogAxis:
    """A chart's axis: whole powers of ten, wide enough for all the values."""

    def __init__(self, values: list[float]) -> None:
        powers = [log10(v) for v in values if 0 < v < inf] or [0]
        self.low, self.high = ceil(min(powers) - 1.2), floor(max(powers)) + 1
        step = ceil((self.high - self.low) / 6)
        self.ticks = [10.0**n for n in range(self.low, self.high + 1, step)]

    def __call__(self, value: float) -> float:
        """How far along the axis, from 0 to 100."""
        power = log10(value) if value > 0 else self.low
        return np.interp(power, [self.low, self.high], [0, 100]).round(1)


def png(shades: Array) -> str:
    """A grey picture from values in 0..1, as a URL."""
    image = Image.fromarray(np.uint8(shades * 255))
    image.thumbnail((40, 40))
    file = io.BytesIO()
    image.save(file, "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def shown_units(problem: Problem) -> list[Unit]:
    """The first units of the first layers, and of the last layer."""
    sizes, L = problem.layers, len(problem.layers)
    layers = sorted({*range(2, min(L, MAX_LAYERS) + 1), L})
    return [(l, j + 1) for l in layers for j in range(sizes[l - 1])[:MAX_UNITS]]


def examples(problem: Problem, p: Array) -> list[ShownExample]:
    """Examples from all over the file; a third of them wrong, if it has any."""

    def spread(rows: Array, n: int) -> Array:
        return rows[evenly(n, len(rows))]

    room = MAX_SUMS // len(shown_units(problem))
    count = min(MAX_EXAMPLES, room, 1 + WORK // problem.weights)
    wrong = np.zeros(len(p), bool) if problem.y is None else p != problem.y
    misses = spread(np.flatnonzero(wrong), max(count // 3, count - sum(~wrong)))
    hits = spread(np.flatnonzero(~wrong), count - len(misses))
    return [ShownExample(problem, i) for i in [*hits, *misses]]


def weight_pictures(problem: Problem, images: Images) -> dict[Unit, str]:
    """Layer 2's weights have the shape of an image, and a later unit's are one
    row, if it is short enough to see. Grey is 0, and lighter is positive."""
    pictures = {}
    for l, j in shown_units(problem):
        weights = problem.thetas[l - 2][j - 1, 1:]
        shades = 0.5 + weights / (2 * abs(weights).max() or 1)
        if l == 2:
            pictures[l, j] = png(images.square(shades))
        elif len(shades) <= MAX_UNITS:
            pictures[l, j] = png(shades[None])
    return pictures


def pad_data(problem: Problem) -> dict[str, Any] | None:
    """What the drawing pad needs, if the network reads the course's digits."""
    reads_digits = problem.sources[0] == KIT and problem.layers[-1] == 10
    if not reads_digits or problem.weights > MAX_PAD_WEIGHTS:
        return None
    return {
        "thetas": [theta.tolist() for theta in problem.thetas],
        "resampling": resampling_matrix().tolist(),
        "labels": [problem.short_name(unit) for unit in range(1, 11)],
    }


def confusion(problem: Problem, p: Array) -> dict[int, list[int]]:
    """For each true label, how often each label was predicted."""
    units = units_of(problem.layers[-1])
    if problem.y is None or len(units) > MAX_CLASSES:
        return {}
    return {y: [np.sum(p[problem.y == y] == q) for q in units] for y in units}
