"""What a function did under one convention, and how far that got."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..faults.evidence import Evidence, among
from ..faults.paths import Path, PathSearch, options
from ..grading import method
from ..grading.cases import Recipe, network
from ..grading.exercises import listed
from ..grading.matching import same
from ..running.outcome import Outcome
from . import course
from .conventions import Convention
from .course import case_for
from .functions import LOGS, Function
from .readings import Reading, arrays_in, readings

# Whatever a function with this name returns, it is meant to be the labels.
PREDICT = "(nn_?)?predict(ion)?(_?nn)?"


@dataclass
class Trial:
    function: Function
    convention: Convention
    recipe: Recipe
    outcome: Outcome

    @cached_property
    def results(self) -> dict[str, Reading]:
        """For each role: a right reading if there is one, or else the last."""
        if not self.outcome.returned:
            return {}
        found = readings(self.outcome.value, self.convention, self.recipe)
        if self.function.uses(LOGS):  # it may return the terms of the loss
            found = [
                r for r in found if r.role != "hypothesis" or self.is_right(r)
            ]
        else:
            found = [r for r in found if r.role != "cost"]
        if not any(r.role == "cost" for r in found):  # weights may be passed on
            theta = network(self.recipe).thetas[0]
            found = [
                r
                for r in found
                if r.role != "gradients" or not same(r.value[0], theta)
            ]
        if self.convention.takes("y"):  # whole numbers may be hits or misses
            found = [
                r for r in found if r.role != "predict" or self.is_right(r)
            ]
        elif not found and re.fullmatch(PREDICT, self.function.name.lower()):
            blocks = list(arrays_in(self.outcome.value[0]))
            if len(blocks) == 1:
                found = [Reading("predict", blocks[0].squeeze())]
        found.sort(
            key=lambda r: (self.is_right(r), r.form in ("", "predicts-from-1"))
        )
        return {reading.role: reading for reading in found}

    def is_right(self, reading: Reading) -> bool:
        return same(reading.value, case_for(reading.role, self.recipe).expected)

    @property
    def right(self) -> bool:
        if self.results:
            return all(map(self.is_right, self.results.values()))
        # It may return the accuracy, or only print it.
        finished = self.outcome.returned and self.has_forward_pass
        return finished and shows_accuracy(self.outcome, course.RIGHT)

    def outcome_as(self, role: str) -> Outcome:
        """The outcome, as if the function were that exercise."""
        reading = self.results.get(role)
        value = listed(reading.value) if reading else None
        return replace(self.outcome, value=value)

    @cached_property
    def role(self) -> str:
        """The role that says the most about the function."""
        roles = "gradients", "cost", "hypothesis", "predict"
        return next((r for r in roles if r in self.results), "gradients")

    @cached_property
    def path(self) -> Path:
        case = case_for(self.role, self.recipe)
        evidence = Evidence(self.outcome_as(self.role), ())
        if not among(first_numbers(self.recipe), evidence.pool).any():
            return Path(case.values)  # most conventions end here, and quickly
        return PathSearch(case, evidence).best()

    @property
    def started(self) -> bool:
        """Did it work out the first layer, rightly or with a known mistake?"""
        return self.path.reached >= 0

    @property
    def has_forward_pass(self) -> bool:
        """Did the weights and the examples reach the output as they should?"""
        wrong = (stage.rule is method.SUM for stage, _ in self.path.mistakes)
        return self.path.reached >= course.Z3 and not any(wrong)

    @property
    def has_unread_part(self) -> bool:
        """Beside the cost, is there a large array that could be a gradient?"""
        if self.role != "cost":
            return False
        return any(
            block.size > 9000 and block.any() and block.shape[0] != course.M
            for block in arrays_in(self.outcome.value[0])
        )

    @cached_property
    def merit(self) -> tuple[int, ...]:
        """How far it got. Before the first stage, the trace's length tells."""
        path, returned = self.path, self.outcome.returned
        mistakes = len(path.mistakes) + sum(map(len, path.results.values()))
        return (
            self.started and returned,
            self.has_forward_pass,
            len(self.results),  # a wrong form of y can spoil a part's shape
            self.right,
            sum(map(self.is_right, self.results.values())),
            len(path.results),
            path.reached,
            -mistakes,
            0 if returned else len(self.outcome.trace),
        )


@cache
def first_numbers(recipe: Recipe) -> list[float]:
    """Any forward pass, right or wrong, has one of these numbers."""
    case = case_for("hypothesis", recipe)
    found = [z.item(0) for _, z in options(method.forward(2)[0], case.values)]
    return [*found, *(-z for z in found), case.expected.item(0)]


def shows_accuracy(outcome: Outcome, hits: int) -> bool:
    """Is the accuracy for this many hits among the values, or in the prints?"""
    forms = hits / course.M, 100 * hits / course.M
    single = [row[0] for _, row in outcome.trace if len(row) == 1]
    if np.isclose(np.c_[single], forms, rtol=1e-12, atol=0).any():
        return True
    for text in re.findall(r"\d\d\.\d+|0\.\d\d+", outcome.printed):
        decimals = min(len(text.partition(".")[2]), 10)
        if round(float(text), 10) in (round(form, decimals) for form in forms):
            return True
    return False
