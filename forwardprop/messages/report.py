"""One learner's results as text: a table, the failures and the notes."""

from collections.abc import Mapping

from .. import ENGINES
from ..console import wrap
from ..faults.findings import Result
from ..grading.exercises import PARTS
from . import render, say

Results = Mapping[str, Result]


def cell(result: Result | None) -> str:
    if result is None:
        return "-"
    steps = (finding.step for finding in result.findings if finding.step)
    reason = result.mistake or next(steps, "")
    return say(f"report.{result.status}", reason=reason).strip()


def progress(results: Results) -> list[str]:
    """A row for each function, and a column for each engine that is set."""
    engines = [e for e in ENGINES if any(n.startswith(e) for n in results)]
    rows: list[list[str]] = []
    for part, functions in PARTS.items():
        cells = {
            f: [results.get(f"{e}.{f}") for e in engines] for f in functions
        }
        cells = {f: found for f, found in cells.items() if any(found)}
        if cells:
            files = [] if rows else [f"my_{engine}" for engine in engines]
            rows.append([say(f"report.{part}"), *files])
        rows += [[f"  {f}", *map(cell, found)] for f, found in cells.items()]
    # A row can have fewer than three cells, so empty ones are added.
    return ["{:20}{:31} {}".format(*row, "", "").rstrip() for row in rows]


def with_title(result: Result) -> str:
    title = f"--- {result.exercise} ".ljust(79, "-")
    return f"{title}\n{render.message(result)}"


def failures(results: Results) -> list[str]:
    return [with_title(r) for r in results.values() if r.status == "failed"]


def notes(results: Results) -> list[str]:
    """Each note once."""
    found = [
        note for result in results.values() for note in render.notes(result)
    ]
    return [
        wrap(say("report.note", note=note)) for note in dict.fromkeys(found)
    ]
