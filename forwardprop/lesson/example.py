"""One example on its way through a network."""

import numpy as np

import scalar
import vectorized
from vectorized.forward_propagation import Array

from ..files import Problem

Unit = tuple[int, int]  # its layer l, and its number j


class Example:
    """Row i of the data. z and a come from the loops, Z and A from matrices."""

    def __init__(self, problem: Problem, i: int) -> None:
        self.data = problem.take(slice(i, i + 1))
        self.number, self.x = problem.numbers[i], problem.X[i]
        self.label = None if problem.y is None else int(problem.y[i])
        self.predicted = self.data.predictions()[0]
        self.thetas, self.L = problem.thetas, len(problem.layers)
        self.lists = [theta.tolist() for theta in self.thetas]
        self.z, self.a = scalar.forward(self.lists, self.x.tolist())
        self.Z, self.A = vectorized.forward(self.thetas, self.x[:, None])

    def inputs(self, l: int) -> Array:
        """What the units of layer l receive: a 1, then the layer before."""
        return np.array([1, *self.a[l - 1]])

    def top_unit(self, l: int) -> int:
        """The most active unit of layer l."""
        return int(np.argmax(self.z[l])) + 1
