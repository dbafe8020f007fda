"""The numbers and pictures behind the page's figures."""

import base64
import io
from math import ceil, floor, log10
from typing import Any

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import scalar
from vectorized.forward_propagation import Array

from ..comparison import ladder
from ..comparison.agreement import Agreement
from ..comparison.runs import run_scalar, run_vectorized
from ..explain import TINY_THETAS, Trace, tiny
from ..files import Problem
from ..files.problem import evenly
from ..images import Images

# These keep the page under 3 MB and 10 s for a network of any usual size.
MAX_LAYERS, MAX_UNITS, MAX_SUMS, MAX_EXAMPLES, MAX_CLASSES = 8, 40, 900, 24, 20
WORK = 15_000_000  # multiply-adds for each run of the loops


def png(shades: Array) -> str:
    """A grey picture from values in 0..1, as a URL."""
    image = Image.fromarray(np.uint8(shades * 255))
    image.thumbnail((40, 40))
    file = io.BytesIO()
    image.save(file, "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def weight_picture(weights: Array) -> str:
    """Mid-grey is 0, lighter is positive and darker negative."""
    return png(0.5 + weights / (2 * abs(weights).max() or 1))


def folded(weights: Array) -> Array:
    """A later layer's weights as a square, in reading order."""
    side = ceil(len(weights) ** 0.5)
    return np.pad(weights, (0, side**2 - len(weights))).reshape(side, side)


def network() -> dict[str, Any]:
    """The 3-3-1 network, with the scalar engine's total after each term."""
    [trace] = Trace.each(tiny())
    totals = {
        (l, j): [
            scalar.weighted_input([row[: k + 1]], trace.a[l - 1][:k])[0]
            for k in range(len(row))
        ]
        for l, theta in enumerate(TINY_THETAS, start=2)
        for j, row in enumerate(theta, start=1)
    }
    return {"thetas": TINY_THETAS, "trace": trace, "totals": totals}


def chosen(problem: Problem, p: Array, count: int) -> Array:
    """Examples from all over the file; a third of them wrong, if it has any."""

    def spread(rows: Array, n: int) -> Array:
        return rows[evenly(n, len(rows))]

    wrong = np.zeros(len(p), bool) if problem.y is None else p != problem.y
    misses = spread(np.flatnonzero(wrong), max(count // 3, count - sum(~wrong)))
    hits = spread(np.flatnonzero(~wrong), count - len(misses))
    return np.concatenate([hits, misses])


def picker(problem: Problem, p: Array) -> dict[str, Any]:
    images, L = Images.of(problem), len(problem.layers)
    layers = sorted({*range(2, min(L, MAX_LAYERS) + 1), L})
    sums = sum(min(problem.layers[l - 1], MAX_UNITS) for l in layers)
    count = min(MAX_EXAMPLES, MAX_SUMS // sums, 1 + WORK // problem.weights)
    rows = chosen(problem, p, count)
    few = problem.take(rows)
    examples = []
    for i, trace in enumerate(Trace.each(few)):
        units = {
            l: range(1, min(len(trace.a[l]), MAX_UNITS) + 1) for l in layers
        }
        winner = int(np.argmax(trace.z[L])) + 1
        examples.append(
            {
                "number": few.numbers[i],
                "picture": images and png(images.shades(few.X[i])),
                "x": few.X[i],
                "predicted": problem.name(p[rows[i]]),
                "label": None if few.y is None else problem.name(few.y[i]),
                "trace": trace,
                "units": units | {L: sorted({*units[L], winner})},
                "winner": winner,
            }
        )
    pictures = {
        (l, j): weight_picture(images.square(w) if l == 2 else folded(w))
        for l in layers
        for j, w in enumerate(problem.thetas[l - 2][:MAX_UNITS, 1:], start=1)
        if images
    }
    return {"examples": examples, "pictures": pictures}


def confusion(problem: Problem, p: Array) -> dict[str, Any] | None:
    K = problem.layers[-1]
    if problem.y is None or K > MAX_CLASSES:
        return None
    units = range(1, K + 1) if K > 1 else range(2)
    counts = [
        [np.sum((problem.y == y) & (p == q)) for q in units] for y in units
    ]
    return {
        "names": [problem.name(u).split()[0] for u in units],
        "counts": counts,
    }


def measurements(problem: Problem) -> tuple[Agreement, ladder.Ladder]:
    sample = problem.spread(min(1000, WORK // problem.weights))
    agreement = Agreement(sample, 0, False)
    with threadpool_limits(1):
        loops, _ = run_scalar(sample, 0, False)
        agreement.check(sample, loops, run_vectorized(sample, 0, False))
    agreement.finish()
    return agreement, ladder.measure(sample)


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
