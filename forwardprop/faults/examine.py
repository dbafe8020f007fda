"""Find every fault in a wrong answer, by changing one thing at a time.

A typical case comes first. Other sizes, labels and depths then show the
faults that it cannot.
"""

import re
from dataclasses import replace

from ..grading import cases, method
from ..grading.questions import Case, case
from .faults import Faults, distinct
from .findings import Finding
from .locate import Fault

# Mistakes that raise an error, or give a wrong shape, on most inputs.
BREAKING = "transpose", "elementwise-product", "bias-missing", "label-offset"


def examine(
    faults: Faults, typical: Case, failed: Case, code: str
) -> list[Finding]:
    """`failed` is the first case that cost the mark."""
    base = typical
    if faults.broken(typical):
        sizes = written_sizes(typical, code)
        base = next((c for c in sizes if needs_its_size(faults, c)), typical)
    found = faults.seen_twice(base)
    if faults.broken(base):
        return faults.findings(named_by_probes(faults, base, found))
    found = found + with_fewer_classes(faults, base)
    found.sort(key=lambda fault: fault.step == "penalty")
    if base is not typical:
        layers = "-".join(map(str, base.recipe.layers))
        remark = {"works-on": {"layers": layers, "m": base.recipe.m}}
        found.append(Fault(typical, None, "fixed-size", remark, raised=True))
    elif "X" in base.args:
        found += at_other_depths(faults, base)
    return faults.findings(found or on_special_numbers(faults, failed))


def written_sizes(typical: Case, code: str) -> list[Case]:
    """Sizes that might be written into the code, starting with the course's."""

    def written(size: int, otherwise: int) -> int:
        in_code = re.search(rf"\b({size}|{size + 1})\b", code)
        return size if in_code else otherwise

    n, s, K = typical.recipe.layers
    course = written(400, n), written(25, s), written(10, K)
    sizes = [(course, 13), (course, written(5000, 13))]
    sizes += [((3, 5, 7), 9), ((5, 3, 7), 9), ((7, 5, 3), 10), ((3, 3, 2), 5)]
    sizes_and_depths = [*sizes, ((n, s, 5, K), 9), ((n, s, 5, 3, K), 9)]
    return [typical.but(layers=layers, m=m) for layers, m in sizes_and_depths]


def needs_its_size(faults: Faults, case: Case) -> bool:
    """Does the code run on this case, and do worse on a slightly larger one?"""
    layers, m = case.recipe.layers, case.recipe.m
    larger = case.but(layers=tuple(size + 1 for size in layers), m=m + 1)
    if len(layers) > 3:
        larger = case.but(layers=(*layers, layers[-1] + 1))
    return not faults.broken(case) and is_worse(faults, larger, case)


def is_worse(faults: Faults, case: Case, base: Case) -> bool:
    """Does `case` break the code, or show a fault that `base` does not?"""
    known = {fault.kind for fault in faults.seen_in(base)}
    return faults.broken(case) or any(
        not known & {f.kind, (f.step, None)} for f in faults.seen_in(case)
    )


def with_fewer_classes(faults: Faults, base: Case) -> list[Fault]:
    if "lam" not in base.args:
        return []
    plain = base.but(lam=0.0)
    lacking = plain.but(change=cases.few_classes)
    only_there = faults.wrong(lacking) and not faults.wrong(plain)
    if not (faults.broken(lacking) or only_there):
        return []
    return [Fault(lacking, method.TARGETS, "classes-from-labels", raised=True)]


def at_other_depths(faults: Faults, base: Case) -> list[Fault]:
    n, s, K = base.recipe.layers
    deep, flat = base.but(layers=(n, s, s - 1, K)), base.but(layers=(n, K))
    if faults.broken(flat) and is_worse(faults, deep, base):
        return [Fault(flat, None, "fixed-size", {"two-thetas": {}}, True)]
    for other in [] if faults.seen_in(base) else [deep, flat]:
        if found := faults.seen_twice(other):
            found[0].remarks["depth"] = {"count": len(other.args["thetas"])}
            return found
    return []


def named_by_probes(
    faults: Faults, base: Case, found: list[Fault]
) -> list[Fault]:
    """Name the mistake behind an error or a wrong shape, if a probe can."""
    if not found or found[-1].mistake not in ("exception", "wrong-shape"):
        return found
    *others, vague = found
    for recipe in cases.PROBES:
        probe = case(base.exercise, base.engine, replace(recipe, lam=0.0))
        for cause in (
            faults.seen_twice(probe) if faults.call(probe).returned else []
        ):
            if cause.mistake in BREAKING and vague.step in (None, cause.step):
                named = replace(vague, stage=cause.stage, mistake=cause.mistake)
                return distinct(
                    [*others, replace(named, remarks={"probe": {}})]
                )
    return found


def on_special_numbers(faults: Faults, failed: Case) -> list[Fault]:
    """For an answer that is right on typical numbers, but not on these."""
    found = faults.seen_twice(failed)
    if found and failed.recipe.tolerance:  # many mistakes look alike there
        found = [replace(found[0], mistake=None, remarks={"large-z": {}})]
    if found and failed.recipe.change:
        found[0].remarks[failed.recipe.change.__name__] = {}
    return found
