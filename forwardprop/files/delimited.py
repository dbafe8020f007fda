"""Read CSV and TSV: find the separator and the decimal mark, then the rows."""

import csv
from array import array
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from vectorized.forward_propagation import Array

from .checks import check_size, error
from .header import Cells, find_header, numbers
from .table import THOUSANDS, Table

WIDE = 30  # columns; from here on, numpy reads a line faster than csv does


def read_table(text: Iterator[str]) -> Table:
    sample = list(islice(text, 100))
    separator = max(";\t,| ", key=lambda s: fitness(sample[:40], s))
    lines = enumerate(chain(sample, text), start=1)
    top = list(islice(split(lines, separator), 100))
    quoted = any(line.startswith('"') for line in sample)
    start, names = find_header([cells for _, cells in top], quoted)
    mark = decimal_mark([cells for _, cells in top[start:]], separator)
    # float() must refuse 1_000, and a point that is not the decimal mark.
    spelling = str.maketrans({"−": "-", "_": "?", ".": "?", mark: "."})

    width, store, word_count = len(names), array("d"), 0
    table = Table(names, np.empty(0), [{} for _ in names], [])

    def add(line: int, values: Array) -> None:
        store.frombytes(values.reshape(width).tobytes())
        table.lines.append(line)
        check_size([[len(store)], [word_count, 50]])  # text takes more memory

    def other_rows() -> Iterator[tuple[int, Cells]]:
        """Add the wide lines that hold only numbers, and split the rest."""
        for line, code in lines:
            if width >= WIDE:
                values = plain_numbers(code.translate(spelling), separator)
                if len(values) == width:
                    add(line, values)
                    continue
            from_here = chain([(line, code)], lines)
            yield from islice(split(from_here, separator), 1)

    for line, cells in chain(top[start:], other_rows()):
        if separator == "\t" and any(cells[width:]):  # tabs that line it up
            cells = [cell for cell in cells if cell]
        if len(cells) < width or any(cells[width:]):
            raise error("uneven", line=line, count=len(cells), width=width)
        # One call for the whole row is much faster than one for each cell.
        spelled = "\0".join(cells[:width]).translate(spelling).split("\0")
        try:
            values = np.array(spelled, float)
        except ValueError:
            values = np.array([number(cell) for cell in spelled])
            for j, cell in enumerate(cells[:width]):
                if np.isnan(values[j]) or cell.isalpha():
                    table.words[j][len(table.lines)] = cell
                    word_count += 1
        add(line, values)
    return table._replace(values=np.frombuffer(store).reshape(-1, width))


def plain_numbers(line: str, separator: str) -> Array:
    """A line's numbers, or none if it holds anything else."""
    try:
        return np.loadtxt([line], delimiter=separator, comments=None, ndmin=1)
    except ValueError:
        return np.empty(0)


def number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower(), np.nan)


def split(
    lines: Iterator[tuple[int, str]], separator: str
) -> Iterator[tuple[int, Cells]]:
    """The number and the cells of each line that holds something."""
    for line, code in lines:
        first = code.removeprefix("# ")  # np.savetxt's header
        text = chain([first], (more for _, more in lines))  # for open quotes
        row = next(csv.reader(text, delimiter=separator, skipinitialspace=True))
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield line, cells


def fitness(sample: list[str], separator: str) -> tuple[int, int]:
    """The right separator leaves the most numbers, and then the most cells."""
    try:
        rows = split(enumerate(sample), separator)
        cells = [cell for _, row in rows for cell in row]
    except csv.Error:  # a whole line as one cell can be too long for csv
        return -1, -1
    # Spaces also stand inside names, so their cells prove nothing.
    return len(numbers(cells)), 0 if separator == " " else len(cells)


def decimal_mark(rows: list[Cells], separator: str) -> str:
    """The mark of sure decimals, such as 0,5, or else the usual one."""
    found = [cell for row in rows for cell in numbers(row)]
    sure = " ".join(cell for cell in found if not THOUSANDS.fullmatch(cell))
    usual, other = (",", ".") if separator == ";" else (".", ",")
    return other if sure.count(other) > sure.count(usual) else usual
