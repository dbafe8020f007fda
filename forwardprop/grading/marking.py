"""Decide each exercise's mark, for a learner's pytest and for a class alike."""

from collections.abc import Mapping
from functools import cached_property

from ..faults.findings import Example, Finding, Result
from ..running.outcome import Outcome, own_faults
from ..running.source import Source
from ..running.statements import Definition, definitions
from .attempts import UNWRITTEN, Attempt, CallAll
from .exercises import STEPS
from .questions import BY_FUNCTION
from .unstarted import own_helper, why_unstarted


class Marker:
    """Marks the exercises in one answer file."""

    def __init__(
        self,
        engine: str,
        call_all: CallAll,
        source: Source,
        points: Mapping[str, float],
    ) -> None:
        self.engine, self.call_all = engine, call_all
        self.source, self.points = source, points
        self.results: dict[str, Result] = {}
        self.stale = False  # the loaded file may remember a call that failed

    @cached_property
    def defined(self) -> list[Definition]:
        return definitions(self.source)

    def mark(self, function: str) -> Result:
        if function not in self.results:
            self.results[function] = self.decide(function)
        return self.results[function]

    def may_replace(self, function: str) -> bool:
        """A step without points is only the learner's helper.

        If a right one stood in for it, a fault in it would cost nothing.
        """
        if function not in STEPS:
            return True
        has_points = bool(self.points.get(f"{self.engine}.{function}"))
        return has_points and self.mark(function).reason != "own-helper"

    def decide(self, function: str) -> Result:
        # One mistake costs once, so right functions stand in for earlier ones.
        before = list(BY_FUNCTION)[: list(BY_FUNCTION).index(function)]
        earlier = tuple(filter(self.may_replace, before))
        failed = tuple(f for f in earlier if self.mark(f).status != "passed")
        first = attempt = self.attempt(function, failed)
        asked, outcome = first.runs[0].case, first.runs[0].outcome
        result = Result(f"{self.engine}.{function}", "passed")
        result.file, result.printed = self.source.name, outcome.printed
        result.skipped = (
            self.mark(before[0]).skipped if before else noted(outcome)
        )
        if outcome.error in UNWRITTEN:
            result.status, result.unwritten = "not-started", outcome
            with own_faults():
                why = why_unstarted(
                    function, self.source, self.defined, outcome
                )
                result.reason, result.why = why
            return result
        # Their functions may suit each other, so retry with their steps, then
        # with all their functions, then with ours. A runaway is too slow.
        but_steps = tuple(f for f in failed if f not in STEPS)
        for others in dict.fromkeys([but_steps, (), earlier]):
            runaway = first.stopped in ("timeout", "memory")
            if not (attempt.passed or runaway or others == failed):
                attempt = self.attempt(function, others)
        if attempt.passed:
            result.overflows = any(run.overflows for run in attempt.runs)
        elif function in STEPS and (own := own_helper(asked, self.defined)):
            result.status, result.unwritten = "not-started", Outcome()
            result.reason, result.why = own
        else:
            result.status = "failed"
            result.findings = self.findings(function, first, earlier)
        return result

    def attempt(self, function: str, stand_ins: tuple[str, ...]) -> Attempt:
        attempt = Attempt(self.call_all, stand_ins, fresh=self.stale)
        attempt.make(self.engine, function)
        is_written = attempt.runs[0].outcome.error not in UNWRITTEN
        self.stale = is_written and (function in STEPS or not attempt.passed)
        return attempt

    def findings(
        self, function: str, attempt: Attempt, earlier: tuple[str, ...]
    ) -> list[Finding]:
        with own_faults():
            from .explaining import explain  # a right answer never loads it

            written = {each.name for each in self.defined if each.begun}
            steps = [s for s in STEPS if s in written and function in STEPS[s]]
            steps = [s for s in steps if self.mark(s).status == "passed"]
            self.stale = True
            return explain(attempt, [*earlier, *steps], self.source.text)
        run = min(attempt.runs, key=lambda run: run.right)
        example = Example(run.case.args, run.outcome, run.case.expected)
        return [Finding(mistake=attempt.stopped or None, example=example)]


def noted(first: Outcome) -> list[Outcome]:
    """The skipped lines, but not those that only follow from another fault."""
    by_place = {
        outcome.places[0]: outcome
        for outcome in first.skipped
        if not (outcome.lost or outcome.error in ("SystemExit", *UNWRITTEN))
    }
    return [o for place, o in by_place.items() if place.code[:1] not in "%!"]
