"""CSV and TSV: find the separator, the header and the rows of examples."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode
from typing import IO, NamedTuple

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from .checks import (
    MAX_NUMBERS,
    Label,
    check_utf8,
    error,
    is_text,
    key,
    lines_of,
    listed,
    within,
)

MAX_WORDS = 5_000_000  # cells that hold text or are empty
LABEL_NAMES = {"label", "labels", "target", "class", "digit", "y"}
LABEL_NAMES |= {"outcome", "survived"}
INDEX = {"unnamed: 0", "level_0", "index", "idx", "id"}
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
NUMBER = re.compile(r"(?i)[-+−]?[.,]?\d[\d.,]*(e[-+−]?\d+)?|true|false")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([., '’\xa0\u202f]\d{3})+([.,]\d+)?")
Columns = list[int]  # counted from 0


class Table(NamedTuple):
    names: list[str]  # empty if there is no header
    values: Array  # NaN where a cell is not a number
    words: list[dict[int, str]]  # words[column][row] is such a cell's text
    lines: list[int]  # each row's line in the file

    def titles(self, columns: Iterable[int]) -> str:
        names = [f" ({n})" * bool(n) for n in self.names]
        return listed(f"{j + 1}{names[j] if names else ''}" for j in columns)

    def find(self, name: Label) -> Columns:
        """The column with this name or number, or a range such as 26-29."""
        found = [j for j, n in enumerate(self.names) if key(n) == key(name)]
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(name))
        if ends and (isinstance(name, int) or not found):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if 1 <= first <= last <= len(self.words):
                return list(range(first - 1, last))
        elif len(found) == 1:
            return found
        check_utf8(self.names)
        cause = "same-name" if found[1:] else "no-column"
        raise error(cause, name=name, columns=self.titles(self.filled()))

    def names_of(self, columns: Columns) -> list[Label]:
        """Their names, if each has a name that no other column has."""
        counts = Counter(map(key, ["", *self.names]))
        names: list[Label] = [self.names[j] for j in columns if self.names]
        return names if all(counts[key(n)] == 1 for n in names) else []

    def option(self, run: Columns) -> Label:
        """What to type for these columns: a name only if it needs no quotes."""
        if run[1:]:
            return f"{run[0] + 1}-{run[-1] + 1}"
        name = "".join(map(str, self.names_of(run)))
        return name if name.isascii() and name.isidentifier() else run[0] + 1

    def filled(self) -> Columns:
        blanks = [list(words.values()).count("") for words in self.words]
        return [j for j, count in enumerate(blanks) if count < len(self.lines)]

    def without_index(self) -> Columns:
        """The columns, but not an index, nor empty ones with no name."""
        if not self.names:
            return self.filled()
        later = self.filled()[1:]
        columns = [j for j, name in enumerate(self.names) if name or j in later]
        return [j for j in columns if key(self.names[j]) not in INDEX]

    def cell(self, i: int, j: int) -> str:
        return self.words[j].get(i, f"{self.values[i, j]:.10g}")[:30]

    def cells(self, j: int) -> Array:
        """Text if most of the column is text, and otherwise numbers."""
        words = self.words[j].items()
        text = {i: word[:200] for i, word in words if key(word) not in MISSING}
        if len(text) <= len(self.lines) / 2:
            return self.values[:, j].astype(float)
        return np.array([text.get(i, "") for i in range(len(self.lines))])

    def first_fault(self, inputs: Columns, labels: Columns) -> str:
        """What is wrong with the first bad cell in these columns, if any is."""
        good: Array = np.isfinite(self.values)
        for j in labels:
            if is_text(cells := self.cells(j)):
                good[:, j] = cells != ""
        if (good := good.take(columns := inputs + labels, axis=1)).all():
            return ""
        i, position = divmod(int(good.argmin()), len(columns))
        text = self.cell(i, j := columns[position])
        kind = "label" if j in labels else "word"
        kind = "thousands" if THOUSANDS.fullmatch(text) else kind
        if key(text) in MISSING:
            kind = "missing" if text else "empty"
        place = {"line": self.lines[i], "column": self.titles([j])}
        return say(f"files.cell.{kind}", text=text, **place)


class Line(NamedTuple):
    number: int
    cells: list[str]  # without the empty ones at the end
    length: int  # with them

    def numbers(self) -> list[str]:
        return list(filter(NUMBER.fullmatch, self.cells))


def read_table(file: IO[bytes]) -> Table:
    text = lines_of(file)
    sample = list(islice(text, 100))
    separator = max(";\t,| ", key=lambda s: fitness(sample[:40], s))
    lines = split(chain(sample, text), separator)
    top = list(islice(lines, 100))
    start = first_example(top)
    width = mode(len(line.cells) for line in top[start:])
    quoted = any(line.startswith('"') for line in sample)
    names = header(top[:start], width, top[start].length, quoted)
    table = Table(names, np.empty(0), [{} for _ in names or range(width)], [])
    mark = decimal_mark(top[start:], separator)
    return with_rows(table, chain(top[start:], lines), separator, mark)


def split(text: Iterable[str], separator: str) -> Iterator[Line]:
    """The lines that hold something."""
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        if separator == " " and cells[:1] == ["#"]:  # np.savetxt's header
            del cells[0]
        length = len(cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Line(reader.line_num, cells, length)


def fitness(sample: list[str], separator: str) -> tuple[int, int]:
    """The right separator leaves the most numbers, and then the most cells."""
    try:
        lines = list(split(sample, separator))
    except csv.Error:  # a whole line as one cell can be too long for csv
        return -1, -1
    cells = sum(len(line.cells) for line in lines if separator != " ")
    return sum(len(line.numbers()) for line in lines), cells


def first_example(lines: list[Line]) -> int:
    """How many lines of titles, names and units stand above the examples."""
    sizes = [(len(line.numbers()), len(line.cells)) for line in lines]
    most, width = max(sizes, default=(0, 0))
    if not most and width == 1:
        return 0  # a list of text labels
    for i, line in enumerate(lines if most else []):
        below, numbers = lines[i + 1 :], line.numbers()
        if len(line.cells) < width and below and not below[0].numbers():
            continue  # a title, such as a year, above the names
        names = LABEL_NAMES.intersection(map(key, line.cells))
        if names and names.isdisjoint(key(c) for b in below for c in b.cells):
            continue  # they are names, and not labels such as y and n
        gaps = sum(key(cell) in MISSING for cell in line.cells if cell)
        if any(len(above.cells) >= width for above in lines[:i]):
            if numbers or gaps:  # or else it holds units
                return i
        elif numbers and len(numbers) + gaps >= most / 2:
            return i + is_numbered(line, below, most)
    raise error("no-rows")


def is_numbered(line: Line, below: list[Line], most: int) -> bool:
    """Is it pandas' header 0, 1, 2, ..., which restarts in a joined table?"""
    count, longest = int(len(line.numbers()) < most), 0  # so 1,2,3,kind counts
    for cell in line.numbers():
        if cell not in ("0", str(count)) or not below:
            return False
        count = int(cell) + 1
        longest = max(longest, count)
    # An example could start with 0, 1, 2 too, above all among whole numbers.
    fractions = any(re.search("[.,]", c) for b in below for c in b.numbers())
    above_index = below[0].cells[0] and not line.cells[0]
    if above_index or longest >= (4 if fractions else 8):
        return True
    if longest >= (2 if fractions else 3):
        raise error("pandas-header", line=line.number)
    return False


