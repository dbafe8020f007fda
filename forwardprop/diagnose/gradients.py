"""Our own backpropagation through their network, and how to compare with it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .history import TOLERANCE
from .network import Pass
from .tape import Array

EXACT = 1e-6
MAX_COMPARED = 20_000  # entries of one array


class Reading(NamedTuple):
    """One right way to train a network."""

    with_slope: bool  # a squared error has the output's slope in its error
    plain: bool = (
        False  # the errors go back with no slopes, as in Rashid's book
    )


class Errors(NamedTuple):
    """For each layer of one pass: what comes back to it, and its error δ."""

    backs: list[Array]
    deltas: list[Array]


def readings(run: Pass) -> list[Reading]:
    assert (g := run.layers[-1].g)
    found = [Reading(True), Reading(True, plain=True)]
    return (
        [Reading(False), *found] if g.name in ("sigmoid", "softmax") else found
    )


def errors(run: Pass, reading: Reading) -> Errors:
    backs: list[Array] = []
    deltas: list[Array] = []
    for layer, above in zip(run.layers[::-1], [None, *run.layers[::-1]]):
        assert layer.g and layer.out is not None
        if above is None:
            back = layer.out - run.targets
        else:
            sent = backs[0] if reading.plain else deltas[0]
            back = (sent @ above.W.T)[:, layer.units]
        if above is None and not reading.with_slope:
            delta = back
        elif layer.g.name == "softmax":
            delta = layer.out * (
                back - (back * layer.out).sum(1, keepdims=True)
            )
        else:
            delta = back * layer.g.slope
        backs.insert(0, back)
        deltas.insert(0, delta)
    return Errors(backs, deltas)


def gradient(
    runs: list[Pass], l: int, deltas: list[Array], of_bias: bool
) -> Array:
    """The sum over the passes, given each one's error in layer l."""
    parts = [
        delta.sum(axis=0) if of_bias else run.layers[l].a.T @ delta
        for run, delta in zip(runs, deltas)
    ]
    return np.sum(parts, axis=0)


def penalties(W: Array) -> Iterator[list[Array]]:
    """What a penalty or a decay may add a multiple of. It may skip a bias."""
    yield []
    if W.size > 2:
        yield [W]
    if W.size > 2 and np.ptp(np.sign(W)):  # or any constant would fit
        yield [np.sign(W)]
    for row in (0, -1) if W.ndim == 2 and W.size > 3 else ():
        skipping = W.copy()
        skipping[row] = 0
        yield [skipping]


class Fit(NamedTuple):
    """value = rate × gradient + decay × weights, nearly."""

    rate: float
    decay: float
    gap: float  # what is left over, as a share of the gradient's part


def fit(value: Array, G: Array, W: Array, earlier: list[Array]) -> Fit | None:
    """`earlier` steps may be mixed in too, as momentum does."""
    step = G.size // MAX_COMPARED + 1
    wanted = value.ravel()[::step]
    for extra in [[], earlier] if earlier else [[]]:
        for penalty in penalties(W):
            parts = np.array(
                [x.ravel()[::step] for x in (G, *penalty, *extra)]
            ).T
            if not (np.isfinite(parts).all() and np.isfinite(wanted).all()):
                return None
            if penalty and np.count_nonzero(parts[:, :2].any(axis=1)) < 3:
                continue  # any two numbers would fit
            sizes = np.linalg.norm(parts, axis=0) + 1e-300
            shares = np.linalg.lstsq(parts / sizes, wanted)[0]
            gap = np.linalg.norm(parts / sizes @ shares - wanted) / abs(
                shares[0]
            )
            is_loose = (
                len(wanted) < 8 * len(sizes) - 8
            )  # it could fit by chance
            if gap < (EXACT if is_loose else TOLERANCE) and abs(
                shares[0]
            ) > 1e-9 * np.linalg.norm(wanted):
                rate, decay = np.append(shares / sizes, 0)[:2]
                return Fit(rate, decay if penalty else 0, gap)
    return None
