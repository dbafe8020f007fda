"""The starting weights: are they the same for every unit, and how large?"""

from itertools import pairwise

import numpy as np

from .events import Event, causes
from .evidence import Doubt, Fault
from .network import Layer, Pass, units_of
from .tape import Sizes


def starts(sources: list[Event]) -> list[Event]:
    """What made some weights, unless training has changed them."""
    made = dict.fromkeys(event.maker for event in sources)
    return [e for e in made if e.bent < 0 and e.summed in (-1, e.time)]


def makers(layer: Layer) -> list[Event]:
    return starts(layer.weights.sources)


def lasting_makers(layer: Layer, later: Layer) -> list[Event]:
    """Each pass may make a copy of the weights, as `hstack([b, W])` does."""
    found, news = makers(layer), {e.maker for e in later.weights.sources}
    again = {event.stack for event in news.difference(found)}
    copies = [event for event in found if event.stack in again]
    originals = starts([parent for e in copies for parent in e.parents])
    if not originals or set(originals).isdisjoint(causes(news)):
        return found  # each pass has weights of its own
    return [event for event in found if event not in copies] + originals


def ordinary_sizes(runs: list[Pass]) -> Sizes:
    """Near 0.01, many wrong slopes are almost right. Large sums hide slopes."""
    sizes: Sizes = {}
    summing = {e for run in runs for x in run.layers for e in x.sums.events}
    for run in {run.kind: run for run in runs[::-1]}.values():
        alike = [each for each in runs if each.kind == run.kind]
        second, latest = alike[:2][-1], alike[-1]
        for layer, later in zip(run.layers, second.layers):
            inputs = np.square(layer.a[:200], dtype=float).sum(axis=1).mean()
            if layer is not run.layers[0] or not inputs > 1:
                inputs = max(len(layer.W) / 2, 1)
            # The course's weights are large enough, which saves a second run.
            is_fine = run.is_course and 0.05 < layer.W.std() < 0.5
            for event in [] if is_fine else lasting_makers(layer, later):
                sizes.setdefault((event.mark, event.count), inputs**-0.5)
        # A bias of 0 hides faults. Unlike a total of 0, it serves every pass.
        for layer, later in zip(
            run.layers, latest.layers * (latest is not run)
        ):
            lasting = set(causes(later.sums.bias, ends=summing))
            for event in starts(layer.sums.bias):
                if event in lasting and event.result.size <= layer.b.size:
                    sizes.setdefault((event.mark, event.count), 0.3)
    return sizes


def check_start(first: Pass, last: Pass) -> None:
    """Hidden units that start alike, and are still alike after some steps."""
    for l, (layer, above) in enumerate(pairwise(last.layers)):
        units = above.a[:, units_of(layer, above)[0]]
        own, own_above = first.layers[l : l + 2]
        alike = [x for x in (own.W, layer.W, units) if not np.ptp(x, 1).any()]
        if len(alike) == 3 and layer.W.shape[1] > 1:
            suspects = makers(own)
            suspects += [] if np.ptp(own_above.W) else makers(own_above)
            if not suspects:  # the numbers are written out
                raise Doubt("zero-start", own.first)
            suspects += causes(suspects)
            # Weights that are typed in get our answers, which are all alike.
            if not any("input(" in e.mark.place.code for e in suspects):
                raise Fault("weights", l + 2, "same-start", suspects)
