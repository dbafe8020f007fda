"""The 3-3-1 network of docs/lesson.md, and every number in its figures.

A name is a quantity and its indices: "theta-1-2-0" is Θ₂₀⁽¹⁾. After an edit,
page/scripts/numbers.js computes the same numbers under the same names.
"""

import numpy as np

import scalar
from scalar.forward_propagation import Matrix, Vector

from ..files import Problem

SMALL_THETAS = [
    [[0.1, 0.4, -0.6, 0.2], [-0.3, 0.8, 0.5, -0.4], [0.2, -0.7, 0.3, 0.9]],
    [[-0.5, 1.2, -0.8, 0.6]],
]
SMALL_X, SMALL_Y = [0.5, -1.0, 2.0], 1  # its one example
ALPHA = 0.5  # the size of a step


def small_network() -> Problem:
    thetas = [np.array(theta) for theta in SMALL_THETAS]
    X, y, numbers = np.array([SMALL_X]), np.array([SMALL_Y]), np.array([1])
    return Problem(thetas, X, y, numbers, [0, 1], sources=("", ""), notes=[])


def named_numbers(
    thetas: list[Matrix] = SMALL_THETAS, x: Vector = SMALL_X, y: int = SMALL_Y
) -> dict[str, float]:
    z, a = scalar.forward(thetas, x)
    delta = scalar.errors(thetas, a, scalar.target(y, 1))
    grads = scalar.gradients(thetas, [x], [y], 0)
    numbers = {"t": y, "alpha": ALPHA, "cost": scalar.cost(thetas, [x], [y], 0)}
    for l, theta in enumerate(thetas, start=1):
        inputs = [1.0, *a[l]]
        for j, row in enumerate(theta, start=1):
            total = 0.0
            for k, weight in enumerate(row):
                total += weight * inputs[k]
                numbers[f"a-{l}-{k}"] = inputs[k]
                numbers[f"theta-{l}-{j}-{k}"] = weight
                numbers[f"term-{l}-{j}-{k}"] = weight * inputs[k]
                numbers[f"total-{l}-{j}-{k}"] = total
                numbers[f"grad-{l}-{j}-{k}"] = grads[l - 1][j - 1][k]
            numbers[f"z-{l + 1}-{j}"] = z[l + 1][j - 1]
            numbers[f"a-{l + 1}-{j}"] = a[l + 1][j - 1]
            numbers[f"delta-{l + 1}-{j}"] = delta[l + 1][j - 1]
    for k, activation in enumerate(a[2], start=1):
        numbers[f"slope-2-{k}"] = scalar.sigmoid_slope(activation)
        numbers[f"collected-2-{k}"] = thetas[1][0][k] * delta[3][0]
    return numbers
