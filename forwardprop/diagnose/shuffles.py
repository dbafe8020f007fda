"""Make a program's shuffles come out a little differently in its second run.

Its other random numbers stay the same, and so does its data. pairs.py then
checks that each example has kept its target.
"""

from copy import deepcopy
from random import Random
from typing import Any

import numpy as np

from .evidence import Mark

GENERATORS = Random, np.random.RandomState, np.random.Generator
DRAWS = "choice", "randint", "integers", "random_integers"
MOVED = 2000  # items, from the start

Stack = tuple[Mark, ...]
# The shuffles to mix, each with the size of a batch. An item moves only within
# its batch, so that the second run meets the same examples.
Mixing = dict[Stack, int]


class Shuffles:
    def __init__(self) -> None:
        self.to_mix: Mixing = {}
        self.seen: dict[Stack, int] = {}  # each shuffle, with its first time

    def add(self, f: Any, items: Any, stack: Stack, time: int) -> None:
        """A generator's method f has just put these items in a random order."""
        # In a loop, a draw picks a batch. Outside one, it makes the data.
        is_data = f.__name__ in DRAWS and not is_in_loop(stack)
        if is_data or not isinstance(items, list | np.ndarray):
            return
        self.seen.setdefault(stack, time)
        if size := self.to_mix.get(stack):
            # Two shuffles with one seed must still give the same order.
            random = Random(deepcopy(f.__self__).random()).random
            n = min(len(items), MOVED)
            order = sorted(range(n), key=lambda i: i // size + random())
            if isinstance(items, list):
                items[:n] = [items[i] for i in order]
            else:
                items[:n] = items[order]


def is_in_loop(stack: Stack) -> bool:
    return any(mark.loop for mark in stack)


def shuffled(name: str, args: Any, named: dict[str, Any], result: Any) -> Any:
    """What a generator's call has put in a random order, if anything."""
    if named.get("axis"):
        return None
    if name == "shuffle" and len(args) == 1:
        return args[0]
    if name == "permutation" or name == "sample" and type(result) is list:
        return result
    # Otherwise the entries may be one example's, or each have its own limits.
    limits = [*args[:2], named.get("low"), named.get("high")]
    is_alike = not any(isinstance(x, list | np.ndarray) for x in limits)
    if name == "choice" and args:
        is_flat = getattr(args[0], "ndim", 0) == 1
        is_flat |= type(args[0]) is list and np.isscalar(args[0][0])
        is_alike = is_flat or isinstance(args[0], int | np.integer | range)
    is_row = isinstance(result, np.ndarray) and result.ndim == 1
    return result if name in DRAWS and is_alike and is_row else None
