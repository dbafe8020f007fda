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
    if column is None:
        if inputs and values.shape[1] - 1 not in inputs:
            return values, None
        column = label_end(values, K)
        if wanted and len(values) > 1 and np.all(values[:, column] == 1):
            raise InputError(
                f"the {'last' if column else 'first'} column is all ones. If "
                "that is the bias unit, delete it: the kit adds the ones "
                "itself. If it is the labels, name it label in a header line."
            )
    named = f" ({names[column]})" if names else ""
    place = {0: "first ", values.shape[1] - 1: "last "}.get(column, "")
    notes.append(
        f"The labels are the {place}column{named}."
        if wanted
        else f"The {place}column{named} is left out, as --labels is given."
    )
    return without_column(values, column), values[:, column]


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


def without_column(values: Array, column: int) -> Array:
    if column == 0:
        return values[:, 1:]
    if column == values.shape[1] - 1:
        return values[:, :-1]  # a slice, unlike np.delete, copies nothing
    return np.delete(values, column, axis=1)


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
            "unit. Add a header line that names their column label."
        )
    return ends[0]


def could_be_labels(column: Array, K: float) -> bool:
    return bool(np.all((column % 1 == 0) & (column >= 0) & (column <= K)))
