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
from .cases import GROWING, MEDIUM
from .matching import close, shaped_like
from .questions import BY_FUNCTION, Case, case

LOOP = 18  # more turns of one line, between the GROWING cases, show a loop
TURNS = 5_000_000  # in one call
FIRST_TURNS = 100_000  # the first case is tiny, so a runaway is soon found
LARGE_TURNS = 300_000  # enough, unless all the work is redone for each example
# What the textbook formulas raise for a huge z. math.log(0) is a ValueError.
OVERFLOWS = """OverflowError FloatingPointError ZeroDivisionError ValueError
RuntimeWarning Overflow"""
UNWRITTEN = "NotImplementedError", "NotDefined"
RUNAWAYS = "timeout", "memory"

CallAll = Callable[[list[Request]], list[Outcome]]


@dataclass
class CaseRun:
    """What a learner's function did on one case."""

    case: Case
    outcome: Outcome

    @cached_property
    def right(self) -> bool:
        if self.outcome.stop or self.outcome.error == "RecursionError":
            return self.too_slow  # speed is not what is marked
        if self.case.recipe.tolerance:
            return self.right_for_huge_z()
        return self.outcome.returned and self.case.accepts(self.outcome.value)

    @property
    def too_slow(self) -> bool:
        """Did a large case run out of turns, time, memory or depth?"""
        too_deep = self.outcome.error == "RecursionError"
        ran_away = STOPS.get(self.outcome.stop) in RUNAWAYS
        return self.case.recipe.large and (too_deep or ran_away)

    def right_for_huge_z(self) -> bool:
        """It may overflow or give nan, but not a number that is far off."""
        outcome, expected = self.outcome, self.case.expected
        if outcome.error:
            line = outcome.places[-1].code if outcome.calls else ""
            is_own_check = "assert" in line or "raise" in line
            return is_own_check or outcome.error in OVERFLOWS.split()
        got = shaped_like(outcome.value, expected)
        if got is None:
            return False
        near = close(got, expected, self.case.recipe.tolerance)
        return bool((near | np.isnan(got)).all())

    @property
    def overflows(self) -> bool:
        is_huge = bool(self.case.recipe.tolerance)
        return is_huge and (self.outcome.warned or not self.outcome.returned)


class Attempt:
    """One function, with right functions in place of the `stand_ins`."""

    def __init__(self, call_all: CallAll, stand_ins: tuple[str, ...]) -> None:
        self.call_all, self.stand_ins = call_all, stand_ins
        self.runs: list[CaseRun] = []
        self.loop: Place | None = None  # one that `vectorized` may not have

    @property
    def written(self) -> bool:
        return self.runs[0].outcome.error not in UNWRITTEN

    @property
    def passed(self) -> bool:
        faultless = (run.right and not run.outcome.changed for run in self.runs)
        return all(faultless) and not self.loop

    @property
    def stopped(self) -> str:
        """If a limit or a rule cost the mark, the id of that mistake."""
        last = self.runs[-1]
        return "" if last.right else STOPS.get(last.outcome.stop, "")

    def try_cases(self, engine: str, function: str, fresh: bool) -> None:
        """From small to large, for as long as the results are right."""
        exercise = BY_FUNCTION[function]
        first, *others = exercise.cases(engine)
        self.runs = [
            self.run(first, fresh=fresh, turns=FIRST_TURNS, brief=True)
        ]
        if self.passed:
            self.add([c for c in others if not c.recipe.large], turns=TURNS)
        if self.passed:
            self.add([c for c in others if c.recipe.large], turns=LARGE_TURNS)
        if self.passed:  # slow code must still show that it uses every example
            slow = [run.case for run in self.runs if run.too_slow]
            long = [each for each in slow if each.recipe.m > MEDIUM]
            self.add([each.but(m=MEDIUM) for each in long], turns=TURNS)
        # A loop is a fault of its own, so wrong code is searched for one too.
        if engine == "vectorized" and self.written and not self.stopped:
            growing = [case(exercise, engine, recipe) for recipe in GROWING]
            self.add(growing, turns=TURNS, by_line=True)
            if not self.stopped:
                self.loop = loop_in(*(run.outcome for run in self.runs[-2:]))

    def request(self, asked: Case, **how: Any) -> Request:
        function = asked.exercise.function
        return Request(function, asked.packed, self.stand_ins, **how)

    def run(self, asked: Case, **how: Any) -> CaseRun:
        """One call that does not count for the mark."""
        return CaseRun(asked, self.call_all([self.request(asked, **how)])[0])

    def add(self, batch: list[Case], **how: Any) -> None:
        """Cases are sent together, which is much quicker than one by one.

        The reply ends at a stop. If that stop is forgiven, the rest go again.
        """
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
    for place, turns in large.turns.items() if small.returned else []:
        if turns - small.turns.get(place, 0) >= LOOP:
            return place
    return None
