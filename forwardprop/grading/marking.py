"""Decide each exercise's mark, for a learner's pytest and for a class alike."""

from dataclasses import dataclass

import numpy as np

from ..faults.examine import examine
from ..faults.faults import Faults
from ..faults.findings import Example, Finding, Result, Spot, failing_spot
from ..running.limits import STOPS
from ..running.outcome import Outcome
from ..running.runner import AnyRunner
from ..running.source import Source
from .cases import GROWING
from .exercises import BY_FUNCTION, FUNCTIONS, Case, Exercise, case
from .matching import close, same, shaped_like

LOOP = 18  # more runs of one line, between the GROWING cases, show a loop
# What the textbook formulas raise for a huge z. math.log(0) is a ValueError.
OVERFLOWS = "OverflowError FloatingPointError ZeroDivisionError ValueError"
JUPYTER = "%", "!"  # a skipped line such as %time or !pip needs no note


@dataclass
class CaseRun:
    """What a learner's function did on one case."""

    case: Case
    outcome: Outcome

    @property
    def right(self) -> bool:
        outcome, tolerance = self.outcome, self.case.recipe.tolerance
        if not tolerance:
            return outcome.returned and same(outcome.value, self.case.expected)
        got = shaped_like(outcome.value, self.case.expected)
        if got is None:
            return outcome.error in OVERFLOWS.split()
        return bool(
            (close(got, self.case.expected, tolerance) | np.isnan(got)).all()
        )

    @property
    def overflows(self) -> bool:
        if not self.case.recipe.tolerance:
            return False
        return self.outcome.warned or not self.outcome.returned

    def finding(self, mistake: str | None) -> Finding:
        spot = failing_spot(self.outcome)
        example = Example(self.case.args, self.outcome, self.case.expected)
        return Finding(mistake=mistake, spot=spot, example=example)


@dataclass
class Attempt:
    """The runs of one function, up to the first that was stopped."""

    runs: list[CaseRun]
    failed: list[CaseRun]
    loop: Finding | None

    @property
    def passed(self) -> bool:
        return not (self.failed or self.loop)


class Marker:
    """Marks the exercises in one answer file."""

    def __init__(self, engine: str, runner: AnyRunner, source: Source) -> None:
        self.engine, self.runner, self.source = engine, runner, source
        self.results: dict[str, Result] = {}

    def mark(self, function: str) -> Result:
        if function not in self.results:
            self.results[function] = self.decide(BY_FUNCTION[function])
        return self.results[function]

    def decide(self, exercise: Exercise) -> Result:
        # One mistake costs once, so right functions stand in for earlier ones.
        earlier = FUNCTIONS[: FUNCTIONS.index(exercise.function)]
        stand_ins = [f for f in earlier if self.mark(f).status != "passed"]
        name = f"{self.engine}.{exercise.function}"
        result = Result(name, "passed", file=self.source.name)
        for outcome in self.runner.load(FUNCTIONS, stand_ins):
            if outcome.calls and not outcome.places[0].code.startswith(JUPYTER):
                result.skipped.append(outcome)
        attempt = first = self.attempt(exercise)
        unwritten = "NotImplementedError", "NotDefined"
        if all(run.outcome.error in unwritten for run in first.runs):
            result.status = "not-started"
            result.unwritten = first.runs[0].outcome
            return result
        # It also passes with none of the stand-ins, or with all of them.
        stopped = STOPS.get(first.runs[-1].outcome.stop)
        if stopped not in ("timeout", "memory"):
            for others in [], earlier:
                if not attempt.passed and others != stand_ins:
                    self.runner.load(FUNCTIONS, others)
                    attempt = self.attempt(exercise, stop_early=True)
        if attempt.passed:
            result.overflows = any(run.overflows for run in attempt.runs)
        else:
            result.status = "failed"
            result.findings = self.explain(exercise, first, stand_ins, earlier)
        return result

    def attempt(self, exercise: Exercise, stop_early: bool = False) -> Attempt:
        growing = GROWING if self.engine == "vectorized" else []
        runs: list[CaseRun] = []
        failed: list[CaseRun] = []
        for recipe in [*exercise.recipes, *growing]:
            each = case(exercise, self.engine, recipe)
            # Counting the first, tiny case finds the line of an endless loop.
            count = not runs or len(runs) >= len(exercise.recipes)
            outcome = self.runner.call(exercise.function, each.args, count)
            run = CaseRun(each, outcome)
            runs.append(run)
            if outcome.changed or not run.right:
                failed.append(run)
                if stop_early or outcome.stop or outcome.error == "NotDefined":
                    return Attempt(runs, failed, None)
        loop = loop_in(runs[-2], runs[-1]) if growing else None
        return Attempt(runs, failed, loop)

    def explain(
        self,
        exercise: Exercise,
        attempt: Attempt,
        stand_ins: list[str],
        trusted: list[str],
    ) -> list[Finding]:
        last = attempt.runs[-1]
        if last.outcome.stop:
            return [last.finding(STOPS[last.outcome.stop])]
        wrong = [run for run in attempt.failed if not run.right]

        def traced(each: Case) -> Outcome:
            self.runner.load(FUNCTIONS, stand_ins, traced=True)
            return self.runner.call(exercise.function, each.args)

        typical = case(exercise, self.engine, exercise.typical)
        faults, code = Faults(traced, trusted), self.source.text
        found: list[Finding] = []
        if wrong:
            try:
                found = examine(faults, typical, wrong[0].case, code)
            except (ValueError, IndexError, TypeError):
                # The mark stands, and one strange answer must not stop a class.
                found = [attempt.failed[0].finding(None)]
            if not found:  # it is right when the file is loaded again
                found = [wrong[0].finding("state-kept")]
        changed = [run for run in attempt.failed if run.outcome.changed]
        if changed:
            found = [*found, changed[0].finding("input-changed")]
        return [*found, attempt.loop] if attempt.loop else found


def loop_in(small: CaseRun, large: CaseRun) -> Finding | None:
    """The first line that runs more often when the sizes grow."""
    if not small.outcome.returned:
        return None
    before = dict(small.outcome.lines)
    for place, times in large.outcome.lines:
        if times - before.get(place, 0) >= LOOP:
            return Finding(mistake="loop-in-vectorized", spot=Spot(place))
    return None
