"""The child process: load a learner's file, and call its functions on request.

It holds no right answers. When the code breaks a rule, the child says so and
exits at once, so that no `except` in the learner's code can carry on.
"""

import __future__

import ast
import builtins
import io
import json
import linecache
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from time import perf_counter
from traceback import walk_stack, walk_tb
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from . import MAX_LINES, MAX_PRINTED, arguments, guard, imports, plain

Message = dict[str, Any]
NUMPY_LOOPS = os.path.join("numpy", "lib", "")  # apply_along_axis lives here


class Prints(io.StringIO):
    """Keeps the start of what is printed, and counts the rest."""

    def __init__(self, flood: Callable[[], NoReturn]) -> None:
        super().__init__()
        self.flood, self.count = flood, 0

    def write(self, text: str) -> int:
        super().write(text[: 1000 - self.tell()])
        self.count += max(len(text), 50)  # many short prints are a flood too
        if self.count > MAX_PRINTED:
            self.flood()
        return len(text)

    def reconfigure(self, **options: Any) -> None:
        """Windows users call this on sys.stdout, to print in UTF-8."""


class Child:
    def __init__(self, engine: str) -> None:
        self.engine, self.file = engine, f"my_{engine}.py"
        self.requests = open(os.dup(0), "rb")  # noqa: SIM115
        self.replies = open(os.dup(1), "wb")  # noqa: SIM115
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        sys.breakpointhook = input
        vars(builtins).update(exit=sys.exit, quit=sys.exit)  # as `site` does
        self.lines, self.calling = 0, False
        self.prints = Prints(sys.exit)
        self.names: dict[str, Any] = {}

    def send(self, message: Message) -> None:
        self.replies.write(json.dumps(message).encode() + b"\n")
        self.replies.flush()

    def receive(self) -> Message:
        return json.loads(self.requests.readline() or os._exit(0))

    def own_line(self, frames: Iterable[tuple[FrameType, int]]) -> int:
        mine = (n for f, n in frames if f.f_code.co_filename == self.file)
        return next(mine, 0)

    def stop(self, why: str, text: str = "", line: int = 0) -> NoReturn:
        line = line or self.own_line(walk_stack(sys._getframe()))
        printed = self.prints.getvalue()
        self.send({"stop": why, "text": text, "line": line, "printed": printed})
        os._exit(0)

    def serve(self, libraries: list[str], homes: list[str]) -> NoReturn:
        """`libraries` load first: the guard would refuse their start-up."""
        readable = [*sys.path[: -len(homes)], os.getcwd()]
        for name in libraries:
            folder = __import__(name).__path__[0]
            readable += [folder, folder + ".libs"]
            sys.modules["numpy"].set_printoptions(threshold=24, edgeitems=2)
        del sys.path[-len(homes) :]
        source = self.receive()["source"]
        self.send({"pid": os.getpid()})  # on Windows, not the one started
        request = self.receive()
        self.compile(source)
        guard.install(readable, partial(self.stop, "action"))
        while True:
            self.prints = Prints(partial(self.stop, "prints"))
            sys.stdout = sys.stderr = self.prints
            with warnings.catch_warnings(record=True, action="always") as seen:
                if "call" in request:
                    reply = self.call(**request)
                else:
                    reply = self.load(**request)
            warned = any(w.category is RuntimeWarning for w in seen or [])
            self.send(
                reply | {"printed": self.prints.getvalue(), "warned": warned}
            )
            request = self.receive()

    def compile(self, source: str) -> None:
        # An annotation like np.ndarray is no use of np, so none is evaluated.
        lazy = __future__.annotations.compiler_flag
        self.statements: list[tuple[int, CodeType]] = []
        try:
            tree = ast.parse(source, self.file)
            for node in tree.body:
                code = compile(ast.Module([node], []), self.file, "exec", lazy)
                self.statements.append((node.lineno, code))
        except SyntaxError as error:
            self.stop("syntax", error.msg, error.lineno or 0)
        except (ValueError, RecursionError, MemoryError) as error:
            self.stop("syntax", str(error))
        lines = source.splitlines(True)
        linecache.cache[self.file] = 0, None, lines, self.file
        used = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name)}
        self.mentioned = used - set(dir(builtins))

    def load(self, functions: list[str], stand_ins: list[str]) -> Message:
        """Run the file afresh. A statement is passed over if it raises, or
        replaces a function, as `cost = cost(...)` does."""
        module = ModuleType(self.file[:-3])
        sys.modules[module.__name__], self.names = module, vars(module)
        own_import = imports.importer(
            self.engine, self.mentioned, functions, self.used
        )
        self.names["__builtins__"] = vars(builtins) | {"__import__": own_import}
        if self.engine == "vectorized":
            self.names["__builtins__"]["map"] = self.counted_map
        self.names["__file__"] = self.file
        right = {name: partial(self.ask, name) for name in stand_ins}
        skipped = []
        for line, statement in self.statements:
            before = {name: self.names.get(name) for name in functions}
            try:
                exec(statement, self.names)
            except BaseException as error:
                skipped.append(self.failure(error))
            for name, old in before.items():
                if callable(old) and not callable(self.names.get(name, old)):
                    self.names[name] = old
                    text = f"gives a value the name of your function {name}."
                    skipped.append({"line": line, "text": text})
            self.names |= right  # at once, so that `g = sigmoid` gets it too
        defined = {name: name in self.names for name in functions}
        return {"value": defined, **(skipped[0] if skipped else {})}

    def used(self, module: str) -> None:
        if self.calling:
            self.stop("import", module)

    def ask(self, name: str, *args: Any, **options: Any) -> Any:
        """Stand in for an earlier exercise: the parent has the right one."""
        self.lines += 20
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            named = {key: plain(value) for key, value in options.items()}
            self.send({"ask": name, "args": plain(args), "options": named})
            answer = self.receive()
            if "error" in answer:
                raise ValueError(answer["error"])
            return arguments(self.engine, answer)["value"]
        finally:
            sys.settrace(tracer)

    def call(
        self, call: str, args: Message, count: bool, repeat: int, watch: bool
    ) -> Message:
        values = list(arguments(self.engine, args).values())
        before = watch and plain(values)
        self.lines, self.calling, times = 0, True, []
        try:
            sys.settrace(self.enter if count else None)
            for _ in range(repeat):
                start = perf_counter()
                result = self.names[call](*values)
                times.append(perf_counter() - start)
            if not hasattr(result, "__next__"):  # a generator has yet to run
                sys.settrace(None)
            reply = {"value": plain(result), "lines": self.lines}
            sys.settrace(None)
            reply["changed"] = watch and before != plain(values)
            reply["seconds"] = sorted(times)[repeat // 2]
        except BaseException as error:
            sys.settrace(None)
            reply = self.failure(error)
        self.calling = False
        return reply

    def failure(self, error: BaseException) -> Message:
        line = self.own_line(reversed(list(walk_tb(error.__traceback__))))
        if isinstance(error, MemoryError):
            self.stop("memory", line=line)
        text = str(error)[:300]
        return {"error": type(error).__name__, "text": text, "line": line}

    def counted_map(self, *args: Any, **options: Any) -> Iterator[Any]:
        """map is a loop that runs no line, so count one for each turn."""
        for result in map(*args, **options):
            self.lines += 1
            yield result

    def enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        file = frame.f_code.co_filename
        if file == self.file or file == "<string>":
            return self.count
        if frame.f_code.co_name == "_vectorize_call":  # it loops in C
            given = frame.f_locals.get("args", ())
            self.lines += sum(getattr(each, "size", 0) for each in given)
        return self.count if NUMPY_LOOPS in file else None

    def count(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.lines += 1
        if self.lines > MAX_LINES:
            self.stop("lines")
        return self.count
