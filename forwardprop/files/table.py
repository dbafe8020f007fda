"""CSV and TSV: find the separator, the header and the rows of examples."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode
from typing import NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Label, check_size, check_utf8, error, key, listed

LABEL_NAMES = {"label", "labels", "target", "class", "digit", "y"}
LABEL_NAMES |= {"outcome", "survived"}
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
NUMBER = re.compile(r"(?i)[-+−]?[.,]?\d[\d.,]*(e[-+−]?\d+)?|true|false")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([., '’\xa0\u202f]\d{3})+([.,]\d+)?")
Columns = list[int]  # counted from 0
Cells = list[str]


class Table(NamedTuple):
    names: list[str]  # they are all blank if there is no header
    values: Array  # NaN where a cell is not a number
    words: list[dict[int, str]]  # words[column][row] is such a cell's text
    lines: list[int]  # each row's line in the file

    def titles(self, columns: Iterable[int]) -> str:
        titles = (f"{j + 1} ({self.names[j]})" for j in columns)
        return listed(title.removesuffix(" ()") for title in titles)

    def find(self, name: Label) -> Columns:
        """The column with this name or number, or a range such as 26-29."""
        found = [j for j, n in enumerate(self.names) if key(n) == key(name)]
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(name))
        if ends and (isinstance(name, int) or not found):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if 1 <= first <= last <= len(self.names):
                return list(range(first - 1, last))
        elif len(found) == 1:
            return found
        check_utf8(self.names)
        raise error("no-column", name=name, columns=self.titles(self.filled()))

    def names_of(self, columns: Columns) -> list[Label]:
        """Their names, if each has a name that no other column has."""
        counts = Counter(map(key, ["", *self.names]))
        names: list[Label] = [self.names[j] for j in columns]
        return names if all(counts[key(n)] == 1 for n in names) else []

    def filled(self) -> Columns:
        blanks = [list(words.values()).count("") for words in self.words]
        return [j for j, count in enumerate(blanks) if count < len(self.lines)]

    def cell(self, i: int, j: int) -> str:
        return self.words[j].get(i, f"{self.values[i, j]:.10g}")[:30]

    def cells(self, j: int) -> Array:
        """Text if most of the column is text, and otherwise numbers."""
        words = self.words[j].items()
        text = {i: word[:200] for i, word in words if key(word) not in MISSING}
        if len(text) <= len(self.lines) / 2:
            return self.values[:, j].astype(float)
        return np.array([text.get(i, "") for i in range(len(self.lines))])

    def check(self, inputs: Columns, labels: Columns) -> None:
        """Refuse the first bad cell in these columns."""
        good: Array = np.isfinite(self.values)
        for j in labels:
            if (cells := self.cells(j)).dtype != float:
                good[:, j] = cells != ""
        if not (good := good.take(columns := inputs + labels, axis=1)).all():
            i, position = divmod(int(good.argmin()), len(columns))
            text = self.cell(i, j := columns[position])
            kind = "thousands" if THOUSANDS.fullmatch(text) else "bad-cell"
            kind = "missing-cell" if key(text) in MISSING else kind
            raise error(
                kind, line=self.lines[i], at=self.titles([j]), text=text
            )


def read_table(text: Iterator[str]) -> Table:
    sample = list(islice(text, 100))
    separator = max(";\t,| ", key=lambda s: fitness(sample[:40], s))
    rows = split(chain(sample, text), separator)
    top = list(islice(rows, 100))
    quoted = any(line.startswith('"') for line in sample)
    start, names = header([cells for _, cells in top], quoted)
    # The decimal mark is that of a sure decimal, such as 0,5, or the usual one.
    found = [cell for _, cells in top[start:] for cell in numbers(cells)]
    sure = " ".join(cell for cell in found if not THOUSANDS.fullmatch(cell))
    mark = max(",." if separator == ";" else ".,", key=sure.count)
    spelling = str.maketrans({"−": "-", "_": "?", ".": "?", mark: "."})

    width, store, count = len(names), array("d"), 0
    table = Table(names, np.empty(0), [{} for _ in names], [])
    for i, (line, cells) in enumerate(chain(top[start:], rows)):
        if separator == "\t" and any(cells[width:]):  # tabs that line it up
            cells = list(filter(None, cells))
        if len(cells) < width or any(cells[width:]):
            raise error("uneven", line=line, count=len(cells), width=width)
        spelled = "\0".join(cells[:width]).translate(spelling).split("\0")
        try:
            values = np.array(spelled, float)
        except ValueError:
            values = np.array([number(cell) for cell in spelled])
            for j, cell in enumerate(cells[:width]):
                if np.isnan(values[j]) or cell.isalpha():
                    table.words[j][i], count = cell, count + 1
        store.frombytes(values.reshape(width).tobytes())
        table.lines.append(line)
        check_size([[len(store)], [count, 50]])  # text takes far more memory
    return table._replace(values=np.frombuffer(store).reshape(-1, width))


def number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower(), np.nan)


def numbers(cells: Cells) -> Cells:
    return list(filter(NUMBER.fullmatch, cells))


def split(text: Iterable[str], separator: str) -> Iterator[tuple[int, Cells]]:
    """The number and the cells of each line that holds something."""
    lines = (line.removeprefix("# ") for line in text)  # np.savetxt's header
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def fitness(sample: list[str], separator: str) -> tuple[int, int]:
    """The right separator leaves the most numbers, and then the most cells."""
    try:
        cells = [cell for _, row in split(sample, separator) for cell in row]
    except csv.Error:  # a whole line as one cell can be too long for csv
        return -1, -1
    return len(numbers(cells)), len(cells) * (separator != " ")


def length(cells: Cells) -> int:
    """Without the empty cells at the end."""
    return max((j for j, cell in enumerate(cells, 1) if cell), default=0)


def spans(cells: Cells, width: int) -> bool:
    """Does it fill most of the columns, unlike a title?"""
    return len(cells) >= width and sum(map(bool, cells[1:])) >= width // 2


def usual_names(cells: Cells) -> set[str]:
    return LABEL_NAMES.intersection(map(key, cells))


def header(rows: list[Cells], quoted: bool) -> tuple[int, Cells]:
    """How many rows stand above the examples, and the columns' names."""
    if not (data := [i for i, row in enumerate(rows) if numbers(row)]):
        if {*map(length, rows)} != {1}:
            raise error("no-rows")
        return len(usual_names(rows[0]) - {"y"}), [""]  # a list of labels
    width = mode(length(rows[i]) for i in data)
    # A title may hold a number too, but it is short and has words below it.
    start = next(i for i in data if length(rows[i]) >= width or i + 1 in data)
    # R quotes its names, and gives the rows' names none.
    above = [[""] * (quoted and len(r) == width - 1) + r for r in rows[:start]]
    full = [row for row in above if spans(row, width)]
    if not full and is_names(rows[start], rows[start + 1 :]):
        full, start = [rows[start]] * spans(rows[start], width), start + 1
    # A longer row is a sentence, unless it names the labels. Units repeat.
    full = [r for r in full if length(r) <= len(rows[start]) or usual_names(r)]
    names = max(full, key=lambda row: len({*row}), default=[])
    width = max(width, length(names))
    return start, (names + [""] * width)[:width]


def is_names(row: Cells, below: list[Cells]) -> bool:
    """Names can be numbers too, as in 450,550,label or pandas' 0,1,2,3."""
    found, cells = numbers(row), [cell for row in below for cell in row]
    if not below or usual_names(row) - usual_names(cells):  # y may mean yes
        return bool(below)
    fractions = any("." in cell for cell in numbers(cells))
    if found[:4] == [*"0123"] or (found[:4] == [*"1234"] and fractions):
        return True
    if found[0] == "0" and below[0][0] and not row[0]:  # above pandas' index
        return True
    if found[:3] == [*"012"] or (found == [*"01"] and fractions):
        raise error("pandas-header")
    gaps = sum(key(cell) in MISSING for cell in row if cell)
    return len(found) + gaps < len(numbers(below[0])) / 2
