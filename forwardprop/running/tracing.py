"""Record each statement that a learner's code runs, and the values it makes.

The code is rewritten so that `d = h - t` runs as `__record__(6)` and then
`d = __record__(7, h - t)`, where 6 and 7 are the numbers of two Sites. Marks
never come from rewritten code: it only explains an answer that has failed.
"""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from .source import Place, Source

MAX_LENGTH = 32  # entries kept along each side of a list or an array
MAX_PER_SITE = 4000  # numbers, or runs of one statement
VALUES = "part", "whole"  # the kinds of site that hold numbers
ORDER = "(order)"  # what `break`, `continue` and `return` change
Names = frozenset[str]
NO_NAMES = Names()


class Site(NamedTuple):
    """A statement, a moment in one, or an expression that has a value."""

    kind: str  # part, whole, enter, test, turn, end, or a name such as Assign
    function: str  # the top-level function or class around it
    owner: int  # a value's statement, or a statement's loop, if or def
    places: tuple[Place, ...] = ()
    reads: Names = NO_NAMES
    sets: Names = NO_NAMES
    changes: Names = NO_NAMES  # or, for a loop or an if, may change
    shares: Names = NO_NAMES  # what it sets may be a part of these
    hides_flow: bool = False
    body: tuple[Place, ...] = ()  # for `enter`, all the lines of its function


