"""The forward pass in words and numbers: equations (2) and (3)."""

import numpy as np

from ...console import wrap
from ...files import Problem
from . import sums
from .trace import Trace


def unit_sum(trace: Trace, l: int, j: int, shown: int) -> str:
    """Unit j of layer l: the bias, the largest terms and all the rest."""
    row, inputs = trace.thetas[l - 2][j - 1], trace.inputs(l)
    ks = [0] + [k + 1 for k in sums.largest(row[1:] * inputs[1:], shown)]
    headings = "k", f"Theta{l - 1}[{j},k]", f"a({l - 1})[k]"
    factors = {k: (row[k], inputs[k]) for k in ks}
    z, a = trace.z[l][j - 1], trace.a[l][j - 1]
    lines = [
        *sums.terms(headings, factors, len(row), z),
        sums.result(f"z({l})[{j}]", z),
        sums.result("g(z) = 1 / (1 + e^(-z))", a),
    ]
    return "\n".join(lines)


def both_engines(trace: Trace, l: int, j: int) -> str:
    rows = [
        ("", "scalar", "vectorized"),
        ("z", trace.z[l][j - 1], trace.Z[l][j - 1, 0]),
        ("a", trace.a[l][j - 1], trace.A[l][j - 1, 0]),
    ]
    return "\n".join("{!s:1}{!s:>24}{!s:>24}".format(*row) for row in rows)


def paragraphs(
    one: Problem, layer: int | None, unit: int | None, shown: int
) -> list[str]:
    """The chosen unit; or all of a small network; or the most active unit."""
    [trace] = Trace.each(one)
    sizes, L = one.layers, len(one.layers)
    l = layer or L
    if unit or sum(sizes[1:]) > 10:
        units = [(l, unit or int(np.argmax(trace.z[l])) + 1)]
    else:
        layers = [layer] if layer else range(2, L + 1)
        units = [(l, j + 1) for l in layers for j in range(sizes[l - 1])]
    parts = [
        wrap(
            "Each z is a sum of weight * input, equation (2). Input k = 0 is "
            "the bias unit, always 1. The unit's activation is a = g(z), "
            "equation (3)."
        )
    ]
    for l, j in units:
        parts.append(f"Layer {l}, unit {j}\n{unit_sum(trace, l, j, shown)}")
        parts.append(both_engines(trace, l, j))
    return parts
