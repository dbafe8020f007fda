"""Check what is made of the outputs: the cost, the labels and the accuracy."""

import re

import numpy as np

from .events import MOVES, Array, Event, effects
from .evidence import Doubt, Fault
from .forward import pairs_all
from .network import Pass

STEEP = 12  # beyond this z, an ε or a clip changes a loss too much to compare
PLAIN = *MOVES, "log", "add", "sub", "mul", "div", "neg", "sum", "mean", "dot"
COST = re.compile(r"cost|loss|entropy|\bJ\b", re.I)
ENOUGH = 8  # labels, to tell how they are counted


def losses(run: Pass) -> tuple[Array, Array]:
    """Each example's cross-entropy, with both of its terms and with one."""
    h, t = run.layers[-1].out, run.targets
    assert t is not None
    one = -(t * np.log(h)).sum(axis=1)
    return one - ((1 - t) * np.log(1 - h)).sum(axis=1), one


def check_cost(run: Pass, events: list[Event]) -> list[Event]:
    """It returns the events that are right."""
    last, t = run.layers[-1], run.targets
    logs = [event for event in run.after if event.name == "log"]
    work = logs + effects(logs, run.after)
    totals = [event.result.item() for event in work if event.result.size == 1]
    if t is None or not totals or not np.isin(t, (0, 1)).all():
        return []
    if last.g.name not in ("sigmoid", "softmax") or abs(last.z).max() > STEEP:
        return []
    m, K = t.shape
    units = np.outer([1, 2, np.log(2), np.log(10)], [1, m, K, m * K])

    def is_seen(each: Array) -> bool:
        wanted = (
            np.append(each.sum(), each[0] if logs[2:] else [])
            / units[..., None]
        )
        return bool(
            np.isclose(np.abs(totals)[:, None], wanted.ravel(), 2e-3).any()
        )

    both, one = map(is_seen, losses(run))
    suspects = [event for event in work if event.name not in MOVES]
    named = [f"{e.mark.function.name} {e.mark.place.code}" for e in suspects]
    is_cost = any(map(COST.search, named))
    if both or one and last.g.name == "softmax":
        sums = [e for e in effects(logs, events) if e.result.size == 1]
        if is_cost and all(event.result <= 0 for event in sums):
            raise Fault(
                "loss",
                None,
                "cost-sign",
                [e.maker for e in sums[-1:]] + suspects[::-1],
            )
        return work
    if is_cost and all(e.name in PLAIN for e in work) and not (one and K > 1):
        raise Fault(
            "loss", None, "cost-term-missing" if one else None, suspects
        )
    raise Doubt("cost", suspects[0])


def check_predictions(run: Pass) -> list[Event]:
    """It returns the events that are right."""
    m, K = run.layers[-1].z.shape
    choices = [
        event
        for event in run.after
        if event.name in ("argmax", "argmin") and K > 1
        if event.inputs[0].size in (K, m * K)
    ]
    right = [e for e in choices if e.result.size * K == e.inputs[0].size]
    right = [event for event in right if event.name == "argmax"]
    if choices and not right:
        is_argmax = choices[0].name == "argmax"
        mistake = "argmax-axis" if is_argmax else "smallest-output"
        raise Fault("prediction", None, mistake, choices[:1])
    return right


def check_accuracy(run: Pass) -> None:
    m, K = run.layers[-1].z.shape
    later = run.after
    choices = [event for event in later if event.name == "argmax"]
    for test in (e for e in later if e.name in ("eq", "ne", "accuracy_score")):
        if pairs_all(test, m):
            raise Fault("accuracy", None, "label-broadcast", [test])
        sizes = [x.size for x in test.inputs]
        if not choices or sizes != [m, m] or m < ENOUGH:
            continue
        for p, labels in test.inputs, test.inputs[::-1]:
            shift = p.ravel() - choices[-1].result.ravel()
            if np.ptp(p) and not np.ptp(shift) and np.ptp(labels) == K - 1:
                if (shift[0], labels.min()) in ((0, 1), (1, 0)):
                    suspects = [choices[-1], *test.parents, test]
                    suspects = [e for e in suspects if e in later]
                    raise Fault("prediction", None, "label-offset", suspects)
