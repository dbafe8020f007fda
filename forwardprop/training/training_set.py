"""What `train` learns from: its classes, and no input that holds the answer."""

from argparse import Namespace
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..files.checks import about, check_utf8, listed
from ..files.columns import ID, Wanted
from ..files.contents import Label, Record, Table, given, key
from ..files.examples import Examples, examples_in
from ..files.labels import Labels, in_order, place
from ..files.loading import read_examples

MAX_WEIGHTS = 5_000_000  # L-BFGS keeps about 25 copies of them
MAX_CLASSES = 1000
HIDDEN = 25


class TrainingSet(NamedTuple):
    layers: list[int]
    X: Array
    y: Array  # output units
    record: Record
    notes: list[str]


def training_set(args: Namespace) -> TrainingSet:
    sizes: list[int] = sum(args.layers or [], [])
    if len(sizes) == 1:
        raise InputError("--layers needs two sizes or more, as in 400-25-10.")
    check_weight_count(sizes)
    n, K = (sizes[0], sizes[-1]) if sizes else (None, None)
    data, labels_file = read_examples(args.data, args.labels)
    if isinstance(data.contents, Table):
        with about(data.name):
            check_utf8(data.contents.names)  # they are stored with the weights
    wanted = Wanted(args.label_column, n, could_be_labels=could_be_labels)
    examples = examples_in(data, labels_file, wanted)
    X, labels = examples.X, examples.labels
    if sizes and sizes[0] != X.shape[1]:
        raise InputError(
            f"the examples have {X.shape[1]} inputs each, so --layers must "
            f"start with {X.shape[1]}, not {sizes[0]}. The labels are not "
            "an input."
        )
    with about(args.labels or args.data or "--layers"):
        if labels is None:
            raise InputError(
                "it has no labels. Give them with --labels or --label-column."
            )
        labels = spelled_alike(labels)
        check_classes(labels)
        classes, K = output_classes(labels, K, args.zero)
        y = labels.units(classes, K)
    layers = sizes or [X.shape[1], HIDDEN, K]
    with about(data.name):
        check_weight_count(layers)
        leaks = leaks_in(examples, y)
        if leaks and not sizes:
            raise InputError(
                f"{leaks[0]}, so the accuracy would mean nothing. Delete it "
                "from the table. If it is a real input, say so with --layers "
                + "-".join(map(str, layers))
            )
    notes = [*examples.notes, *class_notes(labels, classes)]
    notes += [f"Warning: {leak}, but --layers keeps it." for leak in leaks]
    record = examples.record._replace(output_classes=classes)
    return TrainingSet(layers, X, y, record, notes)


def class_notes(labels: Labels, classes: list[Label]) -> list[str]:
    counts = Counter(labels.values)
    shown = listed(f"{c} ({counts[c]:,})" for c in sorted(classes))
    notes = [f"The classes, with their examples, are {shown}."]
    alone = [label for label, count in counts.items() if count == 1]
    if alone and len(labels.values) >= 5 * len(counts):
        at = place(labels.lines, np.array(labels.values) == alone[0])
        notes.append(
            f"Warning: only {at} has the label {alone[0]!r}. Check that it is "
            "not a typing mistake or a row of totals."
        )
    return notes


def hardly_repeats(different: int, m: int) -> bool:
    return different > (m * 3 / 4 if different <= 20 else m / 5)


def could_be_labels(cells: Array) -> bool:
    """A few wrong cells are allowed here, so that an error can name them."""
    cells = cells[given(cells)]
    if cells.dtype.kind != "U":
        if np.sum(cells % 1 != 0) > round(len(cells) / 7):
            return False
        cells = cells[cells % 1 == 0]
    different = len(np.unique(cells))
    return different > 1 and not hardly_repeats(different, len(cells))


def check_classes(labels: Labels) -> None:
    found, m = sorted(set(labels.values)), len(labels.values)
    if len(found) == 1:
        raise InputError(
            f"every label is {found[0]}, so there is nothing to learn. Is it "
            "the right column? --label-column chooses another."
        )
    # A small set may have one example of each class, but then they are words
    # or small numbers.
    large = any(
        isinstance(c, int) and abs(c) > max(len(found), 10) for c in found
    )
    if len(found) > MAX_CLASSES or (large and hardly_repeats(len(found), m)):
        raise InputError(
            f"the {m:,} labels have {len(found):,} different values. The "
            f"network predicts classes (at most {MAX_CLASSES:,}), not amounts "
            "such as prices. Group them, or choose another --label-column."
        )


