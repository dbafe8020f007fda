"""Load a learner's files as Python does: every statement, in order.

A statement that fails is skipped, so it costs only the code that needs it.
"""

import __future__

import ast
import builtins
import contextlib
import re
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, repeat
from types import CodeType, ModuleType
from typing import Any, NamedTuple, NoReturn

from .failures import describe
from .imports import Fake, module_with
from .limits import MAX_SECONDS, MAX_TURNS, Finished, Prints, Stop, add_turn
from .outcome import Call, Outcome, own_faults
from .source import Source
from .statements import Statement, in_scope, split
from .tracing import Recorder

# A type hint like np.ndarray is no use of np, so hints are never evaluated.
LAZY_HINTS = __future__.annotations.compiler_flag
CATCHES_IMPORTS = "ImportError|ModuleNotFoundError|Exception|^$"
SECOND_TRY = 1000  # turns for a statement that has run away before


class Key(NamedTuple):
    """Names a top-level statement, in a way that a new child understands."""

    module: str
    number: int
    traced: bool


def no_typing(*args: Any, **options: Any) -> NoReturn:
    raise EOFError


def too_many_turns() -> NoReturn:
    raise Stop("lines")


class Program:
    """A subclass can change the code, and say what an import gives."""

    turns: int | None = MAX_TURNS  # with None, nothing is counted
    brief = False  # outcomes need not hold what could be seen of a crash

    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = dict(sources)  # by module name
        for source in sources.values():
            self.sources |= source.written()
        # The same sources by file name, which is how a traceback gives them.
        self.files = {source.name: source for source in self.sources.values()}
        self.recorder = Recorder()
        self.parsed: dict[tuple[str, bool], list[Statement]] = {}
        self.compiled: dict[Statement, CodeType] = {}
        # The file and number of each line whose ImportError would be caught.
        self.optional: set[tuple[str, int]] = set()
        self.runaways: set[Key] = set()
        self.loading: list[Key] = []  # the innermost statement is last
        # In a sandbox: the statements that ended an earlier child, with the
        # reason; and a way to tell the parent which statement is running.
        self.fatal: dict[Key, str] = {}
        self.announce: Callable[[Key | None], None] = lambda key: None
        self.reset()

    def reset(self, traced: bool = False) -> None:
        """Forget what was loaded. `traced` code records its values."""
        self.traced, self.finished = traced, False
        self.modules: dict[str, ModuleType] = {}
        self.skipped: list[Outcome] = []
        self.printed = ""  # by the top-level statements
        self.missing: dict[str, Outcome] = {}  # name -> why it was never set
        self.builtins: dict[str, Any] = vars(builtins) | {
            "__import__": self.import_,
            "__record__": self.recorder.record,
            "__turn__": repeat(True).__next__,  # `watch` puts a limit on it
            "print": Prints.print,
            "input": no_typing,
            "breakpoint": no_typing,
            "exit": sys.exit,
            "quit": sys.exit,
            "get_ipython": Fake("IPython"),
            "display": Fake("IPython"),
        }

    def transform(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        return self.recorder.rewrite(tree, source) if self.traced else [tree]

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        """What `__import__` gives for a module that is not the learner's."""
        if name == "time":
            return module_with(time, sleep=self.sleep)
        return __import__(name, fromlist=fromlist)

    def own_module(self, name: str, importer: str) -> str | None:
        """Which of `sources` an import in the file `importer` means."""
        return name if name in self.sources else None

    def after_statement(self, names: dict[str, Any]) -> None:
        """A chance to change a module's names while it loads."""

    def sleep(self, seconds: float) -> None:
        """Nobody waits, but the time counts against a function's limit."""
        self.slept += 0 if self.loading else seconds
        if self.slept > MAX_SECONDS:
            raise Stop("time")

    def import_(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """What an `import` in the learner's code calls."""
        caller = sys._getframe(1)
        importer, fromlist = caller.f_code.co_filename, fromlist or ()
        if module := self.own(name, importer):
            for part in fromlist:  # each could be a module too
                self.own(f"{name}.{part}", importer)
            top = name.split(".")[0]
            return module if fromlist else self.own(top, importer)
        library = self.library(name, fromlist)
        has_fallback = (importer, caller.f_lineno) in self.optional
        if has_fallback and isinstance(library, Fake):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return library

    def own(self, name: str, importer: str) -> ModuleType | None:
        """The learner's module or package of this name, if there is one."""
        if key := self.own_module(name.lstrip("."), importer):
            module = self.module(key)
        elif not name or any(k.startswith(f"{name}.") for k in self.sources):
            module = self.modules.setdefault(name, ModuleType(name))
        else:
            return None
        package, dot, last = name.rpartition(".")
        if dot and (parent := self.own(package, importer)):
            vars(parent).setdefault(last, module)
        return module

    def module(self, name: str, main: bool = False) -> ModuleType:
        """Run one of `sources`, unless that was done since `reset`."""
        if name not in self.modules:
            module = ModuleType("__main__" if main else "<answer>")
            sys.modules.setdefault(module.__name__, module)  # for @dataclass
            self.modules[name], source = module, self.sources[name]
            names = vars(module)
            names.update(__builtins__=self.builtins, __file__=source.name)
            if (name, self.traced) not in self.parsed:
                self.parsed[name, self.traced] = split(source)
            for number, statement in enumerate(self.parsed[name, self.traced]):
                if not self.finished:
                    self.run(statement, Key(name, number, self.traced), names)
                    with suppress(Finished):
                        self.after_statement(names)
            self.announce(self.loading[-1] if self.loading else None)
        return self.modules[name]

    def run(
        self, statement: Statement, key: Key, names: dict[str, Any]
    ) -> None:
        source = self.sources[key.module]
        self.loading.append(key)
        self.announce(key)
        # Tracing is slow, so a stop in a traced run counts only for those.
        keys = {key, key._replace(traced=False)}
        turns = SECOND_TRY if keys & self.runaways else self.turns
        with self.watch(turns) as outcome:
            for known in keys & set(self.fatal):
                raise Stop(self.fatal[known])
            exec(self.code(statement, source), names)
        self.printed += outcome.printed
        if not outcome.returned:
            start = Call(source.place(statement.line))
            outcome.calls = outcome.calls or [start]
            self.skipped.append(outcome)
            self.missing |= dict.fromkeys(statement.binds, outcome)
        if outcome.stop in ("lines", "prints"):
            self.runaways.add(key)
        if statement.error or (statement.defines and outcome.stop == "syntax"):
            for name in statement.binds:  # the last try wins, even a broken one
                names.pop(name, None)
        may_end_early = isinstance(statement.tree, ast.Try | ast.With)
        if may_end_early or not outcome.returned:
            self.finish_imports(statement, names)
        self.loading.pop()

    def finish_imports(
        self, statement: Statement, names: dict[str, Any]
    ) -> None:
        """An import is kept, even if a line before it in its block failed."""
        for node in in_scope(statement.tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                unset = Statement(0, node).binds - set(names) - {"*"}
                if unset and node is not statement.tree:
                    with self.watch(self.turns):
                        exec(ast.unparse(node), names)

    def code(self, statement: Statement, source: Source) -> CodeType:
        if statement.error:
            raise statement.error
        if statement not in self.compiled:
            tree = ast.Module(self.transform(statement.tree, source), [])
            for node in list(ast.walk(tree)):
                if self.turns:
                    add_turn(node)
                if isinstance(node, ast.Try | ast.With) and is_optional(node):
                    last = node.body[-1].end_lineno or node.lineno
                    lines = range(node.lineno, last + 1)
                    self.optional.update((source.name, n) for n in lines)
            code = compile(tree, source.name, "exec", LAZY_HINTS)
            self.compiled[statement] = code
        return self.compiled[statement]

    @contextmanager
    def watch(
        self, turns: int | None = MAX_TURNS, count: bool = False
    ) -> Iterator[Outcome]:
        """Run the learner's code in a `with` block, and note what it does.

        With `count`, which is slower, the outcome has the turns of each line.
        """
        outcome, prints = Outcome(), Prints()
        failures: list[BaseException] = []
        counts: Counter[tuple[str, int]] = Counter()
        # True so many times, and then a Stop. As no Python runs, it is quick.
        allowed = repeat(True, turns) if turns else repeat(True)
        turn = chain(allowed, iter(too_many_turns, None)).__next__

        def counted_turn() -> bool:
            frame: Any = sys._getframe(1)
            while frame and frame.f_code.co_filename not in self.files:
                frame = frame.f_back
            if frame:
                counts[frame.f_code.co_filename, frame.f_lineno] += 1
            return turn()

        def stopped(stop: Stop) -> None:
            """If the code catches it, it is stopped again at its next turn."""
            failures.append(stop)
            self.builtins["__turn__"] = too_many_turns

        outer, self.slept = self.builtins["__turn__"], 0.0
        self.builtins["__turn__"] = counted_turn if count else turn
        Stop.listeners.append(stopped)
        numpy = sys.modules.get("numpy")
        depth = sys.getrecursionlimit()
        usual = numpy and numpy.errstate(all="warn", under="ignore")
        with (
            contextlib.redirect_stdout(prints),
            contextlib.redirect_stderr(prints),
            warnings.catch_warnings(record=True, action="always") as warned,
            usual or nullcontext(),
        ):
            try:
                yield outcome
            except BaseException as error:
                failures.append(error)
            # Their code may have left too little room for ours.
            sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))
            if failures and isinstance(failures[0], Finished):
                self.finished = True
            elif failures:
                outcome.error = type(failures[0]).__name__
                with own_faults(), suppress(Stop):
                    seen = failures[0], self.files, self.missing, self.brief
                    vars(outcome).update(vars(describe(*seen)))
        Stop.listeners.pop()
        self.builtins["__turn__"] = outer
        outcome.printed = prints.getvalue() if not prints.closed else ""
        outcome.warned = any(w.category is RuntimeWarning for w in warned or [])
        for (file, line), times in counts.items():
            outcome.turns[self.files[file].place(line)] = times


def is_optional(block: ast.Try | ast.With) -> bool:
    """Is an ImportError caught, by `except` or by `with suppress(...)`?"""
    if isinstance(block, ast.With):
        return "ImportError" in ast.unparse(block.items[0])
    caught = (ast.unparse(h.type) if h.type else "" for h in block.handlers)
    return any(re.search(CATCHES_IMPORTS, names) for names in caught)
