"""Select a table's labels and inputs by the rules in docs/files.md, or ask."""

import re

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say
from .checks import Known, Label, error, key
from .questions import Question
from .table import LABEL_NAMES, Columns, Table

NEARLY_ALL = 0.9  # so that one bad line does not change what a column is
INDEX = {"unnamed: 0", "level_0", "index", "idx", "id"}
ID = re.compile(r"(?i:.*[\W_]id)|.*[a-z]I[dD]")  # car_id, CarId
NUMBERED = re.compile(r"(\D*?)(\d{1,9})")  # pixel0


def select(
    table: Table, known: Known, labelled: bool
) -> tuple[Columns, Columns]:
    """The inputs, and the labels. If not `labelled`, another file has those."""
    ignored = [j for name in known.ignore for j in table.find(name)]
    rest = [j for j in without_index(table) if j not in ignored]
    own = known if labelled else known._replace(label_column=None)
    labels = named_labels(table, own, rest)
    if any(table.names) and known.record.input_names:
        inputs = [table.find(name)[0] for name in known.record.input_names]
        if clash := [j for j in inputs if j in labels + ignored]:
            raise error("is-an-input", column=table.titles(clash))
        return inputs, labels
    rest = without_spare(table, known, [j for j in rest if j not in labels])
    if known.n and not known.fits(len(rest)):  # it may have no input for these
        less = [j for j in rest if doubt(table, j) != "counter"]
        ends = [] if labels else rest[:1] + rest[-1:]
        at_end = any(could_be_labels(table, known, j) for j in ends)
        rest = less if len(less) - at_end >= known.n else rest
    if known.classes and len(rest) < (known.n or 0):
        raise error("narrow", count=len(rest), n=known.n)
    others: list[Known] = []
    unlabelled = not labelled or (known.classes and known.fits(len(rest)))
    if not labels and not unlabelled and rest[1:]:
        labels, others = found_labels(table, known, rest)
    inputs = [j for j in rest if j not in labels]
    if any(table.names) and not known.fits(len(inputs)):
        inputs = [j for j in inputs if table.names[j]]
    if not known.fits(len(inputs)):
        ask_about_inputs(table, known, inputs, labels, others)
    return in_numeric_order(table, inputs), labels


def without_index(table: Table) -> Columns:
    """The columns that hold something, but not an index."""
    named = [j for j in table.filled() if key(table.names[j]) not in INDEX]
    unnamed = any(table.names) and named and not table.names[named[0]]
    return named[1:] if unnamed and named[0] == table.filled()[0] else named


def same_layout(table: Table, known: Known) -> bool:
    """Is the table wide enough for the columns' recorded numbers to apply?"""
    width, record = len(without_index(table)), known.record
    extra = len(record.label_column + record.ignored_columns)
    return width >= (known.n or 0) + extra and not known.fits(width)


def without_spare(table: Table, known: Known, rest: Columns) -> Columns:
    """Leave out the columns that the weights ignored."""
    if known.fits(len(rest)):
        return rest
    same = same_layout(table, known)
    spare = [j for j in rest if j + 1 in known.record.ignored_columns]
    return [j for j in rest if j not in spare or not (same or doubt(table, j))]


def named_labels(table: Table, known: Known, rest: Columns) -> Columns:
    """The labels that the option, the record or a usual header names."""
    if known.label_column is not None:
        return table.find(known.label_column)
    names = {key(table.names[j]) for j in rest}
    recorded = known.record.label_column
    numbered = all(isinstance(name, int) for name in recorded)
    if not numbered and names.issuperset(map(key, recorded)):
        return [table.find(name)[0] for name in recorded]
    usual = names & LABEL_NAMES - set(map(key, known.record.input_names))
    if len(usual) > 1 or ("x" in names and (rest[2:] or known.fits(2))):
        usual.discard("y")  # it is a coordinate
    if len(found := [j for j in rest if key(table.names[j]) in usual]) > 1:
        answers = [naming(table, known, [j]) for j in found]
        raise Question(say("ask.labels"), answers, table)
    if not found and numbered and same_layout(table, known):
        return [table.find(number)[0] for number in recorded]
    return found


