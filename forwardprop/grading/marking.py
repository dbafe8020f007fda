"""Decide each exercise's mark, for a learner's pytest and for a class alike."""

from collections.abc import Mapping
from functools import cached_property

from ..faults.findings import Example, Finding, Result
from ..running.outcome import Outcome, own_faults
from ..running.source import Source
from ..running.statements import Definition, definitions
from .attempts import RUNAWAYS, UNWRITTEN, Attempt, CallAll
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
        # A failed call may have left something in the file's global names.
        self.must_reload = False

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
        """One mistake costs once, so our functions stand in for failed ones."""
        before = list(BY_FUNCTION)[: list(BY_FUNCTION).index(function)]
        earlier = tuple(filter(self.may_replace, before))
        failed = tuple(f for f in earlier if self.mark(f).status != "passed")
        first = self.attempt(function, failed)
        asked, outcome = first.runs[0].case, first.runs[0].outcome
        result = Result(f"{self.engine}.{function}", "passed")
        result.file, result.printed = self.source.name, outcome.printed
        # The first exercise loads the file with no stand-ins, so its notes on
        # skipped lines are the true ones.
        result.skipped = (
            self.mark(before[0]).skipped if before else noted(outcome)
        )
        if not first.written:
            result.status = "not-started"
            with own_faults():
                why = why_unstarted(
                    function, self.source, self.defined, outcome
                )
                result.reason, result.why = why
        elif passed := self.passing_attempt(function, first, earlier):
            result.overflows = any(run.overflows for run in passed.runs)
        elif function in STEPS and (own := own_helper(asked, self.defined)):
            result.status = "not-started"
            result.reason, result.why = own
        else:
            result.status = "failed"
            result.findings = self.findings(function, first, earlier)
        return result

    def passing_attempt(
        self, function: str, first: Attempt, earlier: tuple[str, ...]
    ) -> Attempt | None:
        """A function may lean on a quirk of the learner's earlier ones.

        So retry with their steps, then all their functions, then ours.
        """
        if first.passed:
            return first
        if first.stopped in RUNAWAYS:  # each retry would be as slow
            return None
        with_their_steps = tuple(f for f in first.stand_ins if f not in STEPS)
        for stand_ins in dict.fromkeys([with_their_steps, (), earlier]):
            if stand_ins != first.stand_ins:
                retry = self.attempt(function, stand_ins)
                if retry.passed:
                    return retry
        return None

    def attempt(self, function: str, stand_ins: tuple[str, ...]) -> Attempt:
        attempt = Attempt(self.call_all, stand_ins)
        attempt.try_cases(self.engine, function, fresh=self.must_reload)
        # A step is graded in some folders only, so it must leave no trace.
        may_leave_traces = function in STEPS or not attempt.passed
        self.must_reload = attempt.written and may_leave_traces
        return attempt

    def findings(
        self, function: str, attempt: Attempt, earlier: tuple[str, ...]
    ) -> list[Finding]:
        with own_faults():
            from .explaining import explain  # a right answer never loads it

            written = {each.name for each in self.defined if each.begun}
            steps = [s for s in STEPS if s in written and function in STEPS[s]]
            steps = [s for s in steps if self.mark(s).status == "passed"]
            self.must_reload = True
            return explain(attempt, [*earlier, *steps], self.source.text)
        # Only a fault of ours leads here. The first wrong call is still shown.
        run = next((r for r in attempt.runs if not r.right), attempt.runs[0])
        example = Example(run.case.args, run.outcome, run.case.expected)
        return [Finding(mistake=attempt.stopped or None, example=example)]


def noted(first: Outcome) -> list[Outcome]:
    """The skipped lines that deserve a note, each once."""
    notes = {}
    for skip in first.skipped:
        place = skip.places[0]
        is_magic = place.code[:1] in "%!"  # pasted from a notebook
        is_expected = skip.error in ("SystemExit", *UNWRITTEN)
        if not (is_magic or is_expected or skip.needed):
            notes[place] = skip
    return list(notes.values())
