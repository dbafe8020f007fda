"""The cost as loops: one number that says how wrong the network is.

y holds the labels, K is the number of output units, and lam is λ.
"""

from math import exp, log1p

from . import checks
from .forward_propagation import Matrix, Vector, forward


def target(y: int, K: int) -> Vector:
    """(8)  tⱼ = 1 if j = y, else 0; a single output has t = y"""
    checks.need_known_labels(y, K)
    return [float(j == y) for j in range(1, K + 1)]


def log_sigmoid(z: float) -> float:
    """(9)  log g(z) = −log(1 + e⁻ᶻ)"""
    if z < 0:  # e⁻ᶻ could overflow, so use g(z) = eᶻ / (1 + eᶻ)
        return z - log1p(exp(z))
    return -log1p(exp(-z))  # log1p(x) is log(1 + x)


def loss(z: Vector, t: Vector) -> float:
    """(10)  loss = −Σⱼ [tⱼ log hⱼ + (1 − tⱼ) log(1 − hⱼ)]

    h is g(z) and 1 − h is g(−z). Starting from z avoids log 0.
    """
    total = 0.0
    for j in range(len(z)):
        total += t[j] * log_sigmoid(z[j]) + (1 - t[j]) * log_sigmoid(-z[j])
    return -total


def penalty(thetas: list[Matrix]) -> float:
    """(11)  penalty = Σₗ Σⱼ Σₖ (Θⱼₖ⁽ˡ⁾)², from k = 1: not the biases"""
    total = 0.0
    for theta in thetas:
        for j in range(len(theta)):
            for k in range(1, len(theta[j])):
                total += theta[j][k] * theta[j][k]
    return total


def cost(thetas: list[Matrix], X: Matrix, y: list[int], lam: float) -> float:
    """(12)  J = (1/m) Σᵢ lossᵢ + (λ/(2m)) penalty"""
    checks.need_a_label_per_example(X, y)
    m, L, K = len(X), len(thetas) + 1, len(thetas[-1])
    total = 0.0
    for x_i, y_i in zip(X, y):
        z, a = forward(thetas, x_i)
        total += loss(z[L], target(y_i, K))
    return total / m + lam / (2 * m) * penalty(thetas)
