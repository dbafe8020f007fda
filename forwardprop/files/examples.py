"""Take the examples and their labels from the files that hold them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from . import digits
from .checks import Variables, about, error, listed, real, text_or_real
from .columns import select
from .formats import File, read
from .known import Known, Label, Record
from .labels import Labels, checked_labels, from_columns, from_own_table
from .problem import KIT
from .table import Table
from .weights import has_thetas

PART = r"(?:train|test|val)[a-z]*?(?:_set)?"
Name = str | Path | None


class Examples(NamedTuple):
    X: Array
    labels: Labels | None
    notes: list[str]
    record: Record = Record()  # the columns that were taken
    pixel_order: str | None = None


def read_examples(data: Name, labels: Name) -> tuple[File, File | None]:
    if data:
        file = read(Path(data))
        labels = labels or labels_beside(Path(data))
    else:
        X, y = digits.course_digits()
        file = File(KIT, {"X": X, "y": y})
    return file, read(Path(labels)) if labels else None


def labels_beside(path: Path) -> Path | None:
    """MNIST's labels, if this is its file of images."""
    match = re.match(r"(.*)images[-.]idx3", path.name)
    if not match:
        return None
    tails = [f"{mark}idx1-ubyte{end}" for mark in "-." for end in ("", ".gz")]
    near = [path.with_name(f"{match[1]}labels{tail}") for tail in tails]
    return next(filter(Path.is_file, near), None)


def examples_in(data: File, labels: File | None, known: Known) -> Examples:
    if isinstance(data.contents, Table):
        m = len(data.contents.lines)
        given = labels_in(labels, m, known) if labels else None
        with about(data.name):
            return as_inputs(from_table(data.contents, known, given), known)
    with about(data.name):
        if known.ignore or (known.label_column is not None and not labels):
            raise error("not-a-table")
        found = from_arrays(data.contents, known, labelled=not labels)
        found = as_inputs(found, known)
    if labels:
        return found._replace(labels=labels_in(labels, len(found.X), known))
    return found


def as_inputs(found: Examples, known: Known) -> Examples:
    """A row of floats for each example. MNIST's images are shrunk."""
    X = digits.as_rows(real("X", found.X), known.n)
    is_stack = found.X.ndim == 3 and X.shape[1] == found.X.shape[1] ** 2
    order = "rows" if is_stack else None
    white = digits.white_of(X) if known.n in (400, None) else None
    if white:
        X, order = digits.shrink(X, white), "columns"
        found.notes.append(say("files.note.recipe", white=white))
    return found._replace(X=np.asarray(X, float), pixel_order=order)


def parts(found: Variables, letter: str, word: str) -> dict[str, str]:
    """Variables such as X, x_train and testX, under "", "train" and "test"."""
    stem = f"{letter}|{word}"
    pattern = rf"(?i){letter}|({stem})_?{PART}|{PART}_?({stem})"
    names = [name for name in found if re.fullmatch(pattern, name)]
    names.sort(key=lambda name: name in ("X", "y"))  # these win over x and Y
    return {re.sub(f"{stem}|_", "", name.lower()): name for name in names}


def from_arrays(
    contents: Variables | Array, known: Known, labelled: bool
) -> Examples:
    """X and y. Or else the training pair for `train`, and the test pair."""
    found: Variables = (
        contents if isinstance(contents, dict) else {"X": contents}
    )
    inputs, outputs = parts(found, "x", "images"), parts(found, "y", "labels")
    if not inputs:
        cause = "weights-as-data" if has_thetas(found) else "no-data"
        raise error(cause, name="X", found=listed(found))
    use = "test" if known.classes else "train"
    preferred = [part for part in inputs if part == "" or use in part]
    part = min(preferred or inputs)
    x = inputs[part]
    X = real(x, found[x])
    if not labelled or part not in outputs:
        return Examples(X, None, [say("files.note.X", x=x)] if part else [])
    y, m = outputs[part], len(digits.as_rows(X, known.n))
    notes = [say("files.note.pair", x=x, y=y)] if part else []
    return Examples(X, checked_labels(text_or_real(y, found[y]), m), notes)


def from_table(table: Table, known: Known, given: Labels | None) -> Examples:
    y = np.array(given.values) if given else None
    inputs, run, doubtful, rivals = select(table, known, y)
    if given:
        run = []  # the table's own labels are left out
    table.check(inputs, run)
    if not inputs:
        raise error("no-inputs")
    unused = set(table.filled()).difference(inputs, run)
    shown = {
        "one-hot" if len(run) > 1 else "labels": run,
        "left-out": sorted(unused),
        "inputs": inputs if table.has_header and len(inputs) <= 20 else [],
        "doubtful": doubtful,
        "rivals": rivals,
    }
    notes = [
        say(f"files.note.{topic}", columns=table.titles(columns))
        for topic, columns in shown.items()
        if columns
    ]
    if known.record.input_names and not table.has_header:
        names = listed(known.record.input_names)
        notes.append(say("files.note.unnamed", names=names))
    ignored: list[Label] = [j + 1 for j in table.without_index() if j in unused]
    label_column = table.names_of(run) or [j + 1 for j in run]
    record = Record([], table.names_of(inputs), label_column, ignored)
    labels = from_columns(table, run) if run else given
    return Examples(table.values.take(inputs, axis=1), labels, notes, record)


def labels_in(file: File, m: int, known: Known) -> Labels:
    """The labels of a file that holds them apart from the examples."""
    found = file.contents
    with about(file.name):
        if isinstance(found, Table):
            return from_own_table(found, m, known.label_column)
        if not isinstance(found, dict):
            found = {"y": found}
        name = parts(found, "y", "labels").get("")
        if not name:
            raise error("no-data", name="y", found=listed(found))
        return checked_labels(text_or_real(name, found[name]), m)
