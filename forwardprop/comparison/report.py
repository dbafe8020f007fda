"""The comparison's results, as tables or as JSON."""

import json
from dataclasses import asdict

import numpy as np
from tabulate import tabulate

from .. import ENGINES
from ..advice import advice
from ..console import wrap
from ..files import Problem
from ..files.problem import KIT
from .agreement import Agreement, Gap
from .ladder import Ladder, Times
from .rounding import CLOSE


def found_fault(agreement: Agreement, ladder: Ladder | None) -> bool:
    return bool(agreement.first_fault or (ladder and ladder.disagreeing))


def as_json(agreement: Agreement, ladder: Ladder | None) -> str:
    def each_engine(values: dict[str, float]) -> dict[str, float | None]:
        return {
            e: values.get(e) if agreement.finished else None for e in ENGINES
        }

    problem = agreement.problem
    gradients = agreement.first_gradients if agreement.finished else None
    agree: bool | None = not found_fault(agreement, ladder)
    if agree and agreement.unclear:
        agree = None
    result = {
        "agree": agree,
        "examples": len(problem.X),
        "layers": problem.layers,
        "lambda": agreement.lam,
        "accuracy": each_engine(agreement.accuracy),
        "cost": each_engine(agreement.cost),
        "seconds": each_engine(agreement.seconds),
        "gaps": [asdict(row) for row in agreement.gaps.values()],
        "output_gap": agreement.output_gap,
        "differing": agreement.differing,
        "ties": agreement.ties,
        "disagreement": agreement.first_fault,
        "first_gradients": gradients or None,
        "ladder": ladder and asdict(ladder),
        "notes": all_notes(agreement),
    }
    text = json.dumps(result, default=np.ndarray.tolist)
    # A faulty engine can give NaN, which JSON has no word for.
    return json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1)


def as_tables(agreement: Agreement, ladder: Ladder | None) -> str:
    problem = agreement.problem
    parts = [
        wrap(
            f"A {'-'.join(map(str, problem.layers))} network on "
            f"{counted(len(problem.X), 'example')}"
        )
        + "\n"
        + wrap("Data: {}. Weights: {}.".format(*problem.sources))
    ]
    if agreement.finished:
        parts += [agreement_table(agreement), results_table(agreement)]
        if entries := agreement.first_gradients:
            rows = [[e, *(f"{v:.9f}" for v in entries[e])] for e in ENGINES]
            parts.append(
                f"The top of column 0 of dJ/dTheta1:\n{table(rows, [])}"
            )
    if ladder:
        parts += ladder_tables(ladder)
    parts.append("\n".join(map(wrap, all_notes(agreement))))
    parts.append(wrap(verdict(agreement)))
    if ladder and ladder.disagreeing:
        names = ", ".join(ladder.disagreeing)
        parts.append(wrap(f"But these ladder methods DISAGREE: {names}."))
    return "\n\n".join(filter(None, parts))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def all_notes(agreement: Agreement) -> list[str]:
    problem = agreement.problem
    if agreement.first_fault:  # the predictions may be wrong or missing
        return notes(problem)
    predictions = np.array(agreement.predictions["vectorized"])
    return notes(problem) + advice(problem, predictions)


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
    if agreement.unclear:
        return (
            "No fault was found, but this network cannot show that the engines "
            f"agree. In {agreement.unclear[0]}, very large terms cancel, so "
            "rounding could hide a fault. Try smaller weights or inputs."
        )
    text = "The engines agree: every gap is one that rounding can explain."
    if ties := agreement.ties:
        text += (
            f" A tie between outputs changes {counted(len(ties), 'prediction')}"
            f", the first at example {ties[0]}."
        )
    others = agreement.differing - len(ties)
    if others or agreement.output_gap > CLOSE:
        text += (
            " But this network makes small gaps grow from layer to layer. When "
            "each engine runs alone, their outputs end up as far as "
            f"{agreement.output_gap:.1e} apart, and that changes "
            f"{counted(others, 'prediction')}."
        )
    return text


def table(rows: list[list[str]], headers: list[str]) -> str:
    align = ["left"] + ["right"] * (len(rows[0]) - 1)
    return tabulate(rows, headers, disable_numparse=True, colalign=align)


def agreement_table(agreement: Agreement) -> str:
    def agrees(row: Gap) -> str:
        if row.fault:
            return "NO"
        return "unclear" if row.unclear else "yes"

    rows = [
        [r.name, f"{r.examples:,}", f"{r.gap:.1e}", f"{r.bound:.1e}", agrees(r)]
        for r in agreement.gaps.values()
    ]
    differing, ties = agreement.differing, len(agreement.ties)
    same = "yes" if differing == ties else "see below"
    if agreement.wrong_predictions:
        same = "NO"
    m = len(agreement.problem.X)
    rows.append(
        ["predictions", f"{m:,}", f"{differing} differ", f"{ties} tied", same]
    )
    text = table(rows, ["Value", "Examples", "Largest gap", "Allowed", "Agree"])
    if agreement.sample < m:
        text += (
            f"\nRows with {agreement.sample:,} examples cover a sample, "
            "spread over the data."
        )
    return text


def results_table(agreement: Agreement) -> str:
    accuracy, cost = agreement.accuracy, agreement.cost
    seconds = agreement.seconds
    rows = [
        [
            engine,
            f"{accuracy[engine]:.2%}" if accuracy else "-",
            f"{cost[engine]:.9g}" if cost else "-",
            duration(seconds[engine]),
            speed_up(seconds["scalar"] / seconds[engine]),
        ]
        for engine in ENGINES
    ]
    title = f"Cost (lambda {agreement.lam:g})"
    return table(
        rows, ["Engine", "Accuracy", title, "Forward pass", "Speed-up"]
    )


def ladder_tables(ladder: Ladder) -> list[str]:
    times = ladder.seconds_per_example
    rows = [
        [
            method,
            duration(time),
            f"{ladder.multiply_adds / time / 1e6:,.0f} million",
            speed_up(times["loops"] / time),
            "NO" if method in ladder.disagreeing else "yes",
        ]
        for method, time in times.items()
    ]
    headers = ["Method", "Per example", "Multiply-adds/s", "Speed-up", "Agree"]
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
        [method, *(duration(times[method]) for times in sweep.values())]
        for method in next(iter(sweep.values()))
    ]
    return table(rows, ["Method", *map(str, sweep)])


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3), ("us", 1e-6):
        if seconds >= size or unit == "us":
            break
    return f"{seconds / size:.{2 if seconds < 10 * size else 1}f} {unit}"


def speed_up(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"
