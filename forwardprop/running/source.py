"""A learner's code as text, from a .py file or a notebook."""

import json
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from .. import InputError


class Place(NamedTuple):
    file: str
    cell: int | None  # in a notebook, whose lines count from each cell's top
    line: int
    code: str  # the text of that line

    def variables(self) -> list[str]:
        """The names on the line, without those used only for their size."""
        indexed = r"\w+(\[[^]]*\])*"
        code = re.sub(
            rf"len\({indexed}\)|{indexed}\.(shape|size)|#.*", "", self.code
        )
        return list(dict.fromkeys(re.findall(r"\w+", code)))


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    cells: tuple[tuple[int, int], ...] = ()  # (number, lines before it)

    @classmethod
    def of_cells(cls, name: str, cells: dict[int, str]) -> Self:
        """Join a notebook's code cells, given by their numbers."""
        text, starts = "", []
        for number, code in cells.items():
            starts.append((number, text.count("\n")))
            text += textwrap.dedent(unix_lines(code)) + "\n"
        return cls(name, text, tuple(starts))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        """Where a line of `text` is, as the learner sees it."""
        code = "".join(self.lines[line - 1 : line]).strip()
        for number, before in reversed(self.cells):
            if before < line:
                return Place(self.name, number, line - before, code)
        return Place(self.name, None, line, code)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read(name: str, data: bytes) -> Source:
    """A comment in another encoding turns to noise, which does no harm."""
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(
            f"{name} is not plain text. Save it with the encoding UTF-8."
        )
    if not name.lower().endswith(".ipynb"):
        return Source(name, unix_lines(text))
    try:
        cells = {
            number: "".join(cell["source"])
            for number, cell in enumerate(json.loads(text)["cells"], start=1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} cannot be read as a notebook. Open it in Jupyter, and "
            "save it again."
        ) from None
    return Source.of_cells(name, cells)
