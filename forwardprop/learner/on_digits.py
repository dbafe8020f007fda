"""Run a learner's own functions on real digits, and train a network with them.

The workbook runs this in a browser, so the caller loads the digits.
"""

from typing import Any

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..console import table, wrap
from ..grading.cases import pack
from ..grading.grader import Grader
from ..grading.matching import same
from ..messages import render, say
from ..running.limits import STOPS
from ..running.runner import Request
from .progress import Progress

LOOP_BLOCK = 250  # digits in one call of the loops, to stay within the limits
REPEATS = 21  # matrices are too quick to be timed by one call
TRAINING_STEPS, SHOWN_EVERY = 100, 10
BATCH = {"scalar": 20, "vectorized": 100}  # digits in each step
ALPHA = 2.0  # the size of a step

Digits = tuple[list[Array], Array, Any]  # the thetas, X and y


class WrongResult(Exception):
    """The learner's code passed its exercise, but fails on the real digits."""


class OwnEngine:
    """An answer file, in which right functions stand in for unfinished ones."""

    def __init__(self, name: str, grader: Grader, progress: Progress) -> None:
        self.name, self.file = name, grader.answers[name].name
        self.grader, self.seconds = grader, 0.0  # the time of the last call
        left = (e.split(".") for e in progress.failed + progress.not_started)
        self.stand_ins = tuple(f for engine, f in left if engine == name)

    def call(self, function: str, repeat: int = 1, **args: Any) -> Any:
        """The learner's result, provided that it is the same as the kit's."""
        right = getattr(vectorized, function)(**args)
        packed = pack(self.name, args)
        request = Request(function, packed, self.stand_ins, repeat=repeat)
        outcome = self.grader.call(self.name, request)
        where = {"function": function, "file": self.file}
        if not outcome.returned:
            why = say(f"mistake.{STOPS.get(outcome.stop, 'exception')}")
            lines = [wrap(say("digits.stopped", why=why, **where))]
            lines += render.crash_lines(outcome.crash) if outcome.crash else []
            raise WrongResult("\n".join(lines))
        if not same(outcome.value, right):
            raise WrongResult(wrap(say("digits.differs", **where)))
        self.seconds = outcome.seconds
        return outcome.value


def lap(own: OwnEngine, digits: Digits) -> tuple[Array, float, float]:
    """The learner's predictions, their accuracy, and predict's seconds."""
    thetas, X, y = digits
    loops = own.name == "scalar"
    size, repeat = (LOOP_BLOCK, 1) if loops else (len(X), REPEATS)
    blocks, seconds = [], 0.0
    for block in np.split(X, range(size, len(X), size)):
        blocks.append(own.call("predict", repeat, thetas=thetas, X=block))
        seconds += own.seconds
    p = np.concatenate(blocks, axis=None).round().astype(int)
    return p, float(own.call("accuracy", p=p, y=y)), seconds


def race(engines: list[OwnEngine], digits: Digits) -> None:
    print(say("digits.race", count=len(digits[1])), end="\n\n", flush=True)
    laps = [lap(own, digits) for own in engines]
    *_, slowest = laps[0]
    columns = "file", "accuracy", "time", "speed-up"
    rows = [[say(f"digits.heading.{name}") for name in columns]]
    for own, (_, share, seconds) in zip(engines, laps):
        time, ratio = f"{1000 * seconds:,.1f} ms", f"{slowest / seconds:,.0f}x"
        rows.append([own.file, f"{share:.2%}", time, ratio])
    print(table(rows, numbers=True), end="\n\n")
    print(wrap(say("digits.as-reference")), end="\n\n")


def train(own: OwnEngine, digits: Digits) -> None:
    """Only the gradients are the learner's. The kit measures the progress."""
    trained, all_X, all_y = digits
    rng, size = np.random.default_rng(0), BATCH[own.name]
    unseen, seen = np.split(rng.permutation(len(all_X)), [len(all_X) // 5])
    X, y = all_X[seen], all_y[seen]
    thetas = [rng.uniform(-0.12, 0.12, theta.shape) for theta in trained]
    thetas[-1][:, 0] = -2.2  # each output starts near 0.1: one digit in ten
    about = say("digits.train", file=own.file, batch=size, count=len(X))
    print(wrap(about), end="\n\n")
    for step in range(TRAINING_STEPS + 1):
        if step % SHOWN_EVERY == 0:
            cost = vectorized.cost(thetas, X, y, 0)
            p = vectorized.predict(thetas, all_X[unseen])
            share = vectorized.accuracy(p, all_y[unseen])
            print(say("digits.step", step=step, cost=cost, share=share))
        if step < TRAINING_STEPS:
            i = np.arange(step * size, (step + 1) * size) % len(X)
            got = own.call("gradients", thetas=thetas, X=X[i], y=y[i], lam=0.0)
            grads = [np.array(grad) for grad in got]
            thetas = vectorized.descent_step(thetas, grads, ALPHA)
    print("\n" + wrap(say("digits.trained", share=share, count=len(unseen))))
