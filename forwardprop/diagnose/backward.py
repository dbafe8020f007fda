"""Check one training step: its gradients, and which way the weights move."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .gradients import EXACT, Fit, Reading, errors, fit, gradient, readings
from .history import TOLERANCE, holds, is_multiple, is_same, layouts
from .inquiry import Inquiry
from .network import Pass
from .tape import Array, Event

# An update that uses one of these, as Adam and clipping do, is no multiple of
# the gradient. Then we look for the gradient that it was made from.
BENDS = (
    "sqrt",
    "pow",
    "clip",
    "sign",
    "minimum",
    "maximum",
    "where",
    "max",
    "min",
)
MAX_EVENTS = 50  # of a layer that is worked out a number at a time
TINY = 1e-7  # a smaller gradient shows nothing
AGREE = 0.9  # this share of the entries decides which way a bent update goes

Part = tuple[int, bool]  # a layer's position, and whether its bias is meant


@dataclass
class Step:
    """The passes that lead to one change of the weights."""

    runs: list[Pass]
    following: Pass | None  # the next pass, which has the new weights
    inquiry: Inquiry
    frozen: bool = False  # no bias is trained
    earlier: dict[Part, list[Array]] = field(default_factory=dict)

    @property
    def last(self) -> Pass:
        return self.runs[-1]

    @cached_property
    def parts(self) -> list[Part]:
        """In the order of backpropagation."""
        layers = list(enumerate(self.last.layers))[::-1]
        found = [
            (l, b)
            for l, each in layers
            for b in (False, True)
            if not b or each.product.bias
        ]
        biases = [part for part in found if part[1]]
        self.frozen = bool(self.following and biases) and not any(
            self.change(part).any() for part in biases
        )
        return [part for part in found if not (part[1] and self.frozen)]

    def weights(self, part: Part, run: Pass | None = None) -> Array:
        layer = (run or self.last).layers[part[0]]
        return layer.b if part[1] else layer.W

    def change(self, part: Part) -> Array:
        change = self.weights(part, self.following) - self.weights(part)
        return change * (np.abs(change) > 1e-13 * part[1])  # b is z - a @ W

    def wanted(self, part: Part, reading: Reading) -> Array:
        deltas = [errors(run, reading).deltas[part[0]] for run in self.runs]
        return gradient(self.runs, part[0], deltas, part[1])

    def makers(self, part: Part) -> list[Event]:
        """The events that made the new weights, which the next pass reads."""
        assert self.following
        layer = self.following.layers[part[0]]
        new = self.weights(part, self.following)[self.change(part) != 0]
        read = [
            (value, event.time)
            for event in layer.product.events[:MAX_EVENTS]
            for value in event.inputs
            if value.size <= self.weights(part).size
            and np.isclose(
                np.abs(value),
                np.abs(new[:1] if value.size > 1 else new[:MAX_EVENTS]).reshape(
                    -1, *[1] * value.ndim
                ),
                1e-9,
                1e-13,
            ).any()
        ]
        if len(layer.product.events) > 2 and not part[1]:  # a unit at a time
            read = [(value, layer.start) for value in new[:MAX_EVENTS]]
        return [
            e
            for value, time in read
            for e in self.inquiry.makers(value, min(time, layer.start))
        ]

    def sources(self, part: Part) -> list[Event]:
        """The events that may hold their gradient."""
        if self.following:
            return self.inquiry.causes(
                self.makers(part), self.last.layers[-1].end + 1
            )
        return self.last.after

    def match(self, part: Part, G: Array) -> Fit | None:
        """How their step follows from G. A rate above 0 is uphill."""
        W = self.weights(part)
        if self.following:
            change = self.change(part)
            earlier = self.earlier.get(part, [])
            if found := fit(change, G, W, earlier):
                is_unclear = earlier or W.size < 3 and part[1] and self.decays()
                return found._replace(rate=-1) if is_unclear else found
        events = [e for e in self.sources(part) if e.result.size == W.size]
        if self.following:
            bends = [event for event in events if event.name in BENDS]
            bent = self.inquiry.causes(bends, self.last.layers[-1].end + 1)
            events = [event for event in events if event in bent]
        for event in events if self.following else events[::-1]:
            for value in layouts(event.result, W):
                if not (found := fit(value, G, W, [])):
                    continue
                if not self.following:
                    is_update = abs(found.decay - 1) < 1e-9
                    return Fit(found.rate if is_update else -1, 0, found.gap)
                large = np.abs(value) > 1e-2 * np.abs(value).max()
                up = np.mean((change * value * found.rate > 0)[large])
                if earlier or max(up, 1 - up) > AGREE:
                    return Fit(-1 if earlier else up - 0.5, 0, found.gap)
        return None

    def is_proved(self, part: Part) -> bool:
        """One number is a multiple of any other, so a lone bias needs more."""
        if self.weights(part).size > 1 or not (part[1] and self.following):
            return True
        G = self.wanted(part, self.reading).item()
        delta = errors(self.last, self.reading).deltas[part[0]]
        count = len(delta) * len(self.runs)
        found = self.match(
            (part[0], False), self.wanted((part[0], False), self.reading)
        )
        rates = [1, 2, abs(found.rate) if found else 1]
        sizes = np.outer(rates, [1, count, 1 / count]) * abs(G)
        values = [self.change(part), *(e.result for e in self.sources(part))]
        return any(
            np.isclose(abs(x.item()), sizes, TOLERANCE, 0).any()
            if x.size == 1
            else is_multiple(x, delta)
            for x in values
        )

    def top_fit(self, reading: Reading) -> Fit | None:
        """How the last layer's weights follow from this step alone."""
        top = self.parts[0]
        G, W = self.wanted(top, reading), self.weights(top)
        return fit(self.change(top), G, W, []) if self.following else None

    def decays(self) -> bool:
        """A decay can outweigh the gradient of a small bias, unseen."""
        fits = map(self.top_fit, readings(self.last))
        return any(found and found.decay for found in fits)

    def fits(self, reading: Reading) -> dict[Part, Fit | None]:
        """Each part's fit, as far as the first that has none."""
        found: dict[Part, Fit | None] = {}
        for part in self.parts:
            G = self.wanted(part, reading)
            if np.abs(G).max() > TINY:
                found[part] = self.match(part, G)
                if part[1] and not found[part] and self.has_one_bias(part):
                    found[part] = self.match(part, np.full_like(G, G.sum()))
                if not found[part]:
                    break
        return found

    def has_one_bias(self, part: Part) -> bool:
        bias = self.last.layers[part[0]].product.bias
        return bool(
            bias
            and min(x.size for x in bias.inputs) == 1
            and np.ptp(self.weights(part)) < 1e-12
        )

    @cached_property
    def reading(self) -> Reading:
        """The reading under which the step is right for longest."""

        def score(reading: Reading) -> tuple[int, bool]:
            gaps = [each.gap for each in self.fits(reading).values() if each]
            return len(gaps), max(gaps, default=0) < EXACT

        return max(readings(self.last), key=score)

    def has_unseen_update(self) -> bool:
        """Weights were changed, but nothing shows which way they went."""
        return any(
            found
            and found.rate == -1
            and is_same(event.inputs[0], self.weights(part))
            for part, found in self.fits(self.reading).items()
            for event in self.last.after
            if event.name in ("add", "sub") and event.inputs and not part[1]
        )

    def goes_back(self) -> bool:
        """The outputs were compared with targets, and not only for a loss."""
        miss, last = self.last.miss, self.last.layers[-1]
        later = [e for e in self.last.after if miss and e.time > miss.time]
        used = (x for event in later for x in event.inputs)
        return len(self.last.layers) == 1 or any(
            holds(last.a, x) or holds(last.W, x) or is_same(x, last.a)
            for x in used
        )
