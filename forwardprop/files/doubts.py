"""Doubts about a table's columns, and the question that settles them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .. import InputError, console
from ..messages import say
from .checks import Label, key
from .classes import orders_for
from .kinds import copies, doubt, one_hot_group
from .known import HIDDEN, Known
from .labels import Labels
from .questions import Answer, question
from .table import Columns, Table


class Choice(NamedTuple):
    """One way to read a table."""

    run: Columns  # the columns that hold the labels
    labels: Labels | None
    inputs: Columns
    doubts: dict[int, str] = {}  # an input's reason, as a key in ask.toml


def doubts_about(table: Table, choice: Choice) -> dict[int, str]:
    """The inputs that cannot be used, or that might give the answer away."""
    run, labels, inputs, _ = choice
    doubts = {j: reason for j in inputs if (reason := doubt(table, j))}
    if labels:
        doubts |= dict.fromkeys(copies(table, inputs, labels.values), "copy")
    if len(run) == 1:
        group = one_hot_group(table, run[0], sorted(inputs + run))
        doubts |= {j: "one-hot" for j in group if j in inputs}
    return doubts


def explained(table: Table, doubts: dict[int, str]) -> list[str]:
    why = [say("ask.inputs")]
    for reason in dict.fromkeys(doubts.values()):
        columns = table.titles(j for j in doubts if doubts[j] == reason)
        why.append(say(f"ask.{reason}", columns=columns))
    try:
        table.check(list(doubts))
    except InputError as fault:
        why.append(say("ask.fault", fault=fault))
    return why


def about_columns(
    table: Table,
    known: Known,
    why: list[str],
    runs: list[Columns],
    choose: Callable[[Columns], Choice],
) -> InputError:
    """Offer each of these runs of columns as the labels."""
    answers: list[Answer] = []
    for run in runs:
        try:
            answers += answers_for(table, known, choose(run))
        except InputError as fault:
            why.append(say("ask.fault", fault=fault))
    if any("zero" in answer for answer in answers):
        why.append(say("ask.fault", fault=say("ask.class-order")))
    if known.n and not answers:
        why.append(say("ask.width", n=known.n))
    return question(why, answers, known.typed, overview(table))


def answers_for(table: Table, known: Known, choice: Choice) -> Iterator[Answer]:
    """Ignore the doubtful inputs, or else keep those that may be real."""
    run, labels, inputs, doubts = choice
    unreal = [j for j in doubts if doubts[j] not in ("counter", "serial")]
    for ignored in dict.fromkeys([tuple(doubts), tuple(unreal)]):
        n = len(inputs) - len(ignored)
        answer: Answer = {"label_column": spelled(table, run)} if run else {}
        if ignored:
            more = [spelled(table, [j]) for j in ignored]
            answer["ignore"] = known.ignore + more
        if labels and len(ignored) < len(doubts) and not known.n:
            K = len(set(map(key, labels.classes())))
            answer["layers"] = f"{n}-{HIDDEN}-{1 if K == 2 else K}"
        is_range = not run or run[-1] - run[0] < len(run)
        if answer and is_range and n and (known.fits(n) or not known.n):
            X = table.values[:, [j for j in inputs if j not in ignored]]
            yield from (answer | zero for zero in orders_for(X, labels, known))


def spelled(table: Table, run: Columns) -> Label:
    """What to type for these columns. A name is used if it needs no quotes."""
    if len(run) > 1:
        return f"{run[0] + 1}-{run[-1] + 1}"
    name = table.names[run[0]]
    is_plain = name.isascii() and name.isidentifier() and table.names_of(run)
    return name if is_plain else run[0] + 1


def overview(table: Table) -> str:
    """Each column's number, name and first values, or those near the ends."""
    rows = [[say("ask.column"), say("ask.name"), say("ask.values")]]
    for j, name in enumerate(table.names):
        cells = [table.cell(i, j)[:13] for i in range(min(len(table.lines), 3))]
        rows.append([str(j + 1), name[:24], " ".join(", ".join(cells).split())])
    if len(rows) > 40:
        rows[16:-15] = [["...", "", ""]]
    return console.table(rows)
