"""Follow one call of a wrong answer: what is right, what is not, and where."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.matching import flattened, same, well_shaped
from ..grading.method import Stage
from ..grading.questions import Case
from ..running.outcome import Outcome
from ..running.source import Place
from .evidence import Evidence, among, pool_of
from .paths import PathSearch
from .suspects import Suspects, known_numbers

# Of the lines in a slice, the likeliest for these mistakes looks like this.
LIKELIEST = {
    "loop-bound": r"range\(|\[[^]]*:",
    "sum-not-reset": r"= *0",
    "label-offset": r"\by\b|index|arg",
    "target": r"\by\b",
}


@dataclass
class Fault:
    """A finding without its lines, which take longer to work out."""

    case: Case
    stage: Stage | None = None
    mistake: str | None = None
    remarks: dict[str, dict[str, Any]] = field(default_factory=dict)
    raised: bool = False  # if the call crashed, this fault is the reason

    @property
    def step(self) -> str | None:
        return self.stage.rule.step if self.stage else None

    @property
    def kind(self) -> tuple[str | None, str | None]:
        return self.step, self.mistake


class Locator:
    """Explains the data part of a result. faults.py judges what λ adds."""

    def __init__(
        self, case: Case, outcome: Outcome, trusted: Collection[str]
    ) -> None:
        self.case, self.outcome, self.trusted = case, outcome, trusted
        self.search = search = PathSearch(case, Evidence(outcome))
        self.chain, self.ends = search.chain, search.ends
        self.path = search.best()
        self.done = self.chain[: self.path.reached + 1]
        self.to_do = self.chain[len(self.done) :]
        self.values = search.continued(self.path.values)
        self.outputs = f"a{len(case.recipe.layers)}"

    def faults(self) -> list[Fault]:
        found = [Fault(self.case, *each) for each in self.path.mistakes]
        if stage := self.broadcast():
            return [
                *found,
                Fault(self.case, stage, "label-broadcast", {}, True),
            ]
        if not self.outcome.returned:
            return [
                *found,
                Fault(self.case, self.attempted(), "exception", {}, True),
            ]
        if self.outcome.value is None:
            return [*found, Fault(self.case, None, "returns-none")]
        for end, mistakes in self.path.results.items():
            found += [Fault(self.case, end, mistake) for mistake in mistakes]
        if len(self.path.results) < len(self.ends):
            found.append(self.rearranged() or self.unnamed())
        return found

    def broadcast(self) -> Stage | None:
        """Was a column of targets taken from flat outputs, to make K x K?"""
        stage = next((s for s in self.to_do if s.stored), None)
        if stage is None or stage.rule is not method.ERROR:
            return None
        h = self.values[self.outputs][:, 0]
        squares = (v for _, v in self.outcome.trace if len(v) == len(h) ** 2)
        found = any(among([h, h - 1], np.sort(v)).all() for v in squares)
        return stage if found else None

    def attempted(self) -> Stage | None:
        """The next stage, if the line that crashed was given what it needs."""
        if not (self.chain and self.outcome.crash):
            return None if self.chain else self.ends[0]
        suspects = Suspects(self.outcome, self.trusted)
        given, behind = suspects.given_to(self.outcome.crash)
        made = ["a1", *(stage.makes for stage in self.done)]
        for stage in self.to_do + self.ends[::-1]:
            main = next(n for n in stage.uses if not n.startswith("theta"))
            if main in made and among(self.values[main][:, 0], given).all():
                return stage
        if "lam" in self.values and self.outputs in made:
            weights = among(self.values["theta1"][0], behind).all()
            if weights and not among(self.values["a2"], behind).any():
                return method.PENALTIES
        return None

    def rearranged(self) -> Fault | None:
        """Exactly the right numbers, in another order or shape."""
        value, expected = self.outcome.value, self.case.expected
        right = pool_of(*(self.values[end.makes] for end in self.ends))
        if isinstance(expected, list) and same(value, expected[::-1]):
            return Fault(self.case, method.RESULT, "layers-reversed")
        if not same(np.sort(flattened(value)), right):
            return None
        mistake = None if well_shaped(value, expected) else "wrong-shape"
        return Fault(self.case, method.RESULT, mistake, {"rearranged": {}})

    def unnamed(self) -> Fault:
        """The first stage whose right value never turned up, or the end."""
        shaped = well_shaped(self.outcome.value, self.case.expected)
        mistake = None if shaped else "wrong-shape"
        missing = next((s for s in self.to_do if s.stored), None)
        if missing and missing.rule is method.ERROR:
            ones = among(
                self.values[self.outputs] - 1, self.search.evidence.pool
            )
            if (ones > self.values["t"]).any():  # 1 is taken from another unit
                return Fault(self.case, method.TARGETS, mistake)
        if missing and not self.done:
            seen = among(self.values[missing.makes], self.search.evidence.pool)
            if seen.all(axis=0).any() and not seen.all():
                return Fault(
                    self.case, self.ends[0], mistake, {"some-examples": {}}
                )
        if missing:
            return Fault(self.case, missing, mistake, {"never-made": {}})
        end = next(end for end in self.ends if end not in self.path.results)
        return Fault(self.case, end, mistake)

    def right_before(self, stage: Stage | None) -> list[Stage]:
        """The stages that were done, up to this one."""
        return (
            self.done[: self.done.index(stage)]
            if stage in self.done
            else self.done
        )

    def reached(self, stage: Stage | None) -> dict[str, dict[str, Any]]:
        """A remark on the last right value before this stage."""
        for last in reversed(self.right_before(stage)):
            if (
                last.makes == self.outputs
                and stage
                and stage.layer != last.layer
            ):
                return {"reached-outputs": {}}
            if last.stored:
                return {f"reached-{last.rule.step}": {"layer": last.layer}}
        return {}

    def places(self, fault: Fault, outcome: Outcome) -> list[Place]:
        """`outcome` is the fault's own. It may have λ, where this has none."""
        stages = self.chain + self.ends
        done = {
            s.makes: self.values[s.makes]
            for s in self.right_before(fault.stage)
        }
        values = self.search.continued(self.case.values | done)
        last = self.outputs, self.outputs.replace("a", "delta")
        milestones = [done[name] for name in last if name in done]
        if outcome.returned:  # a matching result does not show every example
            seen = self.search.evidence.sign_of
            milestones = [value for value in milestones if seen(value)]
        if "lam" in values:
            milestones += self.right_parts(fault)
        # A sum that still needs its slope is not proof that its line is right.
        right = [
            v for name, v in done.items() if "back" not in name
        ] + milestones
        right += [
            values[e.makes] for e, ids in self.path.results.items() if not ids
        ]
        suspects = Suspects(outcome, self.trusted)
        known = known_numbers(stages, values | {"lam": fault.case.recipe.lam})
        suspects.prove(known, right, milestones)
        if outcome.crash and fault.raised:
            return suspects.of_crash(outcome.crash)
        if "some-examples" in fault.remarks:
            return sorted(
                suspects.of_everything(),
                key=lambda p: ("for " not in p.code, p.indent),
            )
        if fault.mistake == "returns-none":
            return suspects.of_none()
        named = [self.values[s.makes] for s in self.done if s == fault.stage]
        places = suspects.of_result(
            named or [flattened(outcome.value)][: bool(fault.mistake)]
        )
        look = LIKELIEST.get(
            fault.mistake or "", LIKELIEST.get(fault.step or "")
        )
        return sorted(places, key=lambda p: not re.search(look or "", p.code))

    def right_parts(self, fault: Fault) -> list[Array]:
        """The sum of squares and, for a fault in the penalty, the data part."""
        parts = [method.PENALTY.right(self.values["thetas"])]
        if fault.step == "penalty":
            data, m = flattened(self.outcome.value), self.values["m"]
            parts += [data, -data, data * m, -data * m]
        return parts