def found_labels(
    table: Table, known: Known, rest: Columns
) -> tuple[Columns, list[Known]]:
    """The only column of text, or the only end that can be the labels, and
    the other likely answers in case there is a question about the inputs."""
    ends = [rest[-1], rest[0]]
    text = [j for j in rest if table.words[j] and doubt(table, j) == "text"]
    middle = rest[:100] if any(table.names) or len(rest) < 20 else []
    likely = [
        j for j in ends + text + middle if could_be_labels(table, known, j)
    ]
    found = [j for j in text if j in likely and not text[1:]]
    found = found or [j for j in ends if j in likely]
    runs = [one_hot_group(table, rest, j) for j in found + ends + likely]
    runs = [run for run in runs if run[1:] or run[0] in likely] or [ends[:1]]
    # Weights for n inputs and K outputs tell that K more are the labels.
    whole = [run for run in runs if len(run) == len(known.classes)]
    if len({*map(tuple, whole)}) == 1 and known.fits(len(rest) - len(whole[0])):
        return whole[0], []
    answers = [naming(table, known, run) for run in runs]
    is_bias = table.lines[1:] and (table.values[:, found] == 1).all()
    if len(found) == 1 and not is_bias:
        return found, [answer for answer in answers if answer != answers[0]]
    if known.fits(len(rest) - 1):  # the table may have no labels at all
        answers += [ignoring(table, known, [j]) for j in ends]
    raise Question(say("ask.labels"), answers, table)


def nearly_all(tests: Array) -> bool:
    return bool(tests.sum() >= NEARLY_ALL * tests.size)


def repeats(different: int, m: int) -> bool:
    """Many classes, unlike a few, need several examples each."""
    return different <= NEARLY_ALL * m and different <= max(20, m / 5)


def could_be_labels(table: Table, known: Known, j: int) -> bool:
    cells = table.cells(j)
    if cells.dtype == float and not nearly_all(cells.round() == cells):
        return False
    values, index = np.unique(cells, return_inverse=True)
    if not known.classes:
        return len(values) > 1 and repeats(len(values), len(cells))
    if len(table.names) > 400 and not any(values):
        return False  # the blank corner of an image
    names = [key(value).removesuffix(".0") for value in values]
    ours = np.isin(names, ["0", *map(key, known.classes)])[index]
    return nearly_all(ours) or len(values) == len(known.classes) < len(cells)


def one_hot_group(table: Table, rest: Columns, j: int) -> Columns:
    """Column j, and any neighbours that share each row's one 1 with it."""
    stems = [name.rpartition("_")[0] for name in table.names]
    own = table.values[:, j] == 1
    group, run, ones, best = [j], [j], own * 1, 0.0
    for step in 1, -1:
        k = j + step
        while k in rest and nearly_all(
            np.isin(table.values[:, [j, k]], [0, 1])
        ):
            if own.all() or not nearly_all(ones[table.values[:, k] == 1] == 0):
                break
            run, ones = sorted([*run, k]), ones + (table.values[:, k] == 1)
            share = np.mean(ones[~own] == 1)
            # get_dummies gives them one stem, and may drop the first one.
            alike = stems[j] == stems[k] != "" and ones.max() == 1
            if alike or NEARLY_ALL <= share > best:
                best, group = share, run
            k += step
    return group


def doubt(table: Table, j: int) -> str:
    """Why a column may not be an input, if there is a reason."""
    values, m = table.values[:, j], len(table.lines)
    if not np.isfinite(values).all():
        return "gaps" if table.cells(j).dtype == float else "text"
    if m < 3 or np.any((different := np.unique(values)) % 1):
        return ""
    if len(different) >= NEARLY_ALL * m and np.median(np.diff(different)) == 1:
        return "counter"
    is_first = j == (any(table.names) and table.names[0] in ("", "Unnamed: 0"))
    if is_first and len(different) >= NEARLY_ALL * m:
        return "serial"
    is_id = ID.fullmatch(table.names[j]) and not repeats(len(different), m)
    return "serial" if is_id else ""


