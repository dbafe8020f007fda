"""Say where in the learner's code a stage's value is made."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.matching import flattened
from ..grading.method import Stage, Values
from ..running.tracing import MAX_LENGTH
from .evidence import TRACED_EXAMPLES, Evidence, Record, among, pool_of
from .findings import Reached, Spot
from .paths import is_new


class Lines:
    def __init__(
        self, evidence: Evidence, done: list[Stage], values: Values
    ) -> None:
        """`values` has what the `done` stages made, then the right ones."""
        self.evidence, self.done, self.values = evidence, done, values

    def position(self, stage: Stage) -> int | None:
        """When the code had made this stage's value for the first example."""
        value = self.values[stage.makes]
        if not is_new(value, *(self.values[name] for name in stage.uses)):
            return None
        return self.evidence.position(value[:MAX_LENGTH, 0])

    def position_after(self, stages: list[Stage]) -> int:
        found = (self.position(stage) for stage in reversed(stages))
        return next((p for p in found if p is not None), -1)

    def last_right(self, stages: list[Stage], outputs: str) -> Reached | None:
        """`outputs` is the name of the value that ends the forward pass."""
        for stage in reversed(stages):
            is_output = stage.makes == outputs
            if stage.stored or is_output:
                step = "forward-pass" if is_output else stage.rule.step
                spot = self.evidence.spot(self.position(stage))
                return Reached(step, stage.layer, spot)
        return None

    def of_stage(self, stage: Stage) -> Spot | None:
        """Where a value is made or, if it is never stored, where it is used."""
        if stage.rule is method.TARGET:
            return self.evidence.line_with_labels()
        first = self.values[stage.makes][:MAX_LENGTH, 0]
        if spot := self.evidence.spot(self.evidence.position(first)):
            return spot
        later = self.done[self.done.index(stage) + 1 :]
        spots = (self.evidence.spot(self.position(each)) for each in later)
        return next((Spot(s.place) for s in spots if s and s.variable), None)

    def of_result(self, result: Any) -> Spot | None:
        """The line that made the returned numbers."""
        forward = [s for s in self.done if s.rule is method.SIGMOID]
        after = self.position_after(forward)
        position = self.evidence.position(flattened(result)[:MAX_LENGTH], after)
        if position is not None:
            return self.evidence.spot(position)
        if not self.done:
            return self.evidence.last_line()
        # Labels could turn up anywhere, so take the line after the outputs.
        return self.evidence.line_after(after)

    def unknown(self) -> list[Record]:
        """The values after the `done` stages that no right code holds."""
        return self.evidence.unknown(self.known, self.position_after(self.done))

    def suspect(self, sizes: Collection[int] = ()) -> Spot | None:
        """The first unknown value.

        If it has one of these `sizes`, the spot has its name and its numbers.
        """
        after, records = self.position_after(self.done), self.unknown()
        for site, numbers in records:
            # One number in a plain variable may be a sum that is not finished.
            if sizes and site.variable and (site.entry or len(numbers) > 1):
                if len(numbers) in {1, *sizes}:
                    return Spot(site.place, site.variable, numbers)
                return Spot(site.place)
        if records:
            return Spot(records[0][0].place)
        return self.evidence.line_after(after)

    def goes_wrong_later(self, value: Array) -> Spot | None:
        """The line that makes `value` for some example, if it also makes
        numbers that no right code holds."""
        example = self.evidence.examples_seen(value).argmax()
        position = self.evidence.position(value[:MAX_LENGTH, example])
        if position is None:
            return None
        site = self.evidence.records[position][0]
        unknown = self.evidence.unknown(self.known, -1)
        return Spot(site.place) if any(s is site for s, _ in unknown) else None

    def all_known(self, result: Any) -> bool:
        numbers = abs(flattened(result))
        return bool((among(numbers, self.known) | (numbers % 1 == 0)).all())

    @cached_property
    def known(self) -> Array:
        """The numbers that right code may hold on the way, without signs."""
        arrays = {
            k: v for k, v in self.values.items() if isinstance(v, np.ndarray)
        }
        found = list(arrays.values())
        for name, value in arrays.items():
            if name.startswith("z"):
                a, e = method.g(value), np.exp(-value)
                found += [e, 1 + e, 1 - a, a * (1 - a)]
                found += [np.log(a), np.log(1 - a)]
            elif name.startswith("grad") and value.size:
                found += self.sums_so_far(int(name.removeprefix("grad")))
        return np.sort(abs(pool_of(*found)))

    def sums_so_far(self, l: int) -> list[Array]:
        """A loop over examples holds these on its way to a gradient."""
        m = self.values["m"]
        delta = self.values[f"delta{l + 1}"][:, :TRACED_EXAMPLES]
        a = method.ones_on(self.values[f"a{l}"])
        terms = delta[:, None] * a[None, :MAX_LENGTH, :TRACED_EXAMPLES]
        sums = np.concatenate([terms, terms.cumsum(axis=2)])
        return [sums, sums / m, self.values[f"grad{l}"] * m]
