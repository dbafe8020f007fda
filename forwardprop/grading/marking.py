"""Decide each exercise's mark, for a learner's pytest and for a class alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..faults.crashes import crash_finding
from ..faults.examine import examine
from ..faults.faults import Faults
from ..faults.findings import Example, Finding, Result
from ..running.limits import STOPS
from ..running.outcome import Outcome, own_faults
from ..running.runner import Request
from ..running.source import Source
from ..running.statements import Definition, definitions
from .cases import GROWING
from .exercises import STEPS
from .matching import close, shaped_like
from .questions import BY_FUNCTION, Case, case
from .unstarted import explained, why_unstarted

LOOP = 18  # more turns of one line, between the GROWING cases, show a loop
# The first case is tiny, so an endless loop is soon found. A large case needs
# under 100,000 turns, unless the code repeats all its work for each example.
FIRST_TURNS, LARGE_TURNS, TURNS = 100_000, 300_000, 5_000_000
# What the textbook formulas raise for a huge z. math.log(0) is a ValueError.
OVERFLOWS = """OverflowError FloatingPointError ZeroDivisionError ValueError
RuntimeWarning Overflow"""
UNWRITTEN = "NotImplementedError", "NotDefined"
StandIns = tuple[str, ...]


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
            checks = any(
                "assert" in place.code or "raise" in place.code
                for place in outcome.places[-1:]
            )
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

    def finding(self, mistake: str | None, **more: Any) -> Finding:
        example = Example(self.case.args, self.outcome, self.case.expected)
        found = Finding(places=self.outcome.places[-1:])
        if self.outcome.crash:
            found = crash_finding(self.outcome.crash)
        return replace(found, mistake=mistake, example=example, **more)


class Attempt:
    """The runs of one function, up to the first that was stopped."""

    def __init__(self, runs: list[CaseRun], loop: Finding | None) -> None:
        self.runs, self.loop = runs, loop
        self.wrong = [run for run in runs if not run.right]
        self.changed = [run for run in runs if run.outcome.changed]
        self.passed = not (self.wrong or self.changed or loop)


class Marker:
    """Marks the exercises in one answer file."""

    def __init__(
        self,
        engine: str,
        call: Callable[[Request], Outcome],
        source: Source,
        points: Mapping[str, float],
    ) -> None:
        self.engine, self.call, self.source = engine, call, source
        # A step without points is only the learner's helper. If a right one
        # stood in for it, a fault in it would cost nothing.
        self.marked = [
            f
            for f in BY_FUNCTION
            if f not in STEPS or points.get(f"{engine}.{f}")
        ]
        self.results: dict[str, Result] = {}
        self.stale = False  # the loaded file may remember a call that failed

    @cached_property
    def defined(self) -> list[Definition]:
        return definitions(self.source)

    def mark(self, function: str) -> Result:
        if function not in self.results:
            self.results[function] = self.decide(function)
        return self.results[function]

    def decide(self, function: str) -> Result:
        # One mistake costs once, so right functions stand in for earlier ones.
        before = list(BY_FUNCTION)[: list(BY_FUNCTION).index(function)]
        earlier = [self.mark(f) for f in before if f in self.marked]
        known = {
            r.exercise.split(".")[1]: r
            for r in earlier
            if r.reason != "own-helper"
        }
        stand_ins = tuple(f for f in known if known[f].status != "passed")
        first = attempt = self.attempt(function, stand_ins)
        outcome = first.runs[0].outcome
        result = Result(
            f"{self.engine}.{function}", "passed", file=self.source.name
        )
        result.printed = outcome.printed
        result.skipped = (
            earlier[0].skipped if earlier else noted(outcome.skipped)
        )
        if all(run.outcome.error in UNWRITTEN for run in first.runs):
            result.status, result.unwritten = "not-started", outcome
            with own_faults():
                result.reason, result.why = why_unstarted(
                    function, self.source, self.defined, outcome
                )
            return result
        # Their functions may suit each other, so retry with more of theirs,
        # then with only ours. A runaway is too slow to run again.
        retries = [
            tuple(f for f in stand_ins if f not in STEPS),
            (),
            tuple(known),
        ]
        if STOPS.get(first.runs[-1].outcome.stop) not in ("timeout", "memory"):
            for others in dict.fromkeys(retries):
                if not attempt.passed and others != stand_ins:
                    attempt = self.attempt(function, others, stop_early=True)
        if attempt.passed:
            result.overflows = any(run.overflows for run in attempt.runs)
        elif self.is_own_helper(first.runs[0].case):
            result.status, result.unwritten = "not-started", Outcome()
            wanted = ", ".join(first.runs[0].case.arrays)
            result.reason, result.why = explained(
                "own-helper", function=function, parameters=wanted
            )
        else:
            result.status = "failed"
            result.findings = self.explain(first, stand_ins, list(known))
        self.stale |= function in STEPS
        return result

    def is_own_helper(self, asked: Case) -> bool:
        """Has a step's name been used for a function with other parameters?"""
        name = asked.exercise.function
        tries = [d.parameters for d in self.defined if d.name == name]
        return name in STEPS and tries[-1:] not in (
            [()],
            [],
            [(*asked.arrays,)],
        )

    def run(self, asked: Case, stand_ins: StandIns, **how: Any) -> CaseRun:
        args = asked.args if self.engine == "scalar" else asked.arrays
        request = Request(asked.exercise.function, args, stand_ins, **how)
        return CaseRun(asked, self.call(request))

    def attempt(
        self, function: str, stand_ins: StandIns, stop_early: bool = False
    ) -> Attempt:
        exercise, runs = BY_FUNCTION[function], list[CaseRun]()
        recipes = [r for r in exercise.recipes if r.engine in ("", self.engine)]
        growing = GROWING if self.engine == "vectorized" else []
        for number, recipe in enumerate(recipes + growing):
            if recipe.large and not Attempt(runs, None).passed:
                continue  # it is slow, and the mark is already lost
            turns = LARGE_TURNS if recipe.large else TURNS
            run = self.run(
                case(exercise, self.engine, recipe),
                stand_ins,
                fresh=self.stale and not runs,
                in_place=recipe.in_place,
                turns=turns if runs else FIRST_TURNS,
                by_line=number >= len(recipes),
            )
            runs.append(run)
            hopeless = run.outcome.stop or run.outcome.error == "NotDefined"
            untouched = len(runs) > 2 and all(
                r.outcome.error in UNWRITTEN for r in runs
            )
            if not run.right and (stop_early or hopeless or untouched):
                self.stale = True
                return Attempt(runs, None)
        attempt = Attempt(runs, loop_in(*runs[-2:]) if growing else None)
        self.stale = not attempt.passed
        return attempt

    def explain(
        self, attempt: Attempt, stand_ins: StandIns, trusted: list[str]
    ) -> list[Finding]:
        last = attempt.runs[-1]
        stopped = STOPS[last.outcome.stop] if last.outcome.stop else None
        runaway = last.outcome.stop == "lines"
        turns = FIRST_TURNS // 10 if runaway else TURNS  # tracing is slow

        def traced(each: Case) -> Outcome:
            return self.run(each, stand_ins, traced=True, turns=turns).outcome

        written = [d.name for d in self.defined if d.name in STEPS and d.begun]
        steps = [
            step
            for step in written
            if last.case.exercise.function in STEPS[step]
            and self.mark(step).status == "passed"
        ]
        faults = Faults(traced, trusted + steps)
        if stopped and not last.right:
            found = [last.finding(stopped)]
            with own_faults():
                if runaway and not last.case.recipe.large:
                    found[0].places = faults.slice(last.case).of_endless_loop()
            return found
        found = [run.finding(None) for run in attempt.wrong[:1]]
        with own_faults():
            if found:
                wrong = attempt.wrong[0]
                found = self.faults_in(wrong, stand_ins, faults) or found
        for run in [r for r in attempt.changed if r.outcome.returned][:1]:
            closer = self.run(run.case, stand_ins, fresh=True, by_line=True)
            # A fault with no name may only follow from the changed arguments.
            found = [f for f in found if f.mistake not in (None, "state-kept")]
            found.append(closer.finding("input-changed"))
            with own_faults():
                for place in found[-1].places[:1]:
                    found[-1].places = faults.slice(run.case).of_change(place)
        return [*found, attempt.loop] if attempt.loop else found

    def faults_in(
        self, wrong: CaseRun, stand_ins: StandIns, faults: Faults
    ) -> list[Finding]:
        asked, recipe = wrong.case, wrong.case.recipe
        typical = case(asked.exercise, self.engine, asked.exercise.typical)
        if self.run(asked, stand_ins, fresh=True).right:
            found = wrong.finding("state-kept")
        elif recipe.large:
            sizes = {"m": recipe.m, "units": max(recipe.layers)}
            kind = (
                "many-examples" if recipe.m > sizes["units"] else "many-units"
            )
            found = wrong.finding(None, remarks={kind: sizes})
        else:
            return examine(faults, typical, asked, self.source.text)
        found.places += faults.slice(typical).of_everything()
        return [found]


def noted(skipped: list[Outcome]) -> list[Outcome]:
    """Leave out what follows from an earlier skip or from unwritten code."""
    return [
        outcome
        for outcome in skipped
        if not (outcome.lost or outcome.error in ("SystemExit", *UNWRITTEN))
        and not outcome.places[0].code.startswith(("%", "!"))
    ]


def loop_in(small: CaseRun, large: CaseRun) -> Finding | None:
    """The first line that takes more turns when the sizes grow."""
    before = dict(small.outcome.lines)
    for place, turns in large.outcome.lines if small.outcome.returned else []:
        if turns - before.get(place, 0) >= LOOP:
            return Finding(mistake="loop-in-vectorized", places=[place])
    return None
