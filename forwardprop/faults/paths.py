"""Find the path through the stages that the learner's code took.

The inputs are random, so each value on the way is like a fingerprint: if its
numbers are in the trace, the code made it, whatever its name or layout. At each
stage the path follows the right rule, or a wrong one whose value the code made.
A mistake counts only if a later value was made from it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.cases import Case
from ..grading.matching import as_array, parts, ratio, same
from ..grading.method import SIGMOID, TARGETS, Stage, Values
from ..running.outcome import Outcome
from ..running.tracing import MAX_LENGTH, VALUES
from .mistakes import WRONG, mistakes_in_factor

TRACED_EXAMPLES = 12  # a trace holds at least this many of the first examples
TOLERANCE, SMALLEST = 3e-7, 1e-12  # how far apart equal numbers may be


def among(numbers: Any, pool: Array) -> Array:
    """For each number, is it in `pool`?"""
    numbers = np.asarray(numbers, float)
    gap = TOLERANCE * abs(numbers) + SMALLEST
    nearest = pool.take(pool.searchsorted(numbers - gap), mode="clip")
    return abs(nearest - numbers) < gap


def pool_of(*values: Any) -> Array:
    """Sorted numbers, which are quick to search. It is never empty."""
    return np.sort(np.concatenate([np.nan, *values], axis=None))


@dataclass(frozen=True)
class Route:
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
) -> Iterator[tuple[str | None, Array]]:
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
        is_whole = end.rule is SIGMOID and got.size == 1 and got % 1 == 0
        if value.size != got.size or (mistake and is_whole):
            continue
        if got.ndim < value.ndim:  # the scalar engine has one example
            value = value.squeeze()
        more: list[str] | None = [] if same(got, value) else None
        if case.function in ("accuracy", "cost", "gradients"):
            more = mistakes_in_factor(ratio(got, value), case.recipe)
        if more == [] and not mistake:
            return []
        if more is not None:
            found.append([mistake, *more] if mistake else more)
    return min(found, key=len, default=None)


class RouteSearch:
    def __init__(self, case: Case, outcome: Outcome) -> None:
        self.case, self.outcome = case, outcome
        by_site: dict[int, list[float]] = defaultdict(list)
        for site, numbers in outcome.trace:
            if outcome.sites[site].kind in VALUES:
                by_site[site] += numbers
        self.pools = [pool_of(numbers) for numbers in by_site.values()]
        # All the numbers in order, and which of those pools each one is in.
        joined = np.concatenate([[np.nan], *self.pools])
        sizes, order = [1, *map(len, self.pools)], joined.argsort(kind="stable")
        self.pool = joined[order]
        self.pool_of_each = np.repeat(np.arange(-1, len(self.pools)), sizes)[
            order
        ]
        self.chain, self.ends = method.stages(
            case.function, len(case.recipe.layers)
        )
        self.index = {stage.makes: n for n, stage in enumerate(self.chain)}
        shape = list(self.ends) if isinstance(case.expected, list) else None
        returned = [as_array(got) for got, _ in parts(outcome.value, shape)]
        self.arrays = dict(zip(self.ends, returned))
        self.right = self.continued(method.given(case))

    def sign_of(self, value: Array) -> int:
        """1 if one expression gave the value, -1 for its negative, else 0.

        Code may carry a minus sign or the 1/m from an early stage onwards.
        Code that raised an error may have done only the first example.
        """
        examples = TRACED_EXAMPLES if self.outcome.returned else 1
        shown, m = value[:MAX_LENGTH, :examples], value.shape[1]
        for scale in (1, -1, 1 / m, -1 / m) if shown.size else ():
            # Most values are ruled out by one number, which is much quicker.
            last = scale * shown.item(-1)
            gap = TOLERANCE * abs(last) + SMALLEST
            start, end = self.pool.searchsorted((last - gap, last + gap))
            for number in set(self.pool_of_each[start:end].tolist()):
                if among(scale * shown, self.pools[number]).all():
                    return 1 if scale > 0 else -1
        return 0

    def continued(self, values: Values) -> Values:
        """`values`, and what the right rules make of them from there on."""
        values = dict(values)
        for stage in self.chain + self.ends:
            right = (value for _, value in options(stage, values, wrong=False))
            if stage.makes not in values:  # empty, if the shapes do not fit
                values[stage.makes] = next(right, np.empty((0, 1)))
        return values

    def best(self) -> Route:
        """It explains the most, with the fewest mistakes."""

        def merit(path: Route) -> tuple[int, int, int, int]:
            on_the_way = {
                (stage.rule, mistake) for stage, mistake in path.mistakes
            }
            count = len(on_the_way) + len(set().union(*path.results.values()))
            return len(path.results), path.reached, -count, path.signs

        start = Route(method.given(self.case))
        return max(filter(self.proven, self.walk(start, 0)), key=merit)

    def walk(self, path: Route, index: int) -> Iterator[Route]:
        """Every path that starts with this one, which has `index` stages."""
        path = self.with_results(path, index)
        yield path
        if index == len(self.chain):
            return
        stage = self.chain[index]
        # After a crash, one example may be all there is, and one example's 0s
        # and 1s fit too many wrong targets.
        is_open = self.outcome.returned or stage is not TARGETS
        wrong = is_open and not path.guessing
        for mistake, value in options(stage, path.values, wrong):
            if longer := self.extended(path, stage, mistake, value):
                yield from self.walk(longer, index + 1)

    def extended(
        self, path: Route, stage: Stage, mistake: str | None, value: Array
    ) -> Route | None:
        """The path with one more stage, or None if the trace rules that out."""
        sign = self.sign_of(value)
        if mistake:  # a wrong h must turn up, though the right one need not
            must_show = stage.stored or stage.rule is SIGMOID
        else:  # a right function that stands in for theirs hides its values
            must_show = stage.stored and bool(path.mistakes)
        if must_show and not sign:
            return None
        older = [path.values[name] for name in stage.uses]
        if mistake or path.mistakes:  # such as right numbers in another layout
            older.append(self.right[stage.makes])
        # Whole numbers, or numbers from older values, prove nothing.
        old = among(value[:, 0], pool_of(*older)) | (value[:, 0] % 1 == 0)
        new = bool(sign) and not old.all()
        mistakes = (
            (*path.mistakes, (stage, mistake)) if mistake else path.mistakes
        )
        return Route(
            values=path.values | {stage.makes: value},
            mistakes=mistakes,
            reached=self.index[stage.makes] if new else path.reached,
            signs=path.signs + 1 if new and sign > 0 else path.signs,
            guessing=not new and (path.guessing or bool(mistake)),
            results=path.results,
        )

    def with_results(self, path: Route, index: int) -> Route:
        """A part of the result that matches proves the stages before it."""
        for end in self.ends:
            last = max(self.index.get(name, -1) for name in end.uses)
            if last != index - 1 or (got := self.arrays[end]) is None:
                continue
            if path.mistakes and got.size > 2 and got.min() == got.max():
                continue  # many mistakes give every example the same label
            ids = mistakes_in(
                got, end, path.values, self.case, not path.guessing
            )
            if ids is not None:
                path = replace(
                    path, results=path.results | {end: ids}, reached=last
                )
        return path

    def proven(self, path: Route) -> bool:
        """Was a later value made from each of its mistakes?"""
        used = {name for end in path.results for name in end.uses}
        return all(
            self.index[stage.makes] < path.reached or stage.makes in used
            for stage, _ in path.mistakes
        )
