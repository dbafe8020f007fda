"""Forward propagation as loops: each Σ is a loop with a running total.

    l   a layer: 1 is the input, L the output
    j   a unit of the layer being computed
    k   a unit of the layer before it; k = 0 is the bias unit, always 1
    i   one of the m examples

thetas is [Θ⁽¹⁾, Θ⁽²⁾, …], and Θ⁽ˡ⁾ leads from layer l to layer l + 1.
The equations count units from 1 and Python from 0: z₁ is z[0].
Here x, z and a are lists that hold one example.
"""

from math import exp

from . import checks

Vector = list[float]
Matrix = list[Vector]  # a list of rows
Layers = dict[int, Vector]  # keyed by l, so z[2] is z⁽²⁾


def sigmoid(z: float) -> float:
    """(1)  g(z) = 1 / (1 + e⁻ᶻ)"""
    if z < 0:  # e⁻ᶻ could overflow, so multiply top and bottom by eᶻ
        return exp(z) / (exp(z) + 1)
    return 1 / (1 + exp(-z))


def weighted_input(theta: Matrix, a: Vector) -> Vector:
    """(2)  zⱼ = Σₖ Θⱼₖ aₖ, from k = 0, where a₀ = 1"""
    checks.need_a_column_per_input(theta, a)
    a = [1.0, *a]
    z = []
    for j in range(len(theta)):
        total = 0.0
        for k in range(len(a)):
            total += theta[j][k] * a[k]
        z.append(total)
    return z


def activation(z: Vector) -> Vector:
    """(3)  aⱼ = g(zⱼ)"""
    return [sigmoid(z[j]) for j in range(len(z))]


def forward(thetas: list[Matrix], x: Vector) -> tuple[Layers, Layers]:
    """(4)  a⁽¹⁾ = x, then z⁽ˡ⁺¹⁾ from a⁽ˡ⁾ by (2) and a⁽ˡ⁺¹⁾ by (3)"""
    z, a = {}, {1: x}
    for l, theta in enumerate(thetas, start=1):
        z[l + 1] = weighted_input(theta, a[l])
        a[l + 1] = activation(z[l + 1])
    return z, a


def hypothesis(thetas: list[Matrix], X: Matrix) -> Matrix:
    """(5)  h(x) = a⁽ᴸ⁾, for each row x of X"""
    L = len(thetas) + 1
    H = []
    for x in X:
        z, a = forward(thetas, x)
        H.append(a[L])
    return H


def predict(thetas: list[Matrix], X: Matrix) -> list[int]:
    """(6)  p = the j, from 1 to K, with the largest hⱼ

    The largest z gives the largest h, and z still tells two units apart
    when both h round to 1. A single output gives 1 if h ≥ 0.5 (z ≥ 0), else 0.
    """
    L = len(thetas) + 1
    p = []
    for x in X:
        z, a = forward(thetas, x)
        checks.need_no_nan(z[L])
        if len(z[L]) == 1:
            p.append(int(z[L][0] >= 0))
        else:
            p.append(z[L].index(max(z[L])) + 1)
    return p


def accuracy(p: list[int], y: list[int]) -> float:
    """(7)  accuracy = (1/m) Σᵢ [1 if pᵢ = yᵢ, else 0]"""
    checks.need_a_label_per_prediction(p, y)
    total = 0
    for p_i, y_i in zip(p, y):
        if p_i == y_i:
            total += 1
    return total / len(y)
