"""Backpropagation as matrices: how the cost changes with each weight.

δ, a unit's error, is how the loss changes with that unit's z.
As before, there is an example per column. ⊙ multiplies entry by entry.
"""

import numpy as np

from .cost_function import target
from .forward_propagation import Array, Layers, forward


def sigmoid_slope(a: Array) -> Array:
    """(13)  g′(z) = a (1 − a), where a = g(z)"""
    return a * (1 - a)


def errors(thetas: list[Array], a: Layers, t: Array) -> Layers:
    """(14)  δ⁽ᴸ⁾ = A⁽ᴸ⁾ − T, then δ⁽ˡ⁾ = g′(Z⁽ˡ⁾) ⊙ Θ⁽ˡ⁾ᵀ δ⁽ˡ⁺¹⁾, bias aside"""
    L = len(thetas) + 1
    delta = {L: a[L] - t}
    for l in range(L - 1, 1, -1):
        theta = thetas[l - 1]
        total = theta[:, 1:].T @ delta[l + 1]  # (n, s) @ (s, m) -> (n, m)
        delta[l] = sigmoid_slope(a[l]) * total
    return delta


def gradients(
    thetas: list[Array], X: Array, y: Array, lam: float
) -> list[Array]:
    """(15)  ∂J/∂Θ⁽ˡ⁾ = (1/m) δ⁽ˡ⁺¹⁾ [1; A⁽ˡ⁾]ᵀ + (λ/m) Θ⁽ˡ⁾ past column 0"""
    m, K = len(X), len(thetas[-1])
    if np.size(y) != m:
        raise ValueError("y needs one label per row of X")
    z, a = forward(thetas, X.T)
    delta = errors(thetas, a, target(y, K))
    grads = []
    for l, theta in enumerate(thetas, start=1):
        bias = delta[l + 1].sum(axis=1)  # (s, m) -> (s,)
        rest = delta[l + 1] @ a[l].T + lam * theta[:, 1:]  # (s, n)
        grads.append(np.column_stack([bias, rest]) / m)
    return grads
