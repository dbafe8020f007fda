"""Read and write the tables that instructors open in a spreadsheet."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .. import InputError
from ..console import printable
from ..messages import say

MAX_BYTES = 20_000_000
MAX_TITLE = 10  # rows above the header
UNREADABLE = "\ufffd"  # what decoding leaves of a byte that is not UTF-8


class Sheet(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    columns: dict[str, int]  # by the letters of their headers
    separator: str
    encoding: str

    def cell(self, row: list[str], name: str) -> str:
        number = self.columns.get(letters(name))
        return "" if number is None else row[number]


def readings_of(path: Path) -> Iterator[Sheet]:
    """The file with each separator, and each row that could be its header."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(say("grade.too-large", path=path, limit=MAX_BYTES))
    content = path.read_bytes()
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_wide else "utf-8-sig"  # Blackboard uses UTF-16
    text = content.decode(encoding, errors="replace")
    csv.field_size_limit(MAX_BYTES)
    for separator in ",\t;":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in reader]
        size = max(map(len, rows), default=0)
        rows = [row + [""] * (size - len(row)) for row in rows if any(row)]
        for top, header in enumerate(rows[:MAX_TITLE], start=1):
            columns = {letters(header[n]): n for n in reversed(range(size))}
            yield Sheet(header, rows[top:], columns, separator, encoding)


def plain(text: str) -> str:
    """In lower case, and without the wide digits of a Chinese keyboard."""
    return unicodedata.normalize("NFKC", text).casefold()


def letters(text: str) -> str:
    """A name without the case and punctuation that a file's name may lose."""
    text = plain(text).replace("amp;", "")  # Moodle writes R&D as Ramp;D
    return "".join(c for c in text if unicodedata.category(c)[0] in "LMN")


def as_id(cell: str) -> str:
    """A spreadsheet, or pandas, may have saved 4711 as 4711.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell."""
    # Excel in many languages also starts a new cell after a semicolon.
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", one_line(cell))


def as_csv(rows: list[list[str]], encoding: str, **dialect: Any) -> bytes:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding, "replace")
