"""Find every fault in a wrong answer, by changing one thing at a time.

A typical case comes first. Other sizes, labels and depths then show the
faults that it cannot.
"""

import re
from dataclasses import replace

from ..grading import cases
from ..grading.cases import PROBES, TINY
from ..grading.questions import Case, case
from .evidence import Evidence
from .faults import Faults, distinct
from .findings import Finding, failing_spot

# Mistakes that raise an error, or give a wrong shape, on most inputs.
BREAKING = "transpose", "elementwise-product", "bias-missing", "label-offset"


def examine(
    faults: Faults, typical: Case, failed: Case, code: str
) -> list[Finding]:
    """`failed` is the first case that cost the mark."""
    base = typical
    if faults.broken(typical):
        sizes = likely_sizes(typical, code)
        base = next((c for c in sizes if needs_its_size(faults, c)), typical)
    found = shown_small(faults, base)
    if faults.broken(base):
        return named_by_probes(faults, base, found)
    found = found + with_fewer_classes(faults, base)
    found.sort(key=lambda finding: finding.step == "penalty")
    if base is not typical:
        layers = "-".join(map(str, base.recipe.layers))
        remark = {"works-on": {"layers": layers, "m": base.recipe.m}}
        found.append(replace(fixed_size(faults, typical), remarks=remark))
    elif "thetas" in base.args:
        found += at_other_depths(faults, base)
    return found or on_special_numbers(faults, failed)


def shown_small(faults: Faults, base: Case) -> list[Finding]:
    """The faults of `base`, on a tiny network if that shows the same ones."""
    found = faults.confirmed(base)
    if not found:
        return []
    tiny = base.but(layers=TINY.layers, m=TINY.m, decimals=TINY.decimals)
    small = faults.of(tiny)
    same_faults = [f.kind for f in small] == [f.kind for f in found]
    return small if same_faults else found


def likely_sizes(typical: Case, code: str) -> list[Case]:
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
    if faults.broken(case):
        return False
    layers, m = case.recipe.layers, case.recipe.m
    if len(layers) > 3:
        larger = case.but(layers=(*layers, layers[-1] + 1))
    else:
        larger = case.but(layers=tuple(size + 1 for size in layers), m=m + 1)
    return faults.broken(larger) or bool(faults.new_in(larger, case))


def fixed_size(faults: Faults, failing: Case) -> Finding:
    example = faults.example(failing)
    spot = failing_spot(example.outcome)
    return Finding(mistake="fixed-size", spot=spot, example=example)


def with_fewer_classes(faults: Faults, base: Case) -> list[Finding]:
    if "lam" not in base.args:
        return []
    no_penalty = base.but(lam=0.0)
    lacking = no_penalty.but(change=cases.few_classes)
    if not faults.broken(lacking):
        if faults.of(no_penalty):  # known faults may only look different here
            return []
        if not faults.of(lacking):
            return []
    spot = Evidence(faults.call(no_penalty), faults.trusted).line_with_labels()
    finding = Finding("target", None, "classes-from-labels", spot, "target")
    return [replace(finding, example=faults.example(lacking))]


def at_other_depths(faults: Faults, base: Case) -> list[Finding]:
    n, s, K = base.recipe.layers
    deep, flat = base.but(layers=(n, s, s - 1, K)), base.but(layers=(n, K))
    if faults.broken(flat) and (
        faults.broken(deep) or faults.new_in(deep, base)
    ):
        return [replace(fixed_size(faults, flat), remarks={"two-thetas": {}})]
    if faults.of(base):
        return []
    for other in deep, flat:
        if found := faults.confirmed(other):
            found[0].remarks["depth"] = {"count": len(other.args["thetas"])}
            return found
    return []


def named_by_probes(
    faults: Faults, base: Case, found: list[Finding]
) -> list[Finding]:
    """Name the mistake behind an error or a wrong shape, if a probe can."""
    vague = next(
        (f for f in found if f.mistake in ("exception", "wrong-shape")), None
    )
    if vague is None:
        return found
    for recipe in PROBES:
        probe = case(base.exercise, base.engine, replace(recipe, lam=0.0))
        if not faults.call(probe).returned:
            continue
        for cause in faults.confirmed(probe):
            if cause.mistake in BREAKING and vague.step in (None, cause.step):
                vague.step, vague.mistake = cause.kind
                vague.equation = cause.equation
                return distinct(found)
    return found


def on_special_numbers(faults: Faults, failed: Case) -> list[Finding]:
    """For an answer that is right on typical numbers, but not on these."""
    found = faults.confirmed(failed)
    if not found:
        return []
    if failed.recipe.tolerance:  # huge numbers make many mistakes look alike
        found = [replace(found[0], mistake=None, remarks={"large-z": {}})]
    if failed.recipe.change:
        found[0].remarks[failed.recipe.change.__name__] = {}
    return found
