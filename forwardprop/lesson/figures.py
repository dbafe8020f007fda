"""The numbers and pictures behind the figures of a network and its data."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from vectorized.forward_propagation import Array

from ..files import Problem
from ..files.digits import resampling_matrix
from ..files.problem import KIT, evenly, units_of
from .explain.forward import both_engines, unit_sum
from .explain.trace import Trace
from .images import Images

# These keep the page under 3 MB and 10 s for a network of any usual size.
MAX_LAYERS, MAX_UNITS, MAX_SUMS, MAX_EXAMPLES, MAX_CLASSES = 8, 40, 900, 24, 20
MAX_PAD_WEIGHTS = 50_000
WORK = 15_000_000  # multiply-adds for each run of the loops

Unit = tuple[int, int]  # its layer l, and its number j


@dataclass
class Example:
    number: int
    picture: str | None
    trace: Trace
    predicted: int
    label: int | None
    winner: int  # the output unit with the largest z
    sums: dict[Unit, str]

    @property
    def is_wrong(self) -> bool:
        return self.label not in (None, self.predicted)


def png(shades: Array) -> str:
    """A grey picture from values in 0..1, as a URL."""
    image = Image.fromarray(np.uint8(shades * 255))
    image.thumbnail((40, 40))
    file = io.BytesIO()
    image.save(file, "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def shown_units(problem: Problem) -> dict[int, range]:
    """The first units of the first layers, and of the last layer."""
    L = len(problem.layers)
    return {
        l: range(1, min(problem.layers[l - 1], MAX_UNITS) + 1)
        for l in sorted({*range(2, min(L, MAX_LAYERS) + 1), L})
    }


def chosen_rows(problem: Problem, p: Array, count: int) -> Array:
    """Examples from all over the file; a third of them wrong, if it has any."""

    def spread(rows: Array, n: int) -> Array:
        return rows[evenly(n, len(rows))]

    wrong = np.zeros(len(p), bool) if problem.y is None else p != problem.y
    misses = spread(np.flatnonzero(wrong), max(count // 3, count - sum(~wrong)))
    hits = spread(np.flatnonzero(~wrong), count - len(misses))
    return np.concatenate([hits, misses])


def examples(problem: Problem, p: Array) -> list[Example]:
    images, L = Images.of(problem), len(problem.layers)
    units = [(l, j) for l, js in shown_units(problem).items() for j in js]
    room = min(MAX_SUMS // len(units), 1 + WORK // problem.weights)
    rows = chosen_rows(problem, p, min(MAX_EXAMPLES, room))
    found = []
    for i, trace in zip(rows, Trace.each(problem.take(rows))):
        winner = int(np.argmax(trace.z[L])) + 1
        sums = {
            (l, j): f"{unit_sum(trace, l, j, 6)}\n\n{both_engines(trace, l, j)}"
            for l, j in sorted({*units, (L, winner)})
        }
        picture = png(images.shades(problem.X[i])) if images else None
        label = None if problem.y is None else problem.y[i]
        number = problem.numbers[i]
        found.append(Example(number, picture, trace, p[i], label, winner, sums))
    return found


def weight_pictures(problem: Problem) -> dict[Unit, str]:
    """If the inputs are images: layer 2's weights have the same shape, and a
    later unit's are one row. Grey is 0, lighter is positive."""
    images = Images.of(problem)
    if images is None:
        return {}
    pictures = {}
    for l, units in shown_units(problem).items():
        if l > 2 and problem.layers[l - 2] > MAX_UNITS:
            continue  # the row would be too long to see
        for j in units:
            weights = problem.thetas[l - 2][j - 1, 1:]
            shades = 0.5 + weights / (2 * abs(weights).max() or 1)
            grid = images.square(shades) if l == 2 else shades[None]
            pictures[l, j] = png(grid)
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


def confusion(problem: Problem, p: Array) -> dict[str, Any] | None:
    K = problem.layers[-1]
    if problem.y is None or K > MAX_CLASSES:
        return None
    units = units_of(K)
    counts = [
        [np.sum((problem.y == y) & (p == q)) for q in units] for y in units
    ]
    return {"names": [problem.short_name(u) for u in units], "counts": counts}
