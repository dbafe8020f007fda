"""Record each statement that a learner's code runs, and the values it makes.

The code is rewritten so that `d = h - t` runs as `__record__(6)` and then
`d = __record__(7, h - t)`, where 6 and 7 are the numbers of two Sites. Marks
never come from rewritten code: it only explains an answer that has failed.
"""

import ast
import copy
import sys
from collections import Counter
from typing import Any, NamedTuple

from .source import Place, Source

MAX_LENGTH = 32  # entries kept along each side of a list or an array
MAX_PER_SITE = 4000  # numbers, or runs of one statement
VALUES = "part", "whole"  # the kinds of site that hold numbers


class Site(NamedTuple):
    """A statement, a moment in one, or an expression that has a value."""

    kind: str  # part, whole, enter, turn, end, or a name such as Assign
    function: str  # the top-level function around it
    owner: int  # a value's statement, or a statement's loop, if or def
    places: tuple[Place, ...] = ()
    reads: frozenset[str] = frozenset()
    sets: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # or, for a loop or an if, may change
    shares: frozenset[str] = frozenset()  # what it sets may be a part of these


class Recorder:
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.clear()

    def clear(self) -> None:
        # A value has its numbers. A statement has its frame, and its caller's.
        self.trace: list[tuple[int, list[Any]]] = []
        self.counts: Counter[int] = Counter()

    def record(self, site: int, value: Any = None) -> Any:
        if self.counts[site] < MAX_PER_SITE:
            kind = self.sites[site].kind
            found = numbers(value) if kind in VALUES else frames(kind)
            self.counts[site] += len(found) or 1
            if found:
                self.trace.append((site, found))
        return value

    def rewrite(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        """It changes `tree`, because a copy would be slow to make."""
        name = getattr(tree, "name", "") or min(
            used(tree, ast.Store), default=""
        )
        body = Rewriter(self.sites, source, name).statement(tree, -1)
        return ast.fix_missing_locations(ast.Module(body, [])).body


def frames(kind: str) -> list[Any]:
    frame: Any = sys._getframe(2)
    if kind != "enter":
        return [id(frame)]
    caller = frame.f_back
    while caller and (
        "__record__" not in caller.f_builtins or "<" in caller.f_code.co_name
    ):
        caller = caller.f_back
    return [id(frame), id(caller)]


def numbers(value: Any, depth: int = 0) -> list[float]:
    """The numbers in a value, whatever its container."""
    if isinstance(value, float | int):
        return [] if abs(value) > 1e300 else [float(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        parts = value[:MAX_LENGTH] if depth < 3 else []
        return [n for part in parts for n in numbers(part, depth + 1)]
    if hasattr(type(value), "__array__") and value.dtype.kind in "biuf":
        corner = value.__array__()[(slice(MAX_LENGTH),) * value.ndim]
        return corner.astype(float).ravel().tolist()
    return []


def used(node: ast.AST, use: type = ast.Load) -> frozenset[str]:
    """The names that are read, or set. Comprehensions keep theirs apart."""
    if isinstance(node, ast.Name):
        return frozenset([node.id] if isinstance(node.ctx, use) else [])
    found = [used(part, use) for part in ast.iter_child_nodes(node)]
    own = [used(g.target, ast.Store) for g in getattr(node, "generators", [])]
    return frozenset().union(*found).difference(*own)


def bases(node: Any) -> frozenset[str]:
    """`a` for a[l].T or zip(a): the names whose data the value may share."""
    if isinstance(node, ast.Subscript | ast.Attribute):
        return bases(node.value)
    if getattr(getattr(node, "func", 0), "id", "") in (
        "zip",
        "enumerate",
        "reversed",
    ):
        return frozenset().union(*map(bases, node.args))
    return used(node) if isinstance(node, ast.Name) else frozenset()


def changed(node: ast.AST) -> frozenset[str]:
    """The names whose data is changed. "" stands for the order of running."""
    found: set[str] = set()
    for part in ast.walk(node):
        if isinstance(getattr(part, "ctx", 0), ast.Store | ast.Del):
            found |= bases(part)
        elif isinstance(part, ast.Break | ast.Continue | ast.Return):
            found.add("")
        elif isinstance(part, ast.Expr) and "print" not in used(part):
            method = getattr(getattr(part.value, "func", 0), "value", 0)
            found |= bases(method) - {"np", "numpy", "math"} or used(part)
    return frozenset(found)


class Rewriter(ast.NodeTransformer):
    """Records what is stored, returned or passed to a function.

    The parts of a sum or product are not recorded. In `(h - t) * wrong`, the
    right value `h - t` is never used as it is.
    """

    def __init__(self, sites: list[Site], source: Source, function: str):
        self.sites, self.source, self.function = sites, source, function
        self.owner = -1

    def call(self, site: Site, at: Any, *value: ast.expr) -> ast.expr:
        self.sites.append(site)
        args = [ast.Constant(len(self.sites) - 1), *value]
        call = ast.Call(ast.Name("__record__", ast.Load()), args, [])
        return ast.copy_location(call, at)

    def mark(self, site: Site, at: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.call(site, at)), at)

    def recorded(self, value: ast.expr, kind: str = "part") -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        return self.call(Site(kind, self.function, self.owner), value, value)

    def statement(self, node: Any, owner: int) -> list[ast.stmt]:
        """The statement, with the calls that record it."""
        if isinstance(getattr(node, "value", 0), ast.Constant) and (
            isinstance(node, ast.Expr)
        ):
            return [node]  # a docstring
        if isinstance(node, ast.ImportFrom | ast.Global | ast.Nonlocal):
            return [node]
        if hasattr(node, "body"):
            return self.compound(node, owner)
        reads = used(node) | changed(node)
        if isinstance(node, ast.AugAssign):
            reads |= used(node.target, ast.Store)
        site = Site(type(node).__name__, self.function, owner)._replace(
            places=self.places(node, node.end_lineno),
            reads=reads,
            sets=used(node, ast.Store),
            changes=changed(node),
            shares=bases(getattr(node, "value", 0)),
        )
        body, self.owner = [self.mark(site, node), node], len(self.sites) - 1
        target = copy.copy(getattr(node, "target", None))
        self.generic_visit(node)
        if isinstance(node, ast.AugAssign):
            if not any(isinstance(n, ast.Call) for n in ast.walk(node.target)):
                target.ctx = ast.Load()  # type: ignore[union-attr]
                body.append(ast.Expr(self.recorded(target, "whole")))  # type: ignore[arg-type]
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.Return):
            node.value = node.value and self.recorded(node.value, "whole")
        return body

    def compound(self, node: Any, owner: int) -> list[ast.stmt]:
        """A loop, an if or a def. Its header is a statement of its own."""
        field = "iter" if isinstance(node, ast.For) else "test"
        head = getattr(node, field, ast.Constant(0))
        places = self.places(node, head.end_lineno or 0)
        site = Site("test", self.function, owner, places, used(head))
        writes = changed(node) | used(node, ast.Store)
        before, first, after = [], [], []
        if isinstance(node, ast.FunctionDef):
            names = [n.arg for n in ast.walk(node.args) if type(n) is ast.arg]
            site = site._replace(kind="enter", sets=frozenset(names))
            first = [self.mark(site, node)]
        elif isinstance(node, ast.If):
            before = [self.mark(site._replace(changes=writes), node)]
        elif isinstance(node, ast.For | ast.While):
            before = [self.mark(site, node)]
            reads = used(head) if field == "test" else frozenset()
            site = site._replace(owner=len(self.sites) - 1, reads=reads)
            end = site._replace(kind="end", changes=writes, reads=reads | {""})
            after = [self.mark(end, node)]
            sets = used(getattr(node, "target", head), ast.Store)
            turn = site._replace(kind="turn", sets=sets, shares=bases(head))
            first = [self.mark(turn, node)]
        inner = len(self.sites) - 1 if before or first else owner
        if before:
            self.owner = len(self.sites) - (3 if after else 1)
            setattr(node, field, self.recorded(self.visit(head)))
        for part in [node, *getattr(node, "handlers", [])]:
            for name in {"body", "orelse", "finalbody"} & {*part._fields}:
                block = [self.statement(s, inner) for s in getattr(part, name)]
                setattr(part, name, [s for each in block for s in each])
        node.body[:0] = first
        return [*before, node, *after]

    def places(self, node: ast.stmt, last: int) -> tuple[Place, ...]:
        lines = range(node.lineno, max(last, node.lineno) + 1)
        return tuple(map(self.source.place, lines))

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = self.recorded(self.visit(node.body))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        """As a generator, it keeps its variables for a crash to show."""
        self.generic_visit(node)
        items = ast.GeneratorExp(node.elt, node.generators)
        star = ast.Starred(ast.copy_location(items, node), ast.Load())
        return ast.copy_location(ast.List([star], ast.Load()), node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_power = isinstance(node.op, ast.Pow)
        if is_power and not isinstance(node.right, ast.Constant):
            node.right = self.recorded(node.right)  # e ** -z is exp(-z)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.left, ast.Call | ast.BinOp):
            node.left = self.recorded(node.left)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        method: Any = node.func
        stores = getattr(method, "attr", "") in ("append", "insert")
        if isinstance(getattr(method, "value", 0), ast.BinOp | ast.Call):
            method.value = self.recorded(method.value)
        for n, value in enumerate(node.args):
            if stores and n == len(node.args) - 1:
                node.args[n] = self.recorded(value, "whole")
            elif not isinstance(value, ast.Name | ast.Constant):
                node.args[n] = self.recorded(value)
        return node
