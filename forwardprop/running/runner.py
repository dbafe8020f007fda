"""Call the functions in an answer file, under the exercises' rules.

The same Runner works in this process and in a sandbox. It needs no numpy for
my_scalar.py, so that sandbox starts quickly.
"""

import ast
import builtins
import pickle
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec
from time import perf_counter
from types import CodeType
from typing import Any, NamedTuple
from warnings import catch_warnings

from . import imports
from .imports import EVERYDAY, PLOTTING, Fake, module_with, within
from .limits import MAX_TURNS, Stop, add_turns
from .loops import each_line, visible_loops
from .outcome import Call, Outcome, plain
from .program import LAZY_HINTS, Program
from .source import Source

ANSWER = "__main__"  # it is run as a script, as its author runs it
SHOWING = [*PLOTTING, "IPython", "forwardprop"]
CALLED = re.compile(r"(?<![\w.])(?<!def )(\w+) *\(")


class Request(NamedTuple):
    """One call. The file is loaded again only if that is needed."""

    function: str
    args: bytes  # a pickled list, so that every call can have its own copy
    stand_ins: tuple[str, ...] = ()  # right functions take the place of these
    traced: bool = False
    fresh: bool = False  # load again, so that nothing is remembered
    in_place: bool = False  # put the numbers into the last call's arguments
    turns: int = MAX_TURNS
    by_line: bool = False  # count the work that each line does
    brief: bool = False  # do not study a crash, or a change to the arguments
    edits: Sequence[tuple[str, str]] = ()  # a file, and a new definition
    repeat: int = 1  # the time is the median of this many calls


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
        self.reference = import_module(engine)
        self.allowed = [*EVERYDAY, *allow]
        if engine == "vectorized":
            self.allowed += ["numpy", "scipy.special"]
        self.shows_loops = engine == "vectorized" and not timing
        self.turns = None if timing else MAX_TURNS
        self.called = {*self.reference.__all__, *CALLED.findall(source.text)}
        self.loaded: object = None  # how the file was loaded last
        self.values: list[Any] = []  # the arguments of the last call
        self.place = cache(lambda file, line: self.files[file].place(line))

    def ask(self, method: str, *args: Any) -> Any:
        """As a sandbox does."""
        return getattr(self, method)(*args)

    def load(self, stand_ins: Sequence[str], traced: bool) -> None:
        self.reset(traced)
        self.loaded = stand_ins, traced
        self.stand_ins = {name: self.stand_in(name) for name in stand_ins}
        self.replaced: dict[str, Any] = {}  # the learner's own ones
        self.builtins |= visible_loops(builtins) if self.shows_loops else {}
        # The last function that each name has held.
        self.functions = dict(self.builtins)
        names = vars(self.module(ANSWER, main=True))
        # After `cost = cost(...)` or `sum = 0`, the function is still needed.
        for name in self.called & self.functions.keys() & names.keys():
            if name in self.reference.__all__ or not callable(names[name]):
                names[name] = self.functions[name]

    def stand_in(self, name: str) -> Any:
        """An np.matrix stays one, unless the learner's own gives an array."""
        right = getattr(self.reference, name)

        @wraps(right)
        def call(*args: Any, **options: Any) -> Any:
            result = right(*args, **options)
            kinds = [type(x) for x in args if type(x).__name__ == "matrix"]
            if not kinds or getattr(result, "ndim", 0) != 2:
                return result
            with suppress(Exception):
                own = self.replaced[name](*deepcopy(args))
                kinds = [type(own)] if type(own) is type(result) else kinds
            return result.view(kinds[0])

        return call if "numpy" in self.allowed else right

    def after_statement(self, names: dict[str, Any]) -> None:
        for name in self.stand_ins.keys() & names.keys():
            if names[name] is not self.stand_ins[name]:
                self.replaced[name] = names[name]
        names |= self.stand_ins  # at once, so that `g = sigmoid` gets one too
        for name in self.called if names.get("__name__") == ANSWER else []:
            value = names.get(name)
            if callable(value) and not isinstance(value, Fake):
                self.functions[name] = value

    def own_modules(self, importer: str) -> dict[str, str]:
        """A scratch file called math.py does not hide the real module."""
        libraries = [*EVERYDAY, "numpy", "scipy"]
        return {n: n for n in self.sources if not within(n, libraries)}

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        """A module that is not allowed costs only the functions that use it."""
        wanted = [f"{name}.{part}" for part in fromlist] or [name]
        # `import scipy` is the way in to scipy.special.
        way_in = not fromlist and any(within(m, [name]) for m in self.allowed)
        if name == "pylab" and "numpy" in self.allowed:
            module = imports.pylab(Fake("matplotlib", self.forbid))
        elif not (way_in or all(within(m, self.allowed) for m in wanted)):
            only_shows = within(name, SHOWING) and name != "pylab"
            if "*" in fromlist and not only_shows:
                raise Stop("import", name)  # which names it sets is not known
            return self.fake(name, fromlist)
        elif within(name, ["scipy"]) and not find_spec("scipy"):
            module = imports.small_scipy(name)
        else:
            module = super().library(name, fromlist)
        loops = visible_loops(module) if self.shows_loops else {}
        return module_with(module, **loops) if loops else module

    def fake(self, name: str, fromlist: Sequence[str]) -> Fake:
        """After `import scipy.io`, scipy is fake, but not scipy.special."""
        package = name if fromlist else name.split(".")[0]
        fake = Fake(package, self.forbid, [*name.split("."), *fromlist])
        for home, _, part in (
            module.rpartition(".") for module in self.allowed
        ):
            if home == package and any(
                part in s.text for s in self.files.values()
            ):
                vars(fake)[part] = self.library(f"{home}.{part}", [part])
        return fake

    def forbid(self, module: str) -> None:
        """Outside functions, code that only shows something does nothing."""
        harmless = SHOWING if self.loading else ["IPython"]  # it is like print
        if not within(module, harmless):
            raise Stop("import", module)

    def call_all(self, requests: list[Request]) -> list[Outcome]:
        return until_stopped(map(self.call, requests))

    def call(self, request: Request) -> Outcome:
        self.brief, skipped = request.brief, []
        if request.fresh or self.loaded != (request.stand_ins, request.traced):
            self.load(request.stand_ins, request.traced)
            skipped = self.skipped
        function = vars(self.modules[ANSWER]).get(request.function)
        if not callable(function):
            return replace(self.absent(request.function), skipped=skipped)
        if request.edits:
            return self.try_edits(request)
        outcome = self.observe(function, request)
        outcome.skipped = skipped
        return outcome

    def observe(self, function: Any, request: Request) -> Outcome:
        """Call the function, and note what it does."""
        # `given` stays as it is, to show whether the code changes `values`.
        given, values = pickle.loads(request.args), pickle.loads(request.args)
        if request.in_place and self.values:
            values = refill(self.values, values)
        times, lines = [], []

        def look(frame: Any) -> None:
            """Work inside `eval` or `map` belongs to the line that uses it."""
            while frame and frame.f_code.co_filename not in self.files:
                frame = frame.f_back
            if frame and (request.brief or equal(values, given)):
                file, line = frame.f_code.co_filename, frame.f_lineno or 1
                lines.append(self.place(file, line))

        self.recorder.on = not request.brief
        with (
            self.watch(self.turns and request.turns) as outcome,
            each_line(look) if request.by_line else nullcontext(),
        ):
            for _ in range(request.repeat):
                start = perf_counter()
                result = function(*values)
                times.append(perf_counter() - start)
            outcome.value = plain(result)  # a generator only runs here
            outcome.seconds = sorted(times)[request.repeat // 2]
        outcome.trace = self.recorder.stop()
        outcome.turns = dict(Counter(lines))
        outcome.changed = not equal(values, given)
        self.values = [] if outcome.changed else values
        if outcome.changed and outcome.returned and not request.brief:
            # The last line that saw the arguments as given has changed them.
            outcome.calls = [Call(place) for place in lines[-1:]]
        return outcome

    def try_edits(self, request: Request) -> Outcome:
        """The value is a list, with the result or None for each edit.

        Hundreds are tried, so nothing is loaded again. Each line is a turn.
        """
        loaded = map(vars, self.modules.values())
        files = {names.get("__file__"): names for names in loaded}
        answer, given = vars(self.modules[ANSWER]), pickle.loads(request.args)

        def result_with(names: dict[str, Any], code: Any) -> Any:
            values = pickle.loads(request.args)
            with self.limit(request.turns) as stops, suppress(BaseException):
                exec(code, names)
                with each_line(lambda frame: self.builtins["__turn__"]()):
                    result = plain(answer[request.function](*values))
                return result if equal(values, given) and not stops else None

        edits = [(files[file], compiled(text)) for file, text in request.edits]
        with self.watch(None) as outcome:
            outcome.value = []
            for names, code in edits:
                before = dict(names)
                names["print"] = lambda *values, **options: None
                outcome.value.append(code and result_with(names, code))
                names.clear()
                names.update(before)
        return outcome

    def absent(self, function: str) -> Outcome:
        """Why the file gave no function of this name."""
        star = self.missing.get("*")
        if star and within(star.text, ["scalar", "vectorized"]):
            return star
        return self.missing.get(function, Outcome(error="NotDefined"))


def compiled(definition: str) -> CodeType | None:
    """Call it outside `watch`: on a syntax error, Python opens the file."""
    with suppress(SyntaxError), catch_warnings(action="ignore"):
        code: str | ast.Module = definition
        if "while" in definition:  # it can catch a Stop, or run no line
            add_turns(code := ast.parse(definition))
        return compile(code, "<edited>", "exec", LAZY_HINTS)
    return None


def until_stopped(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """After one call is stopped, the others could be slow to stop too."""
    found = []
    for outcome in outcomes:
        found.append(outcome)
        if outcome.stop:
            break
    return found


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
