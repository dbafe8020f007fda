"""Forward propagation as matrices: the loops over i, j and k are one product.

    l   a layer: 1 is the input, L the output
    m   the number of examples
    n   the number of units in the layer before, without its bias unit
    s   the number of units in the layer being computed; K in the last

thetas is [Θ⁽¹⁾, Θ⁽²⁾, …], and Θ⁽ˡ⁾ leads from layer l to layer l + 1.
X has an example per row, as files do.
Here x, z and a are matrices with an example per column.

np.asarray(z, float) makes a plain array of floats. Without it, an np.matrix
would take * as a matrix product, and an array of bytes could not hold −z.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import checks

Array = NDArray[Any]
Layers = dict[int, Array]  # keyed by l, so z[2] is Z⁽²⁾


def sigmoid(z: Array) -> Array:
    """(1)  g(z) = 1 / (1 + e⁻ᶻ)"""
    z = np.asarray(z, float)
    with np.errstate(all="ignore"):  # e⁻ᶻ may overflow to ∞, and 1/∞ is 0
        return 1 / (1 + np.exp(-z))


def weighted_input(theta: Array, a: Array) -> Array:
    """(2)  Z = Θ [1; A] = W A + b

    [1; A] is A under a row of ones. The ones multiply only b, column 0 of Θ.
    W is the other columns. The second form is faster, as it does not copy A.
    """
    theta, a = np.asarray(theta, float), np.asarray(a, float)
    checks.need_a_column_per_input(theta, a)
    bias, weights = theta[:, :1], theta[:, 1:]
    return weights @ a + bias  # (s, n) @ (n, m) + (s, 1) -> (s, m)


def activation(z: Array) -> Array:
    """(3)  A = g(Z), entry by entry"""
    return sigmoid(z)


def forward(thetas: list[Array], x: Array) -> tuple[Layers, Layers]:
    """(4)  A⁽¹⁾ = x, then Z⁽ˡ⁺¹⁾ from A⁽ˡ⁾ by (2) and A⁽ˡ⁺¹⁾ by (3)"""
    z, a = {}, {1: x}
    for l, theta in enumerate(thetas, start=1):
        z[l + 1] = weighted_input(theta, a[l])
        a[l + 1] = activation(z[l + 1])
    return z, a


def hypothesis(thetas: list[Array], X: Array) -> Array:
    """(5)  H = A⁽ᴸ⁾ᵀ, where A⁽¹⁾ = Xᵀ: a row of outputs for each row of X"""
    L = len(thetas) + 1
    z, a = forward(thetas, X.T)
    return a[L].T  # (m, K)


def predict(thetas: list[Array], X: Array) -> Array:
    """(6)  p = the j, from 1 to K, with the largest hⱼ

    The largest z gives the largest h, and z still tells two units apart
    when both h round to 1. A single output gives 1 if h ≥ 0.5 (z ≥ 0), else 0.
    """
    L = len(thetas) + 1
    z, a = forward(thetas, X.T)
    checks.need_no_nan(z[L])
    if len(z[L]) == 1:
        return (z[L][0] >= 0).astype(int)
    return z[L].argmax(axis=0) + 1  # (K, m) -> (m,)


def accuracy(p: Array, y: Array) -> float:
    """(7)  accuracy = (1/m) Σᵢ [1 if pᵢ = yᵢ, else 0]"""
    checks.need_a_label_per_prediction(p, y)
    p, y = np.ravel(p), np.ravel(y)  # (m,) == (m, 1) would give (m, m)
    return float(np.mean(p == y))
