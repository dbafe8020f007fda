"""Find the path through the stages that the learner's code took.

At each stage the path follows the right rule, or a wrong one whose value the
code made. A mistake counts only if a later value was made from it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading.matching import as_array, parts, ratio, same
from ..grading.method import SIGMOID, Stage, Values
from ..grading.questions import Case
from .evidence import Evidence, among, pool_of
from .mistakes import WRONG, mistakes_in_factor

Option = tuple[str | None, Array]  # a mistake, or None, and the value it gives


@dataclass(frozen=True)
class Path:
    values: Values
    mistakes: tuple[tuple[Stage, str], ...] = ()
    reached: int = -1  # the last stage that is known to have been done
    signs: int = 0  # how many of its values turned up with the same sign
    # Its last mistake left no new numbers, so only right rules may follow it.
    guessing: bool = False
    # The parts of the result that it gives, with the mistakes in their stages.
    results: dict[Stage, list[str]] = field(default_factory=dict)


def options(
    stage: Stage, values: Values, wrong: bool = True
) -> Iterator[Option]:
    """The right value, then each wrong one. Rules that cannot run give none."""
    given = [values[name] for name in stage.uses]
    rules: list[tuple[str | None, Any]] = [(None, stage.rule.right)]
    if wrong:
        rules += WRONG[stage.rule]
    for mistake, rule in rules:
        try:
            value = np.asarray(rule(*given), float)
        except (ValueError, IndexError):
            continue
        if value.size and isfinite(value.sum()):
            yield mistake, value


def mistakes_in(
    got: Array, end: Stage, values: Values, case: Case, wrong: bool = True
) -> list[str] | None:
    """The fewest mistakes that make a stage give `got`, or None if none do."""
    found = []
    for mistake, value in options(end, values, wrong):
        # A single 0 or 1 from the sigmoid could come from anything.
        luck = (
            mistake and end.rule is SIGMOID and got.size == 1 and got % 1 == 0
        )
        if value.size != got.size or luck:
            continue
        if got.ndim < value.ndim:  # the scalar engine has one example
            value = value.squeeze()
        more: list[str] | None = [] if same(got, value) else None
        if case.exercise.factors:
            more = mistakes_in_factor(ratio(got, value), case.recipe)
        if more == [] and not mistake:
            return []
        if more is not None:
            found.append([mistake, *more] if mistake else more)
    return min(found, key=len, default=None)


def right_value(stage: Stage, values: Values) -> Array:
    """It is empty if the shapes of `values` do not fit the rule."""
    found = (value for _, value in options(stage, values, wrong=False))
    return next(found, np.empty((0, 1)))


def is_new(value: Array, *older: Any) -> bool:
    """Whole numbers, or numbers from `older` values, prove nothing."""
    first = value[:, 0]
    return not (among(first, pool_of(*older)) | (first % 1 == 0)).all()


class PathSearch:
    def __init__(self, case: Case, evidence: Evidence) -> None:
        self.case, self.evidence = case, evidence
        self.chain, self.ends = case.exercise.stages(len(case.recipe.layers))
        self.index = {stage.makes: n for n, stage in enumerate(self.chain)}
        shape = list(self.ends) if isinstance(case.expected, list) else None
        self.returned = [got for got, _ in parts(evidence.outcome.value, shape)]
        self.arrays = dict(zip(self.ends, map(as_array, self.returned)))
        self.right = self.continued(case.values)

    def continued(self, values: Values) -> Values:
        """`values`, and what the right rules make of them from there on."""
        values = dict(values)
        for stage in self.chain + self.ends:
            if stage.makes not in values:
                values[stage.makes] = right_value(stage, values)
        return values

    def best(self) -> Path:
        """It explains the most, with the fewest mistakes."""

        def merit(path: Path) -> tuple[int, int, int, int]:
            on_the_way = {
                (stage.rule, mistake) for stage, mistake in path.mistakes
            }
            count = len(on_the_way) + len(set().union(*path.results.values()))
            return len(path.results), path.reached, -count, path.signs

        start = Path(self.case.values)
        return max(filter(self.proven, self.walk(start, 0)), key=merit)

    def walk(self, path: Path, index: int) -> Iterator[Path]:
        """Every path that starts with this one, which has `index` stages."""
        path = self.with_results(path, index)
        yield path
        if index == len(self.chain):
            return
        stage = self.chain[index]
        for mistake, value in options(stage, path.values, not path.guessing):
            if longer := self.extended(path, stage, mistake, value):
                yield from self.walk(longer, index + 1)

    def extended(
        self, path: Path, stage: Stage, mistake: str | None, value: Array
    ) -> Path | None:
        """The path with one more stage, or None if the trace rules that out."""
        sign = self.evidence.sign_of(value)
        if mistake:  # a wrong h must turn up, though the right one need not
            must_show = stage.stored or stage.rule is SIGMOID
        else:  # a right function that stands in for theirs hides its values
            must_show = stage.stored and bool(path.mistakes)
        if must_show and not sign:
            return None
        older = [path.values[name] for name in stage.uses]
        if mistake or path.mistakes:  # such as right numbers in another layout
            older.append(self.right[stage.makes])
        new = bool(sign) and is_new(value, *older)
        mistakes = path.mistakes
        if mistake:
            mistakes += ((stage, mistake),)
        return Path(
            values=path.values | {stage.makes: value},
            mistakes=mistakes,
            reached=self.index[stage.makes] if new else path.reached,
            signs=path.signs + 1 if new and sign > 0 else path.signs,
            guessing=not new and (path.guessing or bool(mistake)),
            results=path.results,
        )

    def with_results(self, path: Path, index: int) -> Path:
        """A part of the result that matches proves the stages before it."""
        for end in self.ends:
            last = max(self.index.get(name, -1) for name in end.uses)
            if last == index - 1:
                found = self.last_mistakes(end, path)
                if found is not None:
                    results = path.results | {end: found}
                    path = replace(path, results=results, reached=last)
        return path

    def last_mistakes(self, end: Stage, path: Path) -> list[str] | None:
        """The mistakes that give the returned value, or None if none do."""
        if (got := self.arrays[end]) is None:
            return None
        if path.mistakes and got.size > 2 and got.min() == got.max():
            return None  # many mistakes give every example the same label
        return mistakes_in(got, end, path.values, self.case, not path.guessing)

    def proven(self, path: Path) -> bool:
        """Was a later value made from each of its mistakes?"""
        used = {name for end in path.results for name in end.uses}
        return all(
            self.index[stage.makes] < path.reached or stage.makes in used
            for stage, _ in path.mistakes
        )