def header(lines: list[Line], width: int, most: int, quoted: bool) -> list[str]:
    """The names of `width` columns, or `most` with empty ones at the end."""
    found = []
    for line in lines:
        names = [cell.lstrip("# ") for cell in line.cells]
        if quoted and line.length == width - 1:
            names.insert(0, "")  # R quotes its names, and gives row names none
        if line.length >= width and sum(map(bool, names)) > max(width / 2, 1):
            names += [""] * (width - len(names))
        labelled = not LABEL_NAMES.isdisjoint(map(key, names))
        if len(names) >= width and (labelled or len(names) <= most):
            found.append((labelled, len(set(names)), line.number, names))
    return max(found)[-1] if found else []


def decimal_mark(lines: list[Line], separator: str) -> str:
    """The mark of a sure decimal, such as 0,5, or else the usual one."""
    cells = [cell for line in lines for cell in line.numbers()]
    sure = [cell for cell in cells if not THOUSANDS.fullmatch(cell)]
    usual = ",." if separator == ";" else ".,"
    return max(usual, key=" ".join(sure).count)


def with_rows(table: Table, rows: Iterable[Line], sep: str, mark: str) -> Table:
    """Fill the table. A number with the other mark is kept as text."""
    width, store = len(table.words), array("B")  # a byte for each grey level
    spelling = str.maketrans({"−": "-", "_": "?", ".": "?", mark: "."})
    for i, line in enumerate(rows):
        cells = line.cells + [""] * (width - len(line.cells))
        if sep == "\t" and len(cells) > width == sum(map(bool, cells)):
            cells = list(filter(None, cells))  # extra tabs line the columns up
        if not len(cells) == width <= line.length:
            count = len(line.cells)
            raise error("uneven", line=line.number, count=count, width=width)
        spelled = "\0".join(cells).translate(spelling).split("\0")
        try:
            values = np.array(spelled, float)
        except ValueError:
            values = np.array([number(cell) for cell in spelled])
            for j, cell in enumerate(cells):
                if np.isnan(values[j]) or cell.isalpha():
                    table.words[j][i] = cell
            within(sum(map(len, table.words)), MAX_WORDS, "words")
        if store.typecode == "B" and (values.astype("B") != values).any():
            store = array("d", store)  # type: ignore[assignment]
        store.frombytes(values.reshape(width).astype(store.typecode).tobytes())
        within(len(store), MAX_NUMBERS, "numbers")
        table.lines.append(line.number)
    values = np.frombuffer(store, store.typecode).reshape(-1, width)
    return table._replace(values=values)


def number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower(), np.nan)
