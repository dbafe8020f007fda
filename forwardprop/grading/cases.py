"""The inputs that answers are tried on. All are seeded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

STEEP = 16.0  # g(-16) is just above the 1e-7 at which people clip h


class Network(NamedTuple):
    thetas: list[Array]
    X: Array
    y: Array


@dataclass(frozen=True)
class Recipe:
    """How to make the network and the examples of one case."""

    layers: tuple[int, ...]
    m: int
    lam: float = 1.3
    seed: int = 0
    decimals: int = 2
    # A change that makes the numbers special. Feedback finds its words by
    # the name of this function.
    change: Callable[[Network], Network] | None = None
    mirrored: bool = False  # -X takes the place of X
    column: bool = False  # y is a column, where the exercise allows that
    z: float | tuple[float, ...] | None = None  # the input of the sigmoid
    tolerance: float = 0  # only where z is huge, so an overflow is forgiven
    margin: float = 0  # an error that is allowed even in a tiny result
    in_place: bool = False  # it reuses the lists or arrays of the case before
    large: bool = False  # slow code that is right may be stopped here
    engine: str = ""  # the only engine that it is for


@cache
def network(recipe: Recipe) -> Network:
    """Short numbers, which keep every h well away from 0 and 1."""
    rng = np.random.default_rng([recipe.seed, recipe.m, *recipe.layers])

    def draw(size: float, *shape: int) -> Array:
        signs = rng.choice([-1, 1], shape)
        sizes = rng.uniform(0.15, 1, shape) * size
        return (signs * sizes).round(recipe.decimals)

    m, K = recipe.m, recipe.layers[-1]
    thetas = [draw(3 / n**0.5, s, n + 1) for n, s in pairwise(recipe.layers)]
    X = draw(1.5, m, recipe.layers[0])
    if m > 2:  # centre the outputs, so that the predictions vary
        bias = thetas[-1][:, 0] - output_z(thetas, X).mean(axis=1)
        thetas[-1][:, 0] = bias.round(recipe.decimals) + 0.005
    made = Network(thetas, X, rng.permutation(np.arange(m) % K + 1))
    if recipe.change:
        made = recipe.change(made)
    return made._replace(X=-made.X) if recipe.mirrored else made


def output_z(thetas: list[Array], X: Array) -> Array:
    """z of the output layer."""
    return vectorized.forward(thetas, X.T)[0][len(thetas) + 1]


def few_classes(net: Network) -> Network:
    return net._replace(y=np.where(net.y > 2, 3, 1))


def whole_inputs(net: Network) -> Network:
    """Integers, with zeros, ones and repeats, as real pixels have."""
    X = np.round(net.X).astype(int)
    X[0], X[1], X[2] = [1, 0, 1, -1, 0], 0, 1
    X[-1] = X[-2]
    return net._replace(X=X)


def first_input_is_one(net: Network) -> Network:
    return net._replace(X=np.column_stack([np.ones(len(net.X)), net.X[:, 1:]]))


def repeated_weights(net: Network) -> Network:
    """Zeros, ones and repeats in each row; equal rows; and equal layers."""
    hidden = np.round(net.thetas[0])
    hidden[0], hidden[2] = [1, 0, 1, -1], hidden[1]
    last = np.column_stack(
        [net.thetas[-1][:, :1], np.round(net.thetas[-1][:, 1:])]
    )
    return net._replace(thetas=[hidden, hidden.copy(), last])


def low_outputs(net: Network) -> Network:
    """No output reaches 0.5."""
    return shifted(net, -output_z(net.thetas, net.X).max() - 0.1)


def high_outputs(net: Network) -> Network:
    return shifted(net, -output_z(net.thetas, net.X).min() + 0.1)


def near_zero(net: Network) -> Network:
    return shifted(net, -STEEP - output_z(net.thetas, net.X).min())


def near_one(net: Network) -> Network:
    return shifted(net, STEEP - output_z(net.thetas, net.X).max())


def confident(net: Network) -> Network:
    """Each of two outputs is very near its target, as after long training."""
    net = shifted(net, np.array([14, -14]))
    return net._replace(y=np.ones_like(net.y))


def shifted(net: Network, shift: float | Array) -> Network:
    last = net.thetas[-1].copy()
    last[:, 0] = (last[:, 0] + shift).round(3)
    return net._replace(thetas=[*net.thetas[:-1], last])


def large_inputs(net: Network) -> Network:
    return net._replace(X=np.round(net.X * 100))


def large_weights(net: Network) -> Network:
    return net._replace(thetas=[theta * 1000 for theta in net.thetas])


def no_bias_column(net: Network) -> Network:
    return net._replace(thetas=[theta[:, 1:] for theta in net.thetas])


def other_labels(net: Network) -> Network:
    return net._replace(y=np.roll(net.y, 1))


def other_inputs(net: Network) -> Network:
    return net._replace(X=net.X[::-1])


def first_weights(net: Network) -> Network:
    return net._replace(thetas=[net.thetas[0][::-1], *net.thetas[1:]])


def last_weights(net: Network) -> Network:
    return net._replace(thetas=[*net.thetas[:-1], net.thetas[-1][::-1] * 2])


def again(*changes: Callable[[Network], Network]) -> list[Recipe]:
    """One network, changed in place as training changes it.

    Code that remembers a result, by value or by identity, fails on these.
    """
    first = Recipe((2, 3, 4), 5, lam=0.4)
    same = replace(first, in_place=True, lam=0.9)
    return [first, same, *(replace(same, change=change) for change in changes)]


TINY = Recipe((2, 3, 2), 2, decimals=1)  # small enough to show
SMALL = Recipe((2, 6, 4), 9)  # no two sizes are equal, with or without a bias
# The second has 20 more units in each layer, and 20 more examples. So a loop
# over units or examples has 20 more turns, and a loop over layers has none.
GROWING = [SMALL, Recipe((22, 26, 24), 29)]
NETWORKS = [
    TINY,
    SMALL,
    Recipe((2, 6, 4), 1),
    replace(SMALL, change=few_classes),
    Recipe((7, 5, 3), 10, lam=0.7, column=True),
    Recipe((3, 9, 5), 7, lam=0),
    Recipe((4, 8, 6, 3), 11, lam=2),
    Recipe((5, 3, 7, 2, 12), 14, lam=3.0, column=True),
    Recipe((5, 3), 8),
    Recipe((4, 4, 4), 4, column=True),
    Recipe((3, 4, 5), 6),
    Recipe((1, 1, 2), 3),
    Recipe((5, 4, 3), 12, change=whole_inputs),
    Recipe((3, 5, 4), 12, change=first_input_is_one),
    Recipe((3, 3, 3, 5), 12, change=repeated_weights),
]
# More than a byte can count, and a few more than a batch of 1,000 or 1,024.
LONG_LOOPS = Recipe((1, 2), 1031, large=True, engine="scalar")
LONG_ARRAYS = Recipe((2, 3, 2), 2053, large=True, engine="vectorized")
MEDIUM = 131  # examples, for code that is too slow for those
WIDE = Recipe((410, 1, 260), 1, large=True)
MANY_CLASSES = Recipe((1, 300), 300, large=True)
EXACT = Recipe((2, 3, 2), 2, lam=30, decimals=9)  # no rounding, and no cap
DEEP = Recipe((2, 2, 3, 2, 2, 2, 2, 2, 2, 2, 3), 1)

# A clip of z at ±10 is too small to see, unless the right result is smaller.
CONFIDENT = Recipe((2, 3, 2), 3, lam=0, change=confident, margin=1e-5)

# These cost no marks. Code that mixes up rows and columns raises an error on
# most sizes. On these it returns numbers, which show what the mistake is.
PROBES = [
    Recipe((4, 4, 4), 4),
    Recipe((3, 3, 3), 4),
    Recipe((3, 4, 5), 6),
    Recipe((3, 4), 4),
    Recipe((4, 4), 4),
    Recipe((1, 1, 2), 3),
    Recipe((3, 6, 4), 9, change=no_bias_column),
    replace(SMALL, change=few_classes),  # no label is K, so y fits as an index
]
