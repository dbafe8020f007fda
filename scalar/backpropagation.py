"""Backpropagation as loops: how the cost changes with each weight.

δ, a unit's error, is how the loss changes with that unit's z.
As before, unit k of a layer meets column k of Θ but is stored at [k - 1].
"""

from .cost_function import target
from .forward_propagation import Layers, Matrix, Vector, forward


def sigmoid_slope(a: float) -> float:
    """(13)  g′(z) = a (1 − a), where a = g(z)"""
    return a * (1 - a)


def errors(thetas: list[Matrix], a: Layers, t: Vector) -> Layers:
    """(14)  δⱼ⁽ᴸ⁾ = hⱼ − tⱼ, then δₖ⁽ˡ⁾ = g′(zₖ⁽ˡ⁾) Σⱼ Θⱼₖ⁽ˡ⁾ δⱼ⁽ˡ⁺¹⁾"""
    L = len(thetas) + 1
    delta = {L: [a[L][j] - t[j] for j in range(len(t))]}
    for l in range(L - 1, 1, -1):
        theta, delta[l] = thetas[l - 1], []
        for k in range(1, len(a[l]) + 1):
            total = 0.0
            for j in range(len(theta)):
                total += theta[j][k] * delta[l + 1][j]
            delta[l].append(sigmoid_slope(a[l][k - 1]) * total)
    return delta


def gradients(
    thetas: list[Matrix], X: Matrix, y: list[int], lam: float
) -> list[Matrix]:
    """(15)  ∂J/∂Θⱼₖ⁽ˡ⁾ = (1/m) Σᵢ δⱼ⁽ˡ⁺¹⁾ aₖ⁽ˡ⁾, plus (λ/m) Θⱼₖ⁽ˡ⁾ if k ≥ 1"""
    m, K = len(X), len(thetas[-1])
    if len(y) != m:
        raise ValueError("y needs one label per row of X")
    grads = []
    for theta in thetas:  # each total starts from the penalty's share
        grads.append([[0.0] + [lam / m * w for w in row[1:]] for row in theta])
    for i in range(m):
        z, a = forward(thetas, X[i])
        delta = errors(thetas, a, target(y[i], K))
        for l, grad in enumerate(grads, start=1):
            inputs = [1.0, *a[l]]
            for j in range(len(grad)):
                for k in range(len(inputs)):
                    grad[j][k] += delta[l + 1][j] * inputs[k] / m
    return grads
