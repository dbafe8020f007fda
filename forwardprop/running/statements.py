"""Split a file into its top-level statements, so that each can fail alone."""

import ast
import codeop
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from . import names
from .source import Source

# A statement can start on a line that is not indented, and continues nothing.
START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
IMPORT = re.compile(r"\s*((from [\w.]+ )?import [\w., *]+)")
DEFINES = re.compile(r"\s*(?:def|class)\s+(\w+)")


@dataclass(eq=False)
class Statement:
    line: int
    tree: ast.stmt
    error: SyntaxError | None = None  # if Python cannot read the statement

    @cached_property
    def binds(self) -> set[str]:
        return names.set_by(self.tree)

    @cached_property
    def reads(self) -> set[str]:
        return names.read_by(self.tree)

    @cached_property
    def changes(self) -> set[str]:
        return names.changed_by(self.tree)

    @property
    def imports(self) -> bool:
        return isinstance(self.tree, ast.Import | ast.ImportFrom)

    @property
    def defines(self) -> bool:
        return isinstance(self.tree, ast.FunctionDef | ast.ClassDef)


def split(source: Source) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return parse(source.lines, 0, len(source.lines))
        except SyntaxError:
            return list(recover(source.lines))


def parse(lines: list[str], start: int, end: int) -> list[Statement]:
    try:
        tree = ast.parse("\n" * start + "\n".join(lines[start:end]))
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None
    return [Statement(node.lineno, node) for node in tree.body]


def recover(lines: list[str]) -> Iterator[Statement]:
    """Read a file that has syntax errors, a statement at a time."""
    starts = {n for n, line in enumerate(lines) if START.match(line)}
    edges = sorted({0, *starts, len(lines)})
    done = 0  # the lines before this one have been read
    for start, next_start in pairwise(edges):
        if start < done:
            continue
        for end in (edge for edge in edges if edge > start):
            if not unfinished(lines[start:end]):
                break
        try:
            yield from parse(lines, start, end)
            done = end
        except SyntaxError:
            yield from damaged(lines, start, next_start)


def unfinished(lines: list[str]) -> bool:
    try:
        return codeop.compile_command("\n".join(lines), symbol="exec") is None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def damaged(lines: list[str], start: int, end: int) -> list[Statement]:
    """What can be made of lines that hold one statement, with an error."""
    try:
        return parse(lines, start, end)
    except SyntaxError as raised:
        error = raised
    bad = min(max(error.lineno or 0, start + 1), end) - 1
    try:  # A function that has already returned is whole without the rest.
        whole = parse(lines, start, bad)
        if whole and isinstance(last_line(whole[-1].tree), ast.Return):
            return whole + damaged(lines, bad, end)
    except SyntaxError:
        pass
    try:  # A function with only comments in it has not been started.
        blank = [*lines[:end], " raise NotImplementedError"]
        return parse(blank, start, end + 1)
    except SyntaxError:
        pass
    first = next((line for line in lines[start:end] if line.strip()), "")
    if first.startswith("class ") and bad > start:  # keep the other methods
        indent = lines[bad][: -len(lines[bad].lstrip())]
        raising = f"{indent}raise SyntaxError({error.msg!r})"
        if "raise SyntaxError" not in lines[bad]:
            repaired = [*lines[:bad], raising, *lines[bad + 1 :]]
            return damaged(repaired, start, end)
    if match := DEFINES.match(first):  # `global f` makes the statement bind f
        return [Statement(bad + 1, ast.Global([match[1]]), error)]
    broken = Statement(bad + 1, ast.Pass(), error)
    return [broken, *imports_in(lines, start, end)]


def imports_in(lines: list[str], start: int, end: int) -> list[Statement]:
    """An import is kept, whatever error is around it."""
    found = []
    for number in range(start, end):
        if match := IMPORT.match(lines[number]):
            with suppress(SyntaxError):
                found += parse([*lines[:number], match[1]], number, number + 1)
    return found


def last_line(tree: ast.stmt) -> ast.stmt:
    return tree.body[-1] if isinstance(tree, ast.FunctionDef) else tree


def needed(statements: list[Statement], wanted: set[str]) -> set[Statement]:
    """The statements that the `wanted` names depend on.

    The names that those statements read are added to `wanted`.
    """
    modules = {name for s in statements if s.imports for name in s.binds}
    setters = {
        name: names.changed_by_calling(s.tree) - modules
        for s in statements
        if s.defines
        for name in s.binds
    }
    affects = {s: s.binds | (s.changes - modules) for s in statements}
    for s in statements:
        if isinstance(s.tree, ast.For):  # `for e in ...` is not meant to set e
            affects[s] -= names.set_by(s.tree.target)
        # It may call a function that sets a global name, as a decorator can.
        called = s.reads
        if isinstance(s.tree, ast.FunctionDef | ast.ClassDef):
            called = set().union(*map(names.read_by, s.tree.decorator_list))
        affects[s].update(*(setters.get(name, ()) for name in called))
    chosen: set[Statement] = set()
    wanted.add("*")
    while more := {s for s in statements if affects[s] & wanted} - chosen:
        chosen |= more
        wanted.update(*(s.reads for s in more))
    return chosen
