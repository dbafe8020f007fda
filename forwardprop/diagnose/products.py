"""Find the weighted sums on a tape: matrix products, and loops that add up."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .history import MOVES, History, is_same
from .tape import Array, Event

NEAR = 12  # a bias is added within this many events of its product


@dataclass
class Product:
    """total = left @ right, plus any bias. All three are matrices."""

    left: Array
    right: Array
    total: Array
    events: list[Event]  # those that multiplied and added
    bias: Event | None = None  # the one that added the bias


def products(history: History) -> list[Product]:
    found = joined(unit_sums(history.events))
    for event in history.events:
        if event.name == "dot" and [x.ndim for x in event.inputs] in MATRICES:
            left, right = event.inputs
            left, right = np.atleast_2d(left), right.reshape(len(right), -1)
            total = event.result.reshape(len(left), -1)
            found.append(Product(left, right, total, [event]))
    for product in found:
        if not product.bias:
            add_bias(product, history)
    return sorted(found, key=lambda product: product.events[0].time)


MATRICES = [2, 2], [1, 2], [2, 1]


def add_bias(product: Product, history: History) -> None:
    last = product.events[-1]
    for event in history.events[last.time :][:NEAR]:
        # On another line, a minus is more likely to take the targets away.
        takes = event.name == "sub" and event.mark.place == last.mark.place
        if event.name == "add" or takes:
            others = [x for x in event.inputs if not is_same(x, product.total)]
            if len(others) == 2 or len(event.inputs) != 2:
                continue
            makers = history.makers(others[0], event.time) if others else []
            if set(makers) & set(history.effects([last], event.time)):
                continue
            product.bias, product.total = event, event.result
            if event.result.size == len(product.left) * product.right.shape[1]:
                product.total = event.result.reshape(len(product.left), -1)
            product.events.append(event)
            return


def unit_sums(events: list[Event]) -> list[Product]:
    """The sums that are worked out for one unit at a time."""
    sums: list[Product] = []
    waiting: dict[float, list[Product]] = defaultdict(list)  # by their totals
    for previous, event in pairwise(events[:1] + events):
        if event.name in (*MOVES, "store") or not event.inputs:
            continue
        if event.result.size > 1 and event.name != "array":
            continue
        numbers = [
            x for part in event.inputs for x in part.ravel()[:1000].tolist()
        ]
        parts = [waiting[x].pop() for x in numbers[::-1] if waiting.get(x)][
            ::-1
        ]
        vectors = event.name == "sum" and previous.name == "mul"
        pair = previous if vectors and previous.result.size > 1 else event
        if event.result.size > 1:
            continue
        if pair.name in ("mul", "dot") and is_pair(pair):
            left, right = (x.reshape(1, -1) for x in pair.inputs)
            unit = Product(left, right.T, event.result, [event])
        elif event.name in ("add", "sum") and parts:
            unit = added(parts, event, len(numbers))
        else:
            continue
        sums.append(unit)
        waiting[event.result.item()].append(unit)
    return [unit for unit in sums if unit.events and unit.left.size > 1]


def is_pair(event: Event) -> bool:
    if len(event.inputs) != 2 or event.mark.literal:
        return False
    a, b = event.inputs
    is_matrices = event.name == "dot" and a.ndim + b.ndim > 2
    return a.size == b.size and not is_matrices


def added(parts: list[Product], event: Event, terms: int) -> Product:
    """One sum in place of its parts, which are left with no events."""
    newest = max((part.events[0] for part in parts), key=lambda e: e.time)
    # A bias was last made by a sum too, but on the line that changes it.
    parts = [p for p in parts if p.events[0].mark.place == newest.mark.place]
    left = np.hstack([part.left for part in parts])
    right = np.vstack([part.right for part in parts])
    events = [each for part in parts for each in part.events]
    for part in parts:
        part.events = []
    events.sort(key=lambda each: each.time)
    bias = next((part.bias for part in parts if part.bias), None)
    extra = event.result.item() - sum(part.total.item() for part in parts)
    if terms > len(parts) and extra:
        bias = event
    return Product(left, right, event.result, [*events, event], bias)


def joined(units: list[Product]) -> list[Product]:
    """Units in a row that have the same inputs are one layer."""
    layers: list[Product] = []
    for unit in sorted(units, key=lambda unit: unit.events[0].time):
        unit.total = unit.total.reshape(1, 1)
        last = layers[-1] if layers else None
        if last and np.array_equal(last.right, unit.right):
            last.left = np.vstack([last.left, unit.left])
            last.total = np.vstack([last.total, unit.total])
        elif last and np.array_equal(last.left, unit.left):
            last.right = np.hstack([last.right, unit.right])
            last.total = np.hstack([last.total, unit.total])
        else:
            layers.append(unit)
            continue
        last.events += unit.events
        last.bias = last.bias or unit.bias
    return layers
