"""Call the functions in an answer file, and say what they did.

The same Runner works in this process, and in the sandbox's child process.
It needs no numpy for my_scalar.py, so that child starts quickly.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from time import perf_counter
from typing import Any, Protocol

from . import imports, statements
from .outcome import Call, Outcome, plain
from .program import Program
from .source import Source
from .statements import Statement


class AnyRunner(Protocol):
    """What the grader needs from a Runner, in this process or in a child."""

    def load(
        self, functions: list[str], stand_ins: list[str], traced: bool = False
    ) -> list[Outcome]: ...

    def call(
        self,
        function: str,
        args: dict[str, Any],
        count: bool = False,
        repeat: int = 1,
    ) -> Outcome: ...


class Runner(Program):
    """The answer file is the module with the empty name."""

    def __init__(
        self,
        engine: str,
        source: Source,
        helpers: dict[str, Source] | None = None,
        allow: Sequence[str] = (),
    ) -> None:
        """`helpers` are the learner's own modules, and `allow` adds others."""
        super().__init__({**(helpers or {}), "": source})
        self.engine, self.allow = engine, allow
        self.reference = import_module(engine)
        self.wanted: set[str] = set()
        self.stand_ins: dict[str, Any] = {}

    def load(
        self, functions: list[str], stand_ins: list[str], traced: bool = False
    ) -> list[Outcome]:
        """Run what `functions` need from the file, and nothing else.

        Right functions take the place of `stand_ins`. The result says why
        each skipped statement was skipped.
        """
        self.reset(traced)
        self.wanted.update(functions)
        self.stand_ins = {f: getattr(self.reference, f) for f in stand_ins}
        self.after_statement(vars(self.module("")))
        return self.skipped

    def choose(self, found: list[Statement]) -> list[Statement]:
        needed = statements.needed(found, self.wanted)
        return [s for s in found if s in needed or s.error]

    def library(self, name: str, fromlist: Sequence[str]) -> Any:
        if imports.allowed(self.engine, self.allow, name, fromlist):
            return super().library(name, fromlist)
        return imports.Forbidden(name, [*name.split("."), *fromlist])

    def after_statement(self, names: dict[str, Any]) -> None:
        names |= self.stand_ins  # at once, so that `g = sigmoid` gets one too

    def call(
        self,
        function: str,
        args: dict[str, Any],
        count: bool = False,
        repeat: int = 1,
    ) -> Outcome:
        """`count` counts the lines, which is slow. The time is a median."""
        names = vars(self.modules[""])
        if function not in names:
            return self.absent(function)
        values, times = self.arguments(args), []
        self.recorder.clear()
        with self.watch(count) as outcome:
            for _ in range(repeat):
                start = perf_counter()
                result = names[function](*values)
                times.append(perf_counter() - start)
            outcome.value = plain(result)  # a generator only runs here
            outcome.seconds = sorted(times)[repeat // 2]
        outcome.changed = not unchanged(values, list(args.values()))
        if outcome.changed and outcome.returned and count:
            values = self.arguments(args)
            place = self.line_that_changes(
                lambda: plain(names[function](*values)),
                lambda: not unchanged(values, list(args.values())),
            )
            outcome.calls = [Call(place)] if place else []
        if self.traced:
            outcome.sites = self.recorder.sites
            outcome.trace = self.recorder.trace
        return outcome

    def absent(self, function: str) -> Outcome:
        """Why the file gave no function of this name."""
        if function in self.missing:
            return self.missing[function]
        star, source = self.missing.get("*"), self.sources[""]
        if star and star.text.split(".")[0] in ("scalar", "vectorized"):
            return star
        for number, line in enumerate(source.lines, start=1):
            if re.match(rf"\s+def {function}\(", line):
                indented = Call(source.place(number))
                return Outcome(error="NotDefined", calls=[indented])
        defined = re.findall(r"^def (\w+)", source.text, re.MULTILINE)
        alike = get_close_matches(function, set(defined) - self.wanted, 1, 0.8)
        return Outcome(error="NotDefined", text="".join(alike))

    def arguments(self, args: dict[str, Any]) -> list[Any]:
        """New copies of the arguments, in the form that the engine takes."""
        if self.engine == "scalar":
            return [copy_of(value) for value in args.values()]
        from numpy import array

        values = dict(args)
        for name, value in args.items():
            if name == "thetas":
                values[name] = [array(theta) for theta in value]
            elif isinstance(value, list):
                values[name] = array(value)
        return list(values.values())


def from_json(
    engine: str, sources: dict[str, Any], allow: list[str], fatal: list[Any]
) -> Runner:
    """A Runner for the sandbox. `fatal` statements ended an earlier child."""
    helpers = {name: Source(*parts) for name, parts in sources.items()}
    runner = Runner(engine, helpers.pop(""), helpers, allow)
    runner.never_run(fatal)
    return runner


def copy_of(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], list):
        return [copy_of(part) for part in value]
    return value.copy()


def unchanged(value: Any, before: Any) -> bool:
    if hasattr(value, "tolist"):
        return value.tolist() == before
    is_list = isinstance(value, list)
    if is_list and value and not isinstance(value[0], float | int):
        return len(value) == len(before) and all(map(unchanged, value, before))
    return value == before
