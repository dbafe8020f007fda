"""Find every fault in a wrong answer, by changing one thing at a time.

A typical case comes first. λ = 0 gives its data part, and the difference from
that gives its penalty. Other sizes, labels and depths then show the faults that
it cannot.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import cases, method, networks
from ..grading.cases import Case
from ..grading.cases import case as new_case
from ..grading.exercises import STEPS
from ..grading.matching import flattened, same, well_shaped
from ..running.outcome import Outcome
from .findings import Example, Finding
from .locate import Fault, Locator
from .paths import mistakes_in
from .suspects import Suspects

# Mistakes that raise an error, or give a wrong shape, on most inputs.
BREAKING = "transpose", "elementwise-product", "bias-missing", "label-offset"
# Any fault in the data part can make the penalty seem to have one of these.
FACTORS = "cost-sign", "mean-factor"


class Examiner:
    def __init__(
        self, call: Callable[..., Outcome], trusted: Collection[str]
    ) -> None:
        """`call` traces the answer. `trusted` functions have already passed."""
        self.trusted = trusted
        # These three are functions of a case, and remember their results.
        self.call = cache(call)
        self.locator = cache(lambda case: Locator(case, self.call(case)))
        self.faults = cache(self.search)

    def result(self, case: Case) -> Any:
        """This is much quicker than a call that keeps its trace."""
        return self.call(case, brief=True).value

    def suspects(self, case: Case) -> Suspects:
        return Suspects(self.call(case), self.trusted)

    def broken(self, case: Case) -> bool:
        """Does the answer raise an error, or give the wrong shape?"""
        return not well_shaped(self.result(case), case.expected)

    def wrong(self, case: Case) -> bool:
        got, right = self.result(case), case.expected
        if right is None or case.recipe.tolerance:
            return right is None or not same(got, right, case.recipe.tolerance)
        return not case.accepts(got)

    @np.errstate(all="ignore")
    def findings(self, typical: Case, failed: Case, code: str) -> list[Finding]:
        """`failed` is the first case that cost the mark."""
        sizes = written_sizes(typical, code) if self.broken(typical) else []
        # The typical case, or one with the sizes that the code was written for.
        base = next(filter(self.needs_its_size, sizes), typical)
        found = self.confirmed(base)
        if self.broken(base):
            return self.with_lines(self.named_by_probes(base, found))
        if "lam" in base.args:
            found = self.with_fewer_classes(base.but(lam=0.0)) + found
        if base is not typical:
            layers = "-".join(map(str, base.recipe.layers))
            remarks = {"works-on": {"layers": layers, "m": base.recipe.m}}
            found.append(
                Fault(typical, None, "fixed-size", remarks, raised=True)
            )
        elif "X" in base.args:
            found += self.at_other_depths(base)
        return self.with_lines(found or self.on_special_numbers(failed))

    def search(self, case: Case) -> list[Fault]:
        """The faults with λ = 0, and then those in what λ adds."""
        if not case.args.get("lam"):
            return self.locator(case).faults() if self.wrong(case) else []
        plain = case.but(lam=0.0)
        found = self.faults(plain)
        is_cost = not isinstance(case.expected, list)
        stage = method.PENALTIES if is_cost else method.DECAYS
        if self.broken(plain):
            return found
        if not self.wrong(case):  # so only λ = 0 is handled badly, if anything
            return [Fault(plain, stage)] if found else []
        if self.broken(case):
            return [*found, Fault(case, stage, "exception", raised=True)]
        data = flattened(self.call(plain).value)
        added = flattened(self.call(case).value) - data
        share = (0.5 if is_cost else 1) / case.recipe.m

        def mistakes(penalty: Array) -> list[str] | None:
            return mistakes_in(penalty / share, stage, method.given(case), case)

        ids = mistakes(added / case.recipe.lam)
        if not added.any():
            if found and mistakes(data - flattened(plain.expected)) is not None:
                return [Fault(plain, stage, "lambda-ignored")]
            large = case.but(lam=5.0 * case.recipe.m)  # lam // m is not 0 here
            unused = self.call(large).value == self.call(plain).value
            ids = ["penalty-missing" if unused else "mean-factor"]
        if found:
            named = [each for each in ids or [] if each not in FACTORS]
            return found + [Fault(case, stage, each) for each in named]
        unnamed = Fault(case, stage, None, {"reached-data-part": {}})
        return [unnamed._replace(mistake=each) for each in ids or []] or [
            unnamed
        ]

    def confirmed(self, case: Case) -> list[Fault]:
        """A mistake is named only if other numbers show it too."""
        found = self.faults(case)
        if all(fault.mistake in (None, "exception") for fault in found):
            return list(found)
        again = self.faults(case.but(seed=case.recipe.seed + 1))
        kinds = {fault.kind for fault in again}
        return [
            f if f.kind in kinds else f._replace(mistake=None) for f in found
        ]

    def is_worse(self, case: Case, base: Case) -> bool:
        """Does `case` break the code, or show a fault that `base` does not?"""
        known = {fault.kind[0] for fault in self.faults(base)}
        return self.broken(case) or any(
            fault.kind[0] not in known for fault in self.faults(case)
        )

    def needs_its_size(self, case: Case) -> bool:
        """Does the code run on this case, and do worse on a larger one?"""
        layers, m = case.recipe.layers, case.recipe.m
        larger = case.but(layers=tuple(size + 1 for size in layers), m=m + 1)
        if len(layers) > 3:
            larger = case.but(layers=(*layers, layers[-1] + 1))
        again = case.but(seed=case.recipe.seed + 1)  # once could be luck
        runs = not (self.broken(case) or self.broken(again))
        return runs and self.is_worse(larger, case)

    def with_fewer_classes(self, plain: Case) -> list[Fault]:
        lacking = plain.but(change=networks.few_classes)
        only_there = self.wrong(lacking) and not self.wrong(plain)
        fault = Fault(
            lacking, method.TARGETS, "classes-from-labels", raised=True
        )
        return [fault] if only_there or self.broken(lacking) else []

    def at_other_depths(self, base: Case) -> list[Fault]:
        n, s, K = base.recipe.layers
        deep, flat = base.but(layers=(n, s, s - 1, K)), base.but(layers=(n, K))
        if self.broken(flat) and self.is_worse(deep, base):
            fault = Fault(flat, None, "fixed-size", {"two-thetas": {}})
            return [fault._replace(raised=True)]
        if self.faults(base):
            return []
        found = self.confirmed(deep) or self.confirmed(flat)
        return [fault._replace(remarks={"depth": {}}) for fault in found]

    def named_by_probes(self, base: Case, found: list[Fault]) -> list[Fault]:
        """Name the mistake behind an error or a wrong shape, if a probe can."""
        *others, vague = found
        if vague.mistake not in ("exception", "wrong-shape"):
            return found
        for recipe in method.PROBES:
            if recipe.change and base.function in [*STEPS, "sigmoid"]:
                continue
            probe = new_case(
                base.function, base.engine, replace(recipe, lam=0.0)
            )
            has_shape = probe.expected is not None  # not without a bias column
            if self.result(probe) is None or (has_shape and self.broken(probe)):
                continue
            for fault in self.confirmed(probe):
                if fault.mistake in BREAKING:
                    remarks = {"probe": dict[str, int]()}
                    named = fault._replace(
                        case=base, remarks=remarks, raised=True
                    )
                    return [*others, named]
        return found

    def on_special_numbers(self, failed: Case) -> list[Fault]:
        """For an answer that is right on typical numbers, but not on these."""
        found, change = self.confirmed(failed), failed.recipe.change
        if failed.recipe.tolerance:  # many mistakes look alike there
            return [
                Fault(failed, f.stage, None, {"large-z": {}}) for f in found[:1]
            ]
        name = change.__name__ if change else ""
        return [f._replace(remarks=f.remarks | {name: {}}) for f in found]

    def with_lines(self, faults: list[Fault]) -> list[Finding]:
        """Each kind of fault once, with its lines and a call that shows it."""
        found: list[Finding] = []
        for fault in faults:
            if fault.kind in [finding.kind for finding in found]:
                continue
            case, stage = fault.case, fault.stage
            outcome, suspects = self.call(case), self.suspects(case)
            plain = case.but(lam=0.0) if "lam" in case.args else case
            locator = self.locator(plain)
            new = Finding(fault.kind[0], None, fault.mistake)
            new.places = locator.places(fault, suspects)
            new.context = suspects.around(new.places)
            new.unread = suspects.unread(new.places)
            new.example, new.remarks = self.example(case), fault.remarks
            new.crash = outcome.crash if fault.raised else None
            if stage:
                new.layer, new.equation = stage.layer, stage.rule.equation
            if new.step == "penalty":  # this equation has its factor too
                new.equation = case.function
            elif outcome.returned and not found:
                new.remarks = locator.reached(stage) | new.remarks
            found.append(new)
        return found

    def example(self, case: Case) -> Example:
        """A call that is small enough to read, if it goes wrong alike."""
        usual = case.recipe.layers == cases.SMALL.layers
        if usual and self.call(case).returned and not case.recipe.change:
            tiny = case.but(layers=cases.TINY.layers, m=3, decimals=1)
            alike = self.broken(tiny) == self.broken(case)
            if alike and self.call(tiny).returned and self.wrong(tiny):
                case = tiny
        return Example(case.args, self.call(case), case.expected)


def written_sizes(typical: Case, code: str) -> list[Case]:
    """Sizes that might be written into the code, starting with the course's."""

    def written(size: int, otherwise: int) -> int:
        found = re.search(rf"\b({size}|{size + 1})\b", code)
        return size if found else otherwise

    n, s, K = typical.recipe.layers
    course = written(400, n), written(25, s), written(10, K)
    sizes = [(course, 13), (course, written(5000, 13)), ((3, 5, 7), 9)]
    sizes += [((5, 3, 7), 9), ((7, 5, 3), 10), ((3, 3, 2), 5)]
    deeper = [((n, s, 5, K), 9), ((n, s, 5, 3, K), 9)]
    return [typical.but(layers=layers, m=m) for layers, m in [*sizes, *deeper]]
