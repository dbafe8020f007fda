"""Read a tape: compare values, and follow a value back to its causes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from .tape import FEW, LARGE, Array, Event

TOLERANCE = 5e-4  # it allows for 32-bit numbers, and for log(h + ε)
SAMPLE = 2000  # entries that are looked at, to find one that is telling
REACH = 60  # how many large arrays back the maker of a value can be
PARTS = 8  # in a value up to this size, each number is followed back
MOVES = "call", "keep"  # events that only pass a value on


def close(a: Array, b: Array) -> bool:
    if a.shape != b.shape:
        return False
    return bool(np.abs(a - b).max() <= TOLERANCE * np.abs(b).max() < np.inf)


def layouts(value: Array, like: Array) -> Iterator[Array]:
    """The value in the shape of another, as it is and transposed."""
    if value.size == like.size:
        if value.ndim != 2 or value.shape == like.shape or 1 in value.shape:
            yield value.reshape(like.shape)
        if min(like.shape, default=1) > 1 or value.ndim == 2:
            yield value.reshape(like.shape[::-1]).T


def is_multiple(value: Array, of: Array) -> bool:
    for laid in layouts(value, of):
        factor = np.vdot(laid, of) / np.vdot(of, of)
        if factor and close(laid, factor * of):
            return True
    return False


def telling(value: Array) -> float | None:
    """One number that a value can be known by. Whole numbers are too common."""
    if value.size == 1:
        return (
            value.item()
            if value.item() % 1 > 0 or abs(value.item()) > 10
            else None
        )
    some = value.flat[:: value.size // SAMPLE + 1]
    some = some[np.isfinite(some) & (some != np.round(some))]
    return float(some[np.abs(some).argmax()]) if some.size else None


def holds(whole: Array, part: Array) -> bool:
    """The part was taken from the whole, or is the whole in another layout."""
    if (number := telling(part)) is None:
        return is_same(whole, part)
    return bool((whole == number).any())


def is_same(a: Array, b: Array) -> bool:
    rows = slice(None, None, b.size // SAMPLE + 1) if b.ndim else ...
    return any(np.array_equal(x[rows], b[rows], True) for x in layouts(a, b))


def located(wanted: Array, numbers: Array) -> Array | None:
    """Where each wanted number is among some others, if all are there."""
    order = numbers.argsort(kind="stable")
    at = np.searchsorted(numbers[order], wanted - 1e-9 * np.abs(wanted))
    at = order[at.clip(max=len(order) - 1)]
    return at if np.allclose(numbers[at], wanted, 1e-8, 0) else None


def gathered(events: Iterable[Event]) -> list[Event]:
    """Join the turns of each loop, as if it had worked on whole arrays."""
    turns = defaultdict(list)
    for event in events:
        turns[event.stack, *(x.size for x in event.inputs)].append(event)

    def joined(first: Event, *rest: Event) -> Event:
        columns = zip(*([e.result, *e.inputs] for e in (first, *rest)))
        result, *inputs = (np.concatenate(c, axis=None) for c in columns)
        return replace(first, result=result, inputs=inputs)

    return [joined(*same) if same[1:] else same[0] for same in turns.values()]


def outline(value: Array) -> tuple[int, str]:
    """Arrays with the same numbers have the same outline, in any layout."""
    return value.size, f"{value.max()} {value.min()}"


class History:
    def __init__(self, events: list[Event]) -> None:
        self.events = events
        # The times of the events, by their result's outline or by its numbers.
        self.times: dict[object, list[int]] = defaultdict(list)
        for event in events:
            if (result := event.result).size > 10 * LARGE:
                continue  # it can only be the data
            keys = (
                {*result.ravel().tolist()} if result.size <= FEW else {"large"}
            )
            for key in {*keys, outline(result)} if result.size > 1 else keys:
                self.times[key].append(event.time)
        self.known: dict[int, list[Event]] = {}

    def latest(
        self, key: object, before: int, since: int = 0
    ) -> Iterator[Event]:
        times = self.times.get(key, [])
        end = bisect_left(times, before)
        start = max(end - REACH, bisect_left(times, since))
        return (self.events[time] for time in times[start:end][::-1])

    def makers(self, value: Array, before: int) -> list[Event]:
        """The last event that gave this value, or else those of its parts."""
        if 1 < value.size <= 10 * LARGE:
            for event in self.latest(outline(value), before):
                if is_same(event.result, value):
                    return [event, *self.wider(value, event.time, before)]
        found = []
        last = self.events[before - 1]
        if value.size == 1 and last.result.size == 1 and last.result == value:
            return [last]  # even if it is a whole number
        for part in value.reshape(-1, 1) if value.size <= PARTS else [value]:
            if number := telling(part):
                small = next(self.latest(number, before), None)
                large = self.latest("large", before, small.time if small else 0)
                found.append(
                    next((e for e in large if number in e.result), small)
                )
        return [event for event in dict.fromkeys(found) if event]

    def wider(self, value: Array, since: int, before: int) -> list[Event]:
        """If work is done twice, a part may come from a later whole."""
        later = self.latest("large", before, since)
        wide = (e for e in later if value.size < e.result.size <= LARGE)
        return [e for e in list(wide)[:PARTS] if holds(e.result, value)][:1]

    def parents(self, event: Event) -> list[Event]:
        if event.time not in self.known:
            event = self.events[event.time]
            inputs = [event.result] if event.name == "call" else event.inputs
            makers = [self.makers(value, event.time) for value in inputs]
            self.known[event.time] = [each for some in makers for each in some]
        return self.known[event.time]

    def causes(
        self,
        makers: list[Event],
        since: int,
        ends: Callable[[Event], bool] = lambda event: False,
    ) -> list[Event]:
        """These events and all that led to them, in order, as far as `ends`."""
        found, waiting = set(), list(makers)
        while waiting:
            event = waiting.pop()
            if event.time >= since and event not in found:
                found.add(event)
                waiting += [] if ends(event) else self.parents(event)
        return sorted(found, key=lambda event: event.time)

    def effects(self, sources: Iterable[Event], until: int) -> list[Event]:
        """The sources, and the events that depend on them, in order."""
        found = {source.time for source in sources}
        for event in self.events[min(found, default=until) : until]:
            if any(parent.time in found for parent in self.parents(event)):
                found.add(event.time)
        return [self.events[time] for time in sorted(found)]
