"""CSV and TSV: find the separator, the header and the rows of numbers."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from .limits import check_size
from .text import lines_of

LABEL_NAMES = ["label", "labels", "target", "class", "digit", "y"]
INDEX_NAMES = ["", "unnamed: 0", "level_0", "index", "id"]
SPELLING = str.maketrans(",−", ".-")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")

Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass
class Table:
    names: list[str]  # in lower case; empty if there is no header
    values: Array


def read_table(file: IO[bytes]) -> Table:
    lines = lines_of(file)
    sample = list(islice(lines, 60))
    separator = max(",;\t| ", key=lambda s: score(sample, s))
    rows = split(chain(sample, lines), separator)
    above: list[Row] = []
    for line, cells in islice(rows, 100):
        title = is_title((line, cells), sample, separator)
        if not (title or is_header((line, cells), above, sample)):
            break
        if separator == " " and cells[0] == "#":  # np.savetxt's header
            cells = cells[1:]
        above.append((line, cells))
    else:
        raise no_numbers(above)
    names = header(above, cells)
    width = len(names or cells)
    margin = min(margin_of(cells), margin_of(names or cells))
    values = numbers(chain([(line, cells)], rows), margin, width, separator)
    return Table(names[margin:], values)


def margin_of(cells: list[str]) -> int:
    """A sheet's table need not start in column A."""
    return next((i for i, cell in enumerate(cells) if cell), 0)


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that hold something, without empty cells at their ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def score(sample: list[str], separator: str) -> tuple[int, int]:
    """The right separator leaves rows of numbers, and is none of them."""
    try:
        rows = [cells for _, cells in split(sample, separator)]
    except csv.Error:  # a whole line as one cell can be too long for csv
        return -1, -1
    whole = [r for r in rows if all(is_number(c or "0") for c in r)]
    found = sum(is_number(cell) for cells in rows for cell in cells)
    return len(whole), found


def is_number(cell: str) -> bool:
    try:
        float(cell.translate(SPELLING))
    except ValueError:
        return False
    return True


def is_numeric(cells: list[str]) -> bool:
    return all(map(is_number, cells[margin_of(cells) :]))


def is_title(row: Row, sample: list[str], separator: str) -> bool:
    """Is it words, or a lone number such as a year above the columns' names?"""
    line, cells = row
    if not is_numeric(cells):
        return True
    if len(cells) > 1:
        return False
    _, below = next(split(sample[line:], separator), (0, []))
    return len(below) > 1 and not is_numeric(below)


def longest_count(cells: list[str]) -> int:
    """pandas numbers each joined table's columns 0, 1, 2 and so on.

    This is the longest such count, or 0 if the cells are anything else.
    """
    count = longest = 0
    for cell in cells:
        if cell not in ("0", str(count)):
            return 0
        count = int(cell) + 1
        longest = max(longest, count)
    return longest


def is_header(row: Row, above: list[Row], sample: list[str]) -> bool:
    """Is this first row of numbers pandas' names for the columns?"""
    line, cells = row
    if any(len(earlier) == len(cells) for _, earlier in above):
        return False  # the header has been
    if cells[0] == "":  # above the index
        return longest_count(cells[1:]) > 0
    count, fractions = longest_count(cells), "." in "".join(sample[line:])
    if count >= (4 if fractions else 8):
        return True
    if count >= (2 if fractions else 3):
        raise InputError(
            f"line {line} could be an example or pandas' column numbers. "
            "Make the first line a header with names, such as x1,x2,y."
        )
    return False


def header(above: list[Row], first: list[str]) -> list[str]:
    """The columns' names, from the lines above the first row of numbers."""
    margin = margin_of(first)
    found: list[tuple[bool, int, list[str]]] = []
    for line, cells in above:
        row = [cell.lower().lstrip("# ") for cell in cells]
        named = [cell for cell in row if cell not in LABEL_NAMES + INDEX_NAMES]
        digits = list(filter(is_number, named))
        count = longest_count(["0", *digits])  # from 0 or from 1
        numbered = count > 3 or (count and digits == named)
        below_header = any(labelled for labelled, _, _ in found)
        enough = 1 if below_header else (len(first) - margin) / 2
        if len(digits) >= enough and not numbered:
            raise bad_row(line, cells, margin, len(first))  # data, not a title
        labelled = any(name in row for name in LABEL_NAMES)
        if len(row) == len(first) or (labelled and len(row) > len(first)):
            found.append((labelled, line, row))
    return max(found)[2] if found else []


def numbers(rows: Iterable[Row], margin: int, width: int, sep: str) -> Array:
    store = array("B")  # grey levels take a byte each
    marks: dict[str, tuple[int, str, bool]] = {}
    for line, cells in rows:
        if len(cells) != width or any(cells[:margin]):
            raise bad_row(line, cells, margin, width)
        text = "\t".join(cells[margin:])
        for mark in ".,":  # remember one example, a sure one if there is any
            if mark in text and not (mark in marks and marks[mark][2]):
                cell = min((c for c in cells if mark in c), key=grouped)
                marks[mark] = line, cell, not grouped(cell)
        try:
            row = np.array(text.translate(SPELLING).split("\t"), float)
            row = row.reshape(width - margin)
        except ValueError:
            raise bad_row(line, cells, margin, width) from None
        if store.typecode == "B" and (row.astype("B") != row).any():
            store = array("d", store)  # type: ignore[assignment]
        store.frombytes(row.astype(store.typecode).tobytes())
        check_size([[len(store)]])
    foreign = "." if sep == ";" else ","
    if len(marks) > 1 or (foreign in marks and not marks[foreign][2]):
        line, cell, _ = marks[foreign]
        raise InputError(
            f"in {cell!r} on line {line}, the {foreign!r} could mark decimals "
            "or thousands. Save with one decimal mark and no thousands marks."
        )
    return np.frombuffer(store, store.typecode).reshape(-1, width - margin)


def grouped(cell: str) -> bool:
    return bool(THOUSANDS.fullmatch(cell))


def bad_cell(line: int, cells: list[str], margin: int) -> str | None:
    for column, cell in enumerate(cells[margin:], start=margin + 1):
        if not is_number(cell):
            what = f"holds {cell[:30]!r}, not a number" if cell else "is empty"
            return f"line {line}, column {column} {what}."
    return None


def bad_row(line: int, cells: list[str], margin: int, width: int) -> InputError:
    if cause := bad_cell(line, cells, margin):
        return InputError(f"{cause} Mend or delete that row.")
    return InputError(
        f"line {line} has {sum(map(bool, cells))} values, but the table has "
        f"{width - margin} columns. A value is missing or extra, or the file "
        "is cut short."
    )


def no_numbers(rows: list[Row]) -> InputError:
    if rows[1:] and (cause := bad_cell(*rows[-1], 0)):
        return InputError(
            f"no row is all numbers: {cause} Write the labels as numbers, and "
            "delete any other column of text."
        )
    return InputError("it has no rows of numbers. It needs one per example.")
