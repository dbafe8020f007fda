"""Follow one call of a wrong answer: what is right, what is not, and where."""

from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.cases import Case
from ..grading.matching import flattened, same, well_shaped
from ..grading.method import Stage
from ..running.outcome import Outcome
from ..running.source import Place
from .paths import RouteSearch, among
from .proof import known_numbers
from .suspects import Suspects, unique


class Fault(NamedTuple):
    """A finding without its lines, which take longer to work out."""

    case: Case
    stage: Stage | None = None
    mistake: str | None = None
    remarks: dict[str, dict[str, Any]] = {}
    raised: bool = False  # if the call crashed, this fault is the reason

    @property
    def kind(self) -> tuple[str | None, str | None]:
        return self.stage.rule.step if self.stage else None, self.mistake


class Locator(RouteSearch):
    """Explains the data part of a result. examine.py judges what λ adds.

    RouteSearch gives it `chain` (the stages on the way), `ends` (those that
    make the result) and `pool` (every number that the code made).
    """

    def __init__(self, case: Case, outcome: Outcome) -> None:
        super().__init__(case, outcome)
        self.path = self.best()
        self.done = self.chain[: self.path.reached + 1]
        self.values = self.continued(self.path.values)
        self.outputs = f"a{len(case.recipe.layers)}"

    def faults(self) -> list[Fault]:
        found = [Fault(self.case, *each) for each in self.path.mistakes]
        if not self.outcome.returned:
            only = None if self.chain else self.ends[0]
            return [*found, Fault(self.case, only, "exception", raised=True)]
        if self.outcome.value is None:
            return [*found, Fault(self.case, None, "returns-none")]
        for end, mistakes in self.path.results.items():
            found += [Fault(self.case, end, mistake) for mistake in mistakes]
        wrong = [end for end in self.ends if end not in self.path.results]
        return [*found, self.unnamed(wrong[0])] if wrong else found

    def unnamed(self, end: Stage) -> Fault:
        """The first stage whose right value was not seen, or else the end."""
        case, value = self.case, self.outcome.value
        expected = case.expected
        mistake = None if well_shaped(value, expected) else "wrong-shape"
        if isinstance(expected, list) and same(value, expected[::-1]):
            return Fault(case, method.RESULT, "layers-reversed")
        if same(np.sort(flattened(value)), np.sort(flattened(expected))):
            return Fault(case, method.RESULT, mistake, {"rearranged": {}})
        missing = [s for s in self.chain[len(self.done) :] if s.stored]
        if not missing:
            return Fault(case, end, mistake)
        seen = among(self.values[missing[0].makes], self.pool).all(axis=0)
        if not self.done and seen.any():
            return Fault(case, end, mistake, {"some-examples": {}})
        return Fault(case, missing[0], mistake, {"never-made": {}})

    def right_before(self, stage: Stage | None) -> list[Stage]:
        return list(takewhile(lambda done: done != stage, self.done))

    def reached(self, stage: Stage | None) -> dict[str, dict[str, Any]]:
        """A remark on the last right value, up to this stage."""
        stages, remarks = self.right_before(stage), {}
        # The code may make the right value, and then go on with another one.
        if (
            stage in self.done
            and (stage.stored or stage.makes == self.outputs)
            and self.sign_of(self.right[stage.makes]) > 0
        ):
            stages, remarks = [stage], {"passed-over": dict[str, Any]()}
        for last in reversed(stages):
            if self.sign_of(self.right[last.makes]) < 0:
                continue  # only its negative was seen
            if last.makes == self.outputs:
                return {"reached-outputs": {}} | remarks
            if last.stored:
                name = f"reached-{last.rule.step}"
                return {name: {"layer": last.layer}} | remarks
        return {}

    def places(self, fault: Fault, suspects: Suspects) -> list[Place]:
        """`suspects` are from the fault's own call, which may have a λ."""
        outcome, (step, mistake) = suspects.outcome, fault.kind
        if mistake == "returns-none":
            return suspects.of_none()
        if "some-examples" in fault.remarks:
            return sorted(suspects.of_everything(), key=lambda p: p.indent)
        suspects.prove(*self.evidence(fault))
        if outcome.crash and fault.raised:
            return suspects.of_crash(outcome.crash)
        is_named = mistake not in (None, "wrong-shape")
        wrong = [flattened(outcome.value)] if is_named else []
        if fault.stage in self.done:
            wrong = [self.values[fault.stage.makes]]
        places = suspects.of_result(wrong)
        if step == "penalty":  # a line with lam in it may have added nothing
            uses = [run for run in suspects.runs if "lam" in run.site.reads]
            places += suspects.places([run for run in uses if run.value])
        return unique(places)

    def evidence(self, fault: Fault) -> tuple[Array, list[Array], list[Array]]:
        """The known numbers, right values and milestones for Suspects.prove.

        A milestone ends a whole part of the work: the outputs, their errors,
        the penalty, or the result without the penalty.
        """
        stages = self.right_before(fault.stage)
        done = {stage.makes: self.values[stage.makes] for stage in stages}
        values = self.continued(method.given(self.case) | done)
        # A value proves nothing unless all of it was seen.
        seen = {name: v for name, v in done.items() if self.sign_of(v)}
        ending = self.outputs, self.outputs.replace("a", "delta")
        milestones = [seen[name] for name in ending if name in seen]
        if "lam" in values:
            values["lam"] = fault.case.recipe.lam
            milestones.append(method.PENALTY.right(values["thetas"]))
            if fault.kind[0] == "penalty":  # the rest is not at fault
                data, m = flattened(self.outcome.value), values["m"]
                milestones += [data, -data, data * m, -data * m]
        # A sum that still needs its slope is no proof that its line is right.
        right = [value for name, value in seen.items() if "back" not in name]
        for end, mistakes in self.path.results.items():
            if not mistakes:
                right.append(values[end.makes])
        known = known_numbers(self.chain + self.ends, values)
        return known, right + milestones, milestones
