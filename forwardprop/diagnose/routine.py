"""Notice a loop that goes through a large matrix, one number at a time.

Such a loop soon shows nothing new, and following all of it takes seconds.
"""

from collections import Counter

import numpy as np

from .events import Event

TURNS = 600  # of each expression are followed


class Routine:
    """What has happened since the last matrix product."""

    def __init__(self) -> None:
        self.repeats: Counter[int] = Counter()  # by mark
        self.latest: dict[int, Event] = {}
        self.has_matrix = self.has_sums = False

    def skips(self, mark: int) -> bool:
        """Count one more result of this mark, and say if it can be left out."""
        self.repeats[mark] += 1
        is_plain = self.has_matrix and not self.has_sums
        return is_plain and self.repeats[mark] > TURNS

    def add(self, mark: int, event: Event) -> None:
        """Both factors change in a weighted sum, and all its terms count."""
        last, self.latest[mark] = self.latest.get(mark), event
        if last and event.name == "mul" and event.summed == event.time:
            same = map(np.array_equal, last.inputs, event.inputs)
            self.has_sums |= not any(same)
