"""Tell a table's header from its titles, its units and its examples."""

import re
from statistics import mode

from .checks import error, key
from .table import LABEL_NAMES, MISSING

NUMBER = re.compile(r"(?i)[-+−]?[.,]?\d[\d.,]*(e[-+−]?\d+)?|true|false")
Cells = list[str]


def find_header(rows: list[Cells], quoted: bool) -> tuple[int, Cells]:
    """How many rows stand above the examples, and the columns' names."""
    numeric = [i for i, row in enumerate(rows) if numbers(row)]
    if not numeric:
        if {length(row) for row in rows} != {1}:
            raise error("no-rows")
        return 0, [""]  # a list of labels
    width = mode(length(rows[i]) for i in numeric)
    # A title may hold a number too, but it is short and has words below it.
    start = next(
        i for i in numeric if length(rows[i]) >= width or i + 1 in numeric
    )
    above, first = rows[:start], rows[start]
    if quoted:  # R quotes its names, and has none for the rows' names
        above = [["", *row] if len(row) == width - 1 else row for row in above]
    headers = [row for row in above if is_wide(row, width)]
    if not headers and is_names(first, rows[start + 1 :]):
        headers = [first] if is_wide(first, width) else []
        start += 1
    # A row longer than an example is a sentence, unless it names the labels.
    longest = len(rows[start])
    headers = [r for r in headers if length(r) <= longest or label_names(r)]
    names = max(headers, key=lambda row: len(set(row)), default=[])  # not units
    width = max(width, length(names))
    return start, (names + [""] * width)[:width]


def numbers(cells: Cells) -> Cells:
    return list(filter(NUMBER.fullmatch, cells))


def length(cells: Cells) -> int:
    """Without the empty cells at the end."""
    return max((j for j, cell in enumerate(cells, 1) if cell), default=0)


def is_wide(cells: Cells, width: int) -> bool:
    """Does it fill most of the columns, unlike a title?"""
    filled = [cell for cell in cells[1:] if cell]
    return len(cells) >= width and len(filled) >= width // 2


def label_names(cells: Cells) -> set[str]:
    return LABEL_NAMES.intersection(map(key, cells))


def is_names(row: Cells, below: list[Cells]) -> bool:
    """Is this row a header, although it holds a number?"""
    if not below:
        return False
    cells = [cell for example in below for cell in example]
    if label_names(row) - label_names(cells):  # 450,550,label; y may mean yes
        return True
    found = numbers(row)
    if not row[0] and found[0] == "0" and below[0][0]:  # above pandas' index
        return True
    # pandas and R number the columns. A few such numbers may be an example.
    has_fractions = any("." in cell for cell in numbers(cells))
    if found[:4] == ["0", "1", "2", "3"]:
        return True
    if found[:4] == ["1", "2", "3", "4"] and has_fractions:
        return True
    if found[:3] == ["0", "1", "2"] or (found == ["0", "1"] and has_fractions):
        raise error("pandas-header")
    missing = [cell for cell in row if cell and key(cell) in MISSING]
    return len(found + missing) < len(numbers(below[0])) / 2  # mostly words
