"""Name the mistake in a wrong training step, and find its lines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from .activations import wrong_slopes
from .backward import Part, Step
from .gradients import errors, gradient, readings
from .history import MOVES, SAMPLE, holds, is_multiple
from .inquiry import is_inside
from .tape import Array, Event

# Code that uses one of these may be doing something unusual on purpose.
UNUSUAL = "clip", "sign", "abs", "sqrt", "round", "norm", "min", "max", "std"


class Blame:
    """The first part of a step whose change is not right."""

    def __init__(self, step: Step, part: Part) -> None:
        self.step, self.part, self.inquiry = step, part, step.inquiry
        self.l, self.run = part[0], step.last
        self.layer = self.run.layers[self.l]
        self.is_output = self.layer is self.run.layers[-1]
        self.errors = errors(self.run, step.reading)

    @cached_property
    def right_values(self) -> list[Array]:
        """All that a right program may work out, as far back as this layer."""
        found = []
        for reading in (
            r for r in readings(self.run) if r.plain <= self.step.reading.plain
        ):
            backs, deltas = errors(self.run, reading)
            for l, layer in list(enumerate(self.run.layers))[self.l :]:
                found += [backs[l], deltas[l], deltas[l] @ layer.W.T]
                found += [layer.a.T @ deltas[l], deltas[l].sum(axis=0)]
                found += [
                    self.step.wanted((l, b), reading) for b in (False, True)
                ]
        for layer in self.run.layers:
            assert layer.g and layer.out is not None
            found += [layer.a, layer.z, layer.out, layer.g.slope]
            found += [
                layer.g.value,
                layer.a * (1 - layer.a),
                np.atleast_2d(layer.g.kept),
            ]
        h, t = self.run.layers[-1].out, self.run.targets
        assert h is not None and t is not None
        return [*found, t, t / h, (h - t) / (h * (1 - h))]

    def is_right(self, value: Array) -> bool:
        same_size = [x for x in self.right_values if x.size == value.size > 1]
        if any(is_multiple(value, x) for x in same_size):
            return True
        if value.size >= self.layer.z.size > 1 or value.squeeze().ndim > 1:
            return False
        # It may be one unit, or one example. Then each number must be right.
        numbers = np.abs(value[value != 0])[:SAMPLE]
        if value.size > 1 and np.allclose(numbers, numbers.round(3), 1e-5, 0):
            return False  # a clip and Adam make round numbers, as slopes do
        count = self.run.layers[-1].z.size
        sizes = np.outer([1, 1 / 2, count, count / 2], numbers)
        low = self.right_numbers.searchsorted(sizes * (1 - 1e-7))
        high = self.right_numbers.searchsorted(sizes * (1 + 1e-7))
        return bool((high > low).all(axis=1).any())

    @cached_property
    def right_numbers(self) -> Array:
        """A large array is looked through only as far as its first examples."""
        return np.sort(
            np.abs(
                np.concatenate(
                    [x.ravel()[: 10 * SAMPLE] for x in self.right_values]
                )
            )
        )

    def guesses(self) -> Iterator[tuple[str, list[Array]]]:
        """Each known mistake, with the errors that it gives in this layer."""
        runs, following = self.step.runs, self.step.following
        all_errors = [errors(run, self.step.reading) for run in runs]
        each_run = []
        for run, (backs, deltas) in zip(runs, all_errors):
            layer, back = run.layers[self.l], backs[self.l]
            assert layer.g
            found = [
                (m, back * s) for m, s in wrong_slopes(layer.z, layer.g, back)
            ]
            if following and not self.is_output:
                sent = (backs if self.step.reading.plain else deltas)[
                    self.l + 1
                ]
                late = (sent @ following.layers[self.l + 1].W.T)[:, layer.units]
                found.insert(0, ("weights-changed-early", late * layer.g.slope))
            each_run.append(found)
        for same in zip(*each_run):
            yield same[0][0], [delta for _, delta in same]

    def named(self, better_than: float = np.inf) -> str | None:
        if self.is_output and self.layer.z.size == 1:
            return None  # any slope fits one number
        for mistake, deltas in self.guesses():
            G = gradient(self.step.runs, self.l, deltas, self.part[1])
            found = replace(self.step, earlier={}).match(self.part, G)
            if found and found.gap < better_than:
                return mistake
            if better_than < np.inf:
                break
        return None

    def wrong_result(self) -> list[Event]:
        """What made their new weights, or else what may be their gradient."""
        if self.step.following:
            return self.step.makers(self.part)
        W, start = self.step.weights(self.part), self.run.miss
        later = [e for e in self.run.after if start and e.time > start.time]
        for event in later[::-1]:
            uses_a = any(
                holds(self.layer.a, x) or is_multiple(x, self.layer.a)
                for x in event.inputs
            )
            if (
                event.result.size == W.size
                and event.name in ("dot", "outer", "mul")
                and not self.part[1]
            ) and (uses_a or event.name != "mul"):
                return [event]
        return []

    def report(self) -> None:
        inquiry, product = self.inquiry, self.layer.product.events[-1]
        if (
            self.part[1]
            and self.layer.b.size > 1
            and (total := self.total_of_all())
        ):
            mistake = "bias-gradient-summed"
            return inquiry.fault("gradient", self.l + 1, mistake, [total])
        if not (result := self.wrong_result()):
            name = "unchanged" if self.step.following else "no-gradient"
            return inquiry.doubt(name, product)
        if self.is_delayed():
            return inquiry.doubt("update", result[0])
        right, wrong = self.causes(result)
        if wrong and self.has_right_gradient(right):
            return inquiry.doubt("update", wrong[0])
        if self.error_is_right(right, wrong):
            step, layer, named, early = "gradient", self.l + 1, None, wrong[:2]
        else:
            step = "output-error" if self.is_output else "hidden-error"
            layer, named = self.l + 2, self.named()
            early = list(takewhile(lambda e: not self.uses_input(e), wrong))
            size = self.layer.W.size  # what follows the gradient is the update
            sums = [e.name == "dot" and e.result.size == size for e in early]
            if any(sums) and size != self.layer.z.size:
                early = early[: sums.index(True) + 1]
        suspects = self.suspects(named, early)
        if (
            not (wrong or suspects)
            or not named
            and any(map(self.is_unusual, early))
        ):
            return inquiry.doubt("gradient", [*suspects, product][0])
        if named != "weights-changed-early":
            suspects += self.last_right(right, named)
        if named == "derivative-missing":  # a layer may only hand the error on
            suspects.sort(key=lambda e: not self.hands_on(e))
        # Only a known mistake proves where the wrong values begin.
        rest = (
            inquiry.own_work(wrong)[:1] if named else self.between(right, wrong)
        )
        inquiry.fault(step, layer, named, suspects + rest or wrong)

    def between(self, right: list[Event], wrong: list[Event]) -> list[Event]:
        """All the work from the last right values to the wrong result."""
        assert (miss := self.run.miss)
        causes = self.inquiry.causes(wrong, miss.time, right.__contains__)
        work = self.inquiry.own_work([e for e in causes if e not in right])
        picks = [e for e in wrong if "[" in e.mark.place.code]
        return work + picks + [miss] * self.is_output

    def hands_on(self, event: Event) -> bool:
        """Its function returns the very value that it was given."""
        call = self.inquiry.events[event.time :][:2][-1]
        given = call.inputs[:1] if is_inside(event, call) else []
        return any(np.array_equal(x, call.result) for x in given)

    def is_delayed(self) -> bool:
        """The update is right for the passes before the last one."""
        before = replace(self.step, runs=self.step.runs[:-1])
        return bool(before.runs) and any(
            before.match(self.part, before.wanted(self.part, reading))
            for reading in readings(self.run)
        )

    def has_right_gradient(self, right: list[Event]) -> bool:
        wanted = [
            self.step.wanted(self.part, r)
            for r in readings(self.run)
            if not r.plain
        ]
        return any(
            is_multiple(e.result, G)
            for e in right
            for G in wanted
            if G.size > 1
        )

    def causes(self, result: list[Event]) -> tuple[list[Event], list[Event]]:
        """The last right values before the result, and the wrong ones since."""
        causes = self.inquiry.causes(
            result,
            self.run.layers[-1].end + 1,
            lambda e: self.is_right(e.result),
        )
        right = [event for event in causes if self.is_right(event.result)]
        sums = [e for layer in self.run.layers for e in layer.product.events]
        end = max(event.time for event in result) + 1
        led = set(self.inquiry.effects(right + sums, end)) - set(right)
        return right, [event for event in causes if event in led]

    def error_is_right(self, right: list[Event], wrong: list[Event]) -> bool:
        if self.part[1] and self.step.fits(self.step.reading).get(
            (self.l, False)
        ):
            return True  # the weights' gradient has shown it
        delta = self.errors.deltas[self.l]
        early = list(takewhile(lambda e: not self.uses_input(e), wrong))
        changes = [e for e in early if e.result.size in (1, delta.size)]
        return (
            delta.size > 1
            and not changes
            and any(is_multiple(e.result, delta) for e in right)
        )

    def uses_input(self, event: Event) -> bool:
        """A gradient's sum does. It comes after the error, and passes it on."""
        a = self.layer.a
        return a.size > 1 and any(is_multiple(x, a) for x in event.inputs)

    def is_unusual(self, event: Event) -> bool:
        foreign = [
            x
            for x in event.inputs
            if x.size > 1
            and np.ptp(x)
            and not self.is_right(x)
            and not any(holds(layer.W, x) for layer in self.run.layers)
            and all(
                e.time < self.run.start
                or self.is_output
                and e not in self.run.after
                for e in self.inquiry.makers(x, event.time)
            )
        ]
        return event.name in UNUSUAL or bool(foreign) and event.name == "mul"

    def total_of_all(self) -> Event | None:
        """Where the errors of all the units were added up into one number."""
        delta = self.errors.deltas[self.l]
        if self.step.following and np.ptp(self.step.change(self.part)) > 1e-12:
            return None
        sums = [
            e
            for e in self.run.after
            if e.name in ("sum", "mean") and e.result.size == 1
        ]
        return next((e for e in sums if is_multiple(e.inputs[0], delta)), None)

    def suspects(self, mistake: str | None, wrong: list[Event]) -> list[Event]:
        """The fault lies just after the last right value."""
        inquiry = self.inquiry
        found = inquiry.own_work(wrong)
        if mistake == "weights-changed-early":
            update = self.step.sources((self.l + 1, False))
            update = [e for e in update if e.name not in MOVES][-1:]
            return update + [e for e in found if e.time > update[0].time][:1]
        if self.layer.g and self.layer.g.name == "linear":
            # The slope may be right, and the activation missing.
            after = inquiry.events[self.layer.end :][:4]
            kept = [event for event in after if event.name == "keep"]
            found = found[:2] + (kept or self.layer.product.events)[:1]
        calls = [event for event in found if event.name == "call"]
        inside = self.insides(calls[0], wrong) if calls else []
        return found[:1] + inside + found

    def last_right(
        self, right: list[Event], mistake: str | None
    ) -> list[Event]:
        """A right value may be the wrong one to use, or may be unfinished."""
        assert self.run.miss
        inquiry, since = self.inquiry, self.run.miss.time
        found, back = [], self.errors.backs[self.l]
        is_slope = mistake not in (None, "derivative-missing")
        for event in right[::-1]:
            if is_slope and back.size > 1 and is_multiple(event.result, back):
                continue
            made = inquiry.causes([event], since, lambda e: e.name not in MOVES)
            moves = [e for x in made[:1] for e in inquiry.parents(x)]
            for each in made + [e for e in moves if e.name in MOVES]:
                found.append(each)
                if each.name == "call":  # the line that returned it
                    found.append(inquiry.events[each.time - 1])
        return [
            e
            for e in found
            if e.time >= since and e.mark not in inquiry.approved
        ]

    def insides(self, call: Event, wrong: list[Event]) -> list[Event]:
        """A slope's function may need the change, unless it works elsewhere."""
        inside = [
            e
            for e in wrong
            if is_inside(e, call) and e.stack[:-1] == call.stack
        ]
        right = (
            e
            for e in self.run.after[:SAMPLE]
            if inside and e.mark is inside[-1].mark
        )
        return (
            [] if any(self.is_right(e.result) for e in right) else inside[-1:]
        )
