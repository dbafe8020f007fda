"""Try one function on its cases, and say which results are right."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ..running.limits import STOPS
from ..running.outcome import Outcome
from ..running.runner import Request
from ..running.source import Place
from .cases import GROWN, SMALL, Case, case, cases_of

LOOP = 18  # more turns of one line on GROWN than on SMALL show a loop
TURNS = 5_000_000  # in one call
FIRST_TURNS = 100_000  # the first case is tiny, so a runaway is soon found
LARGE_TURNS = 300_000  # enough, unless all the work is redone for each example
MEDIUM = 259  # examples, for code that is too slow for thousands
# What the textbook formulas raise for a huge z. math.log(0) is a ValueError.
OVERFLOWS = """OverflowError FloatingPointError ZeroDivisionError ValueError
RuntimeWarning Overflow"""


class CaseRun(NamedTuple):
    """What a learner's function did on one case."""

    case: Case
    outcome: Outcome
    right: bool


class Attempt:
    """One function, with right functions in place of the `stand_ins`."""

    def __init__(
        self,
        call_all: Callable[[list[Request]], list[Outcome]],
        exercise: str,
        stand_ins: tuple[str, ...],
    ) -> None:
        """Go from small to large, for as long as the results are right."""
        self.call_all, self.stand_ins = call_all, stand_ins
        engine, function = exercise.split(".")
        self.loop: Place | None = None  # one that `vectorized` may not have
        cases = cases_of(function, engine)
        self.runs = [self.run(next(cases), turns=FIRST_TURNS, brief=True)]
        others = list(cases) if self.passed else []
        self.add([c for c in others if not c.recipe.large], turns=TURNS)
        if self.passed:
            self.add([c for c in others if c.recipe.large], turns=LARGE_TURNS)
        if self.passed:  # slow code must still show that it uses every example
            slow = [c for c, outcome, _ in self.runs if ran_out(outcome)]
            long = [c.but(m=MEDIUM) for c in slow if c.recipe.m > MEDIUM]
            self.add(long, turns=TURNS)
        # A loop is a fault of its own, so wrong code is searched for one too.
        if engine == "vectorized" and self.runs[0].outcome.written:
            sizes = [case(function, engine, each) for each in (SMALL, GROWN)]
            self.add(sizes, turns=TURNS, by_line=True)
            if not self.stopped:
                self.loop = loop_in(*(run.outcome for run in self.runs[-2:]))

    @property
    def passed(self) -> bool:
        faultless = (run.right and not run.outcome.changed for run in self.runs)
        return all(faultless) and not self.loop

    @property
    def stopped(self) -> str:
        """If a limit or a rule cost the mark, the id of that mistake."""
        last = self.runs[-1]
        return "" if last.right else STOPS.get(last.outcome.stop, "")

    @property
    def overflows(self) -> bool:
        huge = (run.outcome for run in self.runs if run.case.recipe.tolerance)
        return any(outcome.warned or not outcome.returned for outcome in huge)

    def request(self, asked: Case, **how: Any) -> Request:
        return Request(asked.function, asked.packed, self.stand_ins, **how)

    def run(self, asked: Case, **how: Any) -> CaseRun:
        """One call that does not count for the mark."""
        return judged(asked, *self.call_all([self.request(asked, **how)]))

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
            self.runs += map(judged, batch, outcomes)
            batch = batch[len(outcomes) :]


def ran_out(outcome: Outcome) -> bool:
    """Did it run out of turns, time, memory or depth?"""
    too_deep = outcome.error == "RecursionError"
    return too_deep or STOPS.get(outcome.stop) in ("timeout", "memory")


def judged(asked: Case, outcome: Outcome) -> CaseRun:
    if outcome.returned:
        right = asked.accepts(outcome.value)
    elif outcome.stop or ran_out(outcome):  # speed is not what is marked
        right = asked.recipe.large and ran_out(outcome)
    else:  # only a huge z may overflow, or fail a check of the learner's own
        line = outcome.places[-1].code if outcome.calls else ""
        is_own_check = "assert" in line or "raise" in line
        is_forgiven = is_own_check or outcome.error in OVERFLOWS.split()
        right = is_forgiven and asked.recipe.tolerance > 0
    return CaseRun(asked, outcome, right)


def loop_in(small: Outcome, large: Outcome) -> Place | None:
    """A line that takes more turns when the sizes grow. So does a function that
    is called in a loop, so a line that is written as a loop comes first."""
    turns = large.turns if small.returned else {}
    grown = [p for p in turns if turns[p] - small.turns.get(p, 0) >= LOOP]
    written = [p for p in grown if re.search(r"\b(for|while)\b", p.code)]
    return next(iter(written + grown), None)
