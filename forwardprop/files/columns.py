"""Select a table's labels and inputs by the rules in docs/files.md, or ask."""

import re
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import error, key
from .doubts import doubts_about, naming, which_inputs, which_labels
from .kinds import could_be_labels, doubt, is_one_hot
from .known import Known
from .questions import Question
from .table import LABEL_NAMES, Columns, Table

NUMBERED = re.compile(r"(\D*?)(\d{1,9})")  # pixel0


class Selection(NamedTuple):
    inputs: Columns
    labels: Columns
    doubtful: Columns = []  # inputs that are kept only because of --layers
    rivals: Columns = []  # an end that could be the labels as well


def select(table: Table, known: Known, given: Array | None) -> Selection:
    """`given` is the labels, if they have a file of their own."""
    ignored = [j for name in known.ignore for j in table.find(name)]
    columns = [j for j in table.without_index() if j not in ignored]
    if known.label_column is not None and given is None:
        labels = table.find(known.label_column)
    else:
        labels = named_labels(table, known, columns, ask=given is None)
    if table.has_header and known.record.input_names:
        inputs = [table.find(name)[0] for name in known.record.input_names]
        clash = [j for j in inputs if j in labels + ignored]
        if clash:
            raise error("is-an-input", column=table.titles(clash))
        return Selection(inputs, labels)

    named = bool(labels) or given is not None
    columns = [j for j in columns if j not in labels]
    columns = without_spare(table, known, columns, labels)
    if known.classes and known.n and len(columns) < known.n:
        raise error("narrow", count=len(columns), n=known.n)
    if not labels and len(columns) > 1:
        labels = unnamed_labels(table, known, columns, given)
    inputs = [j for j in columns if j not in labels]
    if table.has_header and not known.fits(len(inputs)):
        inputs = [j for j in inputs if table.names[j]]
    if known.classes and known.fits(len(inputs)):
        return Selection(in_numeric_order(table, inputs), labels)

    used = labels if given is None else []
    y = label_cells(table, used) if used else given
    doubts = doubts_about(table, inputs, used, y)
    if doubts and not known.fits(len(inputs)):
        raise which_inputs(table, known, doubts, inputs, used, named)
    ends = [] if named else ends_like_labels(table, known, columns)
    rivals = [j for j in ends if j not in labels]
    inputs = in_numeric_order(table, inputs)
    return Selection(inputs, labels, list(doubts), rivals)


def label_cells(table: Table, labels: Columns) -> Array:
    if len(labels) == 1:
        return table.cells(labels[0])
    return table.values[:, labels]


def named_labels(
    table: Table, known: Known, columns: Columns, ask: bool = True
) -> Columns:
    """The labels that the weights record, or that a usual header names."""
    names = {key(table.names[j]) for j in columns}
    recorded = known.record.label_column
    by_name = any(isinstance(name, str) for name in recorded)
    if by_name and names.issuperset(map(key, recorded)):
        return [table.find(name)[0] for name in recorded]
    usual = (names & LABEL_NAMES) - set(map(key, known.record.input_names))
    x_and_y_are_inputs = "x" in names and (len(columns) > 2 or known.fits(2))
    if len(usual) > 1 or x_and_y_are_inputs:
        usual.discard("y")
    found = [j for j in columns if key(table.names[j]) in usual]
    if len(found) > 1 and ask:
        answers = [naming(table, known, [j]) for j in found]
        raise Question(say("ask.labels"), answers, table)
    if not found and not by_name and has_recorded_columns(table, known):
        return [table.find(number)[0] for number in recorded]
    return found


def has_recorded_columns(table: Table, known: Known) -> bool:
    """Recorded numbers apply only if no column was taken out since training."""
    width, record = len(table.without_index()), known.record
    if not known.n or known.fits(width):
        return False
    return width >= known.n + len(record.label_column + record.ignored_columns)


def without_spare(
    table: Table, known: Known, columns: Columns, labels: Columns
) -> Columns:
    """Leave out what the network has no input for: ignored ones, counters."""
    if not known.n or known.fits(len(columns)):
        return columns
    spare = [j for j in columns if j + 1 in known.record.ignored_columns]
    if not has_recorded_columns(table, known):
        spare = [j for j in spare if doubt(table, j)]
    columns = [j for j in columns if j not in spare]
    if known.fits(len(columns)):
        return columns
    fewer = [j for j in columns if doubt(table, j) != "counter"]
    needed = known.n
    if not labels and ends_like_labels(table, known, columns):
        needed += 1
    return fewer if len(fewer) >= needed else columns


def ends_like_labels(table: Table, known: Known, columns: Columns) -> Columns:
    ends = columns[:1] + columns[-1:]
    return [j for j in ends if could_be_labels(table, j, known.classes)]


def unnamed_labels(
    table: Table, known: Known, columns: Columns, given: Array | None
) -> Columns:
    """The labels, if the table has any and nothing names them."""
    if known.fits(len(columns)) and (known.classes or given is not None):
        return []  # every column is an input
    if given is not None:  # the table may hold its labels as well
        same = [j for j in columns if np.array_equal(table.cells(j), given)]
        if same or not known.classes or not known.fits(len(columns) - 1):
            return same
    K = len(known.classes)
    if K and known.fits(len(columns) - K):  # a column for each output unit
        ends = [r for r in (columns[:K], columns[-K:]) if is_one_hot(table, r)]
        if len(ends) == 1:
            return ends[0]
    found = [j for j in columns if table.words[j] and doubt(table, j) == "text"]
    if len(found) != 1 or not could_be_labels(table, found[0], known.classes):
        found = ends_like_labels(table, known, columns)
    if given is not None:
        return found if len(found) == 1 else []
    is_bias = len(table.lines) > 1 and (table.values[:, found] == 1).all()
    if len(found) == 1 and not is_bias:
        return found
    raise which_labels(table, known, columns)


def in_numeric_order(table: Table, columns: Columns) -> Columns:
    """Put pixel2 before pixel10, if the numbers have no gaps."""
    parts = {}  # each numbered column's stem and number
    for j in columns:
        match = NUMBERED.fullmatch(table.names[j])
        if match:
            parts[j] = key(match[1]), int(match[2])
    stem, low = min(parts.values(), default=("", 0))
    if sorted(parts.values()) != [(stem, low + i) for i in range(len(parts))]:
        return columns
    ordered = iter(sorted(parts, key=lambda j: parts[j]))
    return [next(ordered) if j in parts else j for j in columns]
