"""Judge all that a tape shows: each network's first passes and first steps."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from ..messages import say
from .blame import holding, mistake_in, wrong_gradient, wrong_update
from .events import MOVES, close, effects, is_multiple
from .evidence import Doubt, Evidence, Fault
from .forward import check_pass, is_usual
from .gradients import EXACT, Method, errors
from .network import Pass, PassFinder
from .results import STEEP, check_accuracy, check_cost, check_predictions
from .steps import Part, Step, steps_in
from .tape import MAX_WORK, Tape
from .training import Training

MAX_STEPS = 6  # of one training loop


class Judge:
    def __init__(self, tape: Tape, course: bool = False) -> None:
        """In the 2011 `course`, the loss is known to be the cross-entropy."""
        self.tape, self.course, self.evidence = tape, course, Evidence()
        self.runs = PassFinder(tape.events).passes()
        if tape.work > MAX_WORK:  # the last one is only partly on the tape
            self.runs = self.runs[:-1]
        self.kinds: dict[object, list[Pass]] = defaultdict(list)
        for run in self.runs:
            self.kinds[run.kind].append(run)
        self.sound: set[Pass] = set()
        self.failed: set[object] = set()  # kinds of passes
        self.loops: dict[object, list[Step]] = defaultdict(list)

    def is_sound(self, run: Pass) -> bool:
        if run not in self.sound and run.kind not in self.failed:
            # Later in a loop, a pass may fail only because its numbers grew.
            is_first = run.kind not in {each.kind for each in self.sound}
            self.failed.add(run.kind)
            with (self.evidence if is_first else Evidence()).checking():
                check_pass(run)
                self.failed.remove(run.kind)
                self.sound.add(run)
                self.evidence.checked |= {e.mark.function for e in run.right}
        return run in self.sound

    def judge(self) -> Evidence:
        evidence = self.evidence
        with evidence.checking():
            self.check_loops()
        if evidence.faults:
            return evidence
        unused = {}
        for step, others in steps_in(self.runs, self.is_sound):
            steps = self.loops[kind := step.runs[0].kind]
            if not steps or follows(step, steps[-1]):
                steps.append(step)
                unused.setdefault(kind, others)
            if step not in steps[: MAX_STEPS - 1]:
                self.failed.add(kind)  # no more of its passes are checked
        for kind, steps in self.loops.items():
            with evidence.checking():
                self.check_training(Training(steps), unused[kind])
        for runs in self.kinds.values():
            doubts, unsure = list(evidence.doubts), set(evidence.unsure)
            self.check_uses(runs)
            if evidence.trained and not (runs[1:] or self.was_trained(runs[0])):
                evidence.doubts, evidence.unsure = doubts, unsure  # only a test
        return evidence

    def was_trained(self, run: Pass) -> list[Pass]:
        firsts = [steps[0].runs[0] for steps in self.loops.values()]
        return [each for each in firsts if each.shapes == run.shapes]

    def check_loops(self) -> None:
        """Two slips in a loop leave no network to find."""
        events = self.tape.events
        for way_out, time in self.tape.lost_turns:
            if any(event.summed >= time for event in events[time:][:10]):
                raise Fault("result", None, "return-in-loop", [way_out])
        used = {parent for event in events for parent in event.parents}
        products = [event for event in events if event.summed == event.time]
        for lost, kept in pairwise(products):
            is_next = lost.stack == kept.stack and kept.time == lost.time + 1
            if is_next and lost not in used and lost.name == "mul":
                later = effects([kept], events[kept.time :][:8])
                if any(event.name in ("exp", "tanh") for event in later):
                    raise Fault(
                        "weighted-input", None, "sum-overwritten", [kept]
                    )

    def check_uses(self, runs: list[Pass]) -> None:
        """What the outputs of the passes of one kind are used for."""
        evidence, run = self.evidence, runs[0]
        is_sound = self.is_sound(run)
        usual = filter(is_usual, run.later[:100])
        evidence.checked |= {call.parents[0].mark.function for call in usual}
        with evidence.checking():
            for each in run, runs[-1]:
                check_accuracy(each)
                evidence.approve(check_predictions(each) if is_sound else [])
        if not is_sound:
            return
        names = say("diagnose.comma").join(layer.g.name for layer in run.layers)
        a = run.layers[0].a
        has_ones = len(a) > 1 and np.all(a[:, 0] == 1)
        sizes = [a.shape[1] - has_ones, *(W[1] for W in run.shapes)]
        text = "-".join(map(str, sizes))
        network = say("diagnose.network", sizes=text, activations=names)
        evidence.networks.append(network)
        with evidence.checking():
            evidence.approve(check_cost(run, self.tape.events))
        if run.kind not in self.loops:
            with evidence.checking():
                self.check_untrained(run)

    def check_untrained(self, run: Pass) -> None:
        """No gradient shows what this pass was meant to be."""
        trained = self.was_trained(run)
        same = self.kinds[run.kind]
        is_still = all(map(run.has_weights_of, same)) and len(run.layers) > 1
        # Only a gradient mixes the outputs with the values of a hidden layer.
        hidden = {e for e in run.right if e.time < run.layers[-1].first.time}
        goes_back = any(
            parent.maker in hidden and event.name != "store"
            for event in run.after
            for parent in event.parents
        )
        if not self.loops and (goes_back or not is_still):
            raise Doubt("no-gradient", run.layers[-1].first)
        for l, layer in enumerate(run.layers):
            is_hidden = layer is not run.layers[-1]
            others = [each.layers[l] for each in trained]
            a = layer.g.curve(layer.z)
            if others and (is_hidden or layer.g.name != "linear"):
                if not any(close(a, x.g.curve(layer.z)) for x in others):
                    raise Doubt("other-activation", layer.first)
            elif is_hidden and layer.g.name == "linear" and layer.z.min() < 0:
                if self.course:
                    suspects = [
                        *layer.path,
                        layer.last,
                        run.layers[l + 1].first,
                    ]
                    raise Fault(
                        "activation", l + 2, "sigmoid-missing", suspects
                    )
                raise Doubt("no-activation", layer.first)
            has_ones = np.all(np.abs(layer.a) == 1, axis=0).any()
            if not (layer.sums.bias or layer.b.any() or has_ones):
                is_spare = (
                    layer.W.shape[1] in self.unused_sizes() and not others
                )
                if is_spare or any(x.sums.bias for x in others or run.layers):
                    raise Doubt("no-bias", layer.first)

    def unused_sizes(self) -> set[int]:
        """Those of the arrays that the program makes, and never computes with."""
        events = [
            event for event in self.tape.events if event.name not in MOVES
        ]
        used = {parent.maker for event in events for parent in event.parents}
        spare = [e for e in events if e.summed < 0 and e not in used]
        return {event.result.size for event in spare if event.result.ndim}

    def check_training(self, training: Training, unused: list[Pass]) -> None:
        if training.has_schedule():
            training = Training(training.steps[:1])
        run, step = training.run, training.first
        top = run.layers[-1].first
        method, found = training.best()
        proofs = {part: proof for part, proof in found.items() if proof}
        for part, proof in found.items():
            gap = proof.fit.gap / 100 if proof else np.inf
            is_open = gap > 1e-11 and not part.is_bias
            mistake = (
                mistake_in(training, part, method, gap) if is_open else None
            )
            if mistake or not proof:
                found[part] = None
                raise wrong_gradient(training, part, method, found, mistake)
        for part, proof in proofs.items():
            if proof.fit.rate > 0:
                raise wrong_update(training, part, proofs, "step-uphill")
            if not -0.999 < proof.fit.decay < EXACT:
                raise wrong_update(training, part, proofs, "update-weights")
            if proof.fit.momentum > 1 - EXACT:
                raise wrong_update(training, part, proofs, "sum-not-reset")
            if np.isnan(proof.fit.rate):
                raise Doubt("update", step.results(part)[0].maker)
        self.check_unused_bias(training, method)
        if len(unused) > 1 and len(step.runs) == 1:
            if step.following and all(map(self.has_targets, unused)):
                raise wrong_update(
                    training, training.parts[0], {}, "examples-lost"
                )
            if not step.following:
                raise Doubt("unchanged", top)
        for part in set(training.parts) - set(proofs):
            raise Doubt("no-signal", run.layers[part.layer].first)
        self.check_loss(training, method)
        self.evidence.trained = True
        self.evidence.approve(e for p in proofs.values() for e in p.events)
        if training.frozen:
            self.evidence.remark(top.mark.function, "remark.frozen-biases")
        if method.plain:
            last = proofs[training.parts[-1]].events[-1]
            self.evidence.remark(last.mark.function, "remark.plain-miss")

    def has_targets(self, run: Pass) -> bool:
        return self.is_sound(run) and run.targets is not None

    def check_unused_bias(self, training: Training, method: Method) -> None:
        """A bias gets a gradient, but is never added."""
        run = training.run
        for l, layer in enumerate(run.layers):
            if Part(l, True) in training.first.parts:
                continue
            delta = errors(run, method).deltas[l]
            total, start = delta.sum(axis=0), layer.first.time
            is_plain = total.size not in [x.W.size for x in run.layers]
            for event in training.first.after:
                if event.name in ("sum", "mean") and len(delta) > 1:
                    gives = event.result.size == total.size
                    gives &= is_multiple(event.inputs[0], delta)
                else:  # it is added to an array that is older than the pass
                    gives = event.name in ("add", "sub") and is_plain
                    gives = gives and event.parents[0].summed < start
                    gives = gives and is_multiple(event.inputs[-1], total)
                if gives:
                    mistake, number = "bias-missing", l + 2
                    raise Fault(
                        "weighted-input", number, mistake, [layer.first]
                    )

    def check_loss(self, training: Training, method: Method) -> None:
        """The gradient must be that of the loss which the program works out."""
        run = training.run
        later = self.tape.events if self.course else run.after
        has_log = any(event.name == "log" for event in later)
        is_share = run.layers[-1].g.name in ("sigmoid", "softmax")
        if has_log and is_share and method.with_slope:
            step = training.first
            work = step.work(step.results(training.parts[0]))
            miss = holding(work, errors(run, method).backs[-1]) or work
            if not self.course:
                raise Doubt("two-losses", miss[0])
            suspects = [e for e in effects(miss, work) if e.name == "mul"][:1]
            layer = len(run.layers) + 1
            mistake = "derivative-at-output"
            raise Fault("output-error", layer, mistake, suspects + miss[:1])


def follows(step: Step, last: Step) -> bool:
    """Is it the next step of the same training, with ordinary numbers?"""
    run = step.runs[0]
    if not (
        last.following and step.following and last.examples == step.examples
    ):
        return False
    is_mild = all(np.abs(r.layers[-1].z).max() < STEEP for r in step.runs)
    return is_mild and run.has_weights_of(last.following)
