"""Judge all that a tape shows: each network's first passes and first steps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..messages import say
from .activations import CURVES
from .backward import Part, Step
from .blame import Blame
from .forward import check_forward
from .gradients import errors, readings
from .history import close, holds, is_multiple
from .inquiry import Inquiry
from .network import Pass, comes_from, has_same_weights
from .results import (
    STEEP,
    check_comparisons,
    check_cost,
    check_labels,
    check_predictions,
)
from .tape import LARGE

MAX_STEPS = 6  # of one training loop


def is_large(run: Pass) -> bool:
    """Its arrays were not copied, so they may have changed since."""
    return any(layer.z.size > LARGE for layer in run.layers)


def has_steady_rate(steps: list[Step]) -> bool:
    """With one output and one example, a wrong slope only changes the rate."""
    for reading in readings(steps[0].last):
        fits = [step.top_fit(reading) for step in steps if step.following]
        rates = [each.rate for each in fits if each]
        if len(rates) < max(len(fits), 2) or np.ptp(rates) < 0.02 * abs(
            rates[0]
        ):
            steps[0].reading = reading if len(rates) > 1 else steps[0].reading
            return True
    return False


class Judge:
    def __init__(
        self, runs: list[Pass], inquiry: Inquiry, course: bool = False
    ) -> None:
        self.course = course  # its loss is known to be the cross-entropy
        self.runs, self.inquiry, self.evidence = runs, inquiry, inquiry.evidence
        self.sound: dict[Pass, bool] = {}
        # For each training loop: its steps so far, and what they have shown.
        self.steps: dict[object, list[Step]] = defaultdict(list)
        self.shown: dict[object, set[Part]] = defaultdict(set)
        self.failed: set[object] = set()
        self.tests: list[object] = []
        small = {run.shapes for run in runs if not is_large(run)}
        self.skipped = {
            run for run in runs if is_large(run) and run.shapes in small
        }

    def is_sound(self, run: Pass) -> bool:
        if run.caller in self.failed:
            return False
        if run not in self.sound:
            self.sound[run] = check_forward(run, self.inquiry)
            if not self.sound[run]:
                self.failed.add(run.caller)
        return self.sound[run]

    def judge(self) -> None:
        seen: Counter[object] = Counter()
        for same, following in self.with_same_weights():
            same = [run for run in same if run not in self.skipped]
            for run in same:
                seen[run.caller, run.shapes] += 1
                if seen[run.caller, run.shapes] == 1:
                    known = len(self.evidence.doubts)
                    self.check_first(run)
                    if sum(each.shapes == run.shapes for each in self.runs) < 3:
                        self.tests += self.evidence.doubts[known:]
            self.check_step(same, following)
        for loop, steps in self.steps.items():
            if loop not in self.failed:
                self.close(loop, steps)
        products = {e.mark for e in self.inquiry.events if e.name == "dot"}
        self.evidence.unsure.update(
            m.function for m in products - self.inquiry.approved
        )
        if self.evidence.trained:  # then a lone call is only a test
            self.evidence.doubts = [
                d for d in self.evidence.doubts if d not in self.tests
            ]
        check_comparisons(self.inquiry, self.runs)
        for classes in {run.shapes[-1][1] for run in self.runs}:
            check_labels(self.inquiry, classes)
        large = [r for r in self.runs if is_large(r) and r not in self.skipped]
        if large and self.evidence.faults:
            self.evidence.faults.clear()
            self.inquiry.doubt(
                "too-large", large[0].layers[0].product.events[0]
            )

    def with_same_weights(self) -> Iterator[tuple[list[Pass], Pass | None]]:
        groups: list[list[Pass]] = []
        for run in self.runs:
            if groups and has_same_weights(groups[-1][0], run):
                groups[-1].append(run)
            else:
                groups.append([run])
        for same, later in zip(groups, [*groups[1:], None]):
            fits = later and later[0].shapes == same[0].shapes
            yield same, later[0] if later and fits else None

    def check_first(self, run: Pass) -> None:
        is_sound = self.is_sound(run)
        run.after = run.after or self.inquiry.effects(
            run.layers[-1].product.events, run.until
        )
        check_predictions(run, self.inquiry)
        if is_sound:
            check_cost(run, self.inquiry)
            self.check_biases(run)
            self.check_curves(run)
            a = run.layers[0].a
            inputs = a.shape[1] - bool(np.all(a[:, 0] == 1) and len(a) > 1)
            sizes = [inputs, *(layer.z.shape[1] for layer in run.layers)]
            names = say("diagnose.comma").join(
                layer.g.name for layer in run.layers if layer.g
            )
            network = say(
                "diagnose.network",
                sizes="-".join(map(str, sizes)),
                activations=names,
            )
            self.evidence.networks.append(network)

    def check_curves(self, run: Pass) -> None:
        """A pass that only predicts needs the activations that were trained."""
        trained = [
            s.last
            for steps in self.steps.values()
            for s in steps[:1]
            if s.last.shapes == run.shapes and s.following
        ]
        for l, layer in enumerate(run.layers if not run.miss else []):
            assert layer.g
            names = {g.name for each in trained if (g := each.layers[l].g)}
            is_last = layer is run.layers[-1]
            if not names and not is_last and layer.g.name == "linear":
                self.inquiry.doubt("no-activation", layer.product.events[0])
            elif (
                names
                and names <= {"sigmoid", "tanh", "ReLU"}
                and not any(
                    close(layer.g.value, CURVES[name](layer.z))
                    for name in names
                )
            ):
                self.inquiry.doubt("other-activation", layer.product.events[0])

    def check_biases(self, run: Pass) -> None:
        """A layer needs no bias, but one that the program has must be added."""
        for layer in run.layers if not run.miss else ():
            if layer.product.bias or np.all(np.abs(layer.a) == 1, axis=0).any():
                continue
            first, K = layer.product.events[0], layer.z.shape[1]
            known = layer.a, layer.W, layer.z, run.targets
            calls = (
                e
                for e in self.inquiry.events[layer.end : run.until]
                if e.name == "call" and first.stack[:-1] == e.stack
            )
            has_spare = any(
                x.size == K > 1
                and x.any()
                and not any(y is not None and is_multiple(x, y) for y in known)
                for x in next(calls, first).inputs[1:]
            )
            if has_spare or any(each.product.bias for each in run.layers):
                self.inquiry.doubt("no-bias", first)

    def check_step(self, same: list[Pass], following: Pass | None) -> None:
        """Only some passes train. The others measure a loss, or predict."""
        by_caller = defaultdict(list)
        for run in same:
            by_caller[run.caller].append(run)
        found = []
        for loop, runs in by_caller.items():
            if len(self.steps.get(loop, [])) < MAX_STEPS and self.is_sound(
                runs[0]
            ):
                step = Step(runs, following, self.inquiry)
                if (
                    runs[0].miss
                    and all(map(self.is_sound, runs))
                    and all(r.miss for r in runs)
                    and step.goes_back()
                ):
                    found.append(step)
        moved = [step for step in found if self.moves_weights(step)]
        if not moved and any(map(self.steps.get, by_caller)):
            return
        for step in [] if moved else found:
            step.following = None
            inputs = [run.layers[0].a for run in step.runs[:2]]
            if len(inputs) > 1 and np.array_equal(inputs[0], inputs[1]):
                if following is None and len(step.runs) > 2:
                    sums = step.last.layers[0].product.events
                    self.inquiry.doubt("unchanged", sums[0])
                step.runs = step.runs[:1]
        if len(moved) > 1:  # one batch, which goes through in several places
            runs = [run for step in moved for run in step.runs]
            moved = [Step(runs, following, self.inquiry)]
        for step in moved or found:
            self.check_gradients(step)

    def moves_weights(self, step: Step) -> bool:
        changed = [
            p for p in step.parts if step.following and step.change(p).any()
        ]
        if not (changed and step.following):
            return False
        between = self.inquiry.events[
            step.last.layers[-1].end + 1 : step.following.start
        ]
        if any(event.stack == step.last.caller for event in between):
            return False  # a pass that we did not see may have changed them too
        after = set(step.last.after)
        return any(
            after.intersection(step.sources(part)) for part in changed[:2]
        )

    def check_gradients(self, step: Step) -> None:
        loop, inquiry = step.last.caller, self.inquiry
        before = self.steps[loop]
        if before and (
            np.abs(step.last.layers[-1].z).max() > STEEP or not step.following
        ):
            return
        for each in (
            s
            for s in before
            if s.following and s.last.shapes == step.last.shapes
        ):
            for part in self.shown[loop]:
                step.earlier.setdefault(part, []).extend(
                    [each.change(part), each.wanted(part, each.reading)]
                )
        alone = filter(None, map(step.top_fit, readings(step.last)))
        is_exact = any(found.gap < 1e-9 for found in alone)
        if is_exact and np.count_nonzero(step.change(step.parts[0])) > 1:
            step.earlier = {}  # there is no momentum
        before.append(step)
        fits = step.fits(step.reading)
        for part, found in fits.items():
            blame = Blame(step, part)
            is_late = (
                found
                and not part[1]
                and found.gap > 1e-9
                and blame.named(found.gap / 100) == "weights-changed-early"
            )
            if is_late or not found:
                self.failed.add(loop)
                self.evidence.unsure.update(
                    e.mark.function
                    for e in inquiry.own_work(step.last.after[:300])
                    if step.last.miss and e.time >= step.last.miss.time
                )
                return blame.report()
        fits = {p: found for p, found in fits.items() if step.is_proved(p)}
        uphill = [p for p, found in fits.items() if found and found.rate > 0]
        lost = [
            p
            for p, found in fits.items()
            if found and not -0.999 < found.decay < 1e-9 and not step.earlier
        ]
        if uphill or lost:
            self.failed.add(loop)
            return self.blame_update(
                step, (uphill or lost)[0], len(uphill) == len(fits), not uphill
            )
        self.shown[loop] |= set(fits)
        if len(before) == 1:
            self.check_unused_bias(step)

    def blame_update(
        self, step: Step, part: Part, all_uphill: bool, lost: bool
    ) -> None:
        """A sign or a term can be lost on any line that adds or subtracts."""
        sources, layers = step.sources(part), step.last.layers
        events = self.inquiry.own_work(sources)
        slopes = [x.g.slope for x in layers if x.g and np.ptp(x.g.slope)]
        suspects = (
            events[-2:][::-1]
            + sources[-1:]
            + [
                e
                for e in events[::-1]
                if e.name in ("add", "sub")
                and not e.mark.literal
                or not lost
                and (
                    e.name in ("neg", "abs")
                    or re.search(r"[=(*] *-", e.mark.place.code)
                    or e.result.sum() < 0
                    and any(is_multiple(e.result, s) for s in slopes)
                )
            ]
        )
        bias = layers[part[0]].product.bias
        if part[1] and bias and bias.name == "sub":
            suspects.insert(0, bias)
        updates = {
            e.mark.place for p in step.parts for e in step.sources(p)[-1:]
        }
        if all_uphill and len(updates) > 1:  # one cause is likelier than many
            misses = [
                e
                for e in events
                if e.name in ("add", "sub") and not e.mark.literal
            ]
            suspects = misses[:1] + suspects
        mistake = "update-weights" if lost else "step-uphill"
        self.inquiry.fault(
            "update",
            part[0] + 1,
            mistake,
            suspects or layers[part[0]].product.events,
        )

    def check_unused_bias(self, step: Step) -> None:
        """A bias is trained, but never added."""
        run, inquiry = step.last, self.inquiry
        assert run.miss
        later = [event for event in run.after if event.time > run.miss.time]
        sizes = {1, *(layer.W.size for layer in run.layers)}
        has_biases = any(layer.product.bias for layer in run.layers)
        for l, layer in enumerate(run.layers):
            delta = errors(run, step.reading).deltas[l]
            total = delta.sum(axis=0)
            is_added = total.size not in sizes and any(
                event.name in ("add", "sub")
                and is_multiple(event.inputs[-1], total)
                and not comes_from(
                    run.layers, event.inputs[0], event.time, inquiry
                )
                for event in later
                if not layer.product.bias
            )
            is_summed = (total.size > 1 or has_biases) and any(
                event.name in ("sum", "mean")
                and event.result.size == total.size < delta.size
                and is_multiple(event.inputs[0], delta)
                for event in later
                if not layer.product.bias
            )
            if is_added or is_summed:
                self.failed.add(run.caller)
                suspects = layer.product.events[:1]
                return inquiry.fault(
                    "weighted-input", l + 2, "bias-missing", suspects
                )

    def close(self, loop: object, steps: list[Step]) -> None:
        """All the steps that were looked at are right."""
        first, last = steps[0], steps[0].last.layers[-1]
        assert first.last.miss and last.g
        sizes = [
            [np.abs(x.z).max() for x in step.last.layers]
            for step in steps
            if step.last.shapes == first.last.shapes
        ]
        if np.max(sizes, axis=0).min() < 0.02:
            return self.inquiry.doubt("no-signal", last.product.events[0])
        if (
            last.z.size == 1
            and len(first.runs) == 1
            and not has_steady_rate(steps)
        ):
            clearest = min(
                (s for s in steps if s.following),
                key=lambda s: np.sum(s.last.targets or 0),
            )
            return Blame(clearest, first.parts[0]).report()
        if unproved := set(first.parts) - self.shown[loop]:
            sums = first.last.layers[min(unproved)[0]].product.events
            return self.inquiry.doubt("unproved", sums[-1])
        if not first.following and first.has_unseen_update():
            return self.inquiry.doubt("no-gradient", last.product.events[0])
        if first.frozen:
            self.inquiry.remark("frozen-biases", last.product.events[-1])
        self.evidence.trained = True
        for part in first.parts:
            self.inquiry.approve(first.sources(part))
        if first.reading.plain:
            self.inquiry.remark("plain-miss", first.last.miss)
        later = self.inquiry.events if self.course else first.last.after
        has_log = any(event.name == "log" for event in later)
        if (
            has_log
            and last.z.size > 1
            and first.reading.with_slope
            and last.g.name in ("sigmoid", "softmax")
        ):
            miss = first.last.miss
            if not self.course:
                return self.inquiry.doubt("two-losses", miss)
            users = [
                e for e in first.last.after if miss in self.inquiry.parents(e)
            ]
            suspects = [e for e in users if e.name == "mul"] + [miss]
            self.inquiry.fault(
                "output-error",
                len(first.last.layers) + 1,
                "derivative-at-output",
                suspects,
            )

    def trains_unseen(self) -> bool:
        """There are gradients or new weights, made in no way that we know."""
        first, inquiry = self.runs[0], self.inquiry
        if any(
            run.caller == other.caller
            and not np.array_equal(run.layers[-1].W, other.layers[-1].W)
            for run, other in pairwise(self.runs)
        ):
            return True
        later = inquiry.effects(first.layers[-1].product.events, first.until)
        weights = [layer.W for layer in first.layers]
        sizes = {W.size for W in weights} - {first.layers[-1].z.size}
        return any(
            e.name == "dot" and e.result.size in sizes for e in later
        ) or any(
            e.name in ("add", "sub")
            and e.mark not in inquiry.approved
            and any(holds(W, x) for W in weights for x in e.inputs[:1])
            for e in inquiry.events[first.layers[-1].end :]
        )
