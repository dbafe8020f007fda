"""The questions about a table's columns, each with its likely answers."""

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say
from .kinds import copies, could_be_labels, doubt, is_one_hot, one_hot_group
from .known import Known, Label
from .questions import Question
from .table import Columns, Table

Doubts = dict[int, str]  # a column's reason, as a key in ask.toml


def doubts_about(
    table: Table, inputs: Columns, labels: Columns, y: Array | None
) -> Doubts:
    """The inputs that cannot be used, or that might give the answer away."""
    reasons = {j: doubt(table, j) for j in inputs}
    if y is not None:
        reasons |= dict.fromkeys(copies(table, inputs, y), "copy")
    if len(labels) == 1:
        group = one_hot_group(table, labels[0], inputs)
        reasons |= {j: "one-hot" for j in group if j not in labels}
    return {j: reason for j, reason in reasons.items() if reason}


def which_labels(table: Table, known: Known, columns: Columns) -> Question:
    answers = [naming(table, known, run) for run in runs(table, known, columns)]
    answers = answers or [naming(table, known, columns[-1:])]
    if known.fits(len(columns) - 1):  # the table may have no labels at all
        answers += [ignoring(table, known, [columns[end]]) for end in (-1, 0)]
    return Question(say("ask.labels"), answers, table)


def runs(table: Table, known: Known, columns: Columns) -> list[Columns]:
    """Each column or one-hot group that could be the labels, the ends first."""
    order = [columns[-1], columns[0], *filter(table.is_text, columns)]
    if table.has_header or len(columns) < 20:  # or else they may be pixels
        order += columns[:100]
    found = []
    for j in dict.fromkeys(order):
        group = one_hot_group(table, j, columns)
        if is_range(group):
            found.append(group)
        elif could_be_labels(table, j, known.classes):
            found.append([j])
    return found


def is_range(columns: Columns) -> bool:
    return len(columns) > 1 and columns[-1] - columns[0] == len(columns) - 1


def which_inputs(
    table: Table,
    known: Known,
    doubts: Doubts,
    inputs: Columns,
    labels: Columns,
    named: bool,  # an option, the record or a usual header gave the labels
) -> Question:
    unusable = [j for j in doubts if doubts[j] in ("text", "gaps")]
    group = sorted(labels + [j for j in doubts if doubts[j] == "one-hot"])
    others = []  # other likely labels
    if labels and not named:
        likely = runs(table, known, sorted(inputs + labels))
        others = [run for run in likely if run not in (labels, group)]
    # If the labels are in doubt too, each command must say which it takes.
    same = naming(table, known, labels) if others else known
    answers = []
    is_whole = group != labels and is_range(group) and is_one_hot(table, group)
    if is_whole:
        answers.append(naming(table, known, group))
    if group == labels or named or not (is_whole or others):
        answers.append(ignoring(table, same, list(doubts)))
    reasons = set(doubts.values())
    if reasons & {"counter", "serial"} and not reasons & {"copy", "one-hot"}:
        n = known.n or len(inputs) - len(unusable)  # they may be real inputs
        answers.append(ignoring(table, same, unusable)._replace(n=n))
    answers += [naming(table, known, run) for run in others]
    return Question(explained(table, doubts, labels, unusable), answers, table)


def explained(
    table: Table, doubts: Doubts, labels: Columns, unusable: Columns
) -> str:
    lines = [say("ask.in-doubt")]
    if labels:
        lines = [say("ask.assumed", columns=table.titles(labels))]
    for reason in dict.fromkeys(doubts.values()):
        columns = table.titles(j for j in doubts if doubts[j] == reason)
        lines.append(say(f"ask.{reason}", columns=columns))
    try:
        table.check(unusable, [])
    except InputError as fault:
        lines.append(say("ask.example", fault=fault))
    return "\n".join(lines)


def option(table: Table, j: int) -> Label:
    """What to type for a column: its name, if that needs no quotes."""
    name = table.names[j]
    is_plain = name.isascii() and name.isidentifier()
    return name if is_plain and table.names_of([j]) else j + 1


def naming(table: Table, known: Known, run: Columns) -> Known:
    if len(run) == 1:
        return known._replace(label_column=option(table, run[0]))
    return known._replace(label_column=f"{run[0] + 1}-{run[-1] + 1}")


def ignoring(table: Table, known: Known, columns: Columns) -> Known:
    more = [option(table, j) for j in columns]
    return known._replace(ignore=known.ignore + more)
