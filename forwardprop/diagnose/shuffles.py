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
GROUP = 4  # an item moves only within its group, so a batch keeps its examples
MOVED = 2000  # items, from the start

Stack = tuple[Mark, ...]


class Shuffles:
    def __init__(self) -> None:
        self.to_mix: list[Stack] = []
        self.seen: dict[Stack, int] = {}  # each shuffle, with its first time

    def last_ones(self) -> list[Stack]:
        """Mixing an earlier shuffle too would give a batch other examples."""
        return [*filter(is_in_loop, self.seen)] or [*self.seen]

    def add(
        self, f: Any, args: Any, result: Any, stack: Stack, time: int
    ) -> None:
        """A random generator's method f has just been called."""
        items = shuffled(f.__name__, args, result, is_in_loop(stack))
        if not isinstance(items, list | np.ndarray):
            return
        self.seen.setdefault(stack, time)
        if stack in self.to_mix:
            # Two shuffles with one seed must still give the same order.
            random, n = (
                Random(deepcopy(f.__self__).random()),
                len(items[:MOVED]),
            )
            order = sorted(range(n), key=lambda i: i // GROUP + random.random())
            if isinstance(items, list):
                items[:n] = [items[i] for i in order]
            else:
                items[:n] = items[order]


def is_in_loop(stack: Stack) -> bool:
    return any(mark.loop for mark in stack)


def shuffled(name: str, args: Any, result: Any, in_loop: bool) -> Any:
    """What a call has put in a random order. A draw in a loop picks a batch."""
    match name, args, result:
        case "shuffle", [items], _:
            return items
        case ("permutation", [_], _) | ("sample", _, list()):
            return result
        case _, [among, *_], np.ndarray(ndim=1) if name in DRAWS:
            # From a table or a list, `choice` may give one example.
            is_flat = not isinstance(among, list | tuple) and np.ndim(among) < 2
            return result if in_loop and is_flat else None
    return None
