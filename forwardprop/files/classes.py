"""Find the output unit that stands for each label."""

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from ..messages import say
from .checks import Label, error
from .known import Known
from .labels import Classes, Labels
from .problem import units_of
from .questions import Answer, question

LUCK = 9  # so few right predictions prove nothing
ORDERS: list[Answer] = [{"zero": "last"}, {"zero": "first"}]


def classes_for(labels: Labels, K: int, zero: str) -> list[Label]:
    """The classes of K units, with the lowest one first or last."""
    classes, count = labels.classes(), max(K, 2)
    if labels.one_hot and len(classes) != count:
        raise error("one-hot-width", count=len(classes), K=K)
    if len(classes) != count:  # then they must be numbers, and some are absent
        from_zero = 0 in classes or (zero == "first" and K not in classes)
        classes = list(range(count) if from_zero else units_of(K))
    is_plain = K == 1 or (classes == [*units_of(K)] and not labels.one_hot)
    return classes if is_plain or zero == "first" else classes[1:] + classes[:1]


def recorded_classes(labels: Labels, known: Known) -> Classes:
    """The weights' own classes, written as these labels write them."""
    classes, K = known.record.output_classes, len(known.classes)
    is_numbered = set(classes) in (set(range(K)), set(range(1, K + 1)))
    if known.zero and is_numbered and set(labels.values) <= set(range(K)):
        return []  # --zero overrules them
    unnamed = labels.one_hot == list(range(K))
    if is_numbered and (known.n, K) == (400, 10):
        if unnamed and 10 in classes:
            raise question([say("ask.digit-order")], ORDERS, known.typed)
        zero = 0 if 0 in labels.classes() else 10  # both mean the digit 0
        return [zero if label in (0, 10) else label for label in classes]
    if unnamed and classes:  # one-hot columns follow the sorted classes
        order = sorted(classes) if isinstance(classes[0], int) else classes
        return [order.index(label) for label in classes]
    return classes


def assumed_classes(X: Array, labels: Labels, known: Known) -> Classes:
    """The usual order, or none if the examples put it in doubt."""
    K, half = len(known.thetas[-1]), len(X) / 2
    first, last = (classes_for(labels, K, zero) for zero in ("first", "last"))
    if known.zero or first == last:
        return first if known.zero == "first" else last
    has_lowest = first[0] in labels.values and not labels.one_hot
    is_first = labels.one_hot or (has_lowest and not known.is_matlab)
    usual, other = (first, last) if is_first else (last, first)
    predictions = vectorized.predict(known.thetas, X)
    right = np.sum(predictions == labels.units(usual, K))
    rival = np.sum(predictions == labels.units(other, K))
    # With two classes, swapped labels would look like the other order.
    is_confirmed = right > half and len(labels.classes()) > 2
    is_open = rival > max(half, LUCK) or (has_lowest and not is_confirmed)
    return [] if is_open else usual


def orders_for(X: Array, labels: Labels | None, known: Known) -> list[Answer]:
    """What an answer about columns must add, so that no question follows."""
    is_bare = known.thetas and not known.record.output_classes
    if labels and is_bare and X.shape[1] == known.n:
        return [{}] if assumed_classes(X, labels, known) else ORDERS
    return [{}]
