"""Record the values that a learner's code computes, and where it does so.

The code is rewritten so that `d = h - t` runs as `d = __record__(7, h - t)`,
where 7 is the number of that expression's Site. Marks never come from
rewritten code: it runs only to explain an answer that has already failed.
"""

import ast
import copy
from collections import Counter
from typing import Any

from .outcome import Site
from .source import Place, Source

MAX_LENGTH = 32  # entries kept along each side of a list or an array
MAX_PER_SITE = 4000  # numbers


class Recorder:
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.clear()

    def clear(self) -> None:
        self.trace: list[tuple[int, list[float]]] = []
        self.counts: Counter[int] = Counter()

    def record(self, site: int, value: Any) -> Any:
        if self.counts[site] < MAX_PER_SITE:
            found = numbers(value)
            self.counts[site] += len(found) or 1
            if found:
                self.trace.append((site, found))
        return value

    def note(self, place: Place, value: Any) -> None:
        """Record a value that no expression of the code makes."""
        self.sites.append(Site(place, "", "", False))
        self.record(len(self.sites) - 1, value)

    def rewrite(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        """It changes `tree`, because a copy would be slow to make."""
        module = ast.Module([tree], [])
        Rewriter(self.sites, source).visit(module)
        return ast.fix_missing_locations(module).body


def numbers(value: Any, depth: int = 0) -> list[float]:
    """The numbers in a value, whatever its container."""
    if isinstance(value, float | int):
        return [] if abs(value) > 1e300 else [float(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        parts = value[:MAX_LENGTH] if depth < 3 else []
        return [n for part in parts for n in numbers(part, depth + 1)]
    if hasattr(type(value), "__array__"):
        array = value.__array__()
        if array.dtype.kind in "biuf":
            corner = array[(slice(MAX_LENGTH),) * array.ndim]
            return corner.astype(float).ravel().tolist()
    return []


class Rewriter(ast.NodeTransformer):
    """Records what is stored, returned or passed to a function.

    The parts of a sum or product are not recorded. In `(h - t) * wrong`, the
    right value `h - t` is never used as it is.
    """

    def __init__(self, sites: list[Site], source: Source) -> None:
        self.sites, self.source, self.function = sites, source, ""

    def recorded(
        self, value: ast.expr, variable: str = "", entry: bool = False
    ) -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        place = self.source.place(value.lineno)
        self.sites.append(Site(place, self.function, variable, entry))
        number = ast.Constant(len(self.sites) - 1)
        call = ast.Call(ast.Name("__record__", ast.Load()), [number, value], [])
        return ast.copy_location(call, value)

    def stored(self, value: ast.expr, target: ast.expr) -> ast.expr:
        entry = isinstance(target, ast.Subscript)
        while isinstance(target, ast.Subscript):
            target = target.value
        return self.recorded(value, ast.unparse(target).strip("()"), entry)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self.function = self.function, self.function or node.name
        self.generic_visit(node)
        self.function = outer
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        node.value = self.stored(self.visit(node.value), node.targets[0])
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value:
            node.value = self.stored(self.visit(node.value), node.target)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        node.value = self.visit(node.value)
        if any(isinstance(part, ast.Call) for part in ast.walk(node.target)):
            return [node]  # reading the target again could change something
        target: Any = copy.copy(node.target)
        target.ctx = ast.Load()
        after = self.stored(target, target)
        self.sites[-1] = self.sites[-1]._replace(entry=False)  # a running total
        return [node, ast.copy_location(ast.Expr(after), node)]

    def visit_Return(self, node: ast.Return) -> ast.AST:
        if node.value:
            node.value = self.recorded(self.visit(node.value))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = self.recorded(self.visit(node.body))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_power = isinstance(node.op, ast.Pow)
        if is_power and not isinstance(node.right, ast.Constant):
            node.right = self.recorded(node.right)  # e ** -z is exp(-z)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = (
            self.recorded(side)
            if isinstance(side, ast.Call | ast.BinOp)
            else side
            for side in [node.left, *node.comparators]
        )
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.iter = self.recorded(node.iter)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        method = node.func
        if isinstance(method, ast.Attribute):
            if method.attr in ("append", "insert") and len(node.args) in (1, 2):
                name = self.source.place(node.lineno).code.partition(".")[0]
                if isinstance(method.value, ast.Name) and name.isidentifier():
                    node.args[-1] = self.recorded(node.args[-1], name, True)
                    return node
            if isinstance(method.value, ast.BinOp | ast.Call | ast.Compare):
                method.value = self.recorded(method.value)
        node.args = [
            value
            if isinstance(value, ast.Name | ast.Constant)
            else self.recorded(value)
            for value in node.args
        ]
        return node
