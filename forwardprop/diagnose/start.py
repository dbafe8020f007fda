"""Find where the starting weights are made, and check that units can differ."""

import re
from collections.abc import Container

import numpy as np

from .inquiry import Inquiry
from .network import Layer, Pass
from .tape import Event, Mark

FRESH = re.compile("zeros.*|ones.*|full|rand.*|.*normal|uniform|rvs")
COPIES = "array", "asarray", "copy", "astype", "matrix", "asmatrix", "deepcopy"


def birth(event: Event | None, used: Container[Event]) -> Event | None:
    """The event that made starting weights: this one, or what it copies."""
    while event and event.name in COPIES:
        event = event.origins[0] if event.origins else None
    if not event or event in used:
        return None
    if event.name in ("mul", "div", "add", "sub"):
        sources = [
            e for e in event.origins if e and e.result.size == event.result.size
        ]
        return event if len(sources) == 1 and birth(sources[0], used) else None
    return event if FRESH.fullmatch(event.name) else None


def births(layer: Layer, used: Container[Event] = ()) -> list[Event | None]:
    """Of the weights and the bias. What comes from `used` ones is no start."""
    product, bias = layer.product.events[0], layer.product.bias
    origins = [product.origins[0 if layer.flipped else -1], None]
    for origin in bias.origins if bias else []:
        if (
            origin
            and origin.time < layer.start
            and origin.result.size == layer.b.size
        ):
            origins[1] = origin
    return [birth(origin, used) for origin in origins]


def ordinary_sizes(runs: list[Pass]) -> dict[tuple[Mark, int], float]:
    """Near 0.01, many wrong slopes are almost right, and a bias of 0 hides."""
    sizes: dict[Event, float] = {}
    for run in runs:
        for layer in run.layers:
            inputs = np.square(layer.a[:200], dtype=float).sum(axis=1).mean()
            if layer is not run.layers[0] or not inputs > 1:
                inputs = max(len(layer.W) / 2, 1)
            found = zip(births(layer, sizes), [inputs**-0.5, 0.5])
            sizes |= {event: size for event, size in found if event}
    return {(event.mark, event.number): size for event, size in sizes.items()}


def check_start(runs: list[Pass], inquiry: Inquiry) -> None:
    """Hidden units that start alike, and are used alike, stay alike."""
    for run in runs:
        for number, (layer, above) in enumerate(
            zip(run.layers, run.layers[1:]), 2
        ):
            event = births(layer)[0]
            if not (event and layer.g) or layer.W.shape[1] < 2:
                continue
            same = not np.ptp(layer.W, axis=1).any() and not np.ptp(layer.b)
            if not (layer.W.any() or above.W.any()) and np.ptp(layer.b):
                return inquiry.doubt("zero-start", event)
            unused = not np.ptp(above.W[layer.units], axis=0).any()
            if (
                same
                and (unused or not layer.g.slope.any())
                and np.all(layer.g.kept == 1)
            ):
                suspects = [event, *filter(None, births(above)[:1] * unused)]
                return inquiry.fault("weights", number, "same-start", suspects)
