"""Take a label for each example from an array or a table, and check it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import Label, error, key, listed
from .table import NUMBERED, Columns, Table

Classes = Sequence[Label]


class Labels(NamedTuple):
    values: Classes  # one for each example, as the file names it
    lines: Sequence[int]  # their lines, if the file is a table
    one_hot: Classes = ()  # each column's class, if they were one-hot

    def classes(self) -> list[Label]:
        return list(self.one_hot or sorted(set(self.values)))

    def units(self, classes: Classes, K: int) -> Array:
        """The labels as the engines take them: 1..K, or 0 and 1 if K is 1."""
        unit = {key(name): k for k, name in enumerate(classes, int(K > 1))}
        for label in dict.fromkeys(self.values):
            if key(label) not in unit:
                at = place(self.lines, self.values.index(label))
                names = {"label": label, "classes": listed(classes)}
                cause = "unknown-zero" if label == 0 else "unknown-label"
                raise error(cause, place=at, **names)
        return np.array([unit[key(label)] for label in self.values])


def place(lines: Sequence[int], i: int) -> str:
    return say("files.line", n=lines[i]) if lines else say("files.row", n=i + 1)


def from_array(
    y: Array, m: int, lines: Sequence[int] = (), names: Classes = ()
) -> Labels:
    """A label for each of m examples, from a row, a column or one-hot rows."""
    is_text = y.dtype.kind == "U"
    if y.ndim == 2 and y.size > m and m in y.shape and not is_text:
        y = y if len(y) == m else y.T
        bad = (y.sum(axis=1) != 1) | (np.count_nonzero(y, axis=1) != 1)
        if bad.any():
            raise error("not-one-hot", place=place(lines, int(bad.argmax())))
        names = names or list(range(y.shape[1]))
        return Labels([names[j] for j in y.argmax(axis=1)], lines, names)
    if y.size != m or m not in y.shape:
        raise error("label-count", m=m, count=y.size)
    y = y.ravel()
    if is_text:
        return Labels(y.tolist(), lines)
    bad = (y % 1 != 0) | (abs(y.astype(float)) > 1e15)
    if bad.any():
        at = place(lines, int(bad.argmax()))
        raise error("fractional", label=y[bad][0], place=at)
    return Labels(list(map(int, y)), lines)


def from_columns(table: Table, run: Columns, m: int) -> Labels:
    table.check(run, text=True)
    y = table.cells(run[0]) if len(run) == 1 else table.values[:, run]
    lines = table.lines
    if y.dtype.kind == "U" and len(y) == m + 1 and y[0] not in y[1:]:
        y, lines = y[1:], lines[1:]  # a list of words had a header
    if len(y) != m:  # they may be in a row
        return from_array(y, m)
    return from_array(y, m, lines, class_names(table.names_of(run)))


def class_names(headers: Classes) -> Classes:
    """pd.get_dummies names its columns kind_oak, kind_elm or y_1, y_2."""
    names = ends = list(map(str, headers))
    numbers = [int(m[2]) for m in map(NUMBERED.fullmatch, names) if m]
    if len(names) < 2 or len(set(numbers)) == len(names):
        return numbers
    while len({end.partition("_")[:2] for end in ends}) == 1:
        ends = [end.partition("_")[2] for end in ends]  # drop the shared word
    return [end or name for end, name in zip(ends, names)]
