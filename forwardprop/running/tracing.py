"""Record which lines of a learner's code run, and the numbers that they make.

The code is rewritten so that `d = h - t` runs as `__record__(6)` and then
`d = __record__(7, h - t)`, where 6 and 7 number two sites in the code. Marks
never come from rewritten code: it only explains an answer that has failed.
"""

import ast
from typing import Any, NamedTuple

from .source import Place, Source

MAX_LENGTH = 32  # entries kept along each side of a list or an array
MAX_PER_SITE = 4000  # numbers


class Trace(NamedTuple):
    """What happened for the first time. Time is a position in `numbers`."""

    numbers: dict[float, Place]  # in order, each with the line that made it
    started: dict[Place, int]  # each line that ran, with its time
    given: dict[int, list[float]]  # by each site


class Recorder(ast.NodeTransformer):
    def __init__(self) -> None:
        self.places: list[Place] = []  # of each site
        self.on = False  # recording is slow, and many calls need only a result
        self.trace = Trace({}, {}, {})

    def stop(self) -> Trace:
        """Give what was recorded, and forget it."""
        trace, self.trace, self.on = self.trace, Trace({}, {}, {}), False
        return trace

    def record(self, site: int, value: Any = None) -> Any:
        if self.on:
            made, started, given = self.trace
            started.setdefault(self.places[site], len(made))
            if value is not None and len(given.get(site, ())) < MAX_PER_SITE:
                for number in numbers(value):
                    given.setdefault(site, []).append(number)
                    made.setdefault(number, self.places[site])
        return value

    def rewrite(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        """It changes `tree`, because a copy would be slow to make."""
        self.source = source
        return list(self.visit(tree)[1:])

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name | ast.Constant):
            return node  # it has nothing to record, and looking takes time
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        self.place = self.source.place(node.lineno)
        lines = [ast.Expr(self.recorded(node)), node]
        if isinstance(node, ast.AugAssign):
            target = ast.unparse(node.target)
            if "(" not in target:  # so reading it once more does no harm
                total = ast.parse(target, mode="eval").body
                lines.append(ast.Expr(self.recorded(node, total)))
        self.generic_visit(node)
        return [ast.copy_location(line, node) for line in lines]

    def recorded(self, at: Any, *value: ast.expr) -> ast.expr:
        """`__record__(site, value)` for a new site, at the position of `at`."""
        name = ast.copy_location(ast.Name("__record__", ast.Load()), at)
        site = ast.copy_location(ast.Constant(len(self.places)), at)
        self.places.append(self.place)
        return ast.copy_location(ast.Call(name, [site, *value], []), at)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        return self.recorded(node, node)

    def visit_BinOp(self, node: ast.BinOp, whole: bool = True) -> ast.expr:
        """In `(h - t) * wrong`, the right `h - t` is never used as it is."""
        node.left, node.right = (
            self.visit_BinOp(side, whole=False)
            if isinstance(side, ast.BinOp)
            else self.visit(side)
            for side in (node.left, node.right)
        )
        return self.recorded(node, node) if whole else node

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        """As a generator, it keeps its variables for a crash to show."""
        self.generic_visit(node)
        items = ast.GeneratorExp(node.elt, node.generators)
        star = ast.Starred(ast.copy_location(items, node), ast.Load())
        whole = ast.List([ast.copy_location(star, node)], ast.Load())
        return ast.copy_location(whole, node)


def numbers(value: Any, depth: int = 0) -> list[float]:
    """The numbers in a value, whatever its container."""
    if isinstance(value, float | int):
        return [float(value)] if abs(value) < 1e300 else []
    if isinstance(value, list | tuple) and depth < 3:
        parts = value[:MAX_LENGTH]
        return [n for part in parts for n in numbers(part, depth + 1)]
    if hasattr(type(value), "__array__"):
        corner = value.__array__()[(slice(MAX_LENGTH),) * value.ndim + (...,)]
        if corner.dtype.kind in "biuf":  # truth values, integers or decimals
            return list(corner.astype(float).ravel().tolist())
    return []
