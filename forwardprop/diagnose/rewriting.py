"""Rewrite a learner's code, so that each calculation goes through the tape."""

import ast
from copy import copy
from typing import Any

from ..running.source import Source
from .evidence import Function
from .tape import Mark

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.USub: "neg",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Lt: "lt",
    ast.LtE: "le",
}
NAMED = ast.Name, ast.Attribute, ast.Subscript, ast.IfExp  # no new value
# These look at the code that calls them, so they must be called directly.
DIRECT = "super", "locals", "globals", "vars", "dir", "eval", "exec"


def always_returns(loop: ast.For) -> bool:
    skips = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
    return isinstance(loop.body[-1], ast.Return) and not skips


class Rewriter(ast.NodeTransformer):
    """`a + b` becomes `__operate__(mark, "add", a, b)`, and so on."""

    def __init__(self, source: Source, marks: list[Mark]) -> None:
        self.source, self.marks = source, marks
        self.function = Function.script(source)
        self.owner: str | None = None

    def taped(self, method: str, node: Any, *args: Any) -> ast.Call:
        literal = any(isinstance(arg, ast.Constant) for arg in args)
        place = self.source.place(node.lineno)
        self.marks.append(Mark(place, self.function, literal))
        parts: list[Any] = [
            arg if isinstance(arg, ast.AST) else ast.Constant(arg)
            for arg in (len(self.marks) - 1, *args)
        ]
        call = ast.Call(ast.Name(f"__{method}__", ast.Load()), parts, [])
        return ast.fix_missing_locations(ast.copy_location(call, node))

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern):
            return node
        outside = self.function, self.owner
        if isinstance(node, ast.ClassDef):
            self.owner = node.name
        elif isinstance(node, ast.FunctionDef):
            place = self.source.place(node.lineno)
            self.function = Function(node.name, self.owner, place)
        self.generic_visit(node)
        self.function, self.owner = outside
        return self.statement(self.expression(node))

    def expression(self, node: Any) -> Any:
        match node:
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
                if name := OPERATORS.get(type(op)):
                    return self.taped("operate", node, name, a, b)
            case ast.UnaryOp(ast.USub(), a) if not isinstance(a, ast.Constant):
                return self.taped("operate", node, "neg", a)
            case ast.Call(function, args, keywords):
                if getattr(function, "id", "") not in DIRECT:
                    call = self.taped("apply", node, function, *args)
                    call.keywords = keywords
                    return call
            case ast.For() | ast.comprehension():
                where = node if isinstance(node, ast.For) else node.iter
                node.iter = self.taped("turns", where, node.iter)
                if isinstance(node, ast.For) and always_returns(node):
                    place = self.source.place(node.body[-1].lineno)
                    self.marks[-1].way_out = Mark(place, self.function, False)
        return node

    def statement(self, node: Any) -> Any:
        match node:
            case ast.AugAssign(target, op, value) if type(op) in OPERATORS:
                old = copy(target)
                old.ctx = ast.Load()
                name = "i" + OPERATORS[type(op)]
                new = self.taped("operate", node, name, old, value)
                assign = ast.copy_location(ast.Assign([target], new), node)
                return self.statement(assign)
            case ast.Assign([ast.Subscript(whole, index)], value):
                every = ast.Name("__index__", ast.Load())
                index = ast.Subscript(every, index, ast.Load())
                call = self.taped("store", node.targets[0], value, whole, index)
                return ast.copy_location(ast.Expr(call), node)
            case ast.Assign() | ast.Return():
                if isinstance(node.value, NAMED):
                    node.value = self.taped("keep", node.value, node.value)
            case ast.While(test, body, []):
                done = ast.If(ast.UnaryOp(ast.Not(), test), [ast.Break()], [])
                turn = ast.Name("__while__", ast.Store())
                loop = ast.For(
                    turn, self.taped("turns", node), [done, *body], []
                )
                return ast.fix_missing_locations(ast.copy_location(loop, node))
        return node
