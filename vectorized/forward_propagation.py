"""Forward propagation as matrices: the loops over i, j and k are one product.

    l   a layer: 1 is the input, L the output
    m   the number of examples
    n   the number of units in the layer before, without its bias unit
    s   the number of units in the layer being computed; K in the last

thetas is [Θ⁽¹⁾, Θ⁽²⁾, …], and Θ⁽ˡ⁾ leads from layer l to layer l + 1.
X has an example per row, as files do.
Here x, z and a are matrices with an example per column.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Layers = dict[int, Array]  # keyed by l, so z[2] is Z⁽²⁾


def sigmoid(z: Array) -> Array:
    """(1)  g(z) = 1 / (1 + e⁻ᶻ)"""
    with np.errstate(all="ignore"):  # e⁻ᶻ may reach ∞, and 1/∞ is rightly 0
        return 1 / (1 + np.exp(-z))


def weighted_input(theta: Array, a: Array) -> Array:
    """(2)  Z = Θ [1; A], where [1; A] is A under a row of ones

    The ones meet only column 0 of Θ, so adding that column saves copying A.
    """
    z = theta[:, 1:] @ a  # (s, n) @ (n, m) -> (s, m)
    z += theta[:, :1]  # (s, 1), added to each column
    return z


def activation(z: Array) -> Array:
    """(3)  A = g(Z), entry by entry"""
    return sigmoid(z)


def forward(thetas: list[Array], x: Array) -> tuple[Layers, Layers]:
    """(4)  A⁽¹⁾ = Xᵀ, then Z⁽ˡ⁺¹⁾ from A⁽ˡ⁾ by (2) and A⁽ˡ⁺¹⁾ by (3)"""
    z, a = {}, {1: x}
    for l, theta in enumerate(thetas, start=1):
        z[l + 1] = weighted_input(theta, a[l])
        a[l + 1] = activation(z[l + 1])
    return z, a


def hypothesis(thetas: list[Array], X: Array) -> Array:
    """(5)  H = A⁽ᴸ⁾ᵀ, a row of outputs for each row of X"""
    L = len(thetas) + 1
    z, a = forward(thetas, X.T)
    return a[L].T  # (m, K)


def predict(thetas: list[Array], X: Array) -> Array:
    """(6)  p = the j, from 1 to K, with the largest hⱼ

    The largest z gives the largest h, and z still tells two units apart
    when both h round to 1. A lone output says 1 if h ≥ 0.5, that is z ≥ 0.
    """
    L = len(thetas) + 1
    z, a = forward(thetas, X.T)
    if len(z[L]) == 1:
        return (z[L][0] >= 0).astype(int)
    return z[L].argmax(axis=0) + 1  # (K, m) -> (m,)


def accuracy(p: Array, y: Array) -> float:
    """(7)  accuracy = (1/m) Σᵢ [1 if pᵢ = yᵢ, else 0]"""
    p, y = np.ravel(p), np.ravel(y)  # (m,) == (m, 1) would give (m, m)
    if len(p) != len(y):
        raise ValueError("p and y need one label per example each")
    return float(np.mean(p == y))
