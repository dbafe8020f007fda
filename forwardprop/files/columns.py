"""Select a table's labels and inputs by the rules in docs/files.md, or ask."""

import re

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import Known, Label, error, is_text, key
from .questions import Question
from .table import LABEL_NAMES, THOUSANDS, Columns, Table

NEARLY_ALL = 0.9  # so that one bad line does not change what a column is
ID = re.compile(r"(?i:.*[\W_]id)|.*[a-z]I[dD]")  # car_id, CarId


class Selection:
    """The columns that are the `inputs`, the `labels`, or `ignored`."""

    def __init__(self, table: Table, known: Known, labelled: bool) -> None:
        self.table, self.known, self.labelled = table, known, labelled
        self.ignored = [j for name in known.ignore for j in table.find(name)]
        own = known if labelled else known._replace(label_column=None)
        self.labels = named_labels(table, own, self.ignored)
        self.likely: list[Known] = []  # other answers for the labels
        taken = self.labels + self.ignored
        if table.names and (names := known.record.input_names):
            self.inputs = [table.find(name)[0] for name in names]
            if clash := [j for j in self.inputs if j in taken]:
                raise error("is-an-input", column=table.titles(clash))
            return
        self.inputs = [j for j in table.without_index() if j not in taken]
        self.fit_to_network()
        if known.classes and len(self.inputs) < (known.n or 0):
            raise error("narrow", count=len(self.inputs), n=known.n)
        sought = labelled and not (known.classes and self.fits())
        if not self.labels and (sought or self.fits(less=1)):
            self.labels = self.found_labels()
            self.inputs = [j for j in self.inputs if j not in self.labels]
        if table.names and not self.fits():  # only the labels may have no name
            self.inputs = [j for j in self.inputs if table.names[j]]
        if not self.fits():
            self.ask_about_inputs()

    def fits(self, less: int = 0) -> bool:
        return self.known.fits(len(self.inputs) - less)

    def fit_to_network(self) -> None:
        """Ignore what the weights did, and counters that have no input."""
        table, known = self.table, self.known
        numbers = known.record.ignored_columns
        recorded = [j for j in self.inputs if j + 1 in numbers]
        others = [j for j in self.inputs if known.n and j not in recorded]
        for j in recorded + others:
            if j in recorded:
                spare = same_layout(table, known) or doubt(table, j) != ""
            else:
                steps = np.diff(table.values[:, j].astype(float))
                spare = len(steps) > 1 and bool(np.all(steps == 1))
                if spare and not self.labels and self.fits(less=1):
                    ends = [self.inputs[0], self.inputs[-1]]
                    spare = not self.could_be_labels(ends)
            if spare and not self.fits():
                self.inputs.remove(j)
                self.ignored.append(j)

    def found_labels(self) -> Columns:
        """The only column of text, or the only end that can be the labels."""
        table, known, rest = self.table, self.known, self.inputs
        if len(rest) < 2:
            raise error("no-inputs")
        ends = [rest[-1], rest[0]]
        text = [j for j in rest if table.words[j] and doubt(table, j) == "text"]
        found = self.could_be_labels([] if text[1:] else text)
        found = found or self.could_be_labels(ends)
        middle = rest[:100] if table.names or not found else []
        likely = self.could_be_labels(ends + text + middle)
        runs: list[Columns] = []
        for j in found + ends + likely:
            if not any(j in run for run in runs):
                run = self.one_hot_group(j)
                runs += [run] if run[1:] or j in likely else []
        # Weights for n inputs and K outputs tell that K more are the labels.
        whole = [r for r in runs if len(r) == len(known.classes)]
        if len(whole) == 1 and self.fits(less=len(known.classes)):
            return whole[0]
        if self.labelled:
            self.likely = [self.naming(run) for run in runs or [ends[:1]]]
        bias = len(table.lines) > 1 and (table.values[:, found] == 1).all()
        if len(found) == 1 and not bias:
            return found
        unlabelled = [self.ignoring([j]) for j in ends if self.fits(less=1)]
        raise Question(say("ask.labels"), self.likely + unlabelled, table)

    def could_be_labels(self, columns: Columns) -> Columns:
        classes = self.known.classes
        return [j for j in columns if could_be_labels(self.table, j, classes)]

    def one_hot_group(self, j: int) -> Columns:
        """Column j, and any neighbours that share each row's one 1 with it."""
        values, names = self.table.values, self.table.names
        stems = [name.rpartition("_")[0] for name in names]
        own = values[:, j] == 1
        group, run, ones, best = [j], [j], own * 1, 0.0
        for step in 1, -1:
            k = j + step
            while k in self.inputs and not own.all():
                new = values[:, k] == 1
                binary = nearly_all(np.isin(values[:, [j, k]], [0, 1]))
                if not (binary and nearly_all(ones[new] == 0)):
                    break
                run, ones = sorted([*run, k]), ones + new
                share = np.mean(ones[~own] == 1)
                # get_dummies gives them one stem, and may drop the first one.
                alike = names and stems[j] == stems[k] != "" and ones.max() == 1
                if alike or NEARLY_ALL <= share > best:
                    best, group = share, run
                k += step
        return group

    def copies(self) -> Columns:
        """The inputs that follow from the label, if they also tell it."""
        X, run = self.table.values, self.labels
        y = X[:, run] if run[1:] else self.table.cells(run[0])
        _, first, classes = np.unique(y, True, True, axis=0)
        fixed = (X[first[classes]] == X).all(axis=0) & (X[0] != X).any(axis=0)
        found = [j for j in self.inputs if fixed[j]]
        if found in ([], self.inputs) or len(first) > len(X) / 2:
            return []
        telling = len(np.unique(X[first][:, found], axis=0)) == len(first)
        return found if telling else []

    def ask_about_inputs(self) -> None:
        """Ask if any input cannot be used, or might give the answer away."""
        table, known, labels = self.table, self.known, self.labels
        doubts = {j: kind for j in self.inputs if (kind := doubt(table, j))}
        unusable = [j for j in doubts if doubts[j] in ("text", "gaps")]
        group = self.one_hot_group(labels[0]) if len(labels) == 1 else []
        leaks = dict.fromkeys(self.copies() if labels else [], "copy")
        leaks |= {j: "one-hot" for j in group if j not in labels}
        if not (doubts := doubts | leaks):
            return
        reasons = [say("ask.assumed", columns=table.titles(labels))] * bool(
            labels
        )
        for kind in dict.fromkeys(doubts.values()):
            columns = [j for j in doubts if doubts[j] == kind]
            fault, titles = (
                table.first_fault(columns, []),
                table.titles(columns),
            )
            reasons.append(say(f"ask.{kind}", columns=titles, fault=fault))
        answers = [self.ignoring(sorted(doubts))]
        if group[1:]:
            answers = [self.naming(group), *answers[: not self.likely]]
        if not leaks and len(unusable) < len(doubts):  # they may be real inputs
            n = known.n or len(self.inputs) - len(unusable)
            answers.append(self.ignoring(unusable)._replace(n=n))
        raise Question("\n".join(reasons), answers + self.likely[1:], table)

    def naming(self, labels: Columns) -> Known:
        return self.known._replace(label_column=self.table.option(labels))

    def ignoring(self, columns: Columns) -> Known:
        more = [self.table.option([j]) for j in columns]
        return self.known._replace(ignore=self.known.ignore + more)


