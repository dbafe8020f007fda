"""Find the output unit that stands for each label."""

from dataclasses import replace

import numpy as np

from ..messages import say
from .checks import error
from .known import Known, Label
from .labels import Classes, Labels
from .problem import Problem, units_of
from .questions import Question

LUCK = 9  # so few right predictions prove nothing
COURSE_BIAS = -0.7610  # the first number in Theta2 of ex3weights.mat


def with_labels(
    problem: Problem, labels: Labels, known: Known, is_matlab: bool
) -> Problem:
    K, found = problem.layers[-1], labels.classes()
    from_zero, units = list(range(K)), list(units_of(K))
    if labels.one_hot and len(found) != len(units):
        raise error("one-hot-width", count=len(found), K=K)
    classes, notes = problem.classes, list(problem.notes)
    # --zero overrules a record only if both sides simply number the classes.
    numbered = set(classes) in (set(from_zero), set(units))
    may_start_at_zero = numbered and set(labels.values) <= set(from_zero)
    has_own_names = bool(labels.one_hot) or (len(found) == K and found != units)
    if known.record.output_classes and not (known.zero and may_start_at_zero):
        classes = recorded_classes(problem, labels, known)
    elif K == 1:
        classes = found if len(found) == 2 else units
        notes.append(say("files.note.single-output", label=classes[1]))
    elif has_own_names or may_start_at_zero:
        classes = found if has_own_names else from_zero
        zero = known.zero
        if not zero:
            zero = usual_order(problem, labels, classes[0], is_matlab)
            if not is_confirmed(problem, labels, classes, zero):
                why = say("ask.class-order", label=classes[0])
                raise which_order(known, why)
        if zero == "last" and classes[0] not in found:
            classes = units
            notes.append(say("files.note.from-one", K=K))
        else:
            notes.append(say(f"files.note.{zero}", label=classes[0]))
            classes = in_order(classes, zero)
    y = labels.units(classes, K)
    return replace(problem, y=y, classes=classes, notes=notes)


def in_order(classes: Classes, zero: str) -> list[Label]:
    """The units' classes, with the first class first or last."""
    return list(classes) if zero == "first" else [*classes[1:], classes[0]]


def which_order(known: Known, reason: str) -> Question:
    answers = [known._replace(zero=zero) for zero in ("last", "first")]
    return Question(reason, [] if known.zero else answers)


def recorded_classes(problem: Problem, labels: Labels, known: Known) -> Classes:
    """The weights' own classes, written as these labels write them."""
    classes = problem.classes
    unnamed = labels.one_hot == list(range(len(classes)))
    are_digits = set(classes) in (set(range(10)), set(range(1, 11)))
    if problem.layers[0] == 400 and are_digits:
        if unnamed and 10 in classes:
            raise which_order(known, say("ask.digit-order"))
        zero = 0 if 0 in labels.classes() else 10  # both mean the digit 0
        return [zero if label in (0, 10) else label for label in classes]
    if unnamed:  # one-hot columns follow their classes' sorted order
        order = sorted(classes) if isinstance(classes[0], int) else classes
        return [order.index(label) for label in classes]
    return classes


def usual_order(
    problem: Problem, labels: Labels, lowest: Label, is_matlab: bool
) -> str:
    """Where weights with no record put the lowest class."""
    if labels.one_hot:
        return "first"  # column k is unit k
    if lowest not in labels.values:
        return "last"  # label k is unit k
    return "last" if is_matlab or is_the_courses(problem) else "first"


def is_the_courses(problem: Problem) -> bool:
    """Learners often save the course's weights again, as .npz or as text."""
    if problem.layers != [400, 25, 10]:
        return False
    return bool(abs(problem.thetas[1][0, 0] - COURSE_BIAS) < 1e-4)


def is_confirmed(
    problem: Problem, labels: Labels, classes: Classes, zero: str
) -> bool:
    """The examples can put the usual order in doubt, but never change it."""
    predictions, half = problem.predictions(), len(problem.X) / 2

    def right(order: str) -> int:
        y = labels.units(in_order(classes, order), len(classes))
        return int(np.sum(predictions == y))

    if right("first" if zero == "last" else "last") > max(half, LUCK):
        return False
    if labels.one_hot or classes[0] not in labels.values:
        return True  # this is the plain reading, so it needs no proof
    # With two classes, swapped labels would look like the other order.
    return right(zero) > half and len(labels.classes()) > 2
