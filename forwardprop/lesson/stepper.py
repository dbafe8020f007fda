"""Every number in the figures of the 3-3-1 network, under the page's names.

A name is a quantity and its indices: "theta-1-2-0" is Θ₂₀⁽¹⁾. After an edit,
page/scripts/numbers.js computes the same numbers under the same names.
"""

import scalar
from scalar.forward_propagation import Matrix, Vector

from .explain.example import ALPHA, SMALL_THETAS, SMALL_X, SMALL_Y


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
