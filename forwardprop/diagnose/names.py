"""Find the lines that set a name, where the tape does not show them."""

import ast
import re

from ..running.failures import nodes_at
from ..running.source import Place, Source
from ..running.statements import in_scope, tree_of

MISSING = re.compile(r"(?:^name|local variable) '(\w+)'")


def may_be_set(name: str, place: Place, source: Source) -> bool:
    """Could a line that did not run have set the name before this place?"""
    line = source.line_of(place)
    above = [n for n in setting([name], line, source) if n < line]
    is_shared = re.search(rf"(global|nonlocal) .*\b{name}\b", source.text)
    return bool(is_shared or above or setting([name], 0, source))


def last_set(place: Place, source: Source) -> list[Place]:
    """The nearest line above that sets a name which stands in this one."""
    line, names = source.line_of(place), re.findall(r"\w+", place.code)
    above = sorted(n for n in setting(names, line, source) if n < line)
    return [*map(source.place, above[-1:])]


def setting(names: list[str], line: int, source: Source) -> list[int]:
    """Where the function around a line sets them, or anywhere sets them as
    attributes. Line 0 is outside all functions."""
    file = tree_of(source)
    around = [n for n in nodes_at(line, file) if isinstance(n, ast.FunctionDef)]
    body = (around[-1] if around else file).body
    nodes = [node for statement in body for node in in_scope(statement)]
    nodes += [n for n in ast.walk(file) if isinstance(n, ast.Attribute)]
    found = []
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(
                _, name, ast.Store()
            ):
                found += [node.lineno] if name in names else []
    return found
