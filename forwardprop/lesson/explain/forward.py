"""The forward pass in words and numbers: equations (2) and (3)."""

from collections.abc import Iterator

from ...console import wrap
from ...messages import say
from . import sums
from .example import ForwardPass


def unit_sum(run: ForwardPass, l: int, j: int, count: int) -> str:
    """Unit j of layer l: the bias, the largest terms and all the rest. Under
    them are z and a from both engines, with all their digits."""
    row, inputs = run.thetas[l - 2][j - 1], run.inputs(l)
    ks = [0] + [k + 1 for k in sums.largest(row[1:] * inputs[1:], count)]
    names = ["k", f"Theta{l - 1}[{j},k]", f"a({l - 1})[k]"]
    z, a = run.z[l][j - 1], run.a[l][j - 1]
    lines = [
        *sums.terms(names, row, inputs, ks, first=0),
        sums.result(f"z({l})[{j}]", z),
        sums.result("g(z) = 1 / (1 + e^(-z))", a),
        f"\n {'scalar':>24}{'vectorized':>24}",
        f"z{z:24}{run.Z[l][j - 1, 0]:24}",
        f"a{a:24}{run.A[l][j - 1, 0]:24}",
    ]
    return "\n".join(lines)


def paragraphs(
    run: ForwardPass, units: list[tuple[int, int]], count: int
) -> Iterator[str]:
    yield wrap(say("explain.forward"))
    for l, j in units:
        yield say("explain.unit", l=l, j=j) + "\n" + unit_sum(run, l, j, count)
