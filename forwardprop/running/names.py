"""Which global names a top-level statement sets, changes and reads."""

import ast
from collections.abc import Iterator

FUNCTION_NODES = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """A node and its parts, but not the parts that have names of their own."""
    yield node
    if not isinstance(node, (*FUNCTION_NODES, *COMPREHENSIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from in_scope(child)


def set_by(tree: ast.AST) -> set[str]:
    """`import *` sets the name *."""
    found = set()
    for node in in_scope(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            found.add(node.name)
        elif isinstance(node, ast.Global):
            found.update(node.names)
    return found


def changed_by(tree: ast.AST) -> set[str]:
    """The x of x[0] = 1, of x.append(1), and of fill(x)."""
    changed: list[ast.AST] = []
    for node in in_scope(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed += node.value.args
            if isinstance(node.value.func, ast.Attribute):
                changed.append(node.value.func)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            changed.append(node)
    return set(map(first_name, changed))


def first_name(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def declared_global(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Global):
        return set(node.names)
    parts = [
        n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)
    ]
    return set().union(*map(declared_global, parts))


def changed_by_calling(node: ast.AST) -> set[str]:
    """The global names that a function sets, or whose values it changes."""
    body = getattr(node, "body", [])
    changed = set().union(*map(changed_by, body))
    return declared_global(node) | (changed & read_by(node))


def read_by(node: ast.AST) -> set[str]:
    """Attributes count too, as helpers.sigmoid reads a global of helpers."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.alias):
        return {node.name}
    children = list(ast.iter_child_nodes(node))
    found = set().union(*map(read_by, children))
    if isinstance(node, ast.Attribute):
        found.add(node.attr)
    if isinstance(node, (*FUNCTION_NODES, *COMPREHENSIONS)):
        local = set().union(*map(set_by, children)) - declared_global(node)
        # Default values, and the list of the first `for`, are read outside.
        if isinstance(node, FUNCTION_NODES):
            outer: ast.AST = node.args
        else:
            outer = node.generators[0].iter
        found = (found - local) | read_by(outer)
    return found
