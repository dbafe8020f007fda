"""Check each step of a forward pass, and find its outputs and its targets."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from .activations import CURVES, activation, sigmoid, wrong_curve
from .history import close, gathered, holds, is_same, layouts, located
from .inquiry import Inquiry
from .network import Layer, Pass, comes_from
from .tape import FEW, LOOP_WORK, Array, Event


def check_forward(run: Pass, inquiry: Inquiry) -> bool:
    """Whether the pass is right. If it is not, the inquiry is told why."""
    if sum(len(layer.product.events) for layer in run.layers) > LOOP_WORK / 2:
        inquiry.doubt("too-large", run.layers[0].product.events[0])
        return False
    for number, layer in enumerate(run.layers, start=2):
        if not check_sums(layer, number, inquiry):
            return False
        if layer is run.layers[-1]:
            find_outputs(run, inquiry)
        if not check_activation(run, layer, number, inquiry):
            return False
    return True


def check_sums(layer: Layer, number: int, inquiry: Inquiry) -> bool:
    bias, sums = layer.product.bias, layer.a @ layer.W
    if bias is None:
        return True
    births = [
        origin
        for origin in bias.origins
        if origin and origin.time < layer.start
    ]
    if layer.z.shape != sums.shape:
        inquiry.fault("weighted-input", number, "bias-shape", [bias, *births])
    elif not close(sums + layer.b, layer.z):
        inquiry.doubt("bias", bias)
    elif is_one_of_many(layer, bias, inquiry):
        inquiry.fault("weighted-input", number, "bias-shared", [bias])
    else:
        return True
    return False


def is_one_of_many(layer: Layer, bias: Event, inquiry: Inquiry) -> bool:
    """Every unit gets the same bias, though there is one for each."""
    b = layer.b
    return (
        b.size > 1
        and close(b, np.full_like(b, b[0]))
        and any(
            event.result.size == b.size and np.ptp(event.result) > 0
            for x in bias.inputs
            if x.size == 1 and close(x.reshape(1), b[:1])
            for event in inquiry.events[: layer.start]
            if holds(event.result, x)
        )
    )


def like(value: Array, z: Array) -> Iterator[Array]:
    """A loop that was ended early has values for the first examples only."""
    rows, extra = divmod(value.size, z.shape[1])
    if not extra and 0 < rows <= len(z) and (rows == len(z) or value.ndim == 1):
        yield from layouts(value, z[:rows])


def find_outputs(run: Pass, inquiry: Inquiry) -> None:
    """They are what meets the targets, or else what is made of the last z."""
    last = run.layers[-1]
    run.after = inquiry.effects(last.product.events, run.until)
    later = gathered(e for e in run.after if e not in last.product.events)
    meetings = [m for event in later for m in met(event, run, inquiry)]
    usual = [m for m in meetings if activation(last.z[: len(m[1])], m[1])]
    if not usual or len(usual[0][1]) < len(last.z):
        usual = [*met_in_parts(run, inquiry), *usual]
    for event, h, targets in (
        usual or [m for m in meetings if m[1].size == last.z.size]
    )[:1]:
        run.miss, run.targets, last.out = inquiry.events[event.time], targets, h
        for layer in run.layers:
            layer.keep_examples(len(h))
        last.g = activation(last.z, h)
        return
    values = [x for e in later for x in layouts(e.result, last.z)]
    numbers = [e.result for e in run.after if e.result.size < last.z.size]
    for curve in (
        CURVES.values() if numbers else ()
    ):  # each unit has its own line
        if (
            located(curve(last.z), np.concatenate(numbers, axis=None))
            is not None
        ):
            values.append(curve(last.z))
    twice = [x for x in values if close(x, sigmoid(sigmoid(last.z)))]
    curves = [
        x for x in values if activation(last.z, x) and not close(x, last.z)
    ]
    wrong = [x for x in values if wrong_curve(last.z, x)]
    bent = any(event.name in ("exp", "tanh") for event in later)
    last.out = [*twice, *curves, *wrong[::-1], *values[::-1] * bent, last.z][0]
    last.g = activation(last.z, last.out)
    for event in later:  # a loss may meet the targets only as t log h
        logs = [x for x in event.inputs if is_log(x, last.out)]
        if logs and event.name in ("mul", "dot") and run.targets is None:
            other = next(x for x in event.inputs if x is not logs[0])
            other = (
                other.T if event.name == "dot" and other.ndim == 2 else other
            )
            run.targets = next(layouts(np.abs(other), last.z), None)


def is_log(value: Array, h: Array) -> bool:
    return any(close(np.exp(x), h) for x in layouts(value, h))


def met(
    event: Event, run: Pass, inquiry: Inquiry
) -> Iterator[tuple[Event, Array, Array]]:
    """The outputs and the targets, if this event has one of each."""
    z, first = run.layers[-1].z, inquiry.events[event.time]
    if len(event.inputs) != 2 or event.name not in (
        "sub",
        "add",
        "div",
        "store",
    ):
        return
    if event.name == "store":  # as in error[range(m), y] -= 1
        pairs = [(event.inputs[0], event.inputs[0] - event.result)]
    else:
        theirs = [
            bool(comes_from(run.layers, x, first.time, inquiry))
            for x in first.inputs
        ]
        if event.mark.literal or sum(theirs) != 1:
            return
        pairs = [
            (
                event.inputs[theirs.index(True)],
                event.inputs[theirs.index(False)],
            )
        ]
    for outputs, targets in pairs:
        if (
            outputs.size != targets.size
            or targets.size > 1
            and np.all(targets == 1)
            and outputs.size > 20
        ):
            continue
        if event.name != "sub":
            targets = np.abs(targets)
            if not (np.isin(targets.round(9), (0, 1)).all() and targets.any()):
                continue
        for h, t in zip(
            like(outputs, z), like(targets.reshape(outputs.shape), z)
        ):
            yield event, h, t


def met_in_parts(
    run: Pass, inquiry: Inquiry
) -> Iterator[tuple[Event, Array, Array]]:
    """The same, where each unit or class meets its target on its own."""
    z, known = run.layers[-1].z, {event.time for event in run.after}
    found: list[Any] = []
    for event in run.after:
        if (
            event.name == "sub"
            and not event.mark.literal
            and event.result.size < z.size
        ):
            sides = [
                any(e.time in known for e in inquiry.makers(x, event.time))
                for x in event.inputs
            ]
            if (
                sorted(sides) == [False, True]
                and len({x.size for x in event.inputs}) == 1
            ):
                found.append((event, *event.inputs[:: 1 if sides[0] else -1]))
    if found:
        outputs, targets = (
            np.concatenate([f[n] for f in found], axis=None) for n in (1, 2)
        )
        for curve in CURVES.values():
            if (at := located(curve(z), outputs)) is not None:
                yield found[0][0], outputs[at], targets[at]


def check_loops(inquiry: Inquiry) -> None:
    """Two slips in a loop leave no network to find, so they are looked for."""
    for event, following in pairwise(inquiry.events):
        if way_out := event.name == "loop" and event.mark.way_out:
            inside = [
                e
                for e in inquiry.events[event.time :][:FEW]
                if e.stack[: len(event.stack) - 1] == event.stack[:-1]
            ]
            if any(
                e.name == "dot" or e.name == "mul" and e.result.size == 1
                for e in inside
            ):
                return inquiry.fault(
                    "result",
                    None,
                    "return-in-loop",
                    [replace(event, stack=(way_out,))],
                )
        if (
            event.name == "mul"
            and event.stack == following.stack
            and event.result.size == 1
        ):
            is_plain = re.fullmatch(
                r"\w+ *= *[\w.\[\], ]+\*[\w.\[\], ]+(#.*)?",
                event.mark.place.code,
            )
            if is_plain and any(
                e.name in ("exp", "tanh")
                for e in inquiry.effects([following], following.time + 5)
            ):
                return inquiry.fault(
                    "weighted-input", None, "sum-overwritten", [event]
                )


def check_activation(
    run: Pass, layer: Layer, number: int, inquiry: Inquiry
) -> bool:
    assert layer.out is not None
    following = run.layers[number - 1 :][:1]
    time = (
        following[0].start
        if following
        else run.miss.time
        if run.miss
        else run.until
    )
    path = comes_from(run.layers[: number - 1], layer.out, time, inquiry)
    path = [event for event in path if event not in layer.product.events]
    suspects = inquiry.own_work(path)[::-1] or layer.product.events[::-1]
    suspects += [
        e
        for e in path
        if e.name == "keep"
        and e.mark.function == suspects[0].mark.function
        and e.time > suspects[0].time
    ]
    # A wrong option, such as an axis, is written where the function is called.
    suspects += [
        e
        for e in path
        if e.name == "call" and "=" in e.mark.place.code.partition("(")[2]
    ]
    made = [e.result for e in gathered(inquiry.events[layer.start : time])]
    if layer.g is None:
        mistake = wrong_curve(layer.z, layer.out)
        if mistake == "sigmoid-sign" and was_made(layer, made):
            mistake = None  # it is the 1 - h of a loss
        if (
            not layer.product.bias
            and suspects[0].name in ("add", "store")
            and was_made(layer, made)
        ):
            adds = any(
                event.name == "add"
                for event in inquiry.events[suspects[0].time - 1 :][:2]
            )
            mistake = mistake or ("bias-after-activation" if adds else None)
            suspects += layer.product.events[-1:]
        if mistake or breaks_its_name(path):
            inquiry.fault("activation", number, mistake, suspects)
        else:
            inquiry.doubt("activation", suspects[0])
        return False
    if layer.g.name == "linear" and was_made(layer, made):
        user = following[0].product.events[0] if following else run.miss
        if user:
            moves = [event for event in path if event.name == "keep"]
            inquiry.fault(
                "activation", number, "activation-unused", [user, *moves[::-1]]
            )
            return False
    if following and not check_ones(layer, following[0], number, inquiry):
        return False
    inquiry.approve(path + layer.product.events)
    return True


def was_made(layer: Layer, values: list[Array]) -> bool:
    """One of the values is a usual activation of this layer's z."""
    curves = [
        CURVES[name](layer.z) for name in ("sigmoid", "tanh", "softmax", "ReLU")
    ]
    curves = [
        a
        for a in curves
        if not close(a, layer.z) and np.ptp(np.append(a, a.flat[0].round())) > 0
    ]
    return any(
        close(x, a) for a in curves for v in values for x in layouts(v, a)
    )


