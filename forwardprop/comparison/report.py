"""The comparison's results, as text or as JSON."""

import json
from dataclasses import asdict

from .. import ENGINES, console
from ..advice import advice
from ..console import wrap
from ..files import Problem
from ..files.problem import KIT
from ..messages import say
from .agreement import Agreement
from .rounding import CLOSE
from .timing import Ladder


def as_json(agreement: Agreement) -> str:
    problem, m = agreement.problem, len(agreement.problem.X)
    finished, unknown = agreement.done == m, dict.fromkeys(ENGINES)
    scored = finished and problem.y is not None
    accuracy = {engine: agreement.hits[engine] / m for engine in ENGINES}
    result = {
        "agree": agreement.agree,
        "examples": m,
        "layers": problem.layers,
        "lambda": agreement.lam,
        "accuracy": accuracy if scored else unknown,
        "cost": agreement.cost if scored else unknown,
        "seconds": agreement.seconds if finished else unknown,
        "gaps": list(map(asdict, agreement.gaps.values())),
        "output_gap": agreement.output_gap,
        "differing": agreement.differing,
        "ties": agreement.ties,
        "disagreement": agreement.first_fault,
        "first_gradients": (finished and agreement.first_gradients) or None,
        "ladder": agreement.ladder and vars(agreement.ladder),
        "notes": notes(problem, agreement),
    }
    text = json.dumps(result, default=lambda array: array.tolist())
    # A faulty engine can give NaN, which JSON has no word for.
    return json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1)


def as_text(agreement: Agreement) -> str:
    problem, parts = agreement.problem, []
    sizes = "-".join(map(str, problem.layers))
    parts.append(wrap(say("compare.title", sizes=sizes, m=len(problem.X))))
    if agreement.done == len(problem.X):
        parts += [results_table(agreement), gaps_table(agreement)]
        for engine, entries in agreement.first_gradients.items():
            top = " ".join(f"{entry:.9f}" for entry in entries)
            parts.append(say("compare.first-gradients", engine=engine, top=top))
    if agreement.ladder:
        parts += ladder_tables(agreement.ladder)
    names = [say("compare.kit") if s == KIT else s for s in problem.sources]
    sources = say("compare.sources", data=names[0], weights=names[1])
    parts.append("\n".join(map(wrap, [sources, *notes(problem, agreement)])))
    return "\n\n".join([*parts, wrap(verdict(agreement))])


def notes(problem: Problem, agreement: Agreement) -> list[str]:
    said = list(problem.notes)
    if problem.sources[0] == KIT:
        whose = "our" if problem.sources[1] == KIT else "other"
        said.append(say(f"compare.{whose}-weights"))
    if not agreement.first_fault:  # a faulty engine would give bad advice
        said += advice(problem, problem.predictions())
    return said


def verdict(agreement: Agreement) -> str:
    if agreement.first_fault:
        return say("compare.verdict.disagree", fault=agreement.first_fault)
    if agreement.agree is False:
        return say("compare.verdict.ladder")
    if unclear := [row.name for row in agreement.gaps.values() if row.unclear]:
        return say("compare.verdict.unclear", name=unclear[0])
    said = [say("compare.verdict.agree")]
    if ties := agreement.ties:
        said.append(say("compare.verdict.ties", count=len(ties), first=ties[0]))
    gap, others = agreement.output_gap, agreement.differing - len(ties)
    if others or gap > CLOSE:
        said.append(say("compare.verdict.growing", gap=gap, count=others))
    return " ".join(said)


def table(key: str, rows: list[list[str]], **values: object) -> str:
    headings = say(f"compare.headings.{key}", **values).split("|")
    return console.table([headings, *rows], numbers=True)


def results_table(agreement: Agreement) -> str:
    rows, seconds = [], agreement.seconds
    for e in ENGINES:
        accuracy = agreement.hits[e] / agreement.done
        scores = [f"{accuracy:.2%}", f"{agreement.cost[e]:.9g}"]
        if agreement.problem.y is None:
            scores = ["-", "-"]
        times = duration(seconds[e]), speed_up(seconds["scalar"] / seconds[e])
        rows.append([e, *scores, *times])
    return table("results", rows, lam=agreement.lam)


def gaps_table(agreement: Agreement) -> str:
    rows = []
    for row in agreement.gaps.values():
        word = "no" if row.fault else "unclear" if row.unclear else "yes"
        numbers = f"{row.examples:,}", f"{row.gap:.1e}", f"{row.bound:.1e}"
        rows.append([row.name, *numbers, say(f"compare.{word}")])
    text, few = table("gaps", rows), agreement.gaps["h"].examples
    if few < len(agreement.problem.X):
        text += "\n" + say("compare.sample", m=few)
    return text


def ladder_tables(ladder: Ladder) -> list[str]:
    times, rows = ladder.seconds_per_example, []
    for method, time in times.items():
        rate = say("compare.millions", rate=ladder.multiply_adds / time / 1e6)
        cells = duration(time), rate, speed_up(times["loops"] / time)
        word = "compare.no" if method in ladder.disagreeing else "compare.yes"
        rows.append([method_name(method), *cells, say(word)])
    parts = [say("compare.ladder-title", m=ladder.examples, blas=ladder.blas)]
    parts.append(table("ladder", rows))
    for key, sweep in ("batch", ladder.by_batch), ("width", ladder.by_width):
        columns = [map(duration, each.values()) for each in sweep.values()]
        rows = list(map(list, zip(map(method_name, times), *columns)))
        sizes = "|".join(map(str, sweep))
        parts += [say(f"compare.by-{key}"), table("sweep", rows, sizes=sizes)]
    return parts


def method_name(method: str) -> str:
    return say(f"compare.method.{method}")


def duration(seconds: float) -> str:
    units = ("s", 1), ("ms", 1e-3), ("us", 1e-6)
    unit, size = next((each for each in units if seconds >= each[1]), units[-1])
    return f"{seconds / size:.{2 if seconds < 10 * size else 1}f} {unit}"


def speed_up(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"
