"""Backpropagation as matrices: how the cost changes with each weight.

δ, a unit's error, is how the loss changes with that unit's z.
Each column is one example. ⊙ is np.multiply, which works entry by entry.
"""

import numpy as np

from . import checks
from .cost_function import target
from .forward_propagation import Array, Layers, forward


def sigmoid_slope(a: Array) -> Array:
    """(13)  g′(z) = a (1 − a), where a = g(z)"""
    return np.multiply(a, 1 - a)


def hidden_errors(theta: Array, a: Array, next_delta: Array) -> Array:
    """(14)  δ⁽ˡ⁾ = g′(Z⁽ˡ⁾) ⊙ W⁽ˡ⁾ᵀ δ⁽ˡ⁺¹⁾: one layer back"""
    weights = theta[:, 1:]  # the bias unit has no error
    total = weights.T @ next_delta  # (n, s) @ (s, m) -> (n, m)
    return np.multiply(sigmoid_slope(a), total)


def errors(thetas: list[Array], a: Layers, t: Array) -> Layers:
    """(14)  δ⁽ᴸ⁾ = A⁽ᴸ⁾ − T, then each δ⁽ˡ⁾ from δ⁽ˡ⁺¹⁾, back to l = 2"""
    L = len(thetas) + 1
    delta = {L: a[L] - t}
    for l in reversed(range(2, L)):
        delta[l] = hidden_errors(thetas[l - 1], a[l], delta[l + 1])
    return delta


def layer_gradient(
    theta: Array, a: Array, next_delta: Array, lam: float
) -> Array:
    """(15)  ∂J/∂Θ = (1/m) δ [1; A]ᵀ + (λ/m) Θ past column 0: one layer"""
    m = a.shape[1]
    grad = np.empty(theta.shape)
    grad[:, :1] = next_delta @ np.ones((m, 1)) / m  # (s, 1), the biases
    grad[:, 1:] = next_delta @ a.T / m  # (s, m) @ (m, n) -> (s, n)
    grad[:, 1:] += lam / m * theta[:, 1:]  # biases are not penalised
    return grad


def gradients(
    thetas: list[Array], X: Array, y: Array, lam: float
) -> list[Array]:
    """(15)  ∂J/∂Θ⁽ˡ⁾ = (1/m) δ⁽ˡ⁺¹⁾ [1; A⁽ˡ⁾]ᵀ + (λ/m) Θ⁽ˡ⁾ past column 0"""
    checks.need_a_label_per_example(X, y)
    K = len(thetas[-1])
    z, a = forward(thetas, X.T)
    delta = errors(thetas, a, target(y, K))
    grads = []
    for l, theta in enumerate(thetas, start=1):
        grads.append(layer_gradient(theta, a[l], delta[l + 1], lam))
    return grads


def descent_step(
    thetas: list[Array], grads: list[Array], alpha: float
) -> list[Array]:
    """(16)  new Θ⁽ˡ⁾ = Θ⁽ˡ⁾ − α ∂J/∂Θ⁽ˡ⁾"""
    checks.need_a_gradient_per_weight(thetas, grads)
    return [theta - alpha * grad for theta, grad in zip(thetas, grads)]
