"""Decide whether the engines agree, and if not, where they first part."""

from dataclasses import dataclass

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from .. import ENGINES, InputError
from ..files import Problem
from . import rounding
from .runs import Values

WHOLE_RUN = "cost", "gradient"  # means over all examples, checked at the end


@dataclass
class Gap:
    """One quantity's largest gap, beside the bound for that same entry."""

    name: str
    gap: float = 0.0
    bound: float = 0.0
    fault: str | None = None  # where it first passed its bound


class Agreement:
    def __init__(self, problem: Problem, lam: float, gradients: bool) -> None:
        if gradients and problem.y is None:
            raise InputError(
                "--gradients needs labels. Give them with --labels."
            )
        self.problem, self.lam, self.gradients = problem, lam, gradients
        self.gaps: dict[tuple[str, int], Gap] = {}
        self.means: list[Values] = [{}, {}, {}]  # each engine's, and the bound
        self.predictions: list[list[int]] = [[], []]
        self.ties: list[int] = []  # the numbers of examples
        self.differing = 0  # predictions, ties apart
        self.faults: dict[str, str] = {}  # in predictions and accuracy
        self.accuracy: dict[str, float | None] = dict.fromkeys(ENGINES)

    def check(self, block: Problem, loops: Values, matrices: Values) -> None:
        m = len(self.problem.X)
        share = len(block.X) / m
        bounds = rounding.bounds(block, self.lam * share, self.gradients, m)
        for key, bound in bounds.items():
            three = loops[key], matrices[key], bound
            if key[0] in WHOLE_RUN:
                for means, value in zip(self.means, three):
                    means[key] = means.get(key, 0) + share * value
            else:
                self.measure(key, *three, block.numbers)
        L = len(block.layers)
        p, q = loops["prediction", L], matrices["prediction", L]
        self.check_predictions(block, p, q, matrices["z", L], bounds["z", L])

    def finish(self) -> None:
        for key in self.means[2]:
            loops, matrices, bound = (means[key] for means in self.means)
            self.measure(key, loops, matrices, bound, self.problem.numbers)
        p, q = self.predictions
        y = self.problem.y
        if y is not None and len(p) == len(q) == len(y):
            one = scalar.accuracy(p, y.tolist())
            other = vectorized.accuracy(np.array(q), y)
            self.accuracy = dict(zip(ENGINES, (one, other)))
            if not abs(one - other) * len(y) < len(self.ties) + 0.5:
                self.faults["accuracy"] = f"accuracy: {pair(one, other)}"

    def measure(
        self,
        key: tuple[str, int],
        loops: Array,
        matrices: Array,
        bound: Array,
        numbers: Array,
    ) -> None:
        what, l = key
        names = {"h": "h", "cost": "cost", "gradient": f"dJ/dTheta{l}"}
        row = self.gaps.setdefault(key, Gap(names.get(what, f"{what}({l})")))
        if not loops.shape == matrices.shape == bound.shape:
            shapes = pair(loops.shape, matrices.shape)
            row.fault = row.fault or f"the shape of {row.name}: {shapes}"
            return
        gap = np.nan_to_num(abs(loops - matrices), nan=np.inf)
        if (gap.max(), bound.flat[gap.argmax()]) > (row.gap, row.bound):
            row.gap, row.bound = (
                float(gap.max()),
                float(bound.flat[gap.argmax()]),
            )
        if row.fault is None and np.any(gap > bound):
            at = tuple(np.argwhere(np.transpose(gap > bound))[0][::-1])
            place = ""
            if what == "gradient":
                place = f" at layer {l}, unit {at[0] + 1}, column {at[1]}"
            elif at:
                place = (
                    f" at layer {l}, unit {at[0] + 1}, example {numbers[at[1]]}"
                )
            row.fault = (
                f"{row.name}{place}: {pair(loops[at], matrices[at])}. "
                f"Rounding explains a gap of {bound[at]:.1e} at most"
            )

    def check_predictions(
        self, block: Problem, p: Array, q: Array, z: Array, bound: Array
    ) -> None:
        self.predictions[0] += p.ravel().tolist()
        self.predictions[1] += q.ravel().tolist()
        if not p.shape == q.shape == block.numbers.shape:
            shapes = pair(p.shape, q.shape)
            self.faults["predictions"] = f"the predictions' shape: {shapes}"
            return
        for i in np.flatnonzero(p != q):
            number = int(block.numbers[i])
            if z.shape == bound.shape and tied(
                p[i], q[i], z[:, i], bound[:, i]
            ):
                self.ties.append(number)
            else:
                self.differing += 1
                self.faults.setdefault(
                    "predictions",
                    f"the prediction for example {number}: {pair(p[i], q[i])}",
                )

    def mean(self, what: str, l: int) -> dict[str, Array | None]:
        """Each engine's cost or gradient over the whole run."""
        return {
            e: means.get((what, l)) for e, means in zip(ENGINES, self.means)
        }

    @property
    def first_fault(self) -> str | None:
        """The earliest in the order of computing: later ones follow from it."""
        faults = [row.fault for row in self.gaps.values() if row.fault]
        return next(iter([*faults, *self.faults.values()]), None)


def tied(p: int, q: int, z: Array, bound: Array) -> bool:
    """Could rounding alone make one program say p and another q?"""
    if len(z) == 1:
        return {p, q} == {0, 1} and bool(abs(z[0]) <= bound[0])
    contenders = np.flatnonzero(z + bound >= (z - bound).max()) + 1
    return p in contenders and q in contenders


def pair(loops: object, matrices: object) -> str:
    return f"scalar gives {loops}, vectorized gives {matrices}"
