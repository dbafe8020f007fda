"""The cost as matrices: one number that says how wrong the network is.

y holds the labels, K is the number of output units, and lam is λ.
"""

import numpy as np

from . import checks
from .forward_propagation import Array, forward


def target(y: Array, K: int) -> Array:
    """(8)  Tⱼᵢ = 1 if j = yᵢ, else 0; a single output has T = y"""
    checks.need_known_labels(y, K)
    units = np.arange(1, K + 1)
    return np.equal.outer(units, np.ravel(y)).astype(float)  # (K, m)


def log_sigmoid(z: Array) -> Array:
    """(9)  log g(z) = −log(1 + e⁻ᶻ)"""
    z = np.asarray(z, float)
    return -np.logaddexp(0, -z)  # log(e⁰ + e⁻ᶻ), without overflow


def loss(z: Array, t: Array) -> Array:
    """(10)  loss = −Σⱼ [tⱼ log hⱼ + (1 − tⱼ) log(1 − hⱼ)]

    h is g(z) and 1 − h is g(−z). Starting from z avoids log 0.
    """
    z, t = np.asarray(z, float), np.asarray(t, float)
    terms = t * log_sigmoid(z) + (1 - t) * log_sigmoid(-z)
    return -terms.sum(axis=0)  # (K, m) -> (m,)


def penalty(thetas: list[Array]) -> float:
    """(11)  penalty = Σₗ Σⱼ Σₖ (Θⱼₖ⁽ˡ⁾)², from k = 1: not the biases"""
    total = 0.0
    for theta in thetas:
        weights = np.asarray(theta, float)[:, 1:]
        total += np.sum(weights**2)
    return total


def cost(thetas: list[Array], X: Array, y: Array, lam: float) -> float:
    """(12)  J = (1/m) Σᵢ lossᵢ + (λ/(2m)) penalty"""
    checks.need_a_label_per_example(X, y)
    m, L, K = len(X), len(thetas) + 1, len(thetas[-1])
    z, a = forward(thetas, X.T)
    total = loss(z[L], target(y, K)).sum()
    return float(total / m + lam / (2 * m) * penalty(thetas))
