"""Follow one call of a wrong answer: what is right, what is not, and where."""

import re
from typing import Any, NamedTuple

import numpy as np

from ..grading import method
from ..grading.matching import flattened, same, well_shaped
from ..grading.method import Stage
from ..grading.questions import Case
from ..running.outcome import Outcome
from ..running.source import Place
from .paths import PathSearch, among
from .suspects import Suspects, known_numbers

# Of the lines in a slice, the likeliest for these faults looks like this.
LIKELIEST = {
    "loop-bound": r"range\(|\[[^]]*:",
    "sum-not-reset": r"= *0",
    "target": r"\by\b",
    "wrong-shape": r"append",
}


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


class Locator(PathSearch):
    """Explains the data part of a result. examine.py judges what λ adds."""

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
        case, value, expected = (
            self.case,
            self.outcome.value,
            self.case.expected,
        )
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
        return self.done[: [*self.done, stage].index(stage)]

    def reached(self, stage: Stage | None) -> dict[str, dict[str, Any]]:
        """A remark on the last right value before this stage."""
        for last in reversed(self.right_before(stage)):
            if last.makes == self.outputs:
                return {"reached-outputs": {}}
            if last.stored:
                return {f"reached-{last.rule.step}": {"layer": last.layer}}
        return {}

    def places(self, fault: Fault, suspects: Suspects) -> list[Place]:
        """`suspects` are from the fault's own call, which may have a λ."""
        outcome, (step, mistake) = suspects.outcome, fault.kind
        if mistake == "returns-none":
            return suspects.of_none()
        if "some-examples" in fault.remarks:
            return sorted(suspects.of_everything(), key=lambda p: p.indent)
        stages = self.right_before(fault.stage)
        done = {stage.makes: self.values[stage.makes] for stage in stages}
        values = self.continued(self.case.values | done)
        last = self.outputs, self.outputs.replace("a", "delta")
        milestones = [
            done[n] for n in last if n in done and self.sign_of(done[n])
        ]
        if "lam" in values:
            values["lam"] = fault.case.recipe.lam
            milestones.append(method.PENALTY.right(values["thetas"]))
        if (
            "lam" in values and step == "penalty"
        ):  # the data part is not at fault
            data, m = flattened(self.outcome.value), values["m"]
            milestones += [data, -data, data * m, -data * m]
        # A sum that still needs its slope is no proof that its line is right.
        right = [value for name, value in done.items() if "back" not in name]
        right += [
            values[e.makes] for e, ids in self.path.results.items() if not ids
        ]
        known = known_numbers(self.chain + self.ends, values)
        suspects.prove(known, right + milestones, milestones)
        if outcome.crash and fault.raised:
            return suspects.of_crash(outcome.crash)
        named = [self.values[s.makes] for s in self.done if s == fault.stage]
        places = suspects.of_result(
            named or [flattened(outcome.value)] * bool(mistake)
        )
        if step == "penalty":  # a line with lam in it may have added nothing
            uses = [run for run in suspects.runs if "lam" in run.site.reads]
            places += suspects.places([run for run in uses if run.value])
        look = LIKELIEST.get(str(mistake), LIKELIEST.get(str(step), "^$"))
        likely = [place for place in places if re.search(look, place.code)]
        likely.sort(key=lambda place: -place.indent)
        return [*dict.fromkeys(likely + places)]
