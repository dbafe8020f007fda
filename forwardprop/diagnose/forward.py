"""Check each step of a forward pass, and find its outputs and its targets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .curves import activation, sigmoid, wrong_curve
from .events import MOVES, Array, Event, causes, close, effects, layouts, values
from .evidence import Doubt, Fault
from .network import Layer, Pass, units_of


class Meeting(NamedTuple):
    """Where some outputs are compared with their targets."""

    event: Event
    outputs: Array
    targets: Array


def check_pass(run: Pass) -> None:
    """It sets each layer's `g` and `out`, and the pass's `targets`."""
    for number, layer in enumerate(run.layers, start=2):
        check_sums(layer, number)
        run.right.update(layer.sums.events)
        if layer is run.layers[-1]:
            user, sources = find_outputs(run)
            g = activation(layer.z, layer.out)
        else:
            above = run.layers[number - 1]
            user, sources = above.first, above.inputs.sources
        path = causes(sources, layer.first.time, run.right)
        path = effects(layer.sums.events, path)
        path = [event for event in path if event not in run.right]
        if layer is not run.layers[-1]:
            masks = [p for e in path if e.name == "mul" for p in e.parents]
            dropout = any(mask.summed < run.start for mask in masks)
            layer.units, g = units_of(layer, above, dropout)
            layer.out = above.a[:, layer.units]
        if g is None:
            raise wrong_activation(layer, number, path)
        before = run.later[: user.time - run.start]
        if g.name == "linear" and was_bent(layer, before):
            suspects = [user, *path[::-1]]
            raise Fault("activation", number, "activation-unused", suspects)
        if layer is not run.layers[-1]:
            check_ones(layer, above, number + 1, path)
        layer.g, layer.out, layer.path = g, g.value(layer.z), path
        run.right.update(path)


def check_sums(layer: Layer, number: int) -> None:
    given = [event.maker for event in layer.sums.bias]
    sums, suspects = layer.a @ layer.W, [layer.last, *given]
    if layer.z.shape != sums.shape:
        raise Fault("weighted-input", number, "bias-shape", suspects)
    if not close(sums + layer.b, layer.z):
        raise Doubt("bias", layer.last)
    own = [e.result for e in given if e.result.size == layer.b.size]
    if own and np.ptp(own[0]) > 1e-9 > np.ptp(layer.b) and layer.b.any():
        raise Fault("weighted-input", number, "bias-shared", [layer.last])


def check_ones(
    layer: Layer, above: Layer, number: int, path: list[Event]
) -> None:
    """A column that was put beside the units must serve as a bias."""
    extra = np.delete(above.a, layer.units, axis=1)
    slips = {
        "bias-missing": np.zeros(1),
        "bias-through-sigmoid": sigmoid(np.ones(1)),
    }
    for mistake, value in slips.items():
        if extra.size and np.allclose(extra, value):
            wide = [event for event in path if event.result.size > layer.z.size]
            suspects = [*own_work(wide), above.first]
            raise Fault("weighted-input", number, mistake, suspects)


def was_bent(layer: Layer, events: list[Event]) -> bool:
    """Did one of these events give a usual activation of the layer's z?"""
    made = values(effects(layer.sums.events, events), layer.z.size)
    for _, value in made:
        for a in layouts(value, layer.z):
            if (g := activation(layer.z, a)) and g.name != "linear" and a.any():
                return g.name != "softmax" or a.shape[1] > 1
    return False


def is_usual(call: Event) -> bool:
    """Is it a call that gave a usual activation of its first argument?"""
    if call.name != "call" or len(call.inputs) < 2:
        return False
    a, z = map(np.atleast_2d, call.inputs[:2])
    g = activation(z, a) if z.shape == a.shape else None
    return g is not None and g.name not in ("linear", "softmax")


def own_work(path: list[Event]) -> list[Event]:
    """A usual call did its job, but the line that made it may be at fault."""
    usual = {call.stack for call in filter(is_usual, path)}
    return [
        event
        for event in path
        if not any(event.stack[:n] in usual for n in range(len(event.stack)))
        if event.name != "call" or event.stack in usual or has_option(event)
    ]


def has_option(call: Event) -> bool:
    """A wrong option, such as an axis, is written where the call is."""
    return "=" in call.mark.place.code.partition("(")[2]


def wrong_activation(layer: Layer, number: int, path: list[Event]) -> Exception:
    work = own_work(path)[::-1] or [layer.last]
    # A line that only hands a value on is less likely than one that computes.
    suspects = sorted(work, key=lambda e: e.name in ("keep", "store"))
    mistake, last = wrong_curve(layer.z, layer.out), suspects[0]
    if mistake == "sigmoid-sign" and was_bent(layer, path):
        mistake = None  # it is the 1 - h of a loss
    if last.name == "add" and not layer.b.any() and was_bent(layer, path):
        mistake, suspects = "bias-after-activation", [last, layer.last]
    if mistake or any(map(breaks_its_name, path)):
        return Fault("activation", number, mistake, suspects)
    return Doubt("activation", last)


def breaks_its_name(call: Event) -> bool:
    """Does a function with a usual name give numbers that it never could?"""
    if call.name != "call" or not call.parents:
        return False
    name, a = call.parents[0].mark.function.name.lower(), call.result
    if name == "softmax":
        return not np.isclose(a.sum(), [1, *a.shape]).any()
    return name in ("sigmoid", "tanh") and np.abs(a).max() > 2


