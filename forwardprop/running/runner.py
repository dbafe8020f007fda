"""Call the functions in an answer file, under the exercises' rules.

The same Runner works in this process and in a sandbox. It needs no numpy for
my_scalar.py, so that sandbox starts quickly.
"""

import ast
import pickle
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from time import perf_counter
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from . import imports
from .imports import EVERYDAY, PLOTTING, Fake, module_with, within
from .limits import MAX_TURNS, Stop
from .outcome import Call, Outcome, plain
from .program import Key, Program
from .source import Source
from .statements import Statement

ANSWER = "__main__"  # it is run as a script, as its author runs it
SHOWING = [*PLOTTING, "IPython", "forwardprop"]
# These loop in compiled code, and call a function on each turn.
LOOPS = {
    "builtins": "map filter sorted max min",
    "functools": "reduce",
    "itertools": "starmap accumulate filterfalse takewhile dropwhile groupby",
    "numpy": "vectorize frompyfunc apply_along_axis",
}
# numpy loops over an array of Python objects, which is made with such a dtype.
OBJECTS = re.compile(r"""\bobject_?\b|['"]O['"]""")


class Request(NamedTuple):
    """One call. The file is loaded again only if that is needed."""

    function: str
    args: bytes  # a pickled list, so that every call can have its own copy
    stand_ins: tuple[str, ...] = ()  # right functions take the place of these
    traced: bool = False
    fresh: bool = False  # load again, so that nothing is remembered
    in_place: bool = False  # put the numbers into the last call's arguments
    turns: int = MAX_TURNS
    by_line: bool = False  # count turns, and look for changes, line by line
    brief: bool = False  # only the mark is wanted, so a crash is not studied
    repeat: int = 1  # the time is the median of this many calls


class ObjectArrays(ast.NodeTransformer):
    """Turns `z.astype(object)` into `__objects__(z.astype(object))`."""

    def visit_Call(self, call: ast.Call) -> ast.expr:
        self.generic_visit(call)
        given = [*call.args, *(option.value for option in call.keywords)]
        if not any(OBJECTS.search(ast.unparse(each)) for each in given):
            return call
        counted = ast.Call(ast.Name("__objects__", ast.Load()), [call], [])
        return ast.fix_missing_locations(ast.copy_location(counted, call))


