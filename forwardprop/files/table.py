"""A table that was read: its columns' names, and its cells."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .checks import check_utf8, error, key, listed
from .known import Label

LABEL_NAMES = {"label", "labels", "target", "class", "digit", "y"}
LABEL_NAMES |= {"outcome", "survived"}
INDEX_NAMES = {"unnamed: 0", "level_0", "index", "idx", "id"}
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([., '’\xa0\u202f]\d{3})+([.,]\d+)?")
Columns = list[int]  # counted from 0


class Table(NamedTuple):
    names: list[str]  # they are all blank if there is no header
    values: Array  # NaN where a cell is not a number
    words: list[dict[int, str]]  # words[column][row] is such a cell's text
    lines: list[int]  # each row's line in the file

    @property
    def has_header(self) -> bool:
        return any(self.names)

    def titles(self, columns: Iterable[int]) -> str:
        titles = (f"{j + 1} ({self.names[j]})" for j in columns)
        return listed(title.removesuffix(" ()") for title in titles)

    def find(self, name: Label) -> Columns:
        """The column with this name or number, or a range such as 26-29."""
        found = [j for j, own in enumerate(self.names) if key(own) == key(name)]
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(name))
        if ends and (isinstance(name, int) or not found):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if 1 <= first <= last <= len(self.names):
                return list(range(first - 1, last))
        elif len(found) == 1:
            return found
        elif found:
            raise error("same-name", name=name)
        check_utf8(self.names)
        raise error("no-column", name=name, columns=self.titles(self.filled()))

    def names_of(self, columns: Columns) -> list[Label]:
        """Their names, if each has a name that no other column has."""
        counts = Counter(map(key, self.names))
        names: list[Label] = [self.names[j] for j in columns]
        unique = all(name and counts[key(name)] == 1 for name in names)
        return names if unique else []

    def filled(self) -> Columns:
        blanks = [list(words.values()).count("") for words in self.words]
        return [j for j, count in enumerate(blanks) if count < len(self.lines)]

    def without_index(self) -> Columns:
        """The filled columns, less those that pandas or a database adds."""
        columns = self.filled()
        if columns and self.has_header and not self.names[columns[0]]:
            del columns[0]
        return [j for j in columns if key(self.names[j]) not in INDEX_NAMES]

    def cell(self, i: int, j: int) -> str:
        return self.words[j].get(i, f"{self.values[i, j]:.10g}")[:30]

    def is_text(self, j: int) -> bool:
        """Is most of the column words? True and False are words too."""
        words = [w for w in self.words[j].values() if key(w) not in MISSING]
        return len(words) > len(self.lines) / 2

    def cells(self, j: int) -> Array:
        """The column as numbers, or as text with "" for a missing word."""
        if not self.is_text(j):
            return self.values[:, j].astype(float)
        words = [self.words[j].get(i, "") for i in range(len(self.lines))]
        return np.array(["" if key(w) in MISSING else w[:200] for w in words])

    def check(self, inputs: Columns, labels: Columns) -> None:
        """Refuse the first bad cell in these columns."""
        good: Array = np.isfinite(self.values)
        for j in filter(self.is_text, labels):
            good[:, j] = self.cells(j) != ""
        columns = inputs + labels
        good = good.take(columns, axis=1)
        if good.all():
            return
        i, position = divmod(int(good.argmin()), len(columns))
        j = columns[position]
        text, cause = self.cell(i, j), "bad-cell"
        if key(text) in MISSING:
            cause = "missing-cell" if text else "empty-cell"
        elif THOUSANDS.fullmatch(text):
            cause = "thousands"
        raise error(cause, line=self.lines[i], at=self.titles([j]), text=text)
