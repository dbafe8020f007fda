"""How much a file may hold."""

from collections.abc import Iterable
from math import prod

from .. import InputError

MAX_NUMBERS = 250_000_000  # full MNIST is 55 million
MAX_BYTES = 8 * MAX_NUMBERS
MAX_LINE = 50_000_000  # characters
MAX_VALUE = 1e140  # so that no product or sum of two of them overflows


def check_size(shapes: Iterable[Iterable[int]]) -> None:
    """Readers call this on a header's word, before they allocate."""
    total = sum(prod(max(int(n), 1) for n in shape) for shape in shapes)
    if total > MAX_NUMBERS:
        raise InputError(
            f"it holds {total:,} numbers, and the limit is {MAX_NUMBERS:,}. "
            "Save a part of it."
        )
