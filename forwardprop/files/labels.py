"""Check the labels, and find the output unit that stands for each one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import Known, Label, check_utf8, error, is_text, key, listed, size
from .problem import Problem, units_of
from .questions import Question

Classes = Sequence[Label]
ENDS = "last", "first"  # where the label 0 can be
LUCK = 9  # so few right predictions prove nothing


class Labels(NamedTuple):
    values: Classes  # one for each example, as the file names it
    lines: Sequence[int]  # their lines, if the file is a table
    one_hot: Classes = ()  # each column's class, if they were one-hot

    def classes(self) -> list[Label]:
        return list(self.one_hot or sorted(set(self.values)))

    def units(self, classes: Classes, K: int) -> Array:
        """The labels as the engines take them: 1..K, or 0 and 1 if K is 1."""
        unit = {key(c): j for j, c in enumerate(classes, start=int(K > 1))}
        found = {label: unit.get(key(label), -1) for label in {*self.values}}
        if (y := np.array([found[label] for label in self.values])).min() < 0:
            label, at = self.values[int(y.argmin())], place(self.lines, y < 0)
            from_zero = label == 0 and {*classes} == {*range(1, K + 1)}
            cause = "unknown-zero" if from_zero else "unknown-label"
            raise error(cause, label=label, place=at, classes=listed(classes))
        return y


def place(lines: Sequence[int], bad: Array) -> str:
    i = int(bad.argmax())  # the first bad label
    return say("files.line", n=lines[i]) if lines else say("files.row", n=i + 1)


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
    problem: Problem, labels: Labels, known: Known, usual: str
) -> Problem:
    """`usual` is where such weights put label 0, if they do not record it."""
    K, notes = problem.layers[-1], list[str]()
    if labels.one_hot and len(labels.one_hot) != max(K, 2):
        raise error("one-hot-width", count=len(labels.one_hot), K=K)
    # --zero overrules a record only if both sides simply number the classes.
    numbered = {*problem.classes} in ({*range(K)}, {*range(1, K + 1)})
    overruled = known.zero and numbered and {*labels.values} <= {*range(K)}
    if known.record.output_classes and not overruled:
        classes = recorded_classes(problem, labels, known)
    else:
        classes, notes = assumed_classes(problem, labels, known, usual)
    y = labels.units(classes, K)
    return replace(problem, y=y, classes=classes, notes=problem.notes + notes)


def which_order(known: Known, reason: str) -> Question:
    answers = [known._replace(zero=zero) for zero in ENDS]
    return Question(reason, [] if known.zero else answers)


def recorded_classes(problem: Problem, labels: Labels, known: Known) -> Classes:
    """The weights' own classes, written as these labels write them."""
    classes, digits = problem.classes, ({*range(10)}, {*range(1, 11)})
    unnamed = labels.one_hot == [*range(len(classes))]
    if problem.layers[0] == 400 and {*classes} in digits:
        if unnamed and 10 in classes:
            raise which_order(known, say("ask.digit-order"))
        zero = 0 if 0 in labels.classes() else 10  # both mean the digit 0
        return [zero if c in (0, 10) else c for c in classes]
    if unnamed:  # one-hot columns follow their classes' sorted order
        order = sorted(classes) if isinstance(classes[0], int) else classes
        return [order.index(c) for c in classes]
    return classes


def assumed_classes(
    problem: Problem, labels: Labels, known: Known, usual: str
) -> tuple[Classes, list[str]]:
    """The classes of weights with no record, and a note on their order."""
    K, found = problem.layers[-1], labels.classes()
    units, classes = [*units_of(K)], list[Label](range(max(K, 2)))
    if labels.one_hot or (len(found) == len(classes) and found != units):
        classes = found
    elif not {*found} <= {*classes}:
        return units, []
    if K == 1:
        return classes, [say("files.note.single-output", label=classes[1])]
    from_one = classes[0] not in found  # then "last" reads label k as unit k
    natural = "first" if labels.one_hot else "last" if from_one else None
    zero = known.zero or natural or usual
    if not known.zero:
        # The examples can put this order in doubt. They never choose another.
        p, half = problem.predictions(), len(problem.X) / 2
        hits = {
            z: sum(p == labels.units(in_order(classes, z), K)) for z in ENDS
        }
        own, other = hits.pop(zero), hits.popitem()[1]
        # With two classes, swapped labels would look like the other order.
        confirmed = own > half and len(found) > 2
        if other > max(half, LUCK) or not (natural or confirmed):
            raise which_order(known, say("ask.class-order", label=classes[0]))
    if from_one and zero == "last":
        return units, [say("files.note.from-one", K=K)]
    return in_order(classes, zero), [
        say(f"files.note.{zero}", label=classes[0])
    ]
