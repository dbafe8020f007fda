"""How far apart two right programs can be after one step on the same inputs.

A sum of n terms, added in any order, is within γ(n) Σ|term| of the exact sum
(Higham, Accuracy and Stability of Numerical Algorithms, §3.1). Each program is
that close to the exact value, so the two are within twice that of each other.
"""

from typing import Any

import numpy as np

U = 2.0**-53  # the most that one rounding changes a float64, relatively
TINY = 2.0**-1022  # below this, results lose digits or become 0
FUNCTION = 12  # roundings allowed besides the sum's: a library call, ÷ and +
# hypothesis, cost and gradients run the whole network again. They are held to
# the same engine's own steps, within this many roundings: 1e-11 of their size.
REPEAT = 45_000
# Values that are further apart than this are never called equal, even if
# rounding could explain it. It is a share of the value, for values above 1.
CLOSE = 1e-6


def bound(size: Any, terms: int = 0) -> Any:
    """The largest gap for a sum whose terms' sizes add up to `size`."""
    n = terms + FUNCTION
    gamma = n * U / (1 - n * U)
    return 2 * (gamma * np.nan_to_num(np.abs(size)) + n * TINY)


def close(value: Any) -> Any:
    return CLOSE * np.maximum(1, abs(value))