def copies(table: Table, inputs: Columns, labels: Columns) -> Columns:
    """The inputs that follow from the label, if they also tell it."""
    X = table.values
    y = X[:, labels] if labels[1:] else table.cells(labels[0])
    _, first, classes = np.unique(y, True, True, axis=0)
    fixed = (X[first[classes]] == X).all(axis=0) & (X[0] != X).any(axis=0)
    found = [j for j in inputs if fixed[j]]
    telling = len({*map(tuple, X[first][:, found])}) == len(first) <= len(X) / 2
    return found if telling and found != inputs else []


def ask_about_inputs(
    table: Table,
    known: Known,
    inputs: Columns,
    labels: Columns,
    others: list[Known],
) -> None:
    """Ask if any input cannot be used, or might give the answer away."""
    doubts = {j: kind for j in inputs if (kind := doubt(table, j))}
    unusable = [j for j in doubts if doubts[j] in ("text", "gaps")]
    group = one_hot_group(table, inputs, labels[0]) if len(labels) == 1 else []
    leaks = dict.fromkeys(
        copies(table, inputs, labels) if labels else [], "copy"
    )
    leaks |= {j: "one-hot" for j in group if j not in labels}
    if not (doubts := doubts | leaks):
        return
    assumed = say("ask.assumed", columns=table.titles(labels))
    reasons = [assumed] if labels else []
    for kind in dict.fromkeys(doubts.values()):
        columns = table.titles(j for j in doubts if doubts[j] == kind)
        reasons.append(say(f"ask.{kind}", columns=columns))
    try:
        table.check(unusable, [])
    except InputError as fault:
        reasons.append(say("ask.example", fault=fault))
    answers = [ignoring(table, known, sorted(doubts))]
    if group[1:]:  # the other answer is to learn one column of the group
        named = known.label_column is not None
        answers = [naming(table, known, group), *answers[:named]]
    if not leaks and len(unusable) < len(doubts):  # they may be real inputs
        n = known.n or len(inputs) - len(unusable)
        answers.append(ignoring(table, known, unusable)._replace(n=n))
    raise Question("\n".join(reasons), answers + others, table)


def option(table: Table, j: int) -> Label:
    """What to type for a column: its name, if that needs no quotes."""
    name = "".join(map(str, table.names_of([j])))
    return name if name.isascii() and name.isidentifier() else j + 1


def naming(table: Table, known: Known, run: Columns) -> Known:
    name = f"{run[0] + 1}-{run[-1] + 1}" if run[1:] else option(table, run[0])
    return known._replace(label_column=name)


def ignoring(table: Table, known: Known, columns: Columns) -> Known:
    more = [option(table, j) for j in columns]
    return known._replace(ignore=known.ignore + more)


def in_numeric_order(table: Table, columns: Columns) -> Columns:
    """Put pixel2 before pixel10, if the numbers have no gaps."""
    matches = {j: NUMBERED.fullmatch(table.names[j]) for j in columns}
    found = {j: (key(m[1]), int(m[2])) for j, m in matches.items() if m}
    stem, low = min(found.values(), default=("", 0))
    if sorted(found.values()) != [(stem, low + i) for i in range(len(found))]:
        return columns
    ordered = iter(sorted(found, key=found.__getitem__))
    return [next(ordered) if j in found else j for j in columns]


def one_hot_classes(table: Table, run: Columns) -> list[Label]:
    """pd.get_dummies names their columns kind_oak, kind_elm or y_1, y_2."""
    names = ends = list(map(str, table.names_of(run))) if run[1:] else []
    while len({end.partition("_")[:2] for end in ends}) == 1:
        ends = [end.partition("_")[2] for end in ends]  # drop the shared word
    numbers = [int(n[2]) for n in map(NUMBERED.fullmatch, names) if n]
    if len(set(numbers)) == len(names):
        return [*numbers]
    return [end or name for end, name in zip(ends, names)]
