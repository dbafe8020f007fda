"""Check forward passes where no gradient shows what they were meant to be."""

import re
from itertools import combinations, pairwise, permutations
from operator import attrgetter

import numpy as np
from numpy.linalg import norm

from .course import IN_FILES, course_arrays
from .events import MOVES, TESTS, close, effects
from .evidence import Doubt, Fault
from .network import Layer, Pass
from .tape import Tape

CURVE = re.compile(r"(?i)exp|tanh|max|where|sigmoid|relu|\*\*|[<>]")


def check_loops(tape: Tape) -> None:
    """Two slips in a loop leave no network to find."""
    events = tape.events
    for way_out, time in tape.clues.lost_turns:
        if any(event.summed >= time for event in events[time:][:10]):
            raise Fault("result", None, "return-in-loop", [way_out])
    used = {parent for event in events for parent in event.parents}
    for lost, kept in pairwise(events):
        is_term = lost.name == kept.name == "mul" and lost.summed == lost.time
        if is_term and lost.stack == kept.stack and lost not in used:
            later = effects([kept], events[kept.time : kept.time + 8])
            if any(event.name in ("exp", "tanh") for event in later):
                raise Fault("weighted-input", None, "sum-overwritten", [kept])


def has_bias(layer: Layer) -> bool:
    has_ones = np.all(np.abs(layer.a) == 1, axis=0).any()
    return bool(layer.sums.bias or layer.b.any() or has_ones)


def check_like(run: Pass, trained: list[Pass], tape: Tape) -> None:
    """A pass that only predicts needs the steps that were trained."""
    predicts = any(run.start in times for times, _ in tape.answers)
    for l, layer in enumerate(run.layers if trained else []):
        others = [each.layers[l] for each in trained]
        # The largest z has the largest output, whatever the last activation is.
        is_optional = layer is run.layers[-1] and layer.g.name != "ReLU"
        # But a single linear output is an amount, unless it is only compared.
        pair = {layer.g.name, others[0].g.name}
        is_amount = "linear" in pair and pair <= {"linear", "sigmoid", "tanh"}
        if is_amount and layer.z.shape[1] == 1:
            is_optional &= any(event.name in TESTS for event in run.after)
        # ReLU looks linear in a pass whose sums are all positive.
        pairs = [pair for x in others for pair in permutations([x, layer])]
        is_same = any(close(x.out, y.g.curve(x.z)) for x, y in pairs)
        if not (is_optional or is_same or np.ndim(layer.g.kept)):
            if predicts and layer is not run.layers[-1]:
                lines = [*layer.path, layer.last, run.layers[l + 1].first]
                raise Fault("activation", l + 2, "other-activation", lines)
            raise Doubt("other-activation", layer.first)
        if not has_bias(layer) and all(x.sums.bias for x in others):
            if predicts:
                lines = [layer.last, *layer.path]
                raise Fault("weighted-input", l + 2, "bias-missing", lines)
            raise Doubt("no-bias", layer.first)


def check_weights(run: Pass, before: Pass) -> None:
    """Is a layer's W or b far nearer to another layer's, or to its negative?"""
    for values in attrgetter("W"), attrgetter("b"):
        for layer, own in zip(run.layers, before.layers):
            x, old = values(layer), values(own)
            for other in -old, *map(values, before.layers):
                # One step can take a number near 0 to its negative.
                fits = norm(other) > 0.01 and other.shape in (x.shape, (1,))
                if fits and 10 * norm(x - other) < norm(x - old):
                    raise Doubt("other-weights", layer.last)


def check_newest(run: Pass, trained: Pass, every: list[Pass]) -> None:
    """The course's scripts hold several sets of weights, and mix them up."""
    older = [each for each in every if each.start < trained.start]
    is_old = any(map(run.has_weights_of, older))
    is_last = run.is_course and run is every[-1]
    if is_last and is_old and not run.has_weights_of(trained):
        raise Doubt("old-weights", run.layers[0].first.stack[0])


def check_alone(runs: list[Pass], tape: Tape, course: bool) -> None:
    """A program with no training is whole, unless some of its work is lost."""
    run, top = runs[0], runs[0].layers[-1].first
    # Only a gradient mixes the outputs with the values of a hidden layer.
    hidden = {event for event in run.right if event.time < top.time}
    mixed = [p.maker for e in run.after if e.name != "store" for p in e.parents]
    is_still = all(map(run.has_weights_of, runs)) and len(run.layers) > 1
    # Weights that come from the values of a network have been trained.
    is_still &= all(e.bent < 0 for x in run.layers for e in x.weights.sources)
    goes_back = any(
        e.name == "dot" and run.layers[-1].is_in(e) for e in run.after
    )
    if hidden.intersection(mixed) or goes_back or not is_still:
        raise Doubt("no-gradient", top)
    others = set(effects(hidden, run.later)) - run.right - set(run.after)
    is_passed_over = any(event.name == "exp" for event in others)
    if is_passed_over and all(event.name in MOVES for event in run.after):
        raise Doubt("passed-over", top)
    # The weights in the course's files stand for a network of sigmoids.
    is_loaded = run.is_course and np.array_equal(
        run.layers[0].W.T, course_arrays(IN_FILES)["Theta1"]
    )
    # Some lessons begin with layers alone, before any activation is written.
    has_curve = any(CURVE.search(mark.place.code) for mark in tape.marks)
    wants_curve = has_curve or course or is_loaded
    for number, (layer, above) in enumerate(pairwise(run.layers), start=2):
        if layer.g.name == "linear" and layer.z.min() < 0 and wants_curve:
            if not (course or is_loaded):
                raise Doubt("no-activation", layer.first)
            suspects = [*layer.path, layer.last, above.first]
            raise Fault("activation", number, "sigmoid-missing", suspects)
        if is_loaded and layer.g.name != "sigmoid":
            raise Doubt("other-activation", layer.first.stack[0])
    made = [event for event in tape.events if event.name not in MOVES]
    used = {parent.maker for event in made for parent in event.parents}
    spare = {e.result.size for e in made if e.summed < 0 and e not in used}
    is_biased = any(layer.sums.bias for layer in run.layers)
    for below, layer in combinations(run.layers, 2):
        for old, new in (below.W, layer.W), (below.b, layer.b):
            is_same = old.shape == new.shape and np.allclose(old, new)
            if is_same and np.ptp(new) > 1e-9 and new.size in spare:
                raise Doubt("used-twice", layer.last)
    for layer in run.layers:
        if not has_bias(layer) and (is_biased or layer.b.size in spare - {1}):
            raise Doubt("no-bias", layer.first)
