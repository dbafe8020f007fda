"""Ask once about all that is in doubt, and offer only answers that work."""

import os
import re
import shlex
import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from .. import InputError, console, options
from ..messages import say
from .checks import Known
from .table import Table

T = TypeVar("T")


class Question(InputError):
    def __init__(
        self, why: str, answers: list[Known], table: Table | None = None
    ):
        super().__init__(why)
        self.answers, self.table = answers, table  # the likeliest comes first


def settled(attempt: Callable[[Known], T], known: Known, typed: bool) -> T:
    """The attempt's result, or an error that lists the ways to get one."""
    try:
        return attempt(known)
    except Question as question:
        ends = list(islice(outcomes(attempt, question, [known]), 20))
        good = [end for end in ends if end[1]][:6]
        reasons = (good or ends)[0][0].splitlines()
        parts = ["\n".join(map(console.wrap, dict.fromkeys(reasons)))]
        parts += [columns_of(question.table)] if question.table else []
    spell = command if typed else keywords
    ways = ["  " + spell(given) for _, given in good]
    if ways:
        parts += [say("ask.run" if typed else "ask.call"), "\n".join(ways)]
    raise InputError("\n\n".join(parts))


def outcomes(
    attempt: Callable[[Known], Any], question: Question, tried: list[Known]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Try each answer, and the answers to any question that it leads to.

    Each outcome has the reasons that were met, and the options if they work.
    """
    for answer in (a for a in question.answers if a not in tried):
        tried.append(answer)
        try:
            layers = "-".join(map(str, attempt(answer).layers))
            changes = zip(Known._fields, tried[0], answer)
            given = {name: new for name, old, new in changes if new != old}
            given |= {"layers": layers} if given.pop("n", None) else {}
            yield str(question), given
        except Question as further:
            for reasons, given in outcomes(attempt, further, tried):
                yield f"{question}\n{reasons}", given
        except InputError as cause:
            yield f"{question}\n{cause}", {}
    yield str(question), {}


def columns_of(table: Table) -> str:
    """Each column's number, name and first values, or those near the ends."""
    rows = [[say("ask.column"), say("ask.name"), say("ask.values")]]
    for j, name in enumerate(table.names):
        cells = [table.cell(i, j)[:13] for i in range(len(table.lines[:3]))]
        rows.append([str(j + 1), name[:24], " ".join(", ".join(cells).split())])
    if len(rows) > 40:
        rows[16:-15] = [["...", "", ""]]
    return console.table(
        [row if any(table.names) else row[::2] for row in rows]
    )


def keywords(given: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in given.items())


def command(given: dict[str, Any]) -> str:
    """The user's own command, with these options in place of the old ones."""
    old = ArgumentParser(add_help=False, allow_abbrev=False)
    new: list[str] = []
    for name, value in given.items():
        old.add_argument(flag := "--" + name.replace("_", "-"), nargs="+")
        new += [flag, *map(str, value if name == "ignore" else [value])]
    words = [*program(), *old.parse_known_args(options.typed)[1], *new]
    line = " ".join(map(quoted, words))
    call = shell() == "PowerShell" and line[0] in "'\""  # or it is just text
    return f"& {line}" if call else line


def program() -> list[str]:
    """How the kit was started. A bare name is used if the shell can find it."""
    start, rest = Path(sys.argv[0]), []
    if start.stem != "forwardprop":
        rest = (
            [str(start)] if start.stem == "compare" else ["-m", "forwardprop"]
        )
        start = Path(sys.executable)
    found = shutil.which(start.name)
    hidden = "UV" in os.environ  # uv run changes PATH, but not the shell's
    bare = found and Path(found).parent == start.parent and not hidden
    return [start.name if bare else str(start.absolute()), *rest]


def shell() -> str:
    """Git Bash sets MSYSTEM, and cmd sets PROMPT."""
    if sys.platform != "win32" or "MSYSTEM" in os.environ:
        return "sh"
    return "cmd" if "PROMPT" in os.environ else "PowerShell"


def quoted(word: str) -> str:
    """The word, written so that the user's shell passes it on unchanged."""
    if shell() == "sh":
        return shlex.quote(word)
    if re.fullmatch(r"[\w.\\/:=-]+", word):
        return word
    if shell() == "cmd":  # it expands %NAME% even inside quotes
        return '"' + re.sub(r"(\\?)%", r'"\1^%"', word) + '"'
    if re.search("[$`“”]", word):  # PowerShell obeys these in double quotes
        return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'
