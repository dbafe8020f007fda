"""Backpropagation as loops: how the cost changes with each weight.

δ, a unit's error, is how the loss changes with that unit's z.
"""

from . import checks
from .cost_function import target
from .forward_propagation import Layers, Matrix, Vector, forward


def sigmoid_slope(a: float) -> float:
    """(13)  g′(z) = a (1 − a), where a = g(z)"""
    return a * (1 - a)


def hidden_errors(theta: Matrix, a: Vector, next_delta: Vector) -> Vector:
    """(14)  δₖ⁽ˡ⁾ = g′(zₖ⁽ˡ⁾) Σⱼ Θⱼₖ⁽ˡ⁾ δⱼ⁽ˡ⁺¹⁾, from k = 1: one layer back"""
    a = [1.0, *a]
    delta = []
    for k in range(1, len(a)):  # the bias unit has no error
        total = 0.0
        for j in range(len(theta)):
            total += theta[j][k] * next_delta[j]
        delta.append(sigmoid_slope(a[k]) * total)
    return delta


def errors(thetas: list[Matrix], a: Layers, t: Vector) -> Layers:
    """(14)  δⱼ⁽ᴸ⁾ = hⱼ − tⱼ, then each δ⁽ˡ⁾ from δ⁽ˡ⁺¹⁾, back to l = 2"""
    L = len(thetas) + 1
    delta = {L: [a[L][j] - t[j] for j in range(len(t))]}
    for l in reversed(range(2, L)):
        delta[l] = hidden_errors(thetas[l - 1], a[l], delta[l + 1])
    return delta


def layer_gradient(
    theta: Matrix, a: Matrix, next_delta: Matrix, lam: float
) -> Matrix:
    """(15)  ∂J/∂Θⱼₖ = (1/m) Σᵢ δⱼ aₖ, plus (λ/m) Θⱼₖ if k ≥ 1: one layer

    a[i] and next_delta[i] belong to example i.
    """
    m = len(a)
    a = [[1.0, *a[i]] for i in range(m)]
    grad = [[0.0] * len(row) for row in theta]
    for j in range(len(theta)):
        for k in range(len(theta[j])):
            total = 0.0
            for i in range(m):
                total += next_delta[i][j] * a[i][k]
            grad[j][k] = total / m
            if k >= 1:  # biases are not penalised
                grad[j][k] += lam / m * theta[j][k]
    return grad


def gradients(
    thetas: list[Matrix], X: Matrix, y: list[int], lam: float
) -> list[Matrix]:
    """(15)  ∂J/∂Θⱼₖ⁽ˡ⁾ = (1/m) Σᵢ δⱼ⁽ˡ⁺¹⁾ aₖ⁽ˡ⁾, plus (λ/m) Θⱼₖ⁽ˡ⁾ if k ≥ 1"""
    checks.need_a_label_per_example(X, y)
    K = len(thetas[-1])
    examples = []
    for x_i, y_i in zip(X, y):
        z, a = forward(thetas, x_i)
        delta = errors(thetas, a, target(y_i, K))
        examples.append((a, delta))
    grads = []
    for l, theta in enumerate(thetas, start=1):
        inputs = [a[l] for a, delta in examples]
        next_delta = [delta[l + 1] for a, delta in examples]
        grads.append(layer_gradient(theta, inputs, next_delta, lam))
    return grads


def descent_step(
    thetas: list[Matrix], grads: list[Matrix], alpha: float
) -> list[Matrix]:
    """(16)  new Θⱼₖ⁽ˡ⁾ = Θⱼₖ⁽ˡ⁾ − α ∂J/∂Θⱼₖ⁽ˡ⁾"""
    checks.need_a_gradient_per_weight(thetas, grads)
    new_thetas = []
    for theta, grad in zip(thetas, grads):
        new = [[0.0] * len(row) for row in theta]
        for j in range(len(theta)):
            for k in range(len(theta[j])):
                new[j][k] = theta[j][k] - alpha * grad[j][k]
        new_thetas.append(new)
    return new_thetas
