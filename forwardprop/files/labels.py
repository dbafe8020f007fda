"""Take a label for each example from an array or a table, and check it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import check_utf8, error, key, listed
from .columns import NUMBERED, label_cells, named_labels
from .kinds import doubt
from .known import Known, Label
from .table import Columns, Table

Classes = Sequence[Label]


class Labels(NamedTuple):
    values: Classes  # one for each example, as the file names it
    lines: Sequence[int]  # their lines, if the file is a table
    one_hot: Classes = ()  # each column's class, if they were one-hot

    def classes(self) -> list[Label]:
        return list(self.one_hot or sorted(set(self.values)))

    def place_of(self, label: Label) -> str:
        return place(self.lines, self.values.index(label))

    def units(self, classes: Classes, K: int) -> Array:
        """The labels as the engines take them: 1..K, or 0 and 1 if K is 1."""
        first = 1 if K > 1 else 0
        by_name = {key(name): unit for unit, name in enumerate(classes, first)}
        units = {}
        for label in dict.fromkeys(self.values):
            if key(label) not in by_name:
                from_zero = label == 0 and set(classes) == set(range(1, K + 1))
                cause = "unknown-zero" if from_zero else "unknown-label"
                at, names = self.place_of(label), listed(classes)
                raise error(cause, label=label, place=at, classes=names)
            units[label] = by_name[key(label)]
        return np.array([units[label] for label in self.values])


def place(lines: Sequence[int], i: int) -> str:
    return say("files.line", n=lines[i]) if lines else say("files.row", n=i + 1)


def checked_labels(
    y: Array, m: int, lines: Sequence[int] = (), names: Classes = ()
) -> Labels:
    """A label for each of m examples, from a row, a column or one-hot rows."""
    is_text = y.dtype.kind == "U"
    check_utf8(y.flat if is_text else names)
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
        i = int(bad.argmax())
        raise error("fractional", label=y[i], place=place(lines, i))
    return Labels(list(map(int, y)), lines)


def from_columns(table: Table, run: Columns) -> Labels:
    names = one_hot_classes(table, run) if len(run) > 1 else []
    y = label_cells(table, run)
    return checked_labels(y, len(y), table.lines, names)


def one_hot_classes(table: Table, run: Columns) -> list[Label]:
    """pd.get_dummies names their columns kind_oak, kind_elm or y_1, y_2."""
    names = list(map(str, table.names_of(run)))
    numbers = [int(m[2]) for m in map(NUMBERED.fullmatch, names) if m]
    if len(set(numbers)) == len(names):
        return list(numbers)
    ends = names
    while len({end.partition("_")[:2] for end in ends}) == 1:
        ends = [end.partition("_")[2] for end in ends]  # drop the shared word
    return [end or name for end, name in zip(ends, names)]


def from_own_table(table: Table, m: int, column: Label | None) -> Labels:
    """The labels in a table that holds them apart from the examples."""
    run = table.without_index()
    if column is not None:
        run = table.find(column)
    else:
        run = named_labels(table, Known(), run) or run
        if len(run) == 2 and doubt(table, run[0]) == "counter":
            del run[0]
    table.check([], run)
    if len(table.lines) == m:
        return from_columns(table, run)
    y = label_cells(table, run)
    if y.dtype.kind == "U" and len(y) == m + 1 and y[0] not in y[1:]:
        return checked_labels(y[1:], m, table.lines[1:])  # y[0] is a header
    return checked_labels(y, m)  # they may be in a row
