"""What a column looks like: labels, a counter, one of a one-hot group."""

import re

import numpy as np

from vectorized.forward_propagation import Array

from .checks import key
from .known import Label
from .table import Columns, Table

NEARLY_ALL = 0.9  # so that one bad line does not change what a column is
ID = re.compile(r"(?i:.*[\W_]id)|.*[a-z]I[dD]")  # car_id, CarId


def nearly_all(tests: Array) -> bool:
    return bool(tests.sum() >= NEARLY_ALL * tests.size)


def repeats(different: int, m: int) -> bool:
    """Do m values repeat as classes do? Many classes need five rows each."""
    return different <= 0.75 * m and different <= max(20, m / 5)


def could_be_labels(table: Table, j: int, classes: list[Label]) -> bool:
    """Words or whole numbers that repeat, or that match the given classes."""
    cells = table.cells(j)
    if not table.is_text(j) and not nearly_all(cells.round() == cells):
        return False
    values, index = np.unique(cells, return_inverse=True)
    if not classes:
        varies = len(values) > 1 and not is_id(table, j, len(values))
        return varies and repeats(len(values), len(cells))
    if len(table.names) > 400 and not any(values):
        return False  # the blank corner of an image
    names = [key(value).removesuffix(".0") for value in values]
    is_class = np.isin(names, ["0", *map(key, classes)])[index]
    return nearly_all(is_class) or len(values) == len(classes) < len(cells)


def is_id(table: Table, j: int, different: int) -> bool:
    """car_id is a serial number, but class_id has only a few values."""
    has_many = different > len(table.lines) / 2
    return has_many and ID.fullmatch(table.names[j]) is not None


def doubt(table: Table, j: int) -> str | None:
    """Why a column may not be an input. Each reason is a key in ask.toml."""
    values, m = table.values[:, j], len(table.lines)
    if not np.isfinite(values).all():
        return "text" if table.is_text(j) else "gaps"
    different = np.unique(values)
    if m < 3 or (different != different.round()).any():
        return None
    if len(different) >= NEARLY_ALL * m:
        if np.median(np.diff(different)) == 1:
            return "counter"
        has_index = table.has_header and table.names[0] in ("", "Unnamed: 0")
        if j == 0 or (j == 1 and has_index):
            return "serial"
    return "serial" if is_id(table, j, len(different)) else None


def is_binary(table: Table, j: int) -> bool:
    return nearly_all(np.isin(table.values[:, j], [0, 1]))


def is_one_hot(table: Table, run: Columns) -> bool:
    """Two columns must agree more closely, or a good input would pass too."""
    has_one = table.values[:, run].sum(axis=1) == 1
    if len(run) == 2 and np.sum(~has_one) > max(1, len(has_one) / 100):
        return False
    return nearly_all(has_one) and all(is_binary(table, j) for j in run)


def one_hot_group(table: Table, j: int, others: Columns) -> Columns:
    """Column j, and any others that have one 1 in each row together with it."""
    if not is_binary(table, j):
        return [j]
    run = neighbours(table, j, others)
    if is_one_hot(table, run):
        return run
    rows = table.values[table.values[:, j] == 1]
    apart = (rows == 0).all(axis=0) & (table.values == 1).any(axis=0)
    scattered = sorted({j, *(k for k in others if apart[k])})
    if is_one_hot(table, scattered):
        return scattered
    # pd.get_dummies may drop one of kind_ash, kind_elm and kind_oak.
    stems = [name.rpartition("_")[0] for name in table.names]
    return [k for k in run if stems[k] == stems[j]] if stems[j] else [j]


def neighbours(table: Table, j: int, others: Columns) -> Columns:
    """The columns of 0 and 1 around column j, until two 1s share rows."""
    run, has_one = [j], table.values[:, j] == 1
    for step in 1, -1:
        k = j + step
        while k in others and is_binary(table, k) and not has_one.all():
            ones = table.values[:, k] == 1
            if not nearly_all(~has_one[ones]):
                break
            run, has_one = sorted([*run, k]), has_one | ones
            k += step
    return run


def copies(table: Table, inputs: Columns, y: Array) -> Columns:
    """The inputs that follow from the label, if together they also tell it."""
    X = table.values
    _, firsts, classes = np.unique(
        y, return_index=True, return_inverse=True, axis=0
    )
    if len(firsts) > len(X) / 2:  # so few examples can agree by chance
        return []
    samples = X[firsts]  # an example of each class
    follows = (samples[classes] == X).all(axis=0) & (X[0] != X).any(axis=0)
    found = [j for j in inputs if follows[j]]
    tells = len({tuple(row) for row in samples[:, found]}) == len(samples)
    return found if tells and found != inputs else []
