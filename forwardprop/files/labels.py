"""Check the labels, and find the output unit that stands for each one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import Known, Label, check_utf8, error, key, listed
from .problem import Problem, units_of
from .questions import Question

Classes = Sequence[Label]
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
            known = listed(classes)
            raise error("unknown-label", label=label, place=at, classes=known)
        return y


def place(lines: Sequence[int], bad: Array) -> str:
    i = int(bad.argmax())  # the first bad label
    return say("files.line", n=lines[i]) if lines else say("files.row", n=i + 1)


def checked_labels(
    y: Array, m: int, lines: Sequence[int] = (), names: Classes = ()
) -> Labels:
    """A label for each of m examples, from a row, a column or one-hot rows."""
    is_text = y.dtype.kind == "U"
    check_utf8(y.flat if is_text else names)
    if y.ndim == 2 and y.size > m and m in y.shape and not is_text:
        y = y if len(y) == m else y.T
        if (bad := (y.sum(axis=1) != 1) | ((y != 0).sum(axis=1) != 1)).any():
            raise error("not-one-hot", place=place(lines, bad))
        names = names or list(range(y.shape[1]))
        return Labels([names[j] for j in y.argmax(axis=1)], lines, names)
    if y.size != m or m not in y.shape:
        raise error("label-count", m=m, count=y.size)
    if is_text:
        return Labels(y.ravel().tolist(), lines)
    y = y.ravel()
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
    K, found, classes = problem.layers[-1], labels.classes(), problem.classes
    units, zeros, notes = [*units_of(K)], [*range(K)], [*problem.notes]
    if labels.one_hot and len(found) != len(units):
        raise error("one-hot-width", count=len(found), K=K)
    # --zero overrules a record only if both sides simply number the classes.
    from_zero = {*labels.values} <= {*zeros}
    numbered = from_zero and {*classes} in ({*zeros}, {*units})
    if known.record.output_classes and not (known.zero and numbered):
        classes = recorded_classes(problem, labels, known)
    elif K == 1:
        classes = found if len(found) == 2 else units
        notes.append(say("files.note.single-output", label=classes[1]))
    elif labels.one_hot or (len(found) == K and found != units) or numbered:
        classes = found if len(found) == K else zeros
        zero = known.zero or checked_order(
            problem, labels, classes, known, usual
        )
        notes.append(say(f"files.note.{zero}", label=classes[0]))
        from_one = zero == "last" and classes[0] not in found
        classes = units if from_one else in_order(classes, zero)
    y = labels.units(classes, K)
    return replace(problem, y=y, classes=classes, notes=notes)


def which_order(known: Known, reason: str) -> Question:
    answers = [known._replace(zero=zero) for zero in ("last", "first")]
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


def checked_order(
    problem: Problem, labels: Labels, classes: Classes, known: Known, zero: str
) -> str:
    """The examples can put the usual order in doubt, but never change it."""
    has_lowest = classes[0] in labels.values and not labels.one_hot
    if not has_lowest:  # then label k is unit k, or column k is
        zero = "first" if labels.one_hot else "last"
    p, half = problem.predictions(), len(problem.X) / 2
    own, other = (
        np.sum(p == labels.units(in_order(classes, end), len(classes)))
        for end in (zero, "first" if zero == "last" else "last")
    )
    # With two classes, swapped labels would look like the other order.
    confirmed = own > half and len(labels.classes()) > 2
    if other > max(half, LUCK) or (has_lowest and not confirmed):
        raise which_order(known, say("ask.class-order", label=classes[0]))
    return zero
