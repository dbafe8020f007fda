"""What `train` learns from: the examples, their classes and the layers."""

from argparse import Namespace
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from vectorized.forward_propagation import Array

from .. import InputError
from ..files.checks import about, check_utf8, key, listed
from ..files.classes import in_order
from ..files.examples import examples_in, read_examples
from ..files.kinds import repeats
from ..files.known import Known, Label, Record
from ..files.labels import Labels
from ..files.questions import settled
from ..files.table import Table
from ..messages import say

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
    sizes = [size for part in args.layers or [] for size in part]
    check_sizes(sizes)
    n, outputs = (sizes[0], sizes[-1]) if sizes else (None, None)
    data, labels_file = read_examples(args.data, args.labels)
    if isinstance(data.contents, Table):
        with about(data.name):
            check_utf8(data.contents.names)  # they are stored with the weights

    def attempt(known: Known) -> TrainingSet:
        X, labels, notes, record, _ = examples_in(data, labels_file, known)
        if n and n != X.shape[1]:
            raise InputError(say("train.first-size", n=X.shape[1], given=n))
        with about(args.labels or args.data or "--layers"):
            labels = learnable(labels)
            classes, K = output_classes(labels, outputs, args.zero)
            y = labels.units(classes, K)
        layers = sizes or [X.shape[1], HIDDEN, K]
        check_sizes(layers)
        notes += class_notes(labels, classes)
        record = record._replace(output_classes=classes)
        return TrainingSet(layers, X, y, record, notes)

    known = Known(args.label_column, args.ignore, args.zero, n)
    return settled(attempt, known, typed=True)


def check_sizes(layers: list[int]) -> None:
    if len(layers) == 1:
        raise InputError(say("train.one-size"))
    count = sum((n + 1) * s for n, s in pairwise(layers))
    if count > MAX_WEIGHTS or (layers and layers[-1] > MAX_CLASSES):
        raise InputError(say("train.large", weights=MAX_WEIGHTS, K=MAX_CLASSES))


def learnable(labels: Labels | None) -> Labels:
    """The labels, if they are classes. Oak and oak become one class."""
    if labels is None:
        raise InputError(say("train.no-labels"))
    spellings: dict[str, Label] = {}  # the first one of each class
    for label in dict.fromkeys(labels.values):
        name = key(label)
        other = spellings.setdefault(name, label)
        if other != label and len(name) <= 2 and name != "no":  # a and A
            at = labels.place_of(label)
            why = say("train.case", label=label, place=at, other=other)
            raise InputError(why)
    K, m = len(spellings), len(labels.values)
    if K == 1:
        raise InputError(say("train.one-class", label=labels.values[0]))
    # With one example of each class, the labels are words or small numbers.
    numbers = [abs(c) for c in spellings.values() if isinstance(c, int)]
    are_large = max(numbers, default=0) > max(K, 10)
    if K > MAX_CLASSES or (are_large and not repeats(K, m)):
        raise InputError(say("train.amounts", m=m, K=K, most=MAX_CLASSES))
    return labels._replace(values=[spellings[key(c)] for c in labels.values])


def output_classes(
    labels: Labels, K: int | None, zero: str | None
) -> tuple[list[Label], int]:
    """The classes in the order of their units, and the number of units."""
    classes = labels.classes()
    if K is None:
        single = len(classes) == 2 and classes != [1, 2] and not labels.one_hot
        K = 1 if single else len(classes)
    count = max(K, 2)
    are_numbers = isinstance(classes[0], int) and not labels.one_hot
    if are_numbers and len(classes) < count:  # some have no examples
        low = 0 if 0 in classes else 1
        classes = list(range(low, low + count))
    if len(classes) != count:
        raise InputError(say("train.last-size", K=len(classes), given=K))
    if K > 1 and labels.one_hot:
        return in_order(classes, zero or "first"), K
    if classes == list(range(K)):
        return in_order(classes, zero or "last"), K
    return classes, K


def class_notes(labels: Labels, classes: list[Label]) -> list[str]:
    counts = Counter(labels.values)
    shown = listed(f"{label} ({counts[label]:,})" for label in sorted(classes))
    notes = [say("train.classes", classes=shown)]
    rarest, count = counts.most_common()[-1]
    if count == 1 and len(labels.values) >= 5 * len(counts):
        at = labels.place_of(rarest)
        notes.append(say("train.alone", place=at, label=rarest))
    return notes
