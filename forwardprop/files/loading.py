"""Read the files, select their parts, and check that the parts fit."""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from . import columns, digits
from .checks import Known, Label, Record, about, error, key, listed
from .formats import File, Variables, read
from .labels import Labels, checked_labels, with_labels
from .problem import KIT, Problem, units_of
from .questions import settled
from .table import Columns, Table

MAX_VALUE = np.float64(1e140)  # so that no product of two of them overflows
THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)
PART = r"(?:train|test|val)[a-z]*?(?:_set)?"
Name = str | Path | None


class Examples(NamedTuple):
    X: Array
    labels: Labels | None
    notes: list[str]
    record: Record = Record()  # the columns that were taken
    pixel_order: str | None = None


def from_options(args: Namespace) -> Problem:
    """Load the files that the options of `options.add_files` name."""
    choices = args.zero, args.label_column, args.ignore
    return load(args.data, args.labels, args.weights, *choices, typed=True)


def load(
    data: Name = None,
    labels: Name = None,
    weights: Name | Sequence[str | Path] = None,
    zero: str | None = None,
    label_column: Label | None = None,
    ignore: Label | Sequence[Label] = (),
    typed: bool = False,  # a question offers commands, in place of arguments
) -> Problem:
    """Read the files, or the kit's own for those left out."""
    data_file, labels_file = read_examples(data, labels)
    paths = [weights] if isinstance(weights, str | Path) else weights or []
    files = [read(Path(path)) for path in paths]
    if not files and isinstance(own := data_file.contents, dict):
        files = [data_file] if any(map(THETA.fullmatch, own)) else []
    files = files or [read(digits.WEIGHTS)._replace(name=KIT)]
    sources = data_file.name, listed(file.name for file in files)
    with about(sources[1]):
        thetas, record = weights_in(files)
    n = thetas[0].shape[1] - 1
    classes = record.output_classes or [*units_of(len(thetas[-1]))]

    def attempt(known: Known) -> Problem:
        X, y, notes, _, order = examples_in(data_file, labels_file, known)
        if X.shape[1] != n:
            cause = "no-weights" if sources[1] == KIT else "wrong-width"
            with about(data or sources[1]):
                sizes = {"X": size(X), "theta": size(thetas[0]), "n": n}
                raise error(cause if data else "no-own-data", **sizes)
        notes += [] if y else [say("files.note.no-labels")]
        rows = np.arange(1, len(X) + 1)
        found = Problem(thetas, X, None, rows, classes, sources, notes, order)
        usual = "last" if files[-1].is_matlab else "first"
        with about(labels or data or sources[1]):
            return with_labels(found, y, known, usual) if y else found

    ignored = [ignore] if isinstance(ignore, int | str) else [*ignore]
    known = Known(label_column, ignored, zero, n, classes, record)
    return settled(attempt, known, typed)


def size(array: Array) -> str:
    return " x ".join(map(str, array.shape))


def real(name: str, array: Array | None) -> Array:
    """The array, if it is all real, finite numbers."""
    if array is None or array.dtype.kind not in "biuf" or not array.size:
        raise error("not-numbers", name=name)
    array = np.atleast_1d(array)
    if not -MAX_VALUE <= array.min() <= array.max() <= MAX_VALUE:
        rows = array.reshape(len(array), -1)
        i, j = np.argwhere(~(abs(rows) <= MAX_VALUE))[0]
        raise error("bad-value", name=name, row=i + 1, column=j + 1)
    return array


def text_or_real(name: str, array: Array | None) -> Array:
    is_text = array is not None and array.dtype.kind == "U"
    return np.char.strip(np.asarray(array)) if is_text else real(name, array)


