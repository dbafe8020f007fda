"""What `train` learns from: the examples, their classes and the layers."""

from argparse import Namespace
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from vectorized.forward_propagation import Array

from .. import InputError
from ..files.checks import Known, Label, Record, about, check_utf8, key, listed
from ..files.columns import repeats
from ..files.labels import Labels, in_order
from ..files.loading import examples_in, read_examples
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
    sizes: list[int] = sum(args.layers or [], [])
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
        check_sizes(layers := sizes or [X.shape[1], HIDDEN, K])
        counts = Counter(labels.values)
        shown = listed(f"{c} ({counts[c]:,})" for c in sorted(classes))
        notes.append(say("train.classes", classes=shown))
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
    first: dict[str, Label] = {}
    for label in dict.fromkeys(labels.values):
        other = first.setdefault(name := key(label), label)
        if other != label and len(name) <= 2 and name != "no":  # a and A
            raise InputError(say("train.case", label=label, other=other))
    K, m = len(first), len(labels.values)
    if K == 1:
        raise InputError(say("train.one-class", label=labels.values[0]))
    # With one example of each class, the labels are words or small numbers.
    large = any(
        isinstance(c, int) and abs(c) > max(K, 10) for c in first.values()
    )
    if K > MAX_CLASSES or (large and not repeats(K, m)):
        raise InputError(say("train.amounts", m=m, K=K, most=MAX_CLASSES))
    return labels._replace(values=[first[key(c)] for c in labels.values])


def output_classes(
    labels: Labels, K: int | None, zero: str | None
) -> tuple[list[Label], int]:
    """The classes in the order of their units, and the number of units."""
    classes = labels.classes()
    single = len(classes) == 2 and classes != [1, 2] and not labels.one_hot
    K = K or (1 if single else len(classes))
    if len(classes) != (count := max(K, 2)):
        if (
            labels.one_hot
            or isinstance(classes[0], str)
            or len(classes) > count
        ):
            raise InputError(say("train.last-size", K=len(classes), given=K))
        low = 0 if 0 in classes else 1  # some numbers have no examples
        classes = [*range(low, low + count)]
    if K > 1 and (labels.one_hot or classes == [*range(K)]):
        classes = in_order(
            classes, zero or ("first" if labels.one_hot else "last")
        )
    return classes, K
