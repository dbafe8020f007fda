"""Select the examples and their labels from what was read."""

from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from . import digits
from .checks import about, described, error, is_text, listed, note, real
from .columns import NUMBERED, Wanted, select, select_alone
from .contents import Contents, File, Label, Record, Table, Variables, key
from .labels import Labels, checked_labels
from .weights import has_thetas


class Examples(NamedTuple):
    X: Array
    labels: Labels | None = None
    record: Record = Record()  # the names of the columns that were taken
    notes: list[str] = []
    stacked: bool = False


def examples_in(data: File, labels: File | None, wanted: Wanted) -> Examples:
    with about(data.name):
        if isinstance(data.contents, Table):
            own = wanted._replace(label_column=None) if labels else wanted
            found = from_table(data.contents, own, labelled=not labels)
        elif wanted.label_column is None or labels:
            found = Examples(variable(data.contents, "X"))
        else:
            raise error("not-a-table")
        X = digits.as_rows(real("X", found.X), wanted.n)
    y, notes, stacked = found.labels, [*found.notes], found.X.ndim == 3
    if wanted.n in (400, None) and (white := digits.white_of(X)):
        X, stacked = digits.shrink(X, white), False
        notes.append(note("recipe", white=white))
    if wanted.record.input_names and not found.record.input_names:
        notes.append(note("unnamed", names=listed(wanted.record.input_names)))
    has_y = isinstance(data.contents, dict) and "y" in map(key, data.contents)
    if labels or has_y:
        with about((labels or data).name):
            y = labels_in((labels or data).contents, len(X), wanted)
    return Examples(np.asarray(X, float), y, found.record, notes, stacked)


def variable(contents: Variables | Array, name: str) -> Array:
    """The bare array, or the variable with this name in either letter case."""
    found = contents if isinstance(contents, dict) else {name: contents}
    if name not in found and name.swapcase() not in found:
        cause = "weights-as-data" if has_thetas(found) else "no-data"
        raise error(cause, name=name, found=described(found))
    value = found.get(name, found.get(name.swapcase()))
    if value is not None and is_text(value):
        return np.char.strip(value)
    return real(name, value)


def from_table(table: Table, wanted: Wanted, labelled: bool) -> Examples:
    inputs, run = select(table, wanted, labelled)
    if wanted.K and len(table.words) < (wanted.n or 0):
        raise error("narrow", count=len(table.words), n=wanted.n)
    table.check(inputs, run)
    if run and run[0] in inputs:
        raise error("label-is-input", column=table.title(run[0]))
    if not inputs:
        raise error("no-inputs")
    y, notes, names = None, [], names_of(table, inputs)
    if run:
        y = labels_from(table, run, len(table.lines))
        titles = listed(map(table.title, run))
        notes.append(note("one-hot" if run[1:] else "labels", columns=titles))
    if unused := sorted({*table.filled()} - {*inputs, *run}):
        notes.append(note("left-out", columns=listed(map(table.title, unused))))
    if 0 < len(names) <= 20:
        notes.append(note("inputs", names=listed(names)))
    number: list[Label] = [run[0] + 1] if len(run) == 1 else []
    record = Record([], names, names_of(table, run) or number)
    return Examples(table.values.take(inputs, axis=1), y, record, notes)


def names_of(table: Table, chosen: list[int]) -> list[Label]:
    """The columns' names, if each has a name that no other column has."""
    keys = list(map(key, table.names))
    usable = keys and all(keys[j] and keys.count(keys[j]) == 1 for j in chosen)
    return [table.names[j] for j in chosen if usable]


def labels_from(table: Table, run: list[int], m: int) -> Labels:
    if len(run) == 1:
        return checked_labels(table.cells(run[0]), m, table.lines)
    # pd.get_dummies names the classes' columns kind_oak, kind_elm or y_1, y_2.
    names = ends = list(map(str, names_of(table, run)))
    while len({end.partition("_")[:2] for end in ends}) == 1:
        ends = [end.partition("_")[2] for end in ends]  # drop the shared word
    words = [end or name for end, name in zip(ends, names)]
    numbers = [int(n[2]) for n in map(NUMBERED.fullmatch, names) if n]
    classes = numbers if len(set(numbers)) == len(names) else words
    return checked_labels(table.values[:, run], m, table.lines, classes)


def labels_in(table: Contents, m: int, wanted: Wanted) -> Labels:
    """The labels of a file that holds them apart from the examples."""
    if not isinstance(table, Table):
        return checked_labels(variable(table, "y"), m)
    table.check([], run := select_alone(table, wanted.label_column))
    first, *others = table.cells(run[0]).tolist() if run else [None]
    if len(others) == m and isinstance(first, str) and first not in others:
        return checked_labels(np.array(others), m, table.lines[1:])  # a header
    if len(run) != 1 and len(table.lines) != m:  # an example per column
        return checked_labels(table.values[:, run], m)
    return labels_from(table, run, m)
