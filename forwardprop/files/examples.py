"""Select the examples and their labels from what was read."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say
from . import digits
from .checks import (
    Known,
    Label,
    Record,
    Variables,
    about,
    described,
    error,
    is_text,
    key,
    listed,
    real,
)
from .columns import Selection, doubt, named_labels
from .formats import File, read
from .labels import Labels, checked_labels
from .problem import KIT
from .table import Columns, Table
from .weights import has_thetas

NUMBERED = re.compile(r"(\D*?)(\d{1,9})")  # pixel0
PART = r"(?:train|test|val)[a-z]*?(?:_set)?"
Name = str | Path | None


class Examples(NamedTuple):
    X: Array
    labels: Labels | None
    notes: list[str]
    record: Record = Record()  # the columns that were taken
    pixel_order: str | None = None


def read_examples(data: Name, labels: Name) -> tuple[File, File | None]:
    """The data and the labels. MNIST's labels are found beside its images."""
    path = Path(data or "")
    if not labels and (match := re.match(r"(.*)images[-.]idx3", path.name)):
        tails = [f"{c}idx1-ubyte{end}" for c in "-." for end in ("", ".gz")]
        near = [path.with_name(f"{match[1]}labels{tail}") for tail in tails]
        labels = next(filter(Path.is_file, near), None)
    file = read(path) if data else File(KIT, digits.variables())
    return file, read(Path(labels)) if labels else None


def examples_in(data: File, labels: File | None, known: Known) -> Examples:
    with about(data.name):
        if isinstance(data.contents, Table):
            found = from_table(data.contents, known, labelled=not labels)
        elif known.ignore or (known.label_column is not None and not labels):
            raise error("not-a-table")
        else:
            found = from_arrays(data.contents, known, labelled=not labels)
        X = digits.as_rows(real("X", found.X), known.n)
    y, notes, (_, *image) = found.labels, found.notes, found.X.shape
    order = "rows" if len(image) == 2 and X.shape[1] == image[0] ** 2 else None
    if known.n in (400, None) and (white := digits.white_of(X)):
        X, order = digits.shrink(X, white), "columns"
        notes.append(say("files.note.recipe", white=white))
    if (names := known.record.input_names) and not found.record.input_names:
        notes.append(say("files.note.unnamed", names=listed(names)))
    if labels:
        with about(labels.name):
            y = labels_in(labels.contents, len(X), known)
    return Examples(np.asarray(X, float), y, notes, found.record, order)


def parts(found: Variables, word: str) -> dict[str, str]:
    """Variables such as X, x_train and testX, under "", "train" and "test"."""
    pattern = rf"(?i){word[0]}|({word})_?{PART}|{PART}_?({word})"
    names = [name for name in found if re.fullmatch(pattern, name)]
    names.sort(key=lambda name: name in ("X", "y"))  # these win over x and Y
    return {re.sub(f"{word}|_", "", name.lower()): name for name in names}


def variable(found: Variables, name: str) -> Array:
    if name not in found:
        cause = "weights-as-data" if has_thetas(found) else "no-data"
        raise error(cause, name=name, found=described(found))
    if (value := found[name]) is not None and is_text(value):
        return np.char.strip(value)
    return real(name, value)


def from_arrays(
    found: Variables | Array, known: Known, labelled: bool
) -> Examples:
    """X and y. Or else the training pair for `train`, and the test pair."""
    if not isinstance(found, dict):
        return Examples(found, None, [])
    inputs, outputs = parts(found, "x|images"), parts(found, "y|labels")
    use = "test" if known.classes else "train"
    part = min(inputs, key=lambda p: (p != "", use not in p, p), default="")
    X = variable(found, x := inputs.get(part, "X"))
    if not labelled or part not in outputs:
        return Examples(X, None, [say("files.note.X", x=x)] if part else [])
    m, y = len(digits.as_rows(X, known.n)), outputs[part]
    notes = [say("files.note.pair", x=x, y=y)] if part else []
    return Examples(X, checked_labels(variable(found, y), m), notes)


def from_table(table: Table, known: Known, labelled: bool) -> Examples:
    chosen = Selection(table, known, labelled)
    inputs, run = chosen.inputs, chosen.labels if labelled else []
    if fault := table.first_fault(inputs, run):
        raise InputError(fault)
    if not inputs:
        raise error("no-inputs")
    if not known.record.input_names:
        inputs = in_numeric_order(table, inputs)
    used = {*inputs, *run}
    unused = [j for j in table.filled() if j not in used]
    shown = {"one-hot" if run[1:] else "labels": run, "left-out": unused}
    shown["inputs"] = inputs if table.names and len(inputs) <= 20 else []
    titles = {topic: table.titles(js) for topic, js in shown.items() if js}
    notes = [say(f"files.note.{t}", columns=titles[t]) for t in titles]
    label_column = table.names_of(run) or [j + 1 for j in run]
    ignored: list[Label] = [j + 1 for j in sorted({*chosen.ignored} - used)]
    record = Record([], table.names_of(inputs), label_column, ignored)
    y = labels_from(table, run, len(table.lines)) if run else None
    return Examples(table.values.take(inputs, axis=1), y, notes, record)


def in_numeric_order(table: Table, columns: Columns) -> Columns:
    """Put pixel2 before pixel10, if the numbers have no gaps."""
    matches = enumerate(map(NUMBERED.fullmatch, table.names))
    found = {
        j: (key(m[1]), int(m[2])) for j, m in matches if m and j in columns
    }
    stem, low = min(found.values(), default=("", 0))
    if sorted(found.values()) != [(stem, low + i) for i in range(len(found))]:
        return columns
    ordered = iter(sorted(found, key=found.__getitem__))
    return [next(ordered) if j in found else j for j in columns]


def labels_from(table: Table, run: Columns, m: int) -> Labels:
    if len(run) == 1:
        return checked_labels(table.cells(run[0]), m, table.lines)
    # pd.get_dummies names the classes' columns kind_oak, kind_elm or y_1, y_2.
    names = ends = list(map(str, table.names_of(run)))
    while len({end.partition("_")[:2] for end in ends}) == 1:
        ends = [end.partition("_")[2] for end in ends]  # drop the shared word
    words = [end or name for end, name in zip(ends, names)]
    numbers = [int(n[2]) for n in map(NUMBERED.fullmatch, names) if n]
    classes = numbers if len(set(numbers)) == len(names) else words
    return checked_labels(table.values[:, run], m, table.lines, classes)


def labels_in(table: Variables | Array | Table, m: int, known: Known) -> Labels:
    """The labels of a file that holds them apart from the examples."""
    if not isinstance(table, Table):
        found: Variables = table if isinstance(table, dict) else {"y": table}
        name = parts(found, "y|labels").get("", "y")
        return checked_labels(variable(found, name), m)
    run = named_labels(table, Known(known.label_column), [])
    run = run or table.without_index()
    if len(run) == 2 and doubt(table, run[0]) == "counter":
        del run[0]
    if fault := table.first_fault([], run):
        raise InputError(fault)
    first, *others = table.cells(run[0]).tolist() if run else [None]
    if len(others) == m and isinstance(first, str) and first not in others:
        return checked_labels(np.array(others), m, table.lines[1:])  # a header
    if len(run) != 1 and len(table.lines) != m:  # an example per column
        return checked_labels(table.values[:, run], m)
    return labels_from(table, run, m)
