"""A network whose every step can be swapped for a wrong one.

With no step swapped it is right. mistakes.py lists the swaps. As in
`vectorized`, z, a, t and delta have an example per column.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

Step = Callable[..., Any]


def g(z: Any) -> Array:
    return 1 / (1 + np.exp(-z))


def biased(a: Array, unit: Any = 1.0) -> Array:
    return np.vstack([np.full(a.shape[1], unit), a])


def zeroed(matrix: Array, index: Any) -> Array:
    matrix = matrix.copy()
    matrix[index] = 0
    return matrix


def total(terms: Array) -> Array:
    return terms.sum(axis=0)


@dataclass
class Model:
    # The steps down to `penalised` apply in these layers; the rest are right.
    where: slice | None = None
    affine: Step = lambda theta, a: theta @ biased(a)
    activate: Step = g
    outer: Step = lambda delta, a: delta @ biased(a).T
    penalised: Step = lambda theta: zeroed(theta, np.s_[:, 0])

    chain: Step = lambda thetas: thetas
    columns: Step = lambda X: X.T
    rows: Step = lambda A: A.T
    choose: Step = lambda H: H.argmax(axis=1) + 1
    hits: Step = lambda p, y: p == y.ravel()
    target: Step = lambda y, K: np.arange(1, K + 1)[:, None] == y
    loss: Step = lambda t, h: -t * np.log(h) - (1 - t) * np.log(1 - h)
    square: Step = lambda W: W * W
    error: Step = lambda h, t: h - t
    back: Step = lambda theta, delta: theta[:, 1:].T @ delta
    gate: Step = lambda back, z, a: back * a * (1 - a)
    over_classes: Step = total
    over_examples: Step = total
    over_layers: Step = total
    mean: Step = lambda m, K: 1 / m
    strength: Step = lambda m, K: 1 / m  # the penalty's, over λ
    combine: Step = lambda data, penalty: data + penalty

    def at(self, l: int, thetas: list[Array]) -> "Model":
        """The steps to use with thetas[l]."""
        inside = l in range(len(thetas))[self.where or slice(None)]
        return self if inside else RIGHT

    def sigmoid(self, z: Array) -> Array:
        return self.activate(z)

    def weighted_input(self, theta: Array, a: Array) -> Array:
        return self.affine(theta, a)

    def forward(self, thetas: list[Array], X: Array) -> tuple[Any, Any]:
        z, a = [None], [self.columns(X)]
        for l, theta in enumerate(self.chain(thetas)):
            z.append(self.at(l, thetas).affine(theta, a[l]))
            a.append(self.at(l, thetas).activate(z[-1]))
        return z, a

    def hypothesis(self, thetas: list[Array], X: Array) -> Array:
        return self.rows(self.forward(thetas, X)[1][-1])

    def predict(self, thetas: list[Array], X: Array) -> Array:
        return self.choose(self.hypothesis(thetas, X))

    def accuracy(self, p: Array, y: Array) -> Array:
        return self.over_examples(self.hits(p, y)) * self.mean(len(y), 1)

    def cost(
        self, thetas: list[Array], X: Array, y: Array, lam: float
    ) -> Array:
        m, K = len(X), len(thetas[-1])
        h = self.forward(thetas, X)[1][-1]
        losses = self.over_classes(self.loss(self.target(y, K) * 1.0, h))
        squares = [
            self.square(self.at(l, thetas).penalised(theta)).sum()
            for l, theta in enumerate(thetas)
        ]
        return self.combine(
            self.over_examples(losses) * self.mean(m, K),
            self.over_layers(np.array(squares)) * lam / 2 * self.strength(m, K),
        )

    def gradients(
        self, thetas: list[Array], X: Array, y: Array, lam: float
    ) -> list[Array]:
        m, K = len(X), len(thetas[-1])
        z, a = self.forward(thetas, X)
        delta, grads = self.error(a[-1], self.target(y, K) * 1.0), []
        for l, theta in reversed(list(enumerate(thetas))):
            steps = self.at(l, thetas)
            share = self.over_examples(np.eye(m))  # of each example in the sum
            data = steps.outer(delta * share, a[l]) * self.mean(m, K)
            penalty = steps.penalised(theta) * lam * self.strength(m, K)
            grads.append(self.combine(data, penalty))
            if l:
                delta = self.gate(self.back(theta, delta), z[l], a[l])
        return grads[::-1]


RIGHT = Model()