class Runner(Program):
    """One answer file, loaded and ready to be called."""

    def __init__(
        self,
        engine: str,
        source: Source,
        helpers: dict[str, Source] | None = None,
        allow: Sequence[str] = (),
        timing: bool = False,
    ) -> None:
        """`helpers` are the learner's own modules, and `allow` adds others."""
        super().__init__({**(helpers or {}), ANSWER: source})
        self.engine, self.reference = engine, import_module(engine)
        self.allowed = [*EVERYDAY, *allow]
        if engine == "vectorized":
            self.allowed += ["numpy", "scipy.special"]
        self.counts_loops = engine == "vectorized" and not timing
        self.turns = None if timing else MAX_TURNS
        self.stand_ins: dict[str, Any] = {}
        self.followed = ""  # the function that the file was traced for
        self.values: list[Any] = []  # the arguments of the last call

    def ask(self, method: str, *args: Any) -> Any:
        """As a sandbox does."""
        return getattr(self, method)(*args)

    def load(self, stand_ins: Sequence[str], followed: str) -> None:
        self.followed = followed
        self.reset(traced=bool(followed))
        self.stand_ins = {f: getattr(self.reference, f) for f in stand_ins}
        self.builtins |= self.counted_loops(import_module("builtins"))
        self.builtins["__objects__"] = self.count_objects
        self.overwritten: dict[str, Any] = {}  # functions, by their names
        names = vars(self.module(ANSWER, main=True))
        for name, function in self.overwritten.items():
            if self.must_put_back(name, names):
                names[name] = function
        self.after_statement(names)

    def must_put_back(self, name: str, names: dict[str, Any]) -> bool:
        """After `cost = cost(...)` or `sum = 0`, the function is needed."""
        now = names.get(name, self.builtins.get(name))
        if name in self.reference.__all__:
            return not is_function(now)
        call = rf"(?<![\w.])(?<!def ){name}\s*\("
        is_called = re.search(call, self.sources[ANSWER].text) is not None
        return is_called and not callable(now)

    def run(
        self, statement: Statement, key: Key, names: dict[str, Any]
    ) -> None:
        """First note each function that this statement will overwrite."""
        for name in statement.binds if key.module == ANSWER else []:
            before = names.get(name, self.builtins.get(name))
            if statement.defines or statement.error:
                self.overwritten.pop(name, None)
            elif is_function(before):
                self.overwritten[name] = before
        if not (self.traced and self.is_unused(statement)):
            super().run(statement, key, names)

    def is_unused(self, statement: Statement) -> bool:
        """Is it another exercise, whose name stands nowhere but in its def?

        A trace leaves those out, because making code record itself is slow.
        """
        name = getattr(statement.tree, "name", "")
        if name == self.followed or name not in self.reference.__all__:
            return False
        use = re.compile(rf"(?<!def )\b{name}\b")
        return not any(use.search(s.text) for s in self.sources.values())

    def transform(self, tree: ast.stmt, source: Source) -> list[ast.stmt]:
        if (
            self.counts_loops
            and not self.traced
            and OBJECTS.search(source.text)
        ):
            tree = ObjectArrays().visit(tree)
        return super().transform(tree, source)

    def count_objects(self, made: Any) -> Any:
        """Each entry in an array of Python objects takes a turn."""
        if getattr(made, "dtype", None) == "O":
            for _ in range(made.size):
                self.builtins["__turn__"]()
        return made

    def after_statement(self, names: dict[str, Any]) -> None:
        names |= self.stand_ins  # at once, so that `g = sigmoid` gets one too

    def own_module(self, name: str, importer: str) -> str | None:
        """A scratch file called math.py does not hide the real module."""
        is_library = within(name, [*EVERYDAY, "numpy", "scipy"])
        return None if is_library else super().own_module(name, importer)

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        """A module that is not allowed costs only the functions that use it."""
        wanted = [f"{name}.{part}" for part in fromlist] or [name]
        # `import scipy` is the way in to scipy.special.
        holds_allowed = any(within(each, [name]) for each in self.allowed)
        is_way_in = holds_allowed and not fromlist
        if is_way_in or all(within(each, self.allowed) for each in wanted):
            if within(name, ["scipy"]) and not find_spec("scipy"):
                return imports.small_scipy(name)
            module = super().library(name, fromlist)
            loops = self.counted_loops(module)
            return module_with(module, **loops) if loops else module
        if name == "pylab" and "numpy" in self.allowed:
            module = imports.pylab(Fake("matplotlib", self.forbid))
            return module_with(module, **self.counted_loops(module))
        if "*" in fromlist and (name == "pylab" or not within(name, SHOWING)):
            raise Stop("import", name)  # which names it sets is not known
        fake = Fake(name, self.forbid)
        parts = [*name.split("."), *fromlist]  # the import itself is no use
        vars(fake).update(dict.fromkeys(parts, fake))
        return fake

    def forbid(self, module: str) -> None:
        """Outside functions, code that only shows something does nothing."""
        if not (self.loading and within(module, SHOWING)):
            raise Stop("import", module)

    def counted_loops(self, module: ModuleType) -> dict[str, Any]:
        """The module's LOOPS, changed so that each of their turns counts."""

        def turning(function: Any) -> Any:
            def one_turn(*args: Any, **options: Any) -> Any:
                self.builtins["__turn__"]()
                return function(*args, **options)

            return one_turn if callable(function) else function

        def counted(loop: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *args, **options: loop(
                *map(turning, args),
                **{key: turning(value) for key, value in options.items()},
            )

        names = LOOPS.get(module.__name__, "") if self.counts_loops else ""
        return {name: counted(getattr(module, name)) for name in names.split()}

    def call_all(self, requests: list[Request]) -> list[Outcome]:
        return until_stopped(map(self.call, requests))

    def call(self, request: Request) -> Outcome:
        self.brief = request.brief
        loaded = tuple(self.stand_ins), self.followed
        wanted = request.stand_ins, request.function if request.traced else ""
        if request.fresh or loaded != wanted or not self.modules:
            self.load(*wanted)
            return replace(self.call_loaded(request), skipped=self.skipped)
        return self.call_loaded(request)

    def call_loaded(self, request: Request) -> Outcome:
        function = request.function
        names = vars(self.modules[ANSWER])
        if not callable(names.get(function)):
            return self.absent(function)
        # `given` stays as it is, to show whether the code changes `values`.
        given = pickle.loads(request.args)
        is_scalar = self.engine == "scalar"
        values = pickle.loads(request.args) if is_scalar else copied(given)
        if request.in_place and self.values:
            values = refill(self.values, values)
        self.recorder.clear(on=not request.brief)
        turns, times = request.turns if self.turns else None, []
        with self.watch(turns, request.by_line) as outcome:
            for _ in range(request.repeat):
                start = perf_counter()
                result = names[function](*values)
                times.append(perf_counter() - start)
            outcome.value = plain(result)  # a generator only runs here
            outcome.seconds = sorted(times)[request.repeat // 2]
        outcome.changed = not equal(values, given)
        self.values = [] if outcome.changed else values
        if outcome.changed and outcome.returned and request.by_line:
            outcome.calls = self.line_that_changes(names[function], given)
        if self.traced and not request.brief:
            outcome.sites = self.recorder.sites
            outcome.trace = self.recorder.trace
        return outcome

    def absent(self, function: str) -> Outcome:
        """Why the file gave no function of this name."""
        star = self.missing.get("*")
        if star and within(star.text, ["scalar", "vectorized"]):
            return star
        return self.missing.get(function, Outcome(error="NotDefined"))

    def line_that_changes(self, function: Any, given: list[Any]) -> list[Call]:
        """The last line that started while the arguments were as given."""
        values = pickle.loads(pickle.dumps(given))
        lines: list[Call] = []

        def look(frame: FrameType, event: str, arg: Any) -> Any:
            if event == "return" and frame.f_back:  # the caller's line goes on
                frame = frame.f_back
            source = self.files.get(frame.f_code.co_filename)
            if source and equal(values, given):
                lines[:] = [Call(source.place(frame.f_lineno))]
                return look
            return None

        before = sys.gettrace()
        with self.watch():
            sys.settrace(look)
            try:
                plain(function(*values))
            finally:
                sys.settrace(before)
        return lines


def is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, Fake)


def until_stopped(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """After one call is stopped, the others could be slow to stop too."""
    found = []
    for outcome in outcomes:
        found.append(outcome)
        if outcome.stop:
            break
    return found


def copied(value: Any) -> Any:
    """For arrays, this is ten times as quick as unpickling them again."""
    if isinstance(value, list):
        return list(map(copied, value))
    return value.copy() if hasattr(value, "copy") else value


def refill(old: Any, new: Any) -> Any:
    """`old`, with the numbers of `new`, which has the same shape."""
    if isinstance(new, int | float):
        return new
    old[:] = list(map(refill, old, new)) if isinstance(new, list) else new
    return old


def equal(value: Any, given: Any) -> bool:
    if hasattr(given, "shape"):
        fits = getattr(value, "shape", None) == given.shape
        return fits and bool((value == given).all())
    try:
        return bool(value == given)
    except ValueError:  # arrays are inside
        return len(value) == len(given) and all(map(equal, value, given))
