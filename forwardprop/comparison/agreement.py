"""The record of a comparison: the largest gaps, and the first fault."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from traceback import walk_tb
from typing import Any, NamedTuple

import numpy as np

from .. import ENGINES
from ..files import Problem
from ..messages import say, say_first
from . import rounding


class Quantity(NamedTuple):
    name: str  # its row in the table, such as z(2)
    engine: str
    function: str
    layer: int
    examples: Any  # the number of the example in each column

    def place(self, at: tuple[int, ...]) -> str:
        """An entry's position in words, counted as the equations count."""
        if not at:
            return self.name
        known = {"name": self.name, "l": self.layer, "j": at[0] + 1}
        if self.function in ("gradients", "descent_step"):
            return say("compare.at.weight", k=at[-1], **known)
        key = "compare.at.unit" if len(at) > 1 else "compare.at.example"
        return say(key, i=self.examples[at[-1]], **known)


@dataclass
class Gap:
    """One quantity's largest gap, beside the bound for that same entry."""

    name: str
    examples: int  # how many went through both engines for this row
    gap: float = 0.0
    bound: float = 0.0
    fault: str | None = None  # the first entry found outside its bound
    unclear: bool = False  # a large gap, under a bound too wide to judge it


class Agreement:
    def __init__(self, problem: Problem, lam: float, gradients: bool) -> None:
        self.problem, self.lam, self.gradients = problem, lam, gradients
        self.gaps: dict[str, Gap] = {}
        self.first_fault: str | None = None
        # Each engine's own results, over all of the examples.
        self.predictions: dict[str, Any] = defaultdict(list)
        self.first_gradients: dict[str, Any] = defaultdict(float)
        self.seconds = dict.fromkeys(ENGINES, 0.0)
        self.cost = dict.fromkeys(ENGINES, 0.0)
        self.accuracy: dict[str, float] = {}
        # How far apart the engines end up, when each runs alone.
        self.output_gap, self.differing = 0.0, 0
        self.ties: list[int] = []  # the numbers of examples

    @property
    def finished(self) -> bool:
        return len(self.accuracy) == len(ENGINES)

    def add_fault(self, kind: str, **values: object) -> str:
        fault = say(f"compare.fault.{kind}", **values)
        self.first_fault = self.first_fault or fault
        return fault

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Record an error, with the innermost equation that was running."""
        try:
            with np.errstate(all="ignore"):  # a faulty engine may give NaN
                yield
        except Exception as error:
            for frame, line in walk_tb(error.__traceback__):
                engine, code = frame.f_globals["__package__"], frame.f_code
                if engine in ENGINES:
                    source = f"{engine}.{code.co_name}"
                elif code.co_filename.endswith("compare.py"):
                    source = f"compare.py:{line}"
            self.add_fault("error", source=source, error=repr(error))

    def measure(
        self, what: Quantity, found: Any, again: Any, bound: Any
    ) -> Any:
        x, y = np.array(found, float), np.array(again, float)
        twin = f"vectorized.{what.function}"
        other = say_first(f"compare.again.{what.function}") or twin
        said = {"one": f"{what.engine}.{what.function}", "other": other}
        if x.shape != y.shape:
            self.add_fault(
                "shape", name=what.name, x=x.shape, y=y.shape, **said
            )
            raise ValueError(self.first_fault)
        gap = np.where(x == y, 0, np.nan_to_num(abs(x - y), nan=np.inf))
        bound = np.broadcast_to(bound, gap.shape)
        row = self.gaps.setdefault(
            what.name, Gap(what.name, len(what.examples))
        )
        largest = float(gap.max()), float(bound[gap == gap.max()].max())
        row.gap, row.bound = max((row.gap, row.bound), largest)
        row.unclear |= bool(np.any((gap >= rounding.close(y)) & (gap <= bound)))
        if row.fault is None and np.any(gap > bound):
            at = tuple(np.argwhere(np.transpose(gap > bound))[0][::-1])
            said |= {"name": what.place(at), "x": x[at], "y": y[at]}
            row.fault = self.add_fault("gap", bound=bound[at], **said)
        return x

    def finish(self, engine: str, accuracy: float, penalty: float) -> None:
        """Complete an engine's totals, once every example has been run."""
        m = len(self.problem.X)
        self.accuracy[engine] = accuracy
        self.cost[engine] += self.lam / (2 * m) * penalty
        backward = ("delta(", "dJ/") if self.gradients else ()
        for row in self.gaps.values():
            if row.name.startswith(("z(", "a(", "predictions", *backward)):
                row.examples = m
