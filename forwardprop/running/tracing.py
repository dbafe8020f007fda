"""Record each statement that a learner's code runs, and the values it makes.

The code is rewritten so that `d = h - t` runs as `__record__(6)` and then
`d = __record__(7, h - t)`, where 6 and 7 are the numbers of two Sites. Marks
never come from rewritten code: it only explains an answer that has failed.
"""

import ast
import sys
from collections import Counter
from typing import Any, NamedTuple

from .source import Place, Source

MAX_LENGTH = 32  # entries kept along each side of a list or an array
MAX_PER_SITE = 4000  # numbers, or runs of one statement
VALUES = "part", "whole"  # the kinds of site that hold numbers
Names = frozenset[str]


class Site(NamedTuple):
    """A statement, a moment in one, or an expression that has a value."""

    kind: str  # part, whole, enter, test, turn, end, or a name such as Assign
    function: str  # the top-level function around it
    owner: int  # a value's statement, or a statement's loop, if or def
    places: tuple[Place, ...] = ()
    reads: Names = Names()
    sets: Names = Names()
    changes: Names = Names()  # or, for a loop or an if, may change
    shares: Names = Names()  # what it sets may be a part of these


class Recorder(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.clear()

    def clear(self) -> None:
        # A value has its numbers. A statement has the frames that it runs in.
        self.trace: list[tuple[int, list[Any]]] = []
        self.counts: Counter[int] = Counter()

    def record(self, site: int, value: Any = None) -> Any:
        if self.counts[site] < MAX_PER_SITE:
            kind = self.sites[site].kind
            found = numbers(value) if kind in VALUES else frame_ids(kind)
            self.counts[site] += len(found) or 1
            self.trace.append((site, found))
        return value

    def rewrite(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        """It changes `tree`, because a copy would be slow to make."""
        first = min(used(tree, ast.Store), default="")
        self.source, self.function = source, getattr(tree, "name", first)
        body = self.statement(tree, -1)
        return ast.fix_missing_locations(ast.Module(body, [])).body

    def call(self, site: Site, at: Any, *value: ast.expr) -> ast.expr:
        self.sites.append(site)
        args = [ast.Constant(len(self.sites) - 1), *value]
        call = ast.Call(ast.Name("__record__", ast.Load()), args, [])
        return ast.copy_location(call, at)

    def mark(self, site: Site, at: ast.stmt) -> list[ast.stmt]:
        self.owner = len(self.sites)
        return [ast.copy_location(ast.Expr(self.call(site, at)), at)]

    def recorded(self, value: Any, kind: str = "part") -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        return self.call(Site(kind, self.function, self.owner), value, value)

    def statement(self, node: Any, owner: int) -> list[ast.stmt]:
        """The statement, with the calls that record it."""
        head = getattr(node, "iter", getattr(node, "test", node))
        lines = range(node.lineno, head.end_lineno + 1)
        places = tuple(map(self.source.place, lines))
        site = Site(type(node).__name__, self.function, owner, places)
        if hasattr(node, "body"):
            return self.compound(node, head, site)
        sets, changes = used(node, ast.Store), changed(node)
        if not (sets or changes or used(node)):  # a docstring or an import
            return [node]
        is_update = isinstance(node, ast.AugAssign)
        reads = used(node) | changes | (sets if is_update else Names())
        shares = bases(getattr(node, "value", None))
        site = Site(*site[:4], reads, sets, changes, shares)
        body = [*self.mark(site, node), self.generic_visit(node)]
        if is_update and "(" not in (target := ast.unparse(node.target)):
            total = self.recorded(ast.parse(target, mode="eval").body, "whole")
            body.append(ast.Expr(total))
        elif getattr(node, "value", None) and not isinstance(node, ast.Expr):
            node.value = self.recorded(node.value, "whole")
        return body  # type: ignore[return-value]

    def compound(self, node: Any, head: Any, site: Site) -> list[ast.stmt]:
        """A loop, an if or a def. Its header is a statement of its own."""
        writes, inner = changed(node) | used(node, ast.Store), site.owner
        before, first, after, shares = [], [], [], bases(head)
        if isinstance(node, ast.FunctionDef):
            args = Names(
                n.arg for n in ast.walk(node.args) if type(n) is ast.arg
            )
            site = site._replace(
                kind="enter", places=site.places[:1], sets=args
            )
            first = self.mark(site, node)
        elif head is not node:
            site = site._replace(kind="test", reads=used(head))
            may_change = writes if isinstance(node, ast.If) else Names()
            before = self.mark(site._replace(changes=may_change), node)
            field = "iter" if isinstance(node, ast.For) else "test"
            setattr(node, field, self.recorded(self.visit(head)))
        if isinstance(node, ast.For | ast.While):
            again = site.reads if isinstance(node, ast.While) else Names()
            site = site._replace(owner=self.owner, reads=again)
            end = site._replace(kind="end", changes=writes, reads=again | {""})
            sets = used(getattr(node, "target", head), ast.Store)
            turn = site._replace(kind="turn", sets=sets, shares=shares)
            after, first = self.mark(end, node), self.mark(turn, node)
        inner = self.owner if before or first else inner
        for part in [node, *getattr(node, "handlers", [])]:
            for name in {"body", "orelse", "finalbody"} & {*part._fields}:
                block = [self.statement(s, inner) for s in getattr(part, name)]
                setattr(part, name, [s for each in block for s in each])
        node.body[:0] = first
        return [*before, node, *after]

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = self.recorded(self.visit(node.body))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        """As a generator, it keeps its variables for a crash to show."""
        self.generic_visit(node)
        items = ast.GeneratorExp(node.elt, node.generators)
        star = ast.Starred(ast.copy_location(items, node), ast.Load())
        return ast.copy_location(ast.List([star], ast.Load()), node)

    def visit_Call(self, node: Any) -> ast.AST:
        """Arguments are recorded, but the parts of a sum or product are not.

        In `(h - t) * wrong`, the right value `h - t` is never used as it is.
        """
        self.generic_visit(node)
        stores = getattr(node.func, "attr", "") in ("append", "insert")
        if isinstance(getattr(node.func, "value", 0), ast.BinOp | ast.Call):
            node.func.value = self.recorded(node.func.value)
        for n, value in enumerate(node.args):
            if stores and n == len(node.args) - 1:
                node.args[n] = self.recorded(value, "whole")
            elif not isinstance(value, ast.Name | ast.Constant):
                node.args[n] = self.recorded(value)
        return node


def frame_ids(kind: str) -> list[int]:
    """The running frame and, if a function starts, the learner's caller."""
    frame: Any = sys._getframe(2)
    back = frame.f_back if kind == "enter" else None
    while back and (
        "__record__" not in back.f_builtins or "<" in back.f_code.co_name
    ):
        back = back.f_back
    return [id(frame), id(back)]


def numbers(value: Any, depth: int = 0) -> list[float]:
    """The numbers in a value, whatever its container."""
    if isinstance(value, float | int):
        return [] if abs(value) > 1e300 else [float(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        parts = value[:MAX_LENGTH] if depth < 3 else []
        return [n for part in parts for n in numbers(part, depth + 1)]
    if (
        hasattr(type(value), "__array__")
        and value.__array__().dtype.kind in "biuf"
    ):
        corner = value.__array__()[(slice(MAX_LENGTH),) * value.ndim]
        return corner.astype(float).ravel().tolist()
    return []


def used(node: ast.AST, use: type = ast.Load) -> Names:
    """The names that are read, or set. Comprehensions keep theirs apart."""
    if isinstance(node, ast.Name):
        return Names([node.id] if isinstance(node.ctx, use) else [])
    found = [used(part, use) for part in ast.iter_child_nodes(node)]
    own = [used(g.target, ast.Store) for g in getattr(node, "generators", [])]
    return Names().union(*found).difference(*own)


def bases(node: Any) -> Names:
    """`a` for a[l].T or zip(a): the names whose data the value may share."""
    if isinstance(node, ast.Subscript | ast.Attribute):
        return bases(node.value)
    if isinstance(node, ast.Call) and used(node.func) & {
        "zip",
        "enumerate",
        "reversed",
    }:
        return Names().union(*map(bases, node.args))
    return used(node) if isinstance(node, ast.Name) else Names()


def changed(node: ast.AST) -> Names:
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
    return Names(found)
