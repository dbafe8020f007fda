"""One example on its way through a network, and the lesson's small network."""

from dataclasses import dataclass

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
    return Problem(
        thetas=[np.array(theta) for theta in SMALL_THETAS],
        X=np.array([SMALL_X]),
        y=np.array([SMALL_Y]),
        numbers=np.array([1]),
        classes=[0, 1],
        sources=("", ""),
        notes=[],
    )


@dataclass
class Trace:
    """One example's z and a in every layer, from each engine."""

    thetas: list[Array]
    z: dict[int, list[float]]
    a: dict[int, list[float]]
    Z: dict[int, Array]
    A: dict[int, Array]

    @classmethod
    def each(cls, problem: Problem) -> list["Trace"]:
        thetas = problem.thetas
        lists = [theta.tolist() for theta in thetas]
        return [
            cls(
                thetas,
                *scalar.forward(lists, x.tolist()),
                *vectorized.forward(thetas, x[:, None]),
            )
            for x in problem.X
        ]

    def inputs(self, l: int) -> Array:
        """What the units of layer l receive: a 1, then the layer before."""
        return np.array([1, *self.a[l - 1]])
