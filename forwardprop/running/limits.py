"""Limits on running code: how many turns it takes, and how much it prints.

A turn is one pass through a loop, or one call of the code's own functions.
Counting them stops a runaway at the same point on every machine.
"""

import ast
import io
import sys
from collections.abc import Callable
from itertools import chain, repeat
from types import FrameType
from typing import Any, ClassVar

MAX_TURNS = 1_000_000  # in one top-level statement
MAX_SECONDS = 2  # on the processor, for code that is slow without many turns
MAX_MEMORY = 500_000_000  # bytes
MAX_PRINTED = 5_000_000  # characters in one call
KEPT_PRINTS = 1000  # characters

# Why code can be stopped, and the id of the mistake that each reason means.
STOPS = {
    "syntax": "syntax-error",
    "import": "forbidden-import",
    "lines": "timeout",  # too many turns
    "time": "timeout",
    "prints": "timeout",
    "memory": "memory",
    "crash": "exception",
} | dict.fromkeys(
    ["read", "write", "files", "process", "network", "escape"],
    "forbidden-action",
)


class Stop(BaseException):
    """Stops code that breaks a rule. It counts even if the code catches it."""

    # One for each `Program.limit` that is open. The innermost is told.
    listeners: ClassVar[list[Callable[["Stop"], None]]] = []

    def __init__(self, reason: str = "", text: str = "") -> None:
        super().__init__(text)
        self.reason = reason
        if self.listeners:
            self.listeners[-1](self)


class Prints(io.StringIO):
    """Keeps the start of what is printed, and counts the rest."""

    count = 0
    buffer = property(lambda self: io.BytesIO())

    def write(self, text: str) -> int:
        super().write(text[: KEPT_PRINTS - self.tell()])
        self.count += max(len(text), 50)  # many short prints are a flood too
        if self.count > MAX_PRINTED:
            raise Stop("prints")
        return len(text)

    def reconfigure(self, **options: object) -> None:
        """Windows users call this on sys.stdout, to print in UTF-8."""

    @staticmethod
    def print(*values: object, **options: Any) -> None:
        """`print`, but it does not turn into text what will not be kept."""
        stream = options.get("file") or sys.stdout
        if isinstance(stream, Prints) and stream.tell() == KEPT_PRINTS:
            stream.write("")
        else:
            print(*values, **options)


def turn_counter(turns: int | None) -> Callable[[], bool]:
    """It gives True so many times, and then stops the code. It is quick."""

    def too_many() -> bool:
        raise Stop("lines")

    allowed = repeat(True) if turns is None else repeat(True, turns)
    return chain(allowed, iter(too_many, None)).__next__


def is_learners(frame: FrameType) -> bool:
    return "__turn__" in frame.f_builtins


def add_turns(tree: ast.AST) -> None:
    """Make each loop and function call __turn__, which is a turn_counter."""

    def turn(beside: ast.AST) -> ast.expr:
        name = ast.copy_location(ast.Name("__turn__", ast.Load()), beside)
        return ast.copy_location(ast.Call(name, [], []), beside)

    for node in list(ast.walk(tree)):
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            text = isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
            line = ast.copy_location(ast.Expr(turn(node)), node)
            node.body.insert(1 if text else 0, line)
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, turn(node.target))
        elif isinstance(node, ast.Lambda):
            both = ast.BoolOp(ast.And(), [turn(node), node.body])
            node.body = ast.copy_location(both, node.body)
