"""Find the faults that one case shows.

λ = 0 gives the data part, and the difference from it gives the penalty. So a
fault in each of them gives two findings.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from math import isclose

import numpy as np

from vectorized.forward_propagation import Array

from ..grading.matching import flattened, ratio, same, well_shaped
from ..grading.questions import Case
from ..running.outcome import Outcome
from . import penalty
from .evidence import Evidence, among
from .findings import Example, Finding, Reached, Spot, failing_spot
from .locate import Locator


class Faults:
    def __init__(
        self, call: Callable[[Case], Outcome], trusted: Collection[str] = ()
    ) -> None:
        """`call` traces the answer. `trusted` functions have already passed."""
        self.call, self.trusted = cache(call), trusted
        self.of = cache(self.find)

    def example(self, case: Case) -> Example:
        return Example(case.args, self.call(case), case.expected)

    def broken(self, case: Case) -> bool:
        """Does the answer raise an error, or give the wrong shape?"""
        outcome = self.call(case)
        return not (
            outcome.returned and well_shaped(outcome.value, case.expected)
        )

    def find(self, case: Case) -> list[Finding]:
        outcome, no_penalty = self.call(case), case.but(lam=0.0)
        penalised = case.args.get("lam")
        with np.errstate(all="ignore"):
            if penalised and outcome.returned:
                return distinct(self.in_both_parts(case, no_penalty))
            if penalised and self.call(no_penalty).returned:
                found = self.of(no_penalty)
                return [*found, self.in_penalty(case, "exception")]
            comparable = outcome.returned and case.expected is not None
            tolerance = case.recipe.tolerance
            if comparable and same(outcome.value, case.expected, tolerance):
                return []
            return distinct(Locator(case, outcome, self.trusted).findings())

    def in_both_parts(self, case: Case, no_penalty: Case) -> list[Finding]:
        found, before = self.of(no_penalty), self.call(no_penalty).value
        if not found and same(self.call(case).value, case.expected):
            return []
        added = penalty.difference(self.call(case).value, before, case)
        if added is None:
            return found
        ids = penalty.mistakes_in(added, case)
        if ids == [] or (found and self.scaled_alike(case, no_penalty)):
            return found
        if found and self.penalises_without_lambda(no_penalty):
            mistake = None if added.any() else "lambda-ignored"
            return [self.in_penalty(no_penalty, mistake)]
        if not added.any():
            # lam // m is 0 too, until λ is as large as m.
            large = self.call(case.but(lam=5.0 * case.recipe.m)).value
            ids = ["penalty-missing" if large == before else "mean-factor"]
        vague = added.any() and set(ids or []) <= {"cost-sign", "mean-factor"}
        if vague and any(map(could_spoil_penalty, found)):
            return found
        if ids:
            more = [self.in_penalty(case, mistake, added) for mistake in ids]
        else:
            more = [self.in_penalty(case, None, added)]
        if not found:
            more[0].reached = Reached("data-part", None, None)
        return found + more

    def scaled_alike(self, case: Case, no_penalty: Case) -> bool:
        """Is the whole result multiplied by one number? That is one fault."""
        first, second = (
            ratio(flattened(self.call(c).value), flattened(c.expected))
            for c in (case, no_penalty)
        )
        return bool(first and second and isclose(first, second, rel_tol=1e-6))

    def penalises_without_lambda(self, no_penalty: Case) -> bool:
        """Is the result off by an amount that depends on the weights alone?"""

        def extra(case: Case) -> Array | None:
            value = self.call(case).value
            return penalty.difference(value, case.expected, case)

        first, other = extra(no_penalty), extra(no_penalty.but(mirrored=True))
        if first is None or not same(other, first):
            return False
        other_weights = no_penalty.but(seed=no_penalty.recipe.seed + 1)
        return not same(extra(other_weights), first)

    def in_penalty(
        self, case: Case, mistake: str | None, added: Array | None = None
    ) -> Finding:
        spot = failing_spot(self.call(case))
        if added is not None and added.any():
            spot = self.penalty_line(case, added)
        function, example = case.exercise.function, self.example(case)
        return Finding(
            "penalty", None, mistake, spot, function, example=example
        )

    def penalty_line(self, case: Case, added: Array) -> Spot | None:
        """The line that sums the right squares or, else, the first to use λ."""
        evidence = Evidence(self.call(case), self.trusted)
        without = Evidence(self.call(case.but(lam=0.0)), self.trusted)
        squares = added * 2 * case.recipe.m / case.recipe.lam
        position = evidence.position(squares) if len(added) == 1 else None
        if position is None:
            new = np.flatnonzero(~among(evidence.numbers, without.pool))
            position = evidence.record_of[new[0]] if len(new) else None
        spot = evidence.spot(position)
        return Spot(spot.place) if spot else None

    def confirmed(self, case: Case) -> list[Finding]:
        """A mistake is named only if other numbers show it too."""
        found = self.of(case)
        if not any(finding.mistake for finding in found):
            return found
        kinds = {f.kind for f in self.of(case.but(seed=case.recipe.seed + 1))}
        return distinct(
            [f if f.kind in kinds else replace(f, mistake=None) for f in found]
        )

    def new_in(self, case: Case, base: Case) -> list[Finding]:
        """The faults that `case` shows and `base` does not."""
        known = {finding.kind for finding in self.of(base)}
        return [
            finding
            for finding in self.of(case)
            if not known & {finding.kind, (finding.step, None)}
        ]


def distinct(found: list[Finding]) -> list[Finding]:
    """One mistake in several layers is one finding."""
    first: dict[object, Finding] = {}
    for finding in found:
        first.setdefault(finding.kind, finding)
    return list(first.values())


def could_spoil_penalty(finding: Finding) -> bool:
    """Weights or totals that are mixed up change the penalty too."""
    steps = "weighted-input", "gradient", "result", None
    return finding.step in steps and finding.mistake != "mean-factor"
