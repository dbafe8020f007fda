"""Check the first steps of a training loop, against our own gradients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .events import Event, layouts, values
from .gradients import Fit, Method, earlier, errors, fit, methods
from .network import Pass
from .steps import Part, Step

# An update that uses one of these, as Adam and clipping do, is no multiple of
# the gradient. Then we look for the gradient that it was made from.
UNEVEN = {"sqrt", "pow", "clip", "sign", "minimum", "maximum", "where", "norm"}
UNEVEN |= {"float_power", "each"}  # the tape's name for np.vectorize
TINY = 1e-9  # a smaller gradient shows nothing
AGREE = 0.9  # this share of the entries decides which way such an update goes


class Proof(NamedTuple):
    """That a part's gradient is right."""

    fit: Fit  # a rate above 0 is uphill, and one of nan is unclear
    events: list[Event]  # the work that made it, in the first step

    @property
    def is_clear(self) -> bool:
        return not np.isnan(self.fit.rate)


class Training:
    """Steps that follow each other, and have equally many examples."""

    def __init__(self, steps: list[Step], every: list[Pass]) -> None:
        """`every` has the passes of all loops that train such a network."""
        self.steps, self.first, self.every = steps, steps[0], every
        self.run, self.parts = steps[0].runs[-1], steps[0].parts
        biases = [part for part in self.parts if part.is_bias]
        self.frozen = bool(biases) and not any(map(self.is_trained, biases))
        if self.frozen:
            self.parts = [part for part in self.parts if not part.is_bias]

    def is_trained(self, part: Part) -> bool:
        has_sum = any(e.name == "sum" for e in self.first.after)
        if (changes := self.changes(part)) is None:
            return has_sum
        end = self.run.layers[-1].last.time
        is_updated = any(e.maker.time > end for e in self.first.results(part))
        return bool(changes.any()) or is_updated and has_sum

    def weights(self, part: Part) -> Array:
        return np.array([part.of(step.runs[0]) for step in self.steps])

    def changes(self, part: Part) -> Array | None:
        found = [step.change(part) for step in self.steps]
        return None if found[0] is None else np.array(found)

    def gradients(
        self, part: Part, delta_of: Callable[[Step, Pass], Array]
    ) -> Array:
        """The part's gradient in each step, given its layer's errors."""

        def one(step: Step, run: Pass) -> Array:
            a, delta = run.layers[part.layer].a, delta_of(step, run)
            return delta.sum(axis=0) if part.is_bias else a.T @ delta

        return np.array([sum(one(s, r) for r in s.runs) for s in self.steps])

    def wanted(self, part: Part, method: Method) -> Array:
        G = self.gradients(part, lambda _, r: errors(r, method).deltas[part[0]])
        given = [e.result for e in part.sources(self.steps[-1].runs[0])]
        is_shared = not np.ptp(self.weights(part), axis=-1).max() > 1e-12
        if part.is_bias and is_shared and all(x.size == 1 for x in given):
            changes = self.changes(part)
            if changes is not None and np.ptp(changes, axis=1).max() < 1e-12:
                return G.sum(axis=1, keepdims=True) + 0 * G  # one for the layer
        return G

    def proof(
        self, part: Part, G: Array, like: Fit | None = None
    ) -> Proof | None:
        """That their steps follow from the gradients G.

        A few biases could fit anything, so they must change `like` the weights.
        """
        W, changes = self.weights(part), self.changes(part)
        decayed = W if not like or like.decay else None
        works = [step.work(step.results(part)) for step in self.steps]
        if changes is None:
            works = [self.first.after]
        else:
            # In two steps, the last change and the last gradient look alike.
            past = [earlier(changes), earlier(G)][: len(G) - 1]
            past = past if not like or like.momentum else []
            if found := fit(changes, G, decayed, past, like):
                return Proof(found, works[0])
        decayed = decayed if W[0].size > 1 else None
        held_in_turn = zip(*(values(work, W[0].size) for work in works))
        for held in list(held_in_turn)[::-1]:
            for laid in zip(*(layouts(value, W[0]) for _, value in held)):
                if found := fit(np.array(laid), G, decayed, like=like):
                    event, slope = held[0][0], laid[0] * found.rate
                    rate = self.direction(event, slope, part)
                    is_whole = changes is not None and not np.isnan(rate)
                    events = works[0] if is_whole else self.first.work([event])
                    # A penalty has the gradient's sign, but new weights do not.
                    grows = is_whole and found.decay < 0.5
                    grows = grows and found.decay * found.rate < 0
                    return Proof(Fit(rate, int(grows), 0, found.gap), events)
        return None

    def direction(self, gradient: Event, slope: Array, part: Part) -> float:
        """1 if the first step goes up this slope, and -1 if it goes down."""
        if (change := self.first.change(part)) is None or not slope.any():
            return -1
        work = self.first.work(self.first.results(part))
        update = [event for event in work if event.time > gradient.time]
        large = np.abs(slope) >= 0.01 * np.abs(slope).max()
        signs = np.sign(change * slope)[large]
        is_bent = any(event.name in UNEVEN for event in update)
        ways = [way for way in (1, -1) if np.mean(signs == way) > AGREE]
        return ways[0] if is_bent and ways else np.nan

    def proofs(self, method: Method) -> dict[Part, Proof | None]:
        """Each part's proof, as far as the first layer where one is missing."""
        found: dict[Part, Proof | None] = {}
        m = self.first.examples
        for part in self.parts:
            if not part.is_bias and not all(found.values()):
                break
            if np.abs(G := self.wanted(part, method)).max() > TINY:
                other = found.get(Part(part.layer, False))
                found[part] = proof = self.proof(part, G, other and other.fit)
                # One number is a multiple of any other, so its rate must fit.
                if proof and np.ptp(G) < TINY:
                    ratio = other.fit.rate / proof.fit.rate if other else 0
                    if not np.isclose(abs(ratio), [1, m, 1 / m], 1e-3).any():
                        del found[part]
        return found

    def best(self) -> tuple[Method, dict[Part, Proof | None]]:
        """The method under which the steps are right for longest."""

        def merit(method: Method) -> tuple[int, int, float]:
            right = {part: p for part, p in tried[method].items() if p}
            layers = sum(not part.is_bias for part in right)
            gaps = [proof.fit.gap for proof in right.values()]
            return layers, len(right), -max([*gaps, 1e-8])

        tried = {method: self.proofs(method) for method in methods(self.run)}
        method = max(tried, key=merit)
        return method, tried[method]

    def has_schedule(self) -> bool:
        """Is each step right alone, while the learning rate changes?"""
        top, W = self.parts[0], self.weights(self.parts[0])
        if len(W) < 2 or (changes := self.changes(top)) is None:
            return False
        if np.count_nonzero(changes[0]) < 2:  # any rate would fit one number
            return False
        fitting = []  # each step's rate, for the methods that fit every step
        for method in methods(self.run):
            G = self.wanted(top, method)
            arrays = changes, G, W, earlier(changes), earlier(G)
            alone = zip(*(x[:, None] for x in arrays))
            fits = [fit(change, g, w, past) for change, g, w, *past in alone]
            rates = [each.rate for each in fits if each and each.momentum < 1]
            if len(rates) == len(W) and not np.ptp(np.sign(rates)):
                fitting.append(np.abs(rates))
        if any(np.ptp(sizes) < 1e-6 * sizes[0] for sizes in fitting):
            return False
        if self.first.examples * W.shape[2] > 1:
            return bool(fitting)
        # With one error in a step, a wrong slope only changes the rate.
        return len(W) > 3 and any(np.all(np.diff(x) < 1e-9) for x in fitting)