def breaks_its_name(path: list[Event]) -> bool:
    """A function has a usual name, but does something quite different."""
    for inner, call in zip(path, path[1:]):
        if (
            call.name != "call"
            or not call.inputs
            or call.inputs[0].size != call.result.size
        ):
            continue
        name = re.sub("[^a-z]", "", inner.mark.function.name.lower())
        z, a = call.inputs[0].ravel(), call.result.ravel()
        rises = np.all(np.diff(a[z.argsort()]) >= -1e-12)
        if name in ("sigmoid", "tanh") and not (rises and np.abs(a).max() < 2):
            return True
        if name == "relu" and not close(a * (z > 0), z * (z > 0)):
            return True
        if name == "softmax" and not (
            a.min() >= 0 and np.isclose(a.sum(), a.sum().round())
        ):
            return True
    return False


def check_ones(
    layer: Layer, following: Layer, number: int, inquiry: Inquiry
) -> bool:
    """A column that was put beside the units must serve as a bias."""
    extra = np.delete(following.a, layer.units, axis=1)
    for value, mistake in (
        (0, "bias-missing"),
        (sigmoid(np.ones(())), "bias-through-sigmoid"),
    ):
        if extra.size and np.allclose(extra, value):
            path = comes_from([layer], following.a, following.start, inquiry)
            same = [e for e in path if is_same(e.result, following.a)]
            wide = [e for e in path if e.result.size == following.a.size]
            suspects = inquiry.own_work(wide or same) + following.product.events
            inquiry.fault("weighted-input", number + 1, mistake, suspects)
            return False
    return True
