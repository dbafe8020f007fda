"""Our own backpropagation through their network, and how to compare with it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from .events import TOLERANCE, Array
from .network import Pass

EXACT = 1e-6
MAX_COMPARED = 3000  # entries of one array


class Method(NamedTuple):
    """One right way to train a network."""

    with_slope: bool  # a squared error has the output's slope in its error
    plain: bool = False  # errors go back with no slopes, as in Rashid's book


class Errors(NamedTuple):
    """For each layer of one pass: what comes back to it, and its error δ."""

    backs: list[Array]
    deltas: list[Array]


def methods(run: Pass) -> list[Method]:
    found = [Method(False)] * (run.layers[-1].g.name in ("sigmoid", "softmax"))
    return [*found, Method(True), Method(True, plain=True)]


@lru_cache(1000)
def errors(run: Pass, method: Method) -> Errors:
    found = Errors([], [])
    for layer, above in zip(run.layers[::-1], [None, *run.layers[::-1]]):
        if above is None:
            back = layer.out - run.targets
        else:
            sent = found.backs[0] if method.plain else found.deltas[0]
            back = (sent @ above.W.T)[:, layer.units]
        if above is None and not method.with_slope:
            delta = back
        elif layer.g.name == "softmax":
            mean = (back * layer.out).sum(axis=1, keepdims=True)
            delta = layer.out * (back - mean)
        else:
            delta = back * layer.g.slope(layer.z)
        found.backs.insert(0, back)
        found.deltas.insert(0, delta)
    return found


class Fit(NamedTuple):
    """value = rate × gradient + decay × weights + momentum × last value."""

    rate: float
    decay: float
    momentum: float
    gap: float  # what is left over, as a share of the gradient's part


def penalties(W: Array) -> Iterator[Array]:
    """What a penalty or a decay may add a multiple of, in each step."""
    yield W
    yield np.sign(W)
    for bias in (0, -1) if W.ndim == 3 else ():
        yield W * (np.arange(W.shape[1]) != bias % W.shape[1])[:, None]


def earlier(steps: Array) -> Array:
    return np.concatenate([0 * steps[:1], steps[:-1]])


def fit(
    value: Array, G: Array, W: Array | None, history: Sequence[Array] = ()
) -> Fit | None:
    """The simplest way in which a value follows from the gradient G.

    Each array holds several steps. A penalty mixes in the weights W, and
    momentum the arrays in `history`.
    """
    every = G.size // MAX_COMPARED + 1 | 1  # an odd number meets every column
    wanted = value.ravel()[::every]
    histories = [history[:n] for n in range(len(history) + 1)]
    options = [None] if W is None else [None, *penalties(W)]
    for past, penalty in product(histories, options):
        if penalty is not None and not np.ptp(penalty):
            continue  # or one number for all the units would fit
        extras = [*past] if penalty is None else [*past, penalty]
        columns = np.array([x.ravel()[::every] for x in (G, *extras)]).T
        if extras and np.count_nonzero(wanted) <= 1 + len(extras):
            continue  # any numbers would fit
        if not (np.isfinite(columns).all() and np.isfinite(wanted).all()):
            return None
        sizes = np.linalg.norm(columns, axis=0) + 1e-300
        shares = np.linalg.lstsq(columns / sizes, wanted)[0]
        rest = np.linalg.norm(columns / sizes @ shares - wanted)
        gap, factors = rest / abs(shares[0]), shares / sizes
        if abs(shares[0]) < EXACT * np.linalg.norm(wanted):
            continue  # the gradient plays no part in it
        momentum = factors[1] if past else 0
        most = EXACT if G[0].size == 1 else TOLERANCE
        if G[0].size < 8 * len(extras):  # so few numbers could fit by luck
            most = EXACT**1.5
        if gap < most and momentum > -EXACT:
            decay = 0 if penalty is None else factors[-1]
            return Fit(factors[0], decay, momentum, gap)
    return None
