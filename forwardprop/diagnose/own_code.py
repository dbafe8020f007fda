"""Load a learner's own files, so that their top-level code does no harm."""

import ast
from collections.abc import Sequence
from time import process_time
from typing import Any

from ..running.names import read_by
from ..running.program import Program
from ..running.source import Source
from ..running.statements import Statement
from . import course
from .libraries import Libraries, Package

STATEMENT_SECONDS = 0.4  # of processor time, for the loops in one statement
FILE_SECONDS = 1.5  # and for those in a whole file


class Adapter(ast.NodeTransformer):
    """Changes the code before it runs: some numbers, loops and main()."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """A size that counts on 5,000 examples counts on our number."""
        value: Any = node.value
        if type(value) in (int, float) and value in course.SIZES:
            node.value = type(value)(course.SIZES[value])
        return node

    def with_clock(
        self, node: ast.For | ast.While | ast.FunctionDef
    ) -> ast.AST:
        """Every loop and function looks at the clock."""
        self.generic_visit(node)
        tick = ast.Expr(ast.Call(ast.Name("__tick__", ast.Load()), [], []))
        node.body.insert(0, ast.copy_location(tick, node))
        return node

    visit_For = visit_While = with_clock

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if is_script(node):
            node.body = [skipped_on_error(line) for line in node.body]
        # The 1e-5 in log(h + 1e-5) only avoids log 0, so it is made too small
        # to change the cost.
        if "log" in read_by(node):
            for part in ast.walk(node):
                if isinstance(part, ast.Constant) and is_tiny(part.value):
                    part.value = 1e-13
        return self.with_clock(node)


def is_tiny(value: object) -> bool:
    return isinstance(value, float) and 1e-13 < value <= 1e-4


def is_script(function: ast.FunctionDef) -> bool:
    """A function like main(), which takes nothing and returns nothing."""
    returns = (
        isinstance(n, ast.Return) and n.value for n in ast.walk(function)
    )
    return not (function.args.args or function.args.vararg or any(returns))


def skipped_on_error(line: ast.stmt) -> ast.stmt:
    """A script's line may fail alone, as at the top level."""
    handler = ast.ExceptHandler(None, None, [ast.Pass()])
    return ast.copy_location(ast.Try([line], [handler], [], []), line)


class OwnCode(Program):
    def __init__(
        self, sources: dict[str, Source], imports: dict[str, dict[str, str]]
    ) -> None:
        self.imports, self.libraries = imports, Libraries(course.load_mat)
        self.deadline = self.file_deadline = 0.0
        super().__init__(sources)

    def run(self, file: str) -> dict[str, Any]:
        """Run a file as a script, trace it, and give its global names."""
        self.reset(traced=True)
        self.builtins |= {"__tick__": self.tick, "input": lambda *prompt: ""}
        self.recorder.clear()
        self.libraries.trained = False
        self.file_deadline = process_time() + FILE_SECONDS
        self.after_statement({})
        return vars(self.module(file, main=True))

    def after_statement(self, names: dict[str, Any]) -> None:
        self.deadline = min(
            process_time() + STATEMENT_SECONDS, self.file_deadline
        )

    def tick(self) -> None:
        if process_time() > self.deadline:
            self.libraries.no_training()

    def choose(self, found: list[Statement]) -> list[Statement]:
        for statement in found:
            ast.fix_missing_locations(Adapter().visit(statement.tree))
        return found

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        own = self.imports.get((globals or {}).get("__file__", ""), {})
        prefix = f"{name}.".lstrip(".")
        if not any(f"{module}.".startswith(prefix) for module in own):
            start = process_time()
            library = self.libraries.imported(name, fromlist or ())
            seconds = process_time() - start  # this is not the code's own time
            self.deadline += seconds
            self.file_deadline += seconds
            return library

        def get(module: str) -> Any:
            if module in own:
                return self.module(own[module])
            return Package(lambda part: get(f"{module}.{part}".lstrip(".")))

        return get(name if fromlist else name.split(".")[0])
