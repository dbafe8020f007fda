"""Which columns of a table are the index, the label and the inputs."""

import re

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from .table import INDEX_NAMES, LABEL_NAMES, Table


def inputs_and_labels(
    table: Table, inputs: list[int], K: float, notes: list[str], wanted: bool
) -> tuple[Array, Array | None]:
    """Split a table whose examples should have one of `inputs` as width.

    Its labels are not `wanted` if another file gives them.
    """
    names, values = in_numeric_order(*without_index(table), notes)
    fits = values.shape[1] in inputs
    column = named_label(names)
    if column is not None and names[column] == "y" and "x" in names:
        column = None if fits or len(names) > 2 else column  # x, y is a point
    if column is None and fits:
        return values, None
    width = values.shape[1] - 2  # without a label and a count
    spare = width in inputs if inputs else width > 0 and len(values) > 20
    counted = column != 0 and is_count(values[:, 0])
    if counted and (spare or (column is None and len(values) > K + 1)):
        notes.append("The first column counts the rows, so it is left out.")
        names, values = names[1:], values[:, 1:]
        column = None if column is None else column - 1
    if column is not None:
        run = [column]
    elif not (run := unnamed_labels(values, inputs, K, wanted)):
        return values, None
    notes += described(run, names, values.shape[1], wanted)
    y = values[:, run] if len(run) > 1 else values[:, run[0]]
    return without_columns(values, run), y


def described(
    run: list[int], names: list[str], width: int, wanted: bool
) -> list[str]:
    """Notes on which columns were taken for the labels, and which were not."""
    place = "last " if run[-1] == width - 1 else "first " * (run[0] == 0)
    what = f"{len(run)} columns, one-hot" if len(run) > 1 else "column"
    named = f" ({', '.join(names[i] for i in run)})" if names else ""
    role = "The labels are" if wanted else "Left out, as --labels is given:"
    notes = [f"{role} the {place}{what}{named}."]
    others = [name for i, name in enumerate(names) if i not in run]
    if 0 < len(others) <= 20:  # weights have no names to check them against
        notes.append(f"The inputs are {', '.join(others)}.")
    return notes


def unnamed_labels(
    values: Array, inputs: list[int], K: float, wanted: bool
) -> list[int]:
    """The labels' columns at one end: a single one, or a one-hot run."""
    width = values.shape[1]
    if inputs and width - 1 not in inputs:
        runs = [one_hot_run(values, end) for end in (0, width - 1)]
        runs = [run for run in runs if len(run) == K and width - K in inputs]
        return runs[0] if len(runs) == 1 else []
    end = label_end(values, K)
    if wanted and len(values) > 1 and np.all(values[:, end] == 1):
        raise InputError(
            f"the {'last' if end else 'first'} column is all ones. If that is "
            "the bias unit, delete it: the kit adds the ones itself. If it is "
            "the labels, name it label in a header line."
        )
    few = len(values) <= 20  # a truth table can be one-hot by chance
    return [end] if inputs or few else one_hot_run(values, end) or [end]


def one_hot_run(values: Array, end: int) -> list[int]:
    """The columns from `end` inwards with one 1 in each row, if there are."""
    run, ones = [], np.zeros(len(values))
    for i in range(end, 0, -1) if end else range(values.shape[1] - 1):
        if np.unique(values[:, i]).tolist() != [0, 1]:
            break
        run.append(i)
        ones += values[:, i]
        if np.all(ones == 1):
            return sorted(run)
    return []


def labels_alone(table: Table) -> Array:
    """The labels in a table that holds nothing else, bar an index."""
    names, values = without_index(table)
    column = named_label(names)
    if column is not None:
        return values[:, column]
    indexed = values.shape[1] == 2 and is_count(values[:, 0])
    return values[:, 1] if indexed else values


def without_index(table: Table) -> tuple[list[str], Array]:
    names, values = table.names, table.values
    while len(names) > 1 and names[0] in INDEX_NAMES:
        names, values = names[1:], values[:, 1:]
    return names, values


def in_numeric_order(
    names: list[str], values: Array, notes: list[str]
) -> tuple[list[str], Array]:
    """Put pixel2 before pixel10, if the numbers are a full run."""
    found = {
        i: match
        for i, name in enumerate(names)
        if (match := re.fullmatch(r"(\D*)(\d{1,9})", name))
    }
    ordered = sorted(found, key=lambda i: int(found[i][2]))
    if len({m[1] for m in found.values()}) != 1 or ordered == list(found):
        return names, values
    numbers = [int(found[i][2]) for i in ordered]
    if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        notes.append("The columns are used in the file's order.")
        return names, values
    notes.append("The numbered columns are put in the order of their numbers.")
    order = np.arange(len(names))
    order[list(found)] = ordered
    return names, values[:, order]


def named_label(names: list[str]) -> int | None:
    for name in LABEL_NAMES:
        if names.count(name) > 1:
            raise InputError(f"two columns are named {name}. Rename one.")
        if name in names:
            return names.index(name)
    return None


def without_columns(values: Array, run: list[int]) -> Array:
    if run[0] == 0:  # a slice, unlike np.delete, copies nothing
        return values[:, len(run) :]
    if run[-1] == values.shape[1] - 1:
        return values[:, : run[0]]
    return np.delete(values, run, axis=1)


def is_count(column: Array) -> bool:
    steps = np.diff(column.astype(float))
    return len(column) > 2 and column[0] in (0, 1) and bool(np.all(steps == 1))


def label_end(values: Array, K: float) -> int:
    """The first column or the last: the only one that could be labels."""
    ends = sorted({0, values.shape[1] - 1})
    if values.shape[1] > 100:  # an image's corner is blank, not all label 0
        ends = [end for end in ends if values[:, end].any()] or ends
    if len(ends) > 1:
        ends = [end for end in ends if could_be_labels(values[:, end], K)]
    if len(ends) != 1:
        which = "either" if ends else "neither"
        raise InputError(
            f"{which} the first {'or' if ends else 'nor'} the last column "
            "could be the labels, which are whole numbers, one per output "
            "unit. Give every column a name in a header line, and theirs the "
            "name label."
        )
    return ends[0]


def could_be_labels(column: Array, K: float) -> bool:
    return bool(np.all((column % 1 == 0) & (column >= 0) & (column <= K)))
