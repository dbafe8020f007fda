"""Rules about answer files that pytest and `grade` share."""

import ast
import re
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from ..grading.exercises import FUNCTIONS
from ..running import statements
from ..running.source import Source

ANSWER_FILE = re.compile(r"my_(scalar|vectorized)\.(py|ipynb)", re.I)
IMPORT = re.compile(r"^[ \t]*(?:from +\.?(\w+)|import +([\w, ]+))", re.M)
RETURN = re.compile(r"^[ \t]*return\b", re.M)


class HasText(Protocol):
    @property
    def text(self) -> str: ...


File = TypeVar("File", bound=HasText)


def imports_in(text: str) -> set[str]:
    lists = [after_from or names for after_from, names in IMPORT.findall(text)]
    parts = ",".join(lists).split(",")
    return {part.split()[0] for part in parts if part.strip()}


def helpers_of(
    answers: Iterable[File], find: Callable[[File, str], File | None]
) -> dict[str, File]:
    """The learner's own modules that the answers import, directly or not.

    `find` takes a file and a module's name, and gives that module's file.
    """
    helpers: dict[str, File] = {}
    waiting = list(answers)
    while waiting:
        user = waiting.pop()
        for module in sorted(imports_in(user.text) - set(helpers)):
            if helper := find(user, module):
                helpers[module] = helper
                waiting.append(helper)
    return helpers


def is_blank(source: Source) -> bool:
    """Is it empty, or a starter in which no function has been begun?"""
    if RETURN.search(source.text) or "NotImplementedError" not in source.text:
        return not source.text.strip()
    return not any(map(is_work, statements.split(source)))


def is_work(statement: statements.Statement) -> bool:
    if not isinstance(statement.tree, ast.FunctionDef):
        return not statement.binds.isdisjoint(FUNCTIONS)
    has_docstring = ast.get_docstring(statement.tree) is not None
    body = statement.tree.body[1:] if has_docstring else statement.tree.body
    return not all(isinstance(line, ast.Raise | ast.Pass) for line in body)
