"""Name a wrong answer's mistake from its behaviour, or decline to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .cases import FAMILIAR, PROBES, Case, Recipe
from .matching import misshapen, same
from .mistakes import WRONG
from .model import Model
from .sandbox.parent import Outcome


@dataclass
class Trial:
    """What a learner's function did on one case."""

    case: Case
    outcome: Outcome

    @property
    def returned(self) -> bool:
        return not (self.outcome.error or self.outcome.stop)

    @cached_property
    def right(self) -> bool:
        expected = self.case.expected
        if expected is None or not self.returned:
            return False
        return same(self.outcome.value, expected)

    @property
    def broken(self) -> bool:
        """It raised, or gave the wrong shape."""
        value, expected = self.outcome.value, self.case.expected
        return not self.returned or bool(misshapen(value, expected))

    @property
    def passed(self) -> bool:
        return self.right and not self.outcome.changed


Probe = Callable[[list[Recipe]], list[Trial]]  # tries the function on more


def diagnose(trials: list[Trial], probe: Probe) -> tuple[str | None, Trial]:
    """The mistake, if it is sure, and the trial that shows it best."""
    failed = [trial for trial in trials if not trial.passed]
    for trial in failed:
        if trial.outcome.stop:
            return trial.outcome.mistake, trial
    for trial in failed:
        if trial.returned and trial.outcome.value is None:
            return "returns-none", trial
        if trial.outcome.changed:
            return "input-changed", trial
    first = failed[0]
    probes = probe(PROBES)
    mistake = (
        matching_mistake(trials + probes)
        or needs_every_class(trials)
        or needs_one_size(trials, probe)
    )
    if mistake:
        return mistake, first
    if first.broken:
        return "wrong-shape" if first.returned else "exception", first
    return None, first


def matching_mistake(trials: list[Trial]) -> str | None:
    returned = [trial for trial in trials if trial.returned]
    returned.sort(key=lambda trial: trial.right)  # to rule models out early
    if sum(not trial.right for trial in returned) < 2:
        return None
    with np.errstate(all="ignore"):
        found = (name for name, model in WRONG if explains(model, returned))
        return next(found, None)


def explains(model: Model, trials: list[Trial]) -> bool:
    """Does it give the same wrong numbers twice or more, and never others?

    Spellings of one mistake differ in which sizes make them raise, so a case
    on which the model raises only casts doubt.
    """
    evidence = doubt = 0
    for trial in trials:
        fair = trial.case.expected is not None
        try:
            wrong = trial.case.run(model)
        except (ValueError, IndexError, TypeError, ZeroDivisionError):
            doubt += fair and not trial.right
            if doubt > 3:
                return False
            continue
        if same(trial.outcome.value, wrong):
            numbers = wrong[0] if isinstance(wrong, list) else wrong
            evidence += not trial.right and bool(np.isfinite(numbers).any())
        elif fair:
            return False
    return evidence >= 2 and evidence > doubt


def needs_every_class(trials: list[Trial]) -> str | None:
    failed = {trial.case.recipe.kind for trial in trials if not trial.right}
    labelled = "lam" in trials[0].case.args
    if labelled and failed - {"one example"} == {"lacks classes"}:
        return "classes-from-labels"
    return None


def sizes(trial: Trial) -> set[tuple[str, int]]:
    layers, args = trial.case.recipe.layers, trial.case.args
    found = {("m", trial.case.recipe.m)}
    if "theta" in args or "thetas" in args:
        found |= {("inputs", layers[0]), ("units", layers[1])}
    if "thetas" in args:
        found |= {("depth", len(layers)), ("K", layers[-1])}
    return found


def needs_one_size(trials: list[Trial], probe: Probe) -> str | None:
    """Is it right exactly when some size has one particular value?"""
    if trials[0].case.function == "sigmoid":
        return None

    def typical(trials: list[Trial]) -> list[Trial]:
        return [
            t for t in trials if t.right and t.case.recipe.kind == "typical"
        ]

    # Many slips vanish at some size, such as two classes. A width or a count
    # written into the code also breaks the shapes at the others.
    breaks = any(trial.broken for trial in trials)
    right = typical(trials) or typical(probe(FAMILIAR) if breaks else [])
    if not right:
        return None
    shared = set.intersection(*map(sizes, right))
    if not breaks:
        shared = {(name, size) for name, size in shared if name == "depth"}
    if any(shared <= sizes(trial) for trial in trials if not trial.right):
        return None
    again = [replace(right[0].case.recipe, seed=seed) for seed in (3, 4)]
    return "fixed-size" if len(typical(probe(again))) == 2 else None
