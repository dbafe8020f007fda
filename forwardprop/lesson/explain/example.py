"""One example on its way through a network, and the lesson's small network."""

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ...files import Problem

# The 3-3-1 network of docs/lesson.md, its one example and its step size.
SMALL_THETAS = [
    [[0.1, 0.4, -0.6, 0.2], [-0.3, 0.8, 0.5, -0.4], [0.2, -0.7, 0.3, 0.9]],
    [[-0.5, 1.2, -0.8, 0.6]],
]
SMALL_X = [0.5, -1.0, 2.0]
SMALL_Y = 1
ALPHA = 0.5


def small_network() -> Problem:
    thetas = [np.array(theta) for theta in SMALL_THETAS]
    X, y, numbers = np.array([SMALL_X]), np.array([SMALL_Y]), np.array([1])
    return Problem(thetas, X, y, numbers, [0, 1], sources=("", ""), notes=[])


class ForwardPass:
    """One example's z and a from the loops, and Z and A from the matrices."""

    def __init__(self, thetas: list[Array], x: Array) -> None:
        self.thetas, self.lists = thetas, [theta.tolist() for theta in thetas]
        self.z, self.a = scalar.forward(self.lists, x.tolist())
        self.Z, self.A = vectorized.forward(thetas, x[:, None])

    def inputs(self, l: int) -> Array:
        """What the units of layer l receive: a 1, then the layer before."""
        return np.array([1, *self.a[l - 1]])

    def top_unit(self, l: int) -> int:
        """The most active unit of layer l."""
        return int(np.argmax(self.z[l])) + 1
