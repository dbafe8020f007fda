"""The networks and examples that answers are tried on. All are seeded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import prod
from random import Random
from typing import NamedTuple

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

STEEP = 16.0  # g(-16) is just above the 1e-7 at which people clip h


class Network(NamedTuple):
    thetas: list[Array]
    X: Array
    y: Array

    @property
    def z(self) -> Array:
        """z of the output layer."""
        z, a = vectorized.forward(self.thetas, self.X.T)
        return z[len(self.thetas) + 1]

    def shifted(self, shift: float | Array) -> "Network":
        """With `shift` added to the z of the outputs."""
        last = self.thetas[-1].copy()
        last[:, 0] = (last[:, 0] + shift).round(3)
        return self._replace(thetas=[*self.thetas[:-1], last])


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
    m, layers = recipe.m, recipe.layers
    random = Random(str([*layers, m, recipe.seed]))

    def draw(size: float, *shape: int) -> Array:
        """From -size to size, but not near 0."""
        bits = np.frombuffer(random.randbytes(4 * prod(shape)), "<i4")
        share = np.copysign(0.15, bits) + 0.85 * bits / 2**31
        return (size * share).round(recipe.decimals).reshape(shape)

    thetas = [draw(3 / n**0.5, s, n + 1) for n, s in pairwise(layers)]
    y = layers[-1] - draw(1e9, m).argsort() % layers[-1]  # classes share evenly
    net = Network(thetas, draw(1.5, m, layers[0]), y)
    if m > 2:  # centre the outputs, so that the predictions vary
        net = net.shifted(0.005 - net.z.mean(axis=1).round(recipe.decimals))
    return recipe.change(net) if recipe.change else net


def few_classes(net: Network) -> Network:
    return net._replace(y=np.where(net.y > 2, 3, 1))


def whole_inputs(net: Network) -> Network:
    """Integers, with zeros, ones and repeats, as real pixels have."""
    X = np.round(net.X).astype(int)
    X[0], X[1], X[2], X[-1] = [1, 0, 1, -1, 0], 0, 1, X[-2]
    return net._replace(X=X)


def first_input_is_one(net: Network) -> Network:
    return net._replace(X=np.insert(net.X[:, 1:], 0, 1, axis=1))


def large_inputs(net: Network) -> Network:
    return net._replace(X=np.round(net.X * 100))


def repeated_weights(net: Network) -> Network:
    """Zeros, ones and repeats in each row; equal rows; and equal layers."""
    hidden = np.round(net.thetas[0])
    hidden[0], hidden[2] = [1, 0, 1, -1], hidden[1]
    return net._replace(thetas=[hidden, hidden.copy(), net.thetas[-1]])


def equal_outputs(net: Network) -> Network:
    """As at a start where all weights are the same."""
    return net._replace(thetas=[net.thetas[0], 0 * net.thetas[1] + 0.5])


def large_weights(net: Network) -> Network:
    return net._replace(thetas=[theta * 1000 for theta in net.thetas])


def near_zero(net: Network) -> Network:
    return net.shifted(-STEEP - net.z.min())


def near_one(net: Network) -> Network:
    return net.shifted(STEEP - net.z.max())


def confident(net: Network) -> Network:
    """Each of two outputs is very near its target, as after long training."""
    return net.shifted(np.array([14, -14]))._replace(y=np.ones_like(net.y))


def late_winner(net: Network) -> Network:
    """Unit 200 of many wins, so code must look past the first ones."""
    return net.shifted(20.0 * (np.arange(len(net.thetas[-1])) == 199))


def steep_hidden(net: Network) -> Network:
    """Two hidden units are almost 0 and 1, and huge weights show the rest."""
    hidden = np.array([[0.8 - STEEP, 0.5], [STEEP - 0.8, 0.5]])
    huge = 4e6  # about 1 / g(0.8 - STEEP)
    last = np.array([[1, -huge, 0], [1 - huge, 0, huge], [0, 0, 0]])
    return Network([hidden, last], net.X, y=np.where(net.X[:, 0] < 0, 1, 2))


# Each changes one part, so that a remembered result is no longer right.
RENEWALS: list[Callable[[Network], Network]] = [
    lambda net: net._replace(y=np.roll(net.y, 1)),
    lambda net: net._replace(X=net.X[::-1]),
    lambda net: net._replace(thetas=[net.thetas[0], net.thetas[1][::-1] * 2]),
    lambda net: net._replace(thetas=[net.thetas[0][::-1], net.thetas[1]]),
]