def weights_in(files: list[File]) -> tuple[list[Array], Record]:
    """A file with one unnamed matrix is the layer at its place in the list."""
    found: list[tuple[str, Array | None]] = []
    for l, (_, part, _) in enumerate(files, start=1):
        if isinstance(part, Table):
            part.check(chosen := columns.without_index(part), [])
            part = part.values[:, chosen]
        if not isinstance(part, dict):  # np.savetxt writes a row as a column
            part = {f"Theta{l}": part.T if part.shape[1:] == (1,) else part}
        found += part.items()
    named = [(m, v) for name, v in found if (m := THETA.fullmatch(name))]
    named.sort(key=lambda pair: int(pair[0][1]))
    layers = [int(match[1]) for match, _ in named]
    if not named or layers not in ([*range(s, s + len(named))] for s in (0, 1)):
        raise error("no-thetas", found=listed(name for name, _ in found))
    thetas = [np.atleast_2d(real(match[0], v)) for match, v in named]
    widths = [thetas[0].shape[-1], *(len(theta) + 1 for theta in thetas)]
    if any(theta.shape[1:] != (w,) for theta, w in zip(thetas, widths)):
        raise error("misfit", sizes=listed(map(size, thetas)))
    fields: dict[str, Any] = {}
    for name, value in (pair for pair in found if pair[0] in Record._fields):
        items = text_or_real(name, value).ravel().tolist()
        fields[name] = [
            unquote(v) if isinstance(v, str) else int(v) for v in items
        ]
    count = max(len(thetas[-1]), 2)
    classes = fields.get("output_classes", range(count))
    if not len(classes) == len(set(map(key, classes))) == count:
        raise error("bad-record", count=count)
    return [np.ascontiguousarray(t, float) for t in thetas], Record(**fields)


def read_examples(data: Name, labels: Name) -> tuple[File, File | None]:
    """The data and the labels. MNIST's labels are found beside its images."""
    path = Path(data or "")
    if not labels and (match := re.match(r"(.*)images[-.]idx3", path.name)):
        tails = [f"{c}idx1-ubyte{end}" for c in "-." for end in ("", ".gz")]
        near = [path.with_name(f"{match[1]}labels{tail}") for tail in tails]
        labels = next(filter(Path.is_file, near), None)
    own: Variables = {} if data else dict(zip("Xy", digits.course_digits()))
    file = read(path) if data else File(KIT, own)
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


def from_arrays(
    found: Variables | Array, known: Known, labelled: bool
) -> Examples:
    """X and y. Or else the training pair for `train`, and the test pair."""
    found = found if isinstance(found, dict) else {"X": found}
    if not (inputs := parts(found, "x|images")):
        raise error("no-data", name="X", found=listed(found))
    use = "test" if known.classes else "train"
    part = min(inputs, key=lambda p: (p != "", use not in p, p))
    outputs = parts(found, "y|labels") if labelled else {}
    x, y = inputs[part], outputs.get(part)
    m = len(digits.as_rows(X := real(x, found[x]), known.n))
    labels = checked_labels(text_or_real(y, found[y]), m) if y else None
    notes = [say("files.note.pair", x=x, y=y or "-")] if part else []
    return Examples(X, labels, notes)


def from_table(table: Table, known: Known, labelled: bool) -> Examples:
    inputs, run = columns.select(table, known, labelled)
    table.check(inputs, run := run if labelled else [])
    if not inputs:
        raise error("no-inputs")
    unused = sorted({*table.filled()} - {*inputs, *run})
    shown = {"one-hot" if run[1:] else "labels": run, "left-out": unused}
    titles = {topic: table.titles(js) for topic, js in shown.items() if js}
    notes = [say(f"files.note.{t}", columns=titles[t]) for t in titles]
    if (names := known.record.input_names) and not any(table.names):
        notes.append(say("files.note.unnamed", names=listed(names)))
    label_column = table.names_of(run) or [j + 1 for j in run]
    ignored = {*unused} & {*columns.without_index(table)}
    numbers: list[Label] = [j + 1 for j in sorted(ignored)]
    record = Record([], table.names_of(inputs), label_column, numbers)
    y = labels_from(table, run, len(table.lines)) if run else None
    return Examples(table.values.take(inputs, axis=1), y, notes, record)


def labels_from(table: Table, run: Columns, m: int) -> Labels:
    y = table.cells(run[0]) if len(run) == 1 else table.values[:, run]
    if (
        len(table.lines) != m
    ):  # they are in a row, or have an example per column
        return checked_labels(y, m)
    return checked_labels(
        y, m, table.lines, columns.one_hot_classes(table, run)
    )


def labels_in(found: Variables | Array | Table, m: int, known: Known) -> Labels:
    """The labels of a file that holds them apart from the examples."""
    if isinstance(found, Table):
        rest = columns.without_index(found)
        run = columns.named_labels(found, Known(known.label_column), rest)
        found.check([], run or rest)
        return labels_from(found, run or rest, m)
    found = found if isinstance(found, dict) else {"y": found}
    if not (name := parts(found, "y|labels").get("")):
        raise error("no-data", name="y", found=listed(found))
    return checked_labels(text_or_real(name, found[name]), m)