def find_outputs(run: Pass) -> tuple[Event, list[Event]]:
    """They are what meets the targets, or else what is made of the last z.

    It returns the event that uses them, and those that gave them.
    """
    last, alone = run.layers[-1], set(run.layers[-1].sums.events)
    met = [
        (found, h, t)
        for found in gathered(list(meetings(run, alone)), last.z.size)
        for h, t in zip(*(layouts(x, last.z) for x in found[0][1:]))
    ]
    # Some move the course's last unit, which is the digit 0, to the front.
    met += [(x, np.roll(h, -1, 1), np.roll(t, -1, 1)) for x, h, t in met]
    usual = [each for each in met if activation(last.z, each[1])]
    wrong = [each for each in met if wrong_curve(last.z, each[1])]
    for (first, events), h, t in (usual or wrong or met)[:1]:
        last.out, run.targets = h, t
        sources = [p for e in events for p in e.parents if p in alone]
        while sources[0].name in ("log", "neg"):
            sources = sources[0].parents
        return first.event, sources
    made = [event for event in run.after if event in alone]
    last.out, sources = last.z, [last.last]
    for event, value in values(made, last.z.size):
        for h in layouts(value, last.z):
            if is_better(last.z, h, last.out) and event.name not in MOVES:
                last.out, sources = h, [event]
    is_known = activation(last.z, last.out) or wrong_curve(last.z, last.out)
    if not is_known and any(event.name == "log" for event in made):
        last.out, sources = last.z, [last.last]  # a loss takes z itself
    # The lines that hand the outputs back are a part of their making.
    moves = [event for event in made if event.maker is sources[0]]
    return last.last, sources + moves


def is_better(z: Array, new: Array, old: Array) -> bool:
    """Is a later value more likely to be the outputs than an earlier one?"""
    g, mistake = activation(z, old), wrong_curve(z, new)
    if g and g.name != "linear":  # what follows, such as 1 - h, is a use of it
        return mistake == "sigmoid-twice"
    is_curve = activation(z, new) and not close(new, z)
    # It may be on its way to a softmax: e^z, times a factor for each example.
    is_power = np.ptp(np.log(new) - z, axis=1).max() < 1e-6 < np.ptp(z, 1).max()
    return bool(is_curve or mistake or is_power or close(new, np.exp(z)))


def meetings(run: Pass, alone: set[Event]) -> Iterator[Meeting]:
    """On the way, it adds to `alone` what is made of the last z alone."""
    after, m = set(run.after), len(run.layers[-1].z)
    for event in run.after:
        if any(p in after and p not in alone for p in event.parents):
            continue
        ours = [not alone.isdisjoint(sources) for sources in event.sources]
        is_pair = len(ours) == 2 and sum(ours) == 1
        if is_pair and event.name == "sub" and pairs_all(event, m):
            raise Fault("output-error", None, "label-broadcast", [event])
        if event.name == "store" and ours[0]:  # as in error[range(m), y] -= 1
            t = (event.inputs[0] - event.result).round(9)
            if t.any() and np.isin(t, (0, 1)).all():
                yield Meeting(event, event.inputs[0], t)
                continue
        elif is_pair and (found := meeting(event, ours.index(True))):
            yield found
            continue
        alone.add(event)


def meeting(event: Event, side: int) -> Meeting | None:
    """`side` is the input that comes from the outputs."""
    h, t = event.inputs[side], event.inputs[1 - side]
    if event.name not in ("sub", "add", "mul", "div", "dot"):
        return None
    if event.mark.literal or h.size != t.size or t.size > 4 and t.min() == 1:
        return None
    made = [each.maker for each in event.sources[side][:1]]
    sign = -1 if made and made[0].name == "neg" else 1
    made = [each.maker for each in made[0].parents] if sign < 0 else made
    has_log = any(each.name == "log" for each in made)
    is_negated = "neg" in [e.maker.name for e in event.sources[1 - side]]
    if event.name == "add" and is_negated:  # h + -y
        t = -t
    elif event.name != "sub":
        t = np.abs(t.T if event.name == "dot" else t).round(9)
        is_entropy = has_log or event.name == "div" and side == 1
        if not (t.max() <= 1 if is_entropy else np.isin(t, (0, 1)).all()):
            return None
    h = np.exp(sign * h) if has_log else h
    return Meeting(event, h, t)


def gathered(
    found: list[Meeting], size: int
) -> Iterator[tuple[Meeting, list[Event]]]:
    """Join the turns of a loop, or the lines for each unit, into one."""
    groups = defaultdict(list)
    for each in found:
        groups[each.event.stack].append(each)
    different = {each.outputs.tobytes(): each for each in found[::-1]}
    for group in *groups.values(), list(different.values())[::-1]:
        if group:
            events, *both = zip(*group)
            h, t = (np.concatenate(x, axis=None)[:size] for x in both)
            yield Meeting(events[0], h, t), list(events)


def pairs_all(event: Event, m: int) -> bool:
    """Has a flat array of m numbers met a column?"""
    sizes = [x.size for x in event.inputs]
    return sizes == [m, m] and event.result.size == m * m > 1
