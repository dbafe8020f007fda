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
    above = [n for n in stores_around(line, source) if n.lineno < line]
    is_shared = re.search(rf"(global|nonlocal) .*\b{name}\b", source.text)
    stores = above + stores_around(0, source)
    return bool(is_shared) or any(store.id == name for store in stores)


def last_set(place: Place, source: Source) -> list[Place]:
    """The nearest line above that sets a name which stands in this one."""
    names = re.findall(r"\w+", place.code)
    return sorted(p for p in setting(names, place, source) if p < place)[-1:]


def setting(names: list[str], place: Place, source: Source) -> list[Place]:
    """Where the function around a place sets them, or any sets `self.name`."""
    own = stores_around(source.line_of(place), source)
    lines = [store.lineno for store in own if store.id in names]
    for node in ast.walk(tree_of(source)):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            lines += [node.lineno] if node.attr in names else []
    return [*map(source.place, lines)]


def stores_around(line: int, source: Source) -> list[ast.Name]:
    """What the function around a line sets. Line 0 is outside all functions."""
    file = tree_of(source)
    around = [n for n in nodes_at(line, file) if isinstance(n, ast.FunctionDef)]
    body = (around[-1] if around else file).body
    nodes = [node for statement in body for node in in_scope(statement)]
    # A comprehension keeps its names to itself.
    loops = [n.target for n in nodes if isinstance(n, ast.comprehension)]
    inner = {node for loop in loops for node in ast.walk(loop)}
    names = [n for n in nodes if isinstance(n, ast.Name) and n not in inner]
    return [name for name in names if isinstance(name.ctx, ast.Store)]
