"""Ask once about all that is in doubt, and offer only answers that work."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from .. import InputError, console
from ..messages import say
from .known import Known
from .shell import command
from .table import Table

T = TypeVar("T")


class Question(InputError):
    def __init__(
        self, why: str, answers: list[Known], table: Table | None = None
    ):
        super().__init__(why)
        self.answers, self.table = answers, table  # the likeliest comes first


class Trial(NamedTuple):
    reasons: list[str]  # the questions and errors that an answer met
    options: dict[str, Any]  # none, if the answer does not work


def settled(attempt: Callable[[Known], T], known: Known, typed: bool) -> T:
    """The attempt's result, or an error that lists the ways to get one."""
    try:
        return attempt(known)
    except Question as question:
        tried = list(islice(trials(attempt, question, [known]), 20))
        table = question.table
    working = [trial for trial in tried if trial.options][:6]
    reasons = dict.fromkeys((working or tried)[0].reasons)
    parts = ["\n".join(map(console.wrap, reasons))]
    if table:
        parts.append(columns_of(table))
    if working:
        spell = command if typed else keywords
        parts.append(say("ask.run" if typed else "ask.call"))
        parts.append("\n".join("  " + spell(way.options) for way in working))
    raise InputError("\n\n".join(parts))


def trials(
    attempt: Callable[[Known], Any], question: Question, seen: list[Known]
) -> Iterator[Trial]:
    """Try each answer, and the answers to any question that it leads to."""
    reasons = str(question).splitlines()
    for answer in question.answers:
        if answer in seen:
            continue
        seen.append(answer)
        try:
            layers = attempt(answer).layers
            yield Trial(reasons, changes(seen[0], answer, layers))
        except Question as further:
            for trial in trials(attempt, further, seen):
                yield Trial(reasons + trial.reasons, trial.options)
        except InputError as cause:
            yield Trial([*reasons, str(cause)], {})
    yield Trial(reasons, {})


def changes(known: Known, answer: Known, layers: list[int]) -> dict[str, Any]:
    """The options that turn what was known into this answer."""
    options = {}
    for name in "label_column", "ignore", "zero":
        if getattr(answer, name) != getattr(known, name):
            options[name] = getattr(answer, name)
    if answer.n != known.n:
        options["layers"] = "-".join(map(str, layers))
    return options


def columns_of(table: Table) -> str:
    """Each column's number, name and first values, or those near the ends."""
    rows = [[say("ask.column"), say("ask.name"), say("ask.values")]]
    for j, name in enumerate(table.names):
        cells = [table.cell(i, j)[:13] for i in range(min(len(table.lines), 3))]
        rows.append([str(j + 1), name[:24], " ".join(", ".join(cells).split())])
    if len(rows) > 40:
        rows[16:-15] = [["...", "", ""]]
    if not table.has_header:
        rows = [[number, values] for number, _, values in rows]
    return console.table(rows)


def keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
