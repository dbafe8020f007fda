"""Write the marks: spreadsheets, JSON, feedback files and a summary."""

import csv
import json
import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tabulate import tabulate

from .. import ENGINES
from ..console import printable, wrap
from ..grading import report
from ..grading.causes import CAUSES
from ..grading.exercises import Result, exercises, score
from .submissions import Submission


@dataclass
class Marked:
    student: Submission
    results: dict[str, Result]

    @property
    def score(self) -> int:
        return score(self.results.values())

    @property
    def title(self) -> str:
        name, id = self.student.name, self.student.id
        return one_line(f"{name} ({id})" if id else name)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a cell."""
    if not isinstance(cell, str):
        return cell
    # Excel in many languages also starts a new cell after a semicolon.
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", one_line(cell))


def write_csv(path: Path, rows: list[list[Any]], encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(map(as_text, row) for row in rows)


def write_text(path: Path, text: str) -> None:
    path.write_text(text + "\n", encoding="utf-8", errors="replace")


def write(
    out: Path, marks: list[Marked], remarks: list[str], title: str
) -> None:
    (out / "feedback").mkdir(parents=True)
    header = ["name", "id", "score", "max_score", *marks[0].results]
    rows: list[list[Any]] = [[*header, "notes", "feedback"]]
    students = []
    for number, marked in enumerate(marks, start=1):
        who = marked.student
        # The number keeps namesakes apart, and avoids Windows' CON and NUL.
        safe = re.sub(r"\W+", "_", marked.title).strip("_")[:50]
        file = f"feedback/{number:0{len(str(len(marks)))}}-{safe}.txt"
        write_text(out / file, feedback(marked))
        cells = map(report.cell, marked.results.values())
        notes = " ".join(who.notes)[:30_000]  # the most that fits Excel's cell
        rows.append(
            [who.name, who.id or "", marked.score, 100, *cells, notes, file]
        )
        students.append(
            {
                "name": who.name,
                "id": who.id,
                "score": marked.score,
                "max_score": 100,
                "notes": who.notes,
                "feedback": file,
                "exercises": {n: asdict(r) for n, r in marked.results.items()},
            }
        )
    write_csv(out / "grades.csv", rows, "utf-8-sig")  # Excel needs the BOM
    canvas = [
        [m.student.name, m.student.id, "", m.score]
        for m in marks
        if m.student.layout == "Canvas"
    ]
    if canvas:
        header = ["Student", "ID", "Section", title]
        write_csv(out / "canvas.csv", [header, *canvas], "utf-8")
    results = {
        "students": students,
        "mistakes": dict(tally(marks)),
        "notes": remarks,
    }
    write_text(out / "results.json", json.dumps(results, indent=1))
    write_text(out / "summary.txt", summary(marks, remarks))


def cautions(marks: list[Marked]) -> list[str]:
    """What the instructor could miss about the marks as a whole."""
    notes = []
    others = [m.title for m in marks if m.student.layout != "Canvas"]
    if 0 < len(others) < len(marks):
        notes.append(
            "These have no Canvas id, so canvas.csv lacks them. Enter their "
            f"marks by hand: {', '.join(others)}."
        )
    learning = {
        result.status
        for marked in marks
        for name, result in marked.results.items()
        if name not in exercises("forward")
    }
    if learning == {"not-started"}:
        notes.append(
            "Nobody started cost or gradients, and these marks count them. If "
            "you set part 1 alone, mark again with --part forward."
        )
    return notes


def feedback(marked: Marked) -> str:
    results = marked.results
    parts = [
        f"{marked.title}\nScore: {marked.score}/100",
        "\n".join(report.progress(results)),
        "\n".join(map(wrap, marked.student.notes)),
        *report.failures(results),
        *report.notes(results),
    ]
    return "\n\n".join(filter(None, parts))


def tally(marks: list[Marked]) -> list[tuple[str, int]]:
    """Each mistake, with how many students made it at least once."""
    counts = Counter(
        mistake
        for marked in marks
        for mistake in {result.mistake for result in marked.results.values()}
        if mistake
    )
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def summary(marks: list[Marked], remarks: list[str]) -> str:
    def rate(exercise: str) -> str:
        passed = sum(m.results[exercise].status == "passed" for m in marks)
        return f"{passed} ({passed / len(marks):.0%})"

    functions = dict.fromkeys(name.split(".")[1] for name in marks[0].results)
    rates = [[f, *(rate(f"{e}.{f}") for e in ENGINES)] for f in functions]
    mistakes = [
        [name, count, CAUSES[name].split(". ")[0].split(":")[0].rstrip(".")]
        for name, count in tally(marks)
    ]
    mean = sum(m.score for m in marks) / len(marks)
    parts = [
        "Score  Student\n"
        + "\n".join(f"{m.score:5}  {m.title}" for m in marks),
        f"{len(marks)} submission(s), mean score {mean:.1f} of 100",
        tabulate(rates, ["Passed", *ENGINES]),
    ]
    if mistakes:
        headers = ["Most common mistakes", "Students", "What they did"]
        parts.append(tabulate(mistakes, headers, maxcolwidths=[None, None, 41]))
    notes = list(remarks)
    for m in marks:
        if own := m.student.notes:
            more = f" And {len(own) - 4} more in its feedback." * (len(own) > 4)
            notes.append(f"{m.title}: {' '.join(own[:4])}{more}")
        tried = [
            n for n, r in m.results.items() if r.mistake == "forbidden-action"
        ]
        if tried:
            notes.append(f"{m.title}: a guard stopped {', '.join(tried)}.")
    if notes:
        parts.append("To look at:\n" + "\n".join(wrap(n, "  ") for n in notes))
    return "\n\n".join(parts)
