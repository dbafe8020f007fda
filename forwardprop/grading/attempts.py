"""Try one function on its cases, and say which results are right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..running.limits import STOPS
from ..running.outcome import Outcome
from ..running.runner import Request
from ..running.source import Place
from .cases import GROWING
from .matching import close, shaped_like
from .questions import BY_FUNCTION, Case, case

LOOP = 18  # more turns of one line, between the GROWING cases, show a loop
# The first case is tiny, so an endless loop is soon found. A large case needs
# under 100,000 turns, unless the code repeats all its work for each example.
FIRST_TURNS, LARGE_TURNS, TURNS = 100_000, 300_000, 5_000_000
# What the textbook formulas raise for a huge z. math.log(0) is a ValueError.
OVERFLOWS = """OverflowError FloatingPointError ZeroDivisionError ValueError
RuntimeWarning Overflow"""
UNWRITTEN = "NotImplementedError", "NotDefined"

CallAll = Callable[[list[Request]], list[Outcome]]


@dataclass
class CaseRun:
    """What a learner's function did on one case."""

    case: Case
    outcome: Outcome

    @cached_property
    def right(self) -> bool:
        outcome, recipe = self.outcome, self.case.recipe
        if outcome.stop or outcome.error == "RecursionError":
            is_slow = STOPS.get(outcome.stop) in ("timeout", "memory", None)
            return recipe.large and is_slow  # speed is not what is marked
        if not recipe.tolerance:
            return outcome.returned and self.case.accepts(outcome.value)
        if outcome.error:  # it overflowed, or its own check says that it did
            line = outcome.places[-1].code if outcome.calls else ""
            checks = "assert" in line or "raise" in line
            return checks or outcome.error in OVERFLOWS.split()
        got = shaped_like(outcome.value, self.case.expected)
        if got is None:
            return False
        near = close(got, self.case.expected, recipe.tolerance)
        return bool((near | np.isnan(got)).all())

    @property
    def overflows(self) -> bool:
        is_huge = bool(self.case.recipe.tolerance)
        return is_huge and (self.outcome.warned or not self.outcome.returned)


class Attempt:
    """One function, with right functions in place of the `stand_ins`."""

    def __init__(
        self, call_all: CallAll, stand_ins: tuple[str, ...], fresh: bool
    ) -> None:
        """With `fresh`, the file is first loaded again."""
        self.call_all, self.stand_ins, self.fresh = call_all, stand_ins, fresh
        self.runs: list[CaseRun] = []
        self.loop: Place | None = None

    @property
    def passed(self) -> bool:
        faultless = (run.right and not run.outcome.changed for run in self.runs)
        return all(faultless) and not self.loop

    @property
    def stopped(self) -> str:
        """The id of the limit or rule that cost the mark, if one did."""
        last = self.runs[-1]
        return "" if last.right else STOPS.get(last.outcome.stop, "")

    def make(self, engine: str, function: str) -> None:
        """Once the mark is lost, only the search for a loop goes on."""
        recipes = BY_FUNCTION[function].recipes
        first, *others = [
            case(BY_FUNCTION[function], engine, recipe)
            for recipe in recipes
            if recipe.engine in ("", engine)
        ]
        self.runs = [
            self.run(first, fresh=self.fresh, turns=FIRST_TURNS, brief=True)
        ]
        for large, turns in (False, TURNS), (True, LARGE_TURNS):
            if self.passed:
                batch = [each for each in others if each.recipe.large == large]
                self.add(batch, turns=turns)
        is_written = self.runs[0].outcome.error not in UNWRITTEN
        if engine == "vectorized" and is_written and not self.stopped:
            self.add(
                [case(first.exercise, engine, r) for r in GROWING], by_line=True
            )
            if not self.stopped:
                self.loop = loop_in(*(run.outcome for run in self.runs[-2:]))

    def request(self, asked: Case, **how: Any) -> Request:
        args = asked.args if asked.engine == "scalar" else asked.arrays
        return Request(asked.exercise.function, args, self.stand_ins, **how)

    def run(self, asked: Case, **how: Any) -> CaseRun:
        return CaseRun(asked, self.call_all([self.request(asked, **how)])[0])

    def add(self, batch: list[Case], **how: Any) -> None:
        """Cases are sent together, which is much quicker than one by one."""
        while batch and not self.stopped:
            requests = [
                self.request(c, in_place=c.recipe.in_place, brief=True, **how)
                for c in batch
            ]
            outcomes = self.call_all(requests)
            self.runs += map(CaseRun, batch, outcomes)
            batch = batch[len(outcomes) :]


def loop_in(small: Outcome, large: Outcome) -> Place | None:
    """The first line that takes more turns when the sizes grow."""
    before = dict(small.lines)
    for place, turns in large.lines if small.returned else []:
        if turns - before.get(place, 0) >= LOOP:
            return place
    return None
