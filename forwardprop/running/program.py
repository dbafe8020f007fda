"""Load a learner's files, a statement at a time.

A statement that fails is skipped, so it costs only the code that needs it.
"""

import __future__

import ast
import builtins
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, ModuleType
from typing import Any

from . import statements
from .failures import describe
from .limits import ChangeFinder, LineCounter, Prints, Stop, counted_map
from .outcome import Call, Outcome
from .source import Place, Source
from .statements import Statement
from .tracing import Recorder

# A type hint like np.ndarray is no use of np, so hints are never evaluated.
LAZY_HINTS = __future__.annotations.compiler_flag


def no_typing(*args: Any, **options: Any) -> str:
    raise EOFError("nobody can type while the code is graded")


class Program:
    """Subclasses say which statements run, and what an import gives."""

    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = sources  # by module name
        self.files = {source.name: source for source in sources.values()}
        self.recorder = Recorder()
        self.parsed: dict[str, list[Statement]] = {}
        self.plain: dict[Statement, CodeType] = {}
        self.rewritten: dict[Statement, CodeType] = {}
        # Statements that were stopped once, and are not run again.
        self.stopped: dict[Place, Outcome] = {}
        # The sandbox sets this, to tell its parent which line is starting.
        self.announce: Callable[[Place], None] = lambda place: None
        self.reset(traced=False)

    def reset(self, traced: bool) -> None:
        """Forget what was loaded. `traced` code records its values."""
        self.traced = traced
        self.modules: dict[str, ModuleType] = {}
        self.skipped: list[Outcome] = []
        self.printed = ""  # by the top-level statements
        self.missing: dict[str, Outcome] = {}  # name -> why it was never set
        self.builtins = vars(builtins) | {
            "__import__": self.import_,
            "__record__": self.recorder.record,
            "map": counted_map,
            "input": no_typing,
            "breakpoint": no_typing,
            "exit": sys.exit,
            "quit": sys.exit,
        }

    def never_run(self, fatal: list[Any]) -> None:
        """Skip these statements, given as (place, why it was stopped)."""
        for parts, reason in fatal:
            place = Place(*parts)
            self.stopped[place] = Outcome(stop=reason, calls=[Call(place)])

    def choose(self, found: list[Statement]) -> list[Statement]:
        """The statements of a file that are to be run."""
        return found

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        return __import__(name, fromlist=fromlist)

    def after_statement(self, names: dict[str, Any]) -> None:
        """A chance to change a module's names while it loads."""

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if name in self.sources:
            return self.module(name)
        return self.library(name, fromlist or ())

    def statements(self, name: str) -> list[Statement]:
        if name not in self.parsed:
            found = statements.split(self.sources[name])
            self.parsed[name] = self.choose(found)
        return self.parsed[name]

    def module(self, name: str, main: bool = False) -> ModuleType:
        if name not in self.modules:
            module = ModuleType("__main__" if main else "<answer>")
            sys.modules.setdefault(module.__name__, module)  # for @dataclass
            self.modules[name], source = module, self.sources[name]
            names = vars(module)
            names.update(__builtins__=self.builtins, __file__=source.name)
            for statement in self.statements(name):
                self.run_statement(statement, source, names)
                self.after_statement(names)
        return self.modules[name]

    def run_statement(
        self, statement: Statement, source: Source, names: dict[str, Any]
    ) -> None:
        place = source.place(statement.line)
        visible = self.builtins | names
        functions = {
            name: visible[name]
            for name in statement.binds
            if callable(visible.get(name)) and self.is_called(name)
        }
        outcome = self.stopped.get(place)
        if outcome is None:
            quick = isinstance(statement.tree, ast.FunctionDef)
            if not quick:  # it could run for ever, so say where it is
                self.announce(place)
            with self.watch(count=not (quick or statement.imports)) as outcome:
                exec(self.code(statement, source), names)
            self.printed += outcome.printed
            outcome.calls = outcome.calls or [Call(place)]
            if outcome.stop and not statement.error:
                self.stopped[place] = outcome
        if not outcome.returned:
            self.skipped.append(outcome)
            self.missing |= dict.fromkeys(statement.binds, outcome)
        for name, function in functions.items():
            if statement.error:  # the last definition wins, even a broken one
                names.pop(name, None)
            elif not callable(names.get(name)):  # as in cost = cost(...)
                names[name] = function

    def is_called(self, name: str) -> bool:
        return any(
            re.search(rf"(?<![\w.]){name}\s*\(", source.text)
            for source in self.sources.values()
        )

    def code(self, statement: Statement, source: Source) -> CodeType:
        def compiled(body: list[ast.stmt]) -> CodeType:
            return compile(
                ast.Module(body, []), source.name, "exec", LAZY_HINTS
            )

        if statement.error:
            raise Stop("syntax", statement.error.msg)
        if statement not in self.plain:  # first, as rewriting changes the tree
            self.plain[statement] = compiled([statement.tree])
        if self.traced and statement not in self.rewritten:
            body = self.recorder.rewrite(statement.tree, source)
            self.rewritten[statement] = compiled(body)
        return (self.rewritten if self.traced else self.plain)[statement]

    @contextmanager
    def watch(self, count: bool = False) -> Iterator[Outcome]:
        """Run the learner's code in a `with` block, and note what it does.

        `count` counts the lines that run, and stops the code after too many.
        """
        outcome, prints, counter = Outcome(), Prints(), LineCounter(self.files)
        failure: BaseException | None = None
        outer, Stop.raised = Stop.raised, []
        with (
            redirect_stdout(prints),
            redirect_stderr(prints),
            warnings.catch_warnings(record=True, action="always") as warned,
        ):
            try:
                if count:
                    with counter:
                        yield outcome
                else:
                    yield outcome
            except BaseException as error:
                failure = error
        stops, Stop.raised = Stop.raised, outer
        if stops:  # a Stop counts, even if the code caught it
            failure = stops[0]
        if failure:
            failed = describe(failure, self.files, self.missing)
            vars(outcome).update(vars(failed))
        outcome.printed = prints.getvalue()
        outcome.warned = any(w.category is RuntimeWarning for w in warned or [])
        outcome.lines = [
            (self.files[file].place(line), times)
            for (file, line), times in counter.counts.items()
            if file in self.files
        ]

    def line_that_changes(
        self, action: Callable[[], Any], changed: Callable[[], bool]
    ) -> Place | None:
        """Run `action`, and find the line after which `changed` is true."""
        finder = ChangeFinder(self.files, changed)
        with self.watch(), finder:
            action()
        if finder.found is None:
            return None
        file, line = finder.found
        return self.files[file].place(line)
