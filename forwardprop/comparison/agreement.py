"""The record of a comparison: the largest gaps, the totals, the first fault."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from traceback import walk_tb
from typing import Any

import numpy as np

from .. import ENGINES
from ..files import Problem
from ..messages import say
from .timing import Ladder


@dataclass
class Gap:
    """One quantity's largest gap, beside the bound for that same entry."""

    name: str
    examples: int = 0  # how many went through both engines for this row
    gap: float = 0.0
    bound: float = 0.0
    fault: str | None = None  # the first entry found outside its bound
    unclear: bool = False  # a large gap, under a bound too wide to judge it


class Agreement:
    def __init__(self, problem: Problem, lam: float, gradients: bool) -> None:
        self.problem, self.lam, self.gradients = problem, lam, gradients
        self.gaps: dict[str, Gap] = {}
        self.first_fault: str | None = None
        self.ladder: Ladder | None = None
        # Each engine's own results, added up as the examples are run.
        self.done = 0  # examples
        self.hits = dict.fromkeys(ENGINES, 0)
        self.cost = dict.fromkeys(ENGINES, 0.0)
        self.seconds = dict.fromkeys(ENGINES, 0.0)
        self.first_gradients: dict[str, Any] = defaultdict(float)
        # How far apart the engines end up, when each runs alone.
        self.output_gap, self.differing = 0.0, 0
        self.ties: list[int] = []  # the numbers of examples

    @property
    def agree(self) -> bool | None:
        """None means that the bounds are too wide to tell."""
        if self.first_fault or (self.ladder and self.ladder.disagreeing):
            return False
        return None if any(row.unclear for row in self.gaps.values()) else True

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
