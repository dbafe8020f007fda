"""Check what is made of the outputs: the cost, the labels and the accuracy."""

import re

import numpy as np

from .history import MOVES, gathered, is_same
from .inquiry import Inquiry
from .network import Pass
from .tape import FEW, Array, Event

STEEP = 12  # beyond this z, an ε or a clip changes a loss too much to compare
PLAIN = (
    *MOVES,
    "log",
    "add",
    "sub",
    "mul",
    "div",
    "neg",
    "sum",
    "mean",
    "dot",
    "clip",
)
ENOUGH = 8  # labels, to tell how they are counted


def losses(run: Pass) -> dict[str, Array]:
    """Each example's cross-entropy, with both of its terms and with one."""
    h, t = run.layers[-1].out, run.targets
    assert h is not None and t is not None
    one = -(t * np.log(h)).sum(axis=1)
    return {"both": one - ((1 - t) * np.log(1 - h)).sum(axis=1), "one": one}


def check_cost(run: Pass, inquiry: Inquiry) -> None:
    last = run.layers[-1]
    logs = [event for event in run.after if event.name == "log"]
    if not (logs and last.g and last.g.name in ("sigmoid", "softmax")):
        return
    if (
        run.targets is None
        or np.ptp(np.append(run.targets, [0, 1])) > 1
        or np.abs(last.z).max() > STEEP
    ):
        return
    events = inquiry.effects(logs, run.until)
    totals = [event for event in events if event.result.size == 1]
    totals = totals[:FEW] + totals[FEW:][-FEW:]
    m, K = last.z.shape

    def is_seen(each: Array) -> bool:
        sums = np.append(each.cumsum() if len(logs) > 2 else [], each.sum())
        units = np.outer(
            [1, 1 / 2, 1 / np.log(2), 1 / np.log(10)],
            [1, 1 / m, 1 / K, 1 / m / K],
        )
        wanted = np.outer(units, sums).ravel()
        return any(
            np.isclose(abs(e.result.item()), wanted, 2e-3).any() for e in totals
        )

    both, one = map(is_seen, losses(run).values())
    suspects = [event for event in events if event.name not in MOVES]
    names = [e.mark.function.name + " " + e.mark.place.code for e in suspects]
    is_cost = any(re.search(r"cost|loss|entropy|\bJ\b", x, re.I) for x in names)
    if not totals:
        return
    if both or one and last.g.name == "softmax":
        if (
            is_cost
            and all(event.result.item() <= 0 for event in totals[1:] or totals)
            and totals[-1].result.item() < 0
        ):
            return inquiry.fault("loss", None, "cost-sign", suspects[::-1])
        inquiry.approve(events)
    elif (
        is_cost and all(e.name in PLAIN for e in events) and not (one and K > 1)
    ):
        inquiry.fault(
            "loss", None, "cost-term-missing" if one else None, suspects
        )
    else:
        inquiry.doubt("cost", suspects[0])


def pairs_all(event: Event, m: int) -> bool:
    """A flat array has met a column."""
    sizes = [x.size for x in event.inputs]
    return sizes == [m, m] and event.result.size == m * m > 1


def check_comparisons(inquiry: Inquiry, runs: list[Pass]) -> None:
    """They often come after the training, long after their pass."""
    counts = {len(run.layers[0].a) for run in runs}
    for event in inquiry.events:
        if event.name in ("eq", "ne") and any(
            pairs_all(event, m) for m in counts
        ):
            causes = inquiry.causes([event], event.time - 1000)
            if any(cause.name == "dot" for cause in causes):
                return inquiry.fault(
                    "accuracy", None, "label-broadcast", [event]
                )


def check_predictions(run: Pass, inquiry: Inquiry) -> None:
    last = run.layers[-1]
    for event in run.after:
        if event.name == "sub" and pairs_all(event, len(last.z)):
            return inquiry.fault(
                "output-error", None, "label-broadcast", [event]
            )
    m, K = last.z.shape
    choices = [
        event
        for event in run.after
        if event.name in ("argmax", "argmin") and K > 1
        if any(
            is_same(event.inputs[0], x) or is_same(event.inputs[0], x[0])
            for x in (last.z, last.out)
            if x is not None
        )
    ]
    right = [
        event
        for event in choices
        if event.name == "argmax"
        and event.result.size * K == event.inputs[0].size
    ]
    inquiry.approve(right)
    if choices and not right:
        mistake = (
            "argmax-axis" if choices[0].name == "argmax" else "smallest-output"
        )
        inquiry.fault("prediction", None, mistake, choices[:1])


def check_labels(inquiry: Inquiry, classes: int) -> None:
    """Predictions and labels must both count from 0, or both from 1."""
    events = gathered(
        e
        for e in inquiry.events
        if e.name in ("argmax", "eq", "accuracy_score")
    )
    for choice in (event for event in events if event.name == "argmax"):
        for test in (
            e for e in events if e.name != "argmax" and e.time > choice.time
        ):
            count = min(x.size for x in (choice.result, *test.inputs))
            if count < ENOUGH or len(test.inputs) != 2:
                continue
            for p, labels in test.inputs, test.inputs[::-1]:
                shift = p.ravel()[:count] - choice.result.ravel()[:count]
                span = labels.min(), labels.max()
                if (
                    np.ptp(shift)
                    or not np.ptp(p)
                    or span[1] - span[0] != classes - 1
                ):
                    continue
                if (shift[0], span[0]) in ((0, 1), (1, 0)):
                    inquiry.fault(
                        "prediction", None, "label-offset", [choice, test]
                    )
                inquiry.approve([test])
                check_accuracy(inquiry.events[test.time], inquiry)


def check_accuracy(test: Event, inquiry: Inquiry) -> None:
    """The number of right predictions is divided by the number of all."""
    hits, count = test.result.sum(), test.result.size
    for event in inquiry.events[test.time :][:4]:
        sides = [x.item() for x in event.inputs if x.size == 1]
        divides = event.name == "div" and len(sides) == 2 and sides[0] == hits
        if divides and count > 1 and sides[1] != count:
            inquiry.doubt("accuracy", event)
