"""Run a learner's own functions on real digits, and train a network with them.

The workbook runs this in a browser, so it needs only numpy and the engines.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..console import table, wrap
from ..grading.matching import same, shaped_like
from ..messages import render, say
from ..running.limits import STOPS
from ..running.outcome import Outcome

LOOP_BLOCK = 250  # digits in one call of the loops, to stay within the limits
TRAINING_STEPS, SHOWN_EVERY = 100, 10
BATCH = {"scalar": 20, "vectorized": 100}  # digits in each step
ALPHA = 2.0  # the size of a step


class Fault(Exception):
    """The learner's code passed its exercise, but fails on the real digits."""


class Digits(NamedTuple):
    thetas: list[Array]
    X: Array
    y: Array


class OwnEngine(NamedTuple):
    """One of the learner's answer files, ready to be called."""

    name: str
    file: str
    call: Callable[[str, dict[str, Any]], Outcome]

    def run(self, function: str, **args: Any) -> Outcome:
        outcome = self.call(function, args)
        if outcome.returned:
            return outcome
        why = say(f"mistake.{STOPS.get(outcome.stop, 'exception')}")
        lines = [str(self.fault("stopped", function=function, why=why))]
        lines += render.call_lines(outcome.places)
        if outcome.error:
            lines.append(wrap(f"{outcome.error}: {outcome.text}", indent="  "))
        raise Fault("\n".join(lines))

    def fault(self, key: str, **values: object) -> Fault:
        return Fault(wrap(say(f"digits.{key}", file=self.file, **values)))


class Lap(NamedTuple):
    predictions: Array
    accuracy: float
    seconds: float


def lap(own: OwnEngine, digits: Digits) -> Lap:
    """Time their predict. Compare it, and their accuracy, with ours."""
    thetas, X, y = digits
    size = LOOP_BLOCK if own.name == "scalar" else len(X)
    blocks, seconds = [], 0.0
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        outcome = own.run("predict", thetas=thetas, X=X[rows])
        if (labels := shaped_like(outcome.value, y[rows])) is None:
            raise own.fault("shape", function="predict")
        blocks.append(labels)
        seconds += outcome.seconds
    p, right = np.concatenate(blocks), vectorized.predict(thetas, X)
    reference = vectorized.accuracy(right, y)
    if count := np.count_nonzero(p != right):
        share = vectorized.accuracy(p, y)
        raise own.fault("predict", count=count, got=share, right=reference)
    outcome = own.run("accuracy", p=right, y=y)
    if (got := shaped_like(outcome.value, reference)) is None:
        raise own.fault("shape", function="accuracy")
    if not same(got, reference):
        raise own.fault("accuracy", got=float(got), right=reference)
    return Lap(p, float(got), seconds)


def race(engines: list[OwnEngine], digits: Digits) -> Iterator[str]:
    """The text that compares the engines, a piece at a time."""
    yield say("digits.race", count=len(digits.X)) + "\n"
    laps = [lap(own, digits) for own in engines]
    rows = [headings("file", "accuracy", "time", "speed-up")]
    for own, (_, share, seconds) in zip(engines, laps):
        time, ratio = f"{1000 * seconds:,.1f} ms", laps[0].seconds / seconds
        rows.append([own.file, f"{share:.2%}", time, f"{ratio:,.0f}x"])
    yield table(rows, numbers=True) + "\n"
    yield wrap(say("digits.as-reference")) + "\n"


def headings(*names: str) -> list[str]:
    return [say(f"digits.heading.{name}") for name in names]


def train(own: OwnEngine, digits: Digits) -> Iterator[str]:
    """The text that follows the training. Only the gradients are theirs."""
    rng = np.random.default_rng(0)
    order = rng.permutation(len(digits.X))
    unseen, seen = np.split(order, [len(order) // 5])
    X, y = digits.X[seen], digits.y[seen]
    layers = [X.shape[1], *map(len, digits.thetas)]
    start = [rng.uniform(-0.12, 0.12, (s, n + 1)) for n, s in pairwise(layers)]
    start[-1][:, 0] = -2.2  # each output starts near 0.1: one digit in ten
    about = {"file": own.file, "batch": BATCH[own.name], "count": len(X)}
    sizes = "-".join(map(str, layers))
    yield wrap(say("digits.train", layers=sizes, **about)) + "\n"
    for step, thetas in enumerate(descent(own, start, X, y)):
        if step % SHOWN_EVERY == 0:
            cost = vectorized.cost(thetas, X, y, 0)
            p = vectorized.predict(thetas, digits.X[unseen])
            share = vectorized.accuracy(p, digits.y[unseen])
            yield say("digits.step", step=step, cost=cost, share=share)
    yield "\n" + wrap(say("digits.trained", share=share, count=len(unseen)))


def descent(
    own: OwnEngine, thetas: list[Array], X: Array, y: Array
) -> Iterator[list[Array]]:
    """The weights at the start, and after each step of gradient descent."""
    yield thetas
    size = BATCH[own.name]
    for step in range(TRAINING_STEPS):
        rows = np.arange(step * size, (step + 1) * size) % len(X)
        args: dict[str, Any] = {"X": X[rows], "y": y[rows], "lam": 0.0}
        grads = own.run("gradients", thetas=thetas, **args).value
        if not same(grads, vectorized.gradients(thetas, **args)):
            raise own.fault("gradients", step=step + 1)
        thetas = vectorized.descent_step(thetas, [*map(np.array, grads)], ALPHA)
        yield thetas