def same_layout(table: Table, known: Known) -> bool:
    """Is the table wide enough for the columns' recorded numbers to apply?"""
    width, record = len(table.without_index()), known.record
    extra = len(record.label_column + record.ignored_columns)
    return width >= (known.n or 0) + extra and not known.fits(width)


def named_labels(table: Table, known: Known, ignored: Columns) -> Columns:
    """The labels that the option, the record or a usual header names."""
    if known.label_column is not None:
        return table.find(known.label_column)
    names = {key(n) for j, n in enumerate(table.names) if j not in ignored}
    recorded, width = known.record.label_column, len(table.without_index())
    numbered = all(isinstance(name, int) for name in recorded)
    if not numbered and names.issuperset(map(key, recorded)):
        return [table.find(name)[0] for name in recorded]
    usual = names & LABEL_NAMES - set(map(key, known.record.input_names))
    if len(usual) > 1 or ("x" in names and (width > 2 or known.fits(width))):
        usual.discard("y")  # it is a coordinate
    found = [j for j, name in enumerate(table.names) if key(name) in usual]
    if found[1:]:
        both = [known._replace(label_column=table.option([j])) for j in found]
        raise Question(say("ask.labels"), both, table)
    if not found and numbered and same_layout(table, known):
        return [table.find(number)[0] for number in recorded]
    return found


def nearly_all(tests: Array) -> bool:
    return bool(tests.sum() >= NEARLY_ALL * tests.size)


def repeats(different: int, m: int) -> bool:
    """Many classes, unlike a few, need several examples each."""
    return different <= NEARLY_ALL * m and different <= max(20, m / 5)


def could_be_labels(table: Table, j: int, classes: list[Label]) -> bool:
    if not is_text(cells := table.cells(j)):
        if not nearly_all(~(cells % 1 > 0)):
            return False
        cells = cells[(cells % 1 == 0) & (abs(cells) < 1e15)].astype(int)
    values, index = np.unique(cells, return_inverse=True)
    if not classes or not len(values):
        return len(values) > 1 and repeats(len(values), len(cells))
    if len(table.words) > 400 and not any(values):
        return False  # the blank corner of an image
    ours = np.isin(list(map(key, values)), ["0", *map(key, classes)])
    return nearly_all(ours[index]) or len(values) == len(classes) < len(cells)


def doubt(table: Table, j: int) -> str:
    """Why a column may not be an input, if there is a reason."""
    values, m = table.values[:, j], len(table.lines)
    if not (good := np.isfinite(values)).all():
        marked = THOUSANDS.fullmatch(table.cell(int(good.argmin()), j))
        return "text" if is_text(table.cells(j)) and not marked else "gaps"
    if m < 3 or np.any((different := np.unique(values)) % 1):
        return ""
    name = table.names[j] if table.names else ""
    if len(different) >= NEARLY_ALL * m:
        if np.median(np.diff(different)) == 1:
            return "counter"
        if j == (table.names[:1] in ([""], ["Unnamed: 0"])):  # it is the first
            return "serial"
    is_id = ID.fullmatch(name) and not repeats(len(different), m)
    return "serial" if is_id else ""
