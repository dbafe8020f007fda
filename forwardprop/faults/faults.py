"""Find the faults that one case shows.

λ = 0 gives the data part, and the difference from it gives the penalty. So a
fault in each of them gives two findings.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from math import isclose
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.cases import TINY
from ..grading.matching import flattened, ratio, same, well_shaped
from ..grading.questions import Case
from ..running.outcome import Outcome
from .findings import Example, Finding
from .locate import Fault, Locator
from .paths import mistakes_in
from .suspects import Suspects


class Faults:
    def __init__(
        self, call: Callable[[Case], Outcome], trusted: Collection[str] = ()
    ) -> None:
        """`call` traces the answer. `trusted` functions have already passed."""
        self.call, self.trusted = cache(call), trusted
        self.locator = cache(lambda c: Locator(c, self.call(c), trusted))
        self.seen_in = cache(np.errstate(all="ignore")(self.find))

    def slice(self, case: Case) -> Suspects:
        """For a fault that is not in the numbers, so that none is proved."""
        return Suspects(self.call(case), self.trusted)

    def broken(self, case: Case) -> bool:
        """Does the answer raise an error, or give the wrong shape?"""
        return not well_shaped(self.call(case).value, case.expected)

    def wrong(self, case: Case) -> bool:
        got, tolerance = self.call(case).value, case.recipe.tolerance
        if case.expected is None:  # a probe, whose arguments do not fit
            return True
        return not (case.accepts(got) or same(got, case.expected, tolerance))

    def seen_twice(self, case: Case) -> list[Fault]:
        """A mistake is named only if other numbers show it too."""
        found = self.seen_in(case)
        if all(fault.mistake in (None, "exception") for fault in found):
            return found
        again = self.seen_in(case.but(seed=case.recipe.seed + 1))
        kinds = {fault.kind for fault in again}
        return distinct(
            [f if f.kind in kinds else replace(f, mistake=None) for f in found]
        )

    def find(self, case: Case) -> list[Fault]:
        if not case.args.get("lam"):
            return (
                distinct(self.locator(case).faults())
                if self.wrong(case)
                else []
            )
        plain = case.but(lam=0.0)
        found = self.seen_in(plain)
        if not (found or self.wrong(case)):
            return []
        if self.call(plain).returned and not self.call(case).returned:
            return [*found, in_penalty(case, "exception")]
        added = difference(self.call(case).value, self.call(plain).value, case)
        if added is None:
            return found or [in_penalty(case, None)]
        return distinct(self.with_penalty(case, found, added))

    def with_penalty(
        self, case: Case, found: list[Fault], added: Array
    ) -> list[Fault]:
        """`found` are the faults with λ = 0, and `added` is what λ adds."""
        plain, stage = case.but(lam=0.0), penalty_stage(case)
        strength = case.recipe.lam / case.recipe.m
        if stage.rule is method.PENALTY:
            strength /= 2
        ids = mistakes_in(added / strength, stage, case.values, case)
        if ids == [] or (found and self.scaled_alike(case, plain)):
            return found
        if found and self.penalises_without_lambda(plain):
            mistake = None if added.any() else "lambda-ignored"
            return [in_penalty(plain, mistake)]
        if not added.any():  # lam // m is 0 too, until λ is as large as m
            large = self.call(case.but(lam=5.0 * case.recipe.m)).value
            unused = large == self.call(plain).value
            ids = ["penalty-missing" if unused else "mean-factor"]
        # Weights or totals that are mixed up change the penalty too.
        mixed = "weighted-input", "gradient", "result", None
        spoilt = any(
            f.step in mixed and f.mistake != "mean-factor" for f in found
        )
        if (
            spoilt
            and added.any()
            and {*(ids or [])} <= {"cost-sign", "mean-factor"}
        ):
            return found
        more = [in_penalty(case, mistake) for mistake in ids or [None]]  # type: ignore[list-item]
        if not found:
            more[0].remarks["reached-data-part"] = {}
        return found + more

    def scaled_alike(self, case: Case, plain: Case) -> bool:
        """Is the whole result multiplied by one number? That is one fault."""
        first, second = (
            ratio(flattened(self.call(c).value), flattened(c.expected))
            for c in (case, plain)
        )
        return bool(first and second and isclose(first, second, rel_tol=1e-6))

    def penalises_without_lambda(self, plain: Case) -> bool:
        """Is the result off by an amount that depends on the weights alone?"""

        def extra(case: Case) -> Array | None:
            return difference(self.call(case).value, case.expected, case)

        first = extra(plain)
        if first is None or not same(extra(plain.but(mirrored=True)), first):
            return False
        return not same(extra(plain.but(seed=plain.recipe.seed + 1)), first)

    def findings(self, found: list[Fault]) -> list[Finding]:
        """Each fault with its lines, and with a call that shows it."""
        with np.errstate(all="ignore"):
            return [self.finding(fault, fault is found[0]) for fault in found]

    def smallest(self, case: Case) -> Case:
        """A case small enough to read, if the result is wrong there too."""
        usual = case.recipe.layers == case.exercise.typical.layers
        if usual and self.call(case).returned and not case.recipe.change:
            for m in TINY.m, 5:
                tiny = case.but(layers=TINY.layers, m=m, decimals=TINY.decimals)
                alike = self.broken(tiny) == self.broken(case)
                if alike and self.call(tiny).returned and self.wrong(tiny):
                    return tiny
        return case

    def finding(self, fault: Fault, first: bool) -> Finding:
        case, stage, outcome = fault.case, fault.stage, self.call(fault.case)
        locator = self.locator(
            case.but(lam=0.0) if "lam" in case.args else case
        )
        places, remarks = locator.places(fault, outcome), fault.remarks
        of_lambda = fault.step == "penalty" and "lam" in case.args
        if first and outcome.returned and not of_lambda:
            remarks = locator.reached(stage) | remarks
        case = self.smallest(case)
        equation = stage.rule.equation if stage else None
        return Finding(
            fault.step,
            stage.layer if stage else None,
            fault.mistake,
            places,
            case.exercise.function if of_lambda else equation,
            Example(case.args, self.call(case), case.expected),
            outcome.crash if fault.raised else None,
            remarks,
        )


def penalty_stage(case: Case) -> method.Stage:
    gradients = isinstance(case.expected, list)
    return method.DECAYS if gradients else method.PENALTIES


def in_penalty(case: Case, mistake: str | None) -> Fault:
    return Fault(
        case, penalty_stage(case), mistake, raised=mistake == "exception"
    )


def difference(got: Any, before: Any, case: Case) -> Array | None:
    """`got` minus `before`, as one flat array, if both have the right shape."""
    if not all(well_shaped(value, case.expected) for value in (got, before)):
        return None
    gap = flattened(got) - flattened(before)
    return gap if np.isfinite(gap).all() else None


def distinct(found: list[Fault]) -> list[Fault]:
    """One mistake in several layers is one fault."""
    return [
        f
        for n, f in enumerate(found)
        if f.kind not in [g.kind for g in found[:n]]
    ]
