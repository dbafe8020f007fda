"""What `train` learns from: the examples, their classes and the layers."""

from argparse import Namespace
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from vectorized.forward_propagation import Array

from .. import InputError
from ..files.checks import Label, about, key, listed
from ..files.classes import classes_for
from ..files.examples import examples_in, read_data
from ..files.kinds import repeats
from ..files.known import HIDDEN, Known, Record
from ..files.labels import Labels, place
from ..messages import say

MAX_WEIGHTS = 5_000_000  # L-BFGS keeps about 25 copies of them
MAX_CLASSES = 1000


class TrainingSet(NamedTuple):
    layers: list[int]
    X: Array
    y: Array  # output units
    record: Record
    notes: list[str]


def refusal(cause: str, /, **values: object) -> InputError:
    return InputError(say(f"train.{cause}", **values))


def training_set(args: Namespace) -> TrainingSet:
    layers = [size for part in args.layers or [] for size in part]
    if len(layers) == 1:
        raise refusal("one-size")
    n = layers[0] if layers else 0
    known = Known(args.label_column, args.ignore, args.zero, typed=True, n=n)
    data = read_data(args.data)
    X, labels, notes, record, _ = examples_in(data, args.labels, known)
    with about(args.labels or args.data or "--layers"):
        labels = learnable(labels)
        found = labels.classes()
        single = len(found) == 2 and found != [1, 2] and not labels.one_hot
        layers = layers or [X.shape[1], HIDDEN, 1 if single else len(found)]
        check_layers(layers, X.shape[1], found)
        K = layers[-1]
        from_zero = set(found) <= set(range(K)) and not labels.one_hot
        zero = args.zero or ("last" if from_zero else "first")
        classes = classes_for(labels, K, zero)
        y = labels.units(classes, K)
    record = record._replace(output_classes=classes)
    return TrainingSet(layers, X, y, record, notes + class_notes(labels))


def check_layers(layers: list[int], n: int, classes: list[Label]) -> None:
    K, weights = layers[-1], sum((a + 1) * b for a, b in pairwise(layers))
    if weights > MAX_WEIGHTS or K > MAX_CLASSES:
        raise refusal("large", weights=MAX_WEIGHTS, K=MAX_CLASSES)
    if layers[0] != n:
        raise refusal("first-size", n=n, given=layers[0])
    some_are_absent = len(classes) < K and set(classes) <= set(range(K + 1))
    if len(classes) != max(K, 2) and not some_are_absent:
        raise refusal("last-size", K=len(classes), given=K)


def learnable(labels: Labels | None) -> Labels:
    """The labels, if they are classes. Oak and oak become one class."""
    if labels is None:
        raise refusal("no-labels")
    spellings: dict[str, Label] = {}  # the first one of each class
    for label in dict.fromkeys(labels.values):
        other = spellings.setdefault(key(label), label)
        if other != label and (case_matters(label) or case_matters(other)):
            raise refusal("case", label=label, other=other)
    K, m = len(spellings), len(labels.values)
    if K == 1:
        raise refusal("one-class", label=labels.values[0])
    # With one example of each class, the labels are words or small numbers.
    numbers = [abs(c) for c in spellings.values() if isinstance(c, int)]
    are_large = max(numbers, default=0) > max(K, 10)
    if K > MAX_CLASSES or (are_large and not repeats(K, m)):
        raise refusal("amounts", m=m, K=K, most=MAX_CLASSES)
    return labels._replace(values=[spellings[key(c)] for c in labels.values])


def case_matters(label: Label) -> bool:
    """It may in a, Aa or hId. It does not in No, OAK or Red elm."""
    text = str(label)
    usual = text.lower(), text.upper(), text.title(), text.capitalize()
    return text not in usual or (len(text) <= 2 and key(text) != "no")


def class_notes(labels: Labels) -> list[str]:
    counts = Counter(labels.values)
    shown = listed(f"{label} ({counts[label]:,})" for label in labels.classes())
    notes = [say("train.classes", classes=shown)]
    rarest, count = counts.most_common()[-1]
    if count == 1 and len(labels.values) >= 5 * len(counts):
        at = place(labels.lines, labels.values.index(rarest))
        notes.append(say("train.alone", place=at, label=rarest))
    return notes
