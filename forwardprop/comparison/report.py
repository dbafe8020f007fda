"""The comparison's results, as tables or as JSON."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
from tabulate import tabulate

from .. import ENGINES
from ..console import wrap
from ..files import Problem
from ..files.problem import KIT
from .agreement import Agreement
from .ladder import Ladder, Times


def all_agree(agreement: Agreement, ladder: Ladder | None) -> bool:
    return not (agreement.first_fault or (ladder and ladder.disagreeing))


def as_json(
    agreement: Agreement, seconds: dict[str, float], ladder: Ladder | None
) -> str:
    problem = agreement.problem
    result = {
        "agree": all_agree(agreement, ladder),
        "examples": len(problem.X),
        "layers": problem.layers,
        "lambda": agreement.lam,
        "accuracy": agreement.accuracy,
        "cost": agreement.mean("cost", len(problem.layers)),
        "seconds": seconds,
        "gaps": [asdict(row) for row in agreement.gaps.values()],
        "ties": agreement.ties,
        "disagreement": agreement.first_fault,
        "first_gradients": first_gradients(agreement),
        "ladder": ladder and asdict(ladder),
        "notes": notes(problem),
    }
    text = json.dumps(result, default=np.ndarray.tolist)
    # A faulty engine can give NaN, which JSON has no word for.
    return json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1)


def as_tables(
    agreement: Agreement, seconds: dict[str, float], ladder: Ladder | None
) -> str:
    problem = agreement.problem
    parts = [
        f"A {'-'.join(map(str, problem.layers))} network on "
        f"{len(problem.X):,} example{'s' * (len(problem.X) > 1)}\n"
        + wrap("Data: {}. Weights: {}.".format(*problem.sources)),
        agreement_table(agreement),
        results_table(agreement, seconds),
    ]
    if entries := first_gradients(agreement):
        rows = [[e, *(f"{v:.9f}" for v in entries[e])] for e in ENGINES]
        parts.append("The top of column 0 of dJ/dTheta1:\n" + table(rows, []))
    if ladder:
        parts += ladder_tables(ladder)
    parts += ["\n".join(map(wrap, notes(problem))), wrap(verdict(agreement))]
    return "\n\n".join(filter(None, parts))


def notes(problem: Problem) -> list[str]:
    if problem.sources[0] != KIT:
        return problem.notes
    if problem.sources[1] != KIT:
        return problem.notes + [
            "If these weights were trained on the 5,000 digits, as the "
            "course's were, expect lower accuracy on new ones."
        ]
    return problem.notes + [
        "This is accuracy on the training set. On MNIST's 10,000 test digits, "
        "which they never saw, these weights get 93.43%."
    ]


def verdict(agreement: Agreement) -> str:
    if agreement.first_fault:
        return f"The engines DISAGREE, first in {agreement.first_fault}."
    text = "The engines agree: every gap is one that rounding can explain."
    if agreement.ties:
        text += (
            f" {len(agreement.ties)} prediction(s) differ by a tie between "
            f"outputs, the first at example {agreement.ties[0]}."
        )
    return text


def first_gradients(agreement: Agreement) -> dict[str, Any] | None:
    """The entries that people publish for the course's weights."""
    grads = agreement.mean("gradient", 1).items()
    return {e: grad[:4, 0] for e, grad in grads if grad is not None} or None


def table(rows: list[list[str]], headers: list[str]) -> str:
    align = ["left"] + ["right"] * (len(rows[0]) - 1)
    return tabulate(rows, headers, disable_numparse=True, colalign=align)


def agreement_table(agreement: Agreement) -> str:
    rows = [
        [r.name, f"{r.gap:.1e}", f"{r.bound:.1e}", "NO" if r.fault else "yes"]
        for r in agreement.gaps.values()
    ]
    differ = f"{agreement.differing + len(agreement.ties)} differ"
    same = "NO" if "predictions" in agreement.faults else "yes"
    rows.append(["predictions", differ, f"{len(agreement.ties)} tied", same])
    return table(rows, ["Value", "Largest gap", "Rounding explains", "Agree"])


def results_table(agreement: Agreement, seconds: dict[str, float]) -> str:
    costs = agreement.mean("cost", len(agreement.problem.layers))
    rows = [
        [
            engine,
            "-" if share is None else f"{share:.2%}",
            "-" if costs[engine] is None else f"{costs[engine]:.9g}",
            duration(seconds[engine]),
            speed_up(seconds["scalar"] / seconds[engine]),
        ]
        for engine, share in agreement.accuracy.items()
    ]
    cost = f"Cost (lambda {agreement.lam:g})"
    return table(rows, ["Engine", "Accuracy", cost, "Forward pass", "Speed-up"])


def ladder_tables(ladder: Ladder) -> list[str]:
    times = ladder.seconds_per_example
    rows = [
        [
            rung,
            duration(time),
            f"{ladder.multiply_adds / time / 1e6:,.0f} million",
            speed_up(times["loops"] / time),
            "NO" if rung in ladder.disagreeing else "yes",
        ]
        for rung, time in times.items()
    ]
    headers = ["Rung", "Per example", "Multiply-adds/s", "Speed-up", "Agree"]
    return [
        f"The ladder, on {ladder.examples:,} examples\nBLAS: {ladder.blas}",
        table(rows, headers),
        "Time per example, by examples in the batch (400-25-10):\n"
        + sweep_table(ladder.by_batch),
        "Time per example, by hidden units (400 inputs, 50 examples):\n"
        + sweep_table(ladder.by_width),
    ]


def sweep_table(sweep: dict[int, Times]) -> str:
    rows = [
        [rung, *(duration(times[rung]) for times in sweep.values())]
        for rung in next(iter(sweep.values()))
    ]
    return table(rows, ["Rung", *map(str, sweep)])


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3), ("us", 1e-6):
        if seconds >= size or unit == "us":
            break
    return f"{seconds / size:.{2 if seconds < 10 * size else 1}f} {unit}"


def speed_up(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"
