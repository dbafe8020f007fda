"""Find the forward passes on a tape: chains of weighted sums.

Whatever their layout, here z = a @ W + b, and each row is an example.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .activations import Activation, activation, sigmoid
from .history import History, holds, is_same
from .products import Product, products
from .tape import DEEPEST, Array, Event, Mark

ENOUGH_STEPS = 8  # later passes from the same place are not looked at
ONES = slice(1, None), slice(None, -1)  # the units, beside a column of ones


@dataclass(eq=False)
class Layer:
    product: Product
    flipped: bool  # in their code, the weights are on the left
    g: Activation | None = None
    out: Array | None = None  # what they pass on, with no column of ones
    units: slice = field(default_factory=lambda: slice(None))  # in the next a

    def __post_init__(self) -> None:
        p = self.product
        self.a, self.W = (
            (p.right.T, p.left.T) if self.flipped else (p.left, p.right)
        )
        self.z = p.total.T if self.flipped else p.total
        self.start, self.end = p.events[0].time, max(e.time for e in p.events)

    @property
    def b(self) -> Array:
        return self.z[0] - self.a[0] @ self.W

    def keep_examples(self, count: int) -> None:
        self.a, self.z = self.a[:count], self.z[:count]
        if self.g and self.out is not None:
            self.out = self.out[:count]
            self.g = self.g._replace(
                value=self.g.value[:count], slope=self.g.slope[:count]
            )


@dataclass(eq=False)
class Pass:
    """Some examples go through the network once."""

    layers: list[Layer]
    until: int  # the time when the next pass starts
    targets: Array | None = None
    miss: Event | None = None  # where the outputs first meet the targets
    after: list[Event] = field(default_factory=list)  # what the outputs lead to

    @property
    def start(self) -> int:
        return self.layers[0].start

    @property
    def shapes(self) -> tuple[tuple[int, ...], ...]:
        return tuple(layer.W.shape for layer in self.layers)

    @property
    def caller(self) -> tuple[Mark, ...]:
        return self.layers[0].product.events[0].stack


def passes(history: History) -> list[Pass]:
    found: list[Pass] = []
    sums, position = products(history), 0
    changes: Counter[object] = Counter()  # of the weights, for each caller
    callers: dict[object, object] = {}  # for each product's place in the code
    while position < len(sums):
        first, position = sums[position], position + 1
        if changes[callers.get(first.events[0].stack)] > ENOUGH_STEPS:
            found[-1].until = min(found[-1].until, first.events[0].time)
            continue
        if found and goes_back(first, found[-1], history):
            callers[first.events[0].stack] = found[-1].caller
            continue
        chains = [
            chain(Layer(first, f), sums[position:][:DEEPEST], history)
            for f in (False, True)
        ]
        layers = max(
            chains,
            key=lambda c: (
                len(c),
                bool(c[0].g),
                len(c) == 1 and is_changed(c[0], history),
            ),
        )
        known = found[-1].shapes if found else ()
        is_lone = len(layers) == 1 and known != (layers[0].W.shape,)
        if is_lone and (len(known) > 1 or not is_changed(layers[0], history)):
            continue
        position += len(layers) - 1
        run = Pass(layers, len(history.events))
        callers |= {x.product.events[0].stack: run.caller for x in layers}
        if found:
            found[-1].until = min(found[-1].until, run.start)
            changes[run.caller] += not has_same_weights(found[-1], run)
        found.append(run)
    return [run for run in found if len(run.layers) > 1] or found


def has_same_weights(a: Pass, b: Pass) -> bool:
    return a.shapes == b.shapes and all(
        np.array_equal(x.W, y.W) and np.allclose(x.b, y.b, 0, 1e-12)
        for x, y in zip(a.layers, b.layers)
    )


def is_changed(layer: Layer, history: History) -> bool:
    """Only this shows that a lone product has weights, and which they are."""
    return any(
        event.name in ("add", "sub") and is_same(event.inputs[0], layer.W)
        for event in history.events[layer.end + 1 :][:200]
        if event.inputs and event.result.size == layer.W.size > 1
        if event.inputs[-1].size == layer.W.size
    )


def comes_from(
    layers: list[Layer], value: Array, time: int, history: History
) -> list[Event]:
    """How a value was made from the last layer's sums, or else nothing."""
    sums = set(layers[-1].product.events)
    causes = history.causes(
        history.makers(value, time), layers[-1].start, sums.__contains__
    )
    return causes if sums.intersection(causes) else []


def goes_back(product: Product, last: Pass, history: History) -> bool:
    """It uses the outputs of the last pass, but not as new first weights."""
    time = product.events[0].time
    return any(
        side.shape != last.shapes[0]
        and comes_from(last.layers, side, time, history)
        for side in (product.left.T, product.right)
    )


def chain(first: Layer, rest: list[Product], history: History) -> list[Layer]:
    layers = [first]
    for product in rest:
        following = next(next_layers(layers, product, history), None)
        if following is None:
            break
        layers.append(following)
    return layers


def is_bias_unit(column: Array) -> bool:
    """It is 1 or -1, or else what a slip makes of a 1."""
    return any(np.allclose(column, x) for x in (1, -1, 0, sigmoid(np.ones(1))))


def next_layers(
    layers: list[Layer], product: Product, history: History
) -> Iterator[Layer]:
    """A next layer multiplies the last one's units by weights that are new."""
    last = layers[-1]
    if last.z.ndim != 2:
        return
    for layer in Layer(product, False), Layer(product, True):
        extra = layer.a.shape[1] - last.z.shape[1]
        if len(layer.a) != len(last.z) or extra not in (0, 1):
            continue
        path = comes_from(layers, layer.a, layer.start, history)
        used = [x for each in layers for x in (each.a, each.W)]
        if not path or any(holds(x, layer.W) for x in used):
            continue
        if comes_from(layers[:1], layer.W, layer.start, history):
            continue
        edges = zip(ONES, (layer.a[:, 0], layer.a[:, -1]))
        parts = (
            [part for part, edge in edges if is_bias_unit(edge)]
            if extra
            else [slice(None)]
        )
        if not parts:
            continue
        for dropout in False, any(event.name == "mul" for event in path):
            for part in parts:
                if not last.g:
                    last.g = activation(last.z, layer.a[:, part], dropout)
                    last.units = part if last.g else parts[0]
        last.out = layer.a[:, last.units]
        if last.g or all(event.name != "log" for event in path):
            yield layer