class Recorder(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.clear()

    def clear(self, on: bool = True) -> None:
        self.on = on  # recording is slow, and some calls need only a result
        # A value has its numbers. A statement has the frames that it runs in.
        self.trace: list[tuple[int, list[Any]]] = []
        self.counts: Counter[int] = Counter()

    def record(self, site: int, value: Any = None) -> Any:
        if self.on and self.counts[site] < MAX_PER_SITE:
            kind = self.sites[site].kind
            found = numbers(value) if kind in VALUES else frame_ids(kind)
            self.counts[site] += len(found) or 1
            self.trace.append((site, found))
        return value

    def rewrite(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        """It changes `tree`, because a copy would be slow to make."""
        self.source = source
        if isinstance(tree, ast.FunctionDef | ast.ClassDef):
            self.function = tree.name
        else:  # such as `sigmoid = lambda z: ...`
            self.function = min(used(tree, ast.Store), default="")
        self.hides_flow = hides_flow(tree)
        return self.statement(tree, -1)

    def call(self, site: Site, at: Any, *value: ast.expr) -> ast.expr:
        """`__record__(number, value)` for a new site, at the place of `at`."""
        self.sites.append(site)
        name = ast.copy_location(ast.Name("__record__", ast.Load()), at)
        number = ast.copy_location(ast.Constant(len(self.sites) - 1), at)
        return ast.copy_location(ast.Call(name, [number, *value], []), at)

    def mark(self, site: Site, at: ast.stmt) -> ast.stmt:
        """Record that a statement starts. The next values belong to it."""
        self.owner = len(self.sites)
        return ast.copy_location(ast.Expr(self.call(site, at)), at)

    def recorded(self, value: Any, kind: str = "part") -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        return self.call(Site(kind, self.function, self.owner), value, value)

    def statement(self, node: Any, owner: int) -> list[ast.stmt]:
        """The statement, with the calls that record it."""
        last = (header(node) or node).end_lineno or node.lineno
        places = tuple(map(self.source.place, range(node.lineno, last + 1)))
        kind = type(node).__name__
        site = Site(kind, self.function, owner, places)
        site = site._replace(hides_flow=self.hides_flow)
        if isinstance(node, ast.For | ast.While):
            return self.loop(node, site)
        if isinstance(node, ast.If):
            return self.branch(node, site)
        if isinstance(node, ast.FunctionDef):
            self.definition(node, site)
        elif hasattr(node, "body"):  # class, try or with
            self.blocks(node, owner)
        else:
            return self.simple(node, site)
        return [node]

    def simple(self, node: Any, site: Site) -> list[ast.stmt]:
        reads, sets, changes = used(node), used(node, ast.Store), changed(node)
        if not (reads or sets or changes):  # a docstring or an import
            return [node]
        is_update = isinstance(node, ast.AugAssign)
        if is_update:
            reads |= sets
        value = getattr(node, "value", None)
        site = site._replace(
            reads=reads | changes,
            sets=sets,
            changes=changes,
            shares=bases(value),
        )
        body = [self.mark(site, node), node]
        self.generic_visit(node)
        if is_update and "(" not in (target := ast.unparse(node.target)):
            total = ast.parse(target, mode="eval").body  # read it once more
            record = ast.Expr(self.recorded(total, "whole"))
            body.append(ast.copy_location(record, node))
        elif value and not isinstance(node, ast.Expr):
            node.value = self.recorded(node.value, "whole")
        return body

    def definition(self, node: ast.FunctionDef, site: Site) -> None:
        first = node.body[0]
        if ast.get_docstring(node) and node.body[1:]:
            first = node.body[1]
        site = site._replace(
            kind="enter",
            places=site.places[:1],
            sets=parameters(node),
            body=site.places[:1] + site.places[first.lineno - node.lineno :],
        )
        enter = self.mark(site, node)
        self.blocks(node, self.owner)
        node.body.insert(0, enter)

    def branch(self, node: ast.If, site: Site) -> list[ast.stmt]:
        """The test decides about all that its blocks write, or do not write."""
        site = site._replace(kind="test", reads=used(node.test))
        test, number = self.mark(site, node), self.owner
        node.test = self.recorded(self.visit(node.test))
        self.sites[number] = site._replace(changes=self.blocks(node, number))
        return [test, node]

    def loop(self, node: Any, site: Site) -> list[ast.stmt]:
        """Its first test, each of its turns, and its end are recorded."""
        head = header(node)
        reads, shares = used(head), bases(head)
        test = self.mark(site._replace(kind="test", reads=reads), node)
        site = site._replace(owner=self.owner)
        if isinstance(node, ast.For):
            node.iter = self.recorded(self.visit(head))
            sets = used(node.target, ast.Store)
        else:  # `while` reads its names again on each turn
            site, sets = site._replace(reads=reads), used(head, ast.Store)
            node.test = self.recorded(self.visit(head))
        site = site._replace(kind="turn", sets=sets, shares=shares)
        turn = self.mark(site, node)
        writes = self.blocks(node, self.owner) | sets
        node.body.insert(0, turn)
        end = site._replace(
            kind="end", reads=site.reads | {ORDER}, sets=Names(), changes=writes
        )
        return [test, node, self.mark(end, node)]

    def blocks(self, node: Any, owner: int) -> Names:
        """Rewrite the blocks of a statement, and give the names they write."""
        first = len(self.sites)
        for part in [node, *getattr(node, "handlers", [])]:
            for name in "body", "orelse", "finalbody":
                block = getattr(part, name, [])
                each = [self.statement(old, owner) for old in block]
                block[:] = [new for several in each for new in several]
        return Names().union(*(s.sets | s.changes for s in self.sites[first:]))

    def visit_Name(self, node: ast.AST) -> ast.AST:
        return node  # it has nothing to record, and looking takes time

    visit_Constant = visit_Name

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = self.recorded(self.visit(node.body))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        """As a generator, it keeps its variables for a crash to show."""
        self.generic_visit(node)
        items = ast.GeneratorExp(node.elt, node.generators)
        star = ast.Starred(ast.copy_location(items, node), ast.Load())
        whole = ast.List([ast.copy_location(star, node)], ast.Load())
        return ast.copy_location(whole, node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Arguments are recorded, but the parts of a sum or product are not.

        In `(h - t) * wrong`, the right value `h - t` is never used as it is.
        """
        self.generic_visit(node)
        stored = None
        if isinstance(method := node.func, ast.Attribute):
            if method.attr in ("append", "insert") and node.args:
                stored = node.args[-1]
            if isinstance(method.value, ast.BinOp | ast.Call):
                method.value = self.recorded(method.value)
        for position, value in enumerate(node.args):
            if value is stored:
                node.args[position] = self.recorded(value, "whole")
            elif not isinstance(value, ast.Name | ast.Constant):
                node.args[position] = self.recorded(value)
        return node


def frame_ids(kind: str) -> list[int]:
    """The running frame and, if a function starts, the learner's caller."""
    frame: Any = sys._getframe(2)
    caller = frame.f_back if kind == "enter" else None
    while caller:
        has_name = "<" not in caller.f_code.co_name  # not <genexpr> or <lambda>
        if has_name and "__record__" in caller.f_builtins:
            break
        caller = caller.f_back
    return [hash(frame), hash(caller)]  # id() would call the guard's hook


def numbers(value: Any, depth: int = 0) -> list[float]:
    """The numbers in a value, whatever its container."""
    if isinstance(value, float | int):
        return [] if abs(value) > 1e300 else [float(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        parts = value[:MAX_LENGTH] if depth < 3 else []
        if {*map(type, parts)} == {float}:  # the usual case, and much quicker
            return list(parts)
        return [n for part in parts for n in numbers(part, depth + 1)]
    if hasattr(type(value), "__array__"):
        corner = value.__array__()[(slice(MAX_LENGTH),) * value.ndim + (...,)]
        if corner.dtype.kind in "biuf":  # truth values, integers or decimals
            return list(corner.astype(float).ravel().tolist())
    return []


def hides_flow(top: ast.stmt) -> bool:
    """Can values travel in a way that the names in its lines do not show?"""
    for part in ast.walk(top):
        match part:
            case ast.Yield() | ast.YieldFrom() | ast.Global() | ast.Nonlocal():
                return True
            case ast.FunctionDef() | ast.ClassDef() if part is not top:
                return True
            case ast.Assign(value=ast.Lambda()) | ast.Return(ast.Lambda()):
                return True
            case ast.Name(name, ast.Load()) if name == getattr(top, "name", ""):
                return True  # it calls itself, so one line has several jobs
    return False


def header(node: Any) -> Any:
    """What a `for` goes through, or what an `if` or a `while` tests."""
    if isinstance(node, ast.If | ast.While):
        return node.test
    return node.iter if isinstance(node, ast.For) else None


def parameters(function: ast.FunctionDef | ast.Lambda) -> Names:
    parts = ast.iter_child_nodes(function.args)
    return Names(part.arg for part in parts if isinstance(part, ast.arg))


def used(node: ast.AST, use: type = ast.Load) -> Names:
    """The names that are read, or with ast.Store those that are set."""
    return Names(n.id for n in names_in(node) if isinstance(n.ctx, use))


def names_in(node: ast.AST, private: Names = NO_NAMES) -> Iterator[ast.Name]:
    """Each name, except those that belong to a comprehension or a lambda."""
    if isinstance(node, ast.Name):
        if node.id not in private:
            yield node
        return
    if isinstance(node, ast.Lambda):
        private |= parameters(node)
    elif loops := getattr(node, "generators", []):
        yield from names_in(loops[0].iter, private)  # it is read outside
        private = private.union(*(used(n.target, ast.Store) for n in loops))
    for part in ast.iter_child_nodes(node):
        yield from names_in(part, private)


def bases(node: Any) -> Names:
    """`a` for a[l].T or zip(a): the names whose data the value may share."""
    match node:
        case ast.Name(name, ast.Load()):
            return Names([name])
        case ast.Subscript(whole) | ast.Attribute(whole):
            return bases(whole)
        case ast.Tuple(parts) | ast.Call(
            ast.Name("zip" | "enumerate" | "reversed"), parts
        ):
            return Names().union(*map(bases, parts))
    return Names()


def changed(statement: ast.stmt) -> Names:
    """The names whose data a statement changes."""
    match statement:
        case ast.Break() | ast.Continue() | ast.Return():
            return Names([ORDER])
        case ast.Assign(targets) | ast.Delete(targets):
            return Names().union(*map(bases, targets))
        case ast.AugAssign(target):
            return bases(target)
        case ast.Expr(ast.Call(ast.Name("print"))):
            return Names()
        case ast.Expr(ast.Call(ast.Attribute(owner))):  # such as a.append(x)
            return bases(owner) - {"np", "numpy", "math"} or used(statement)
        case ast.Expr(ast.Call()):  # it may change any of its arguments
            return used(statement)
    return Names()