def spelled_alike(labels: Labels) -> Labels:
    """Oak and oak are one class. But a and A, or Aa and AA, could be two."""
    first: dict[str, Label] = {}
    for label in dict.fromkeys(labels.values):
        other = first.setdefault(name := key(label), label)
        if other != label and len(name) <= 2 and name != "no":
            at = place(labels.lines, np.array(labels.values) == label)
            raise InputError(
                f"the label {label!r} at {at} differs from {other!r} only in "
                "letter case. Spell them alike if they are one class, or "
                "rename one if they are two."
            )
    return labels._replace(values=[first[key(c)] for c in labels.values])


def output_classes(
    labels: Labels, K: int | None, zero: str | None
) -> tuple[list[Label], int]:
    """The classes in the order of their units, and the number of units."""
    classes = labels.classes()
    if K is None:
        single = len(classes) == 2 and classes != [1, 2] and not labels.one_hot
        K = 1 if single else len(classes)
    count = max(K, 2)
    if len(classes) != count:
        low = 0 if 0 in classes or K == 1 else 1
        if (
            labels.one_hot
            or isinstance(classes[0], str)
            or len(classes) > count
        ):
            raise InputError(
                f"there are {len(classes)} classes, so --layers must end with "
                f"{len(classes)}, not {K}."
            )
        classes = [*range(low, low + count)]
    if K > 1 and labels.one_hot:
        classes = in_order(classes, zero or "first")
    elif K > 1 and classes == [*range(K)]:
        classes = in_order(classes, zero or "last")
    return classes, K


def check_weight_count(layers: list[int]) -> None:
    count = sum((n + 1) * s for n, s in pairwise(layers))
    if count > MAX_WEIGHTS or (layers and layers[-1] > MAX_CLASSES):
        raise InputError(
            f"a network may have {MAX_WEIGHTS:,} weights and {MAX_CLASSES:,} "
            f"outputs, and one of {layers} has more. Give smaller --layers."
        )


def leaks_in(examples: Examples, y: Array) -> list[str]:
    """The inputs from which a network could copy the label without learning."""
    X, K = examples.X, len(np.unique(y))
    names = examples.record.input_names
    if len(names) != X.shape[1]:
        names = [f"number {j + 1}" for j in range(X.shape[1])]
    leaks, flags = [], []
    for j, column in enumerate(X.T):
        values = np.unique(column)
        is_id = ID.fullmatch(str(names[j])) and len(values) > len(y) / 2
        if is_id or counts_rows(column, values):
            leaks.append(f"the input {names[j]} looks like a row counter")
        elif len(values) <= K <= len(y) / 2 and decides(column, y):
            leaks.append(f"the input {names[j]} gives the answer away")
        elif values.tolist() == [0, 1] and nearly_all(y[column == 1]):
            flags.append(j)  # it is 1 for a single class only
    ones = X[:, flags]
    one_hot = len(flags) > 1 and np.mean(ones.sum(axis=1) > 1) <= 0.05
    if one_hot and decides(ones @ np.arange(1, len(flags) + 1), y):
        group = listed(names[j] for j in flags)
        leaks.append(f"the group of inputs {group} gives the answer away")
    return leaks


def counts_rows(column: Array, values: Array) -> bool:
    """Is it a counter, even with rows deleted, repeated or shuffled?"""
    m, steps = len(column), np.diff(column)
    if len(values) <= max(m / 2, 2) or np.any(values % 1):
        return False
    neighbours = max(np.sum(np.diff(values) == 1), np.sum(steps == 1))
    ordered = np.all(steps > 0) or np.all(steps < 0)
    return bool(neighbours >= 0.8 * (m - 2) or (ordered and m >= 10))


def decides(column: Array, y: Array) -> bool:
    """Does knowing it remove 95% of the errors of always guessing one class?"""
    left = sum(errors(y[column == value]) for value in np.unique(column))
    return left <= 0.05 * errors(y)


def nearly_all(y: Array) -> bool:
    return errors(y) <= 0.1 * len(y)


def errors(y: Array) -> int:
    """How many labels are not the most common one."""
    return int(len(y) - np.bincount(y).max())
