"""Check the labels, and find the output unit that stands for each one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .checks import check_utf8, error, is_text, listed, note, size
from .contents import Label, key
from .problem import Problem, units_of

Classes = Sequence[Label]


class Labels(NamedTuple):
    values: Classes  # one for each example, as the file names it
    lines: Sequence[int]  # their lines, if the file is a table
    one_hot: Classes = ()  # each column's class, if they were one-hot

    def classes(self) -> list[Label]:
        return list(self.one_hot or sorted(set(self.values)))

    def units(self, classes: Classes, K: int) -> Array:
        """The labels as the engines take them: 1..K, or 0 and 1 if K is 1."""
        unit = {key(c): j for j, c in enumerate(classes, start=int(K > 1))}
        y = np.array([unit.get(key(label), -1) for label in self.values])
        if y.min() < 0:
            label, at = self.values[int(y.argmin())], place(self.lines, y < 0)
            from_zero = label == 0 and {*classes} == {*range(1, K + 1)}
            cause = "unknown-zero" if from_zero else "unknown-label"
            raise error(cause, label=label, place=at, classes=listed(classes))
        return y


def place(lines: Sequence[int], bad: Array) -> str:
    i = int(bad.argmax())  # the first bad label
    return f"line {lines[i]}" if lines else f"row {i + 1}"


def checked_labels(
    y: Array, m: int, lines: Sequence[int] = (), names: Classes = ()
) -> Labels:
    """A label for each of m examples, from a row, a column or one-hot rows."""
    check_utf8(y.flat if is_text(y) else names)
    if y.ndim == 2 and y.size > m and m in y.shape and not is_text(y):
        y = y if len(y) == m else y.T
        if (bad := (y.sum(axis=1) != 1) | ((y != 0).sum(axis=1) != 1)).any():
            raise error("not-one-hot", place=place(lines, bad))
        names = names or list(range(y.shape[1]))
        return Labels([names[j] for j in y.argmax(axis=1)], lines, names)
    if y.size != m or m not in y.shape:
        raise error("label-count", m=m, count=y.size, size=size(y))
    if is_text(y := y.ravel()):
        return Labels(y.tolist(), lines)
    if (bad := (y % 1 != 0) | (abs(y.astype(float)) > 1e15)).any():
        raise error("fractional", label=y[bad][0], place=place(lines, bad))
    return Labels(list(map(int, y)), lines)


def in_order(classes: Classes, zero: str) -> list[Label]:
    """The units' classes, with the first class first or last."""
    return [*classes] if zero == "first" else [*classes[1:], classes[0]]


def with_labels(
    problem: Problem, labels: Labels, recorded: bool, zero: str | None
) -> Problem:
    K, notes = problem.layers[-1], list[str]()
    if labels.one_hot and len(labels.one_hot) != max(K, 2):
        raise error("one-hot-width", count=len(labels.one_hot), K=K)
    # --zero overrules a record only if both sides simply number the classes.
    numbered = {*problem.classes} in ({*range(K)}, {*range(1, K + 1)})
    if recorded and not (zero and numbered and {*labels.values} <= {*range(K)}):
        classes = recorded_classes(problem, labels)
    else:
        classes, notes = assumed_classes(problem, labels, zero)
        if recorded and classes != problem.classes:
            notes.append(note("overruled"))
    y = labels.units(classes, K)
    return replace(problem, y=y, classes=classes, notes=problem.notes + notes)


def recorded_classes(problem: Problem, labels: Labels) -> Classes:
    """The weights' own classes, written as these labels write them."""
    classes, digits = problem.classes, ({*range(10)}, {*range(1, 11)})
    unnamed = labels.one_hot == [*range(len(classes))]
    if problem.layers[0] == 400 and {*classes} in digits:
        if unnamed and 10 in classes:
            raise error("digit-order")
        zero = 0 if 0 in labels.classes() else 10  # both mean the digit 0
        return [zero if c in (0, 10) else c for c in classes]
    if unnamed:  # one-hot columns follow their classes' sorted order
        order = sorted(classes) if isinstance(classes[0], int) else classes
        return [order.index(c) for c in classes]
    return classes


def assumed_classes(
    problem: Problem, labels: Labels, zero: str | None
) -> tuple[Classes, list[str]]:
    """The classes of weights with no record, and a note on their order."""
    K, found = problem.layers[-1], labels.classes()
    classes: Classes = [*range(max(K, 2))]
    from_one = units_of(K)
    if labels.one_hot or (len(found) == len(classes) and found != [*from_one]):
        classes = found
    elif not {*found} <= {*classes}:
        return [*from_one], []
    if K == 1:
        return classes, [note("single-output", label=classes[1])]
    zero = zero or decisive_order(problem, labels, classes)
    zero = zero or ("first" if labels.one_hot else "")
    if zero != "first" and classes[0] not in found:
        return [*from_one], [note("from-one", K=K)]
    if not zero:
        raise error("class-order", label=classes[0])
    topic = "one-hot-order" if labels.one_hot else "label-order"
    return in_order(classes, zero), [note(topic, label=classes[0], zero=zero)]


def decisive_order(problem: Problem, labels: Labels, classes: Classes) -> str:
    """The order that is mostly right while the other is wrong, if one is."""
    if len({*labels.values}) < 3:  # labels that are wrong would look the same
        return ""
    p, K, orders = problem.predictions(), len(classes), ["first", "last"]
    hits = [p == labels.units(in_order(classes, zero), K) for zero in orders]
    for zero, own, other in zip(orders, hits, hits[::-1]):
        if own.mean() > 0.5 and clearly_better(own, other):
            return zero
    return ""


def clearly_better(hits: Array, others: Array) -> bool:
    """Does one reading beat another by more than luck would? (A sign test.)"""
    wins, losses = int(np.sum(hits & ~others)), int(np.sum(others & ~hits))
    return bool(wins - losses > 3 * np.sqrt(wins + losses))
