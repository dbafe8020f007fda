"""Grade answers with each Runner in a child process.

The child gets inputs and returns outputs. The marks are decided out here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any, Self

from ..faults.findings import Result
from ..running.limits import MAX_SECONDS, STOPS
from ..running.outcome import Call, Outcome, Site
from ..running.parent import Child, Lost
from ..running.source import Place, Source
from .marking import Marker

MAX_RESTARTS = 10  # while one file loads


class RemoteRunner:
    """A Runner in a child process. A new child takes over if one is lost."""

    def __init__(
        self,
        engine: str,
        source: Source,
        helpers: Mapping[str, Source] | None = None,
        allow: Sequence[str] = (),
        timing: bool = False,
    ) -> None:
        """For `timing` on real data, it gets more time, and every core."""
        sources = {**(helpers or {}), "": source}
        self.args = engine, {k: astuple(s) for k, s in sources.items()}, allow
        self.libraries = []
        if engine == "vectorized":
            self.libraries.append("numpy")
            if "scipy" in source.text and "special" in source.text:
                self.libraries.append("scipy.special")  # it is slow to load
        self.allow, self.timing = allow, timing
        self.fatal: list[tuple[Place, str]] = []  # statements that lost a child
        self.loaded: tuple[list[str], list[str], bool] | None = None
        self.failure = Outcome(stop="crash")  # why the file could not be loaded
        self.child: Child | None = self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def discard(self) -> None:
        """End a child that may have left nonsense in its pipe."""
        if self.child:
            self.child.end("crash")
        self.close()

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def start(self) -> Child:
        return Child(
            "forwardprop.running.runner:from_json",
            [*self.args, self.fatal],
            self.libraries,
            30 if self.timing else MAX_SECONDS,
            threads=self.timing,
            modules=self.allow,
        )

    def load(
        self, functions: list[str], stand_ins: list[str], traced: bool = False
    ) -> list[Outcome]:
        self.loaded = functions, stand_ins, traced
        for _ in range(MAX_RESTARTS):
            self.child = self.child or self.start()
            try:
                return list(map(checked, self.child.ask("load", *self.loaded)))
            except Lost as lost:
                self.discard()
                self.failure = Outcome(stop=lost.reason)
                if not lost.place:
                    break
                self.fatal.append((lost.place, lost.reason))
        self.loaded = None
        return []

    def call(
        self,
        function: str,
        args: dict[str, Any],
        count: bool = False,
        repeat: int = 1,
    ) -> Outcome:
        if self.loaded and not self.child:
            self.load(*self.loaded)
        if not self.child:
            return self.failure
        try:
            reply = self.child.ask("call", function, args, count, repeat)
            return checked(reply)
        except Lost as lost:
            self.discard()
            return Outcome(stop=lost.reason)


def place_from(data: Any) -> Place:
    file, cell, line, code = data
    if cell:
        cell = int(cell)
    return Place(str(file), cell, int(line), str(code))


def call_from(data: Any) -> Call:
    place, function, variables = data
    numbers = [list(map(float, held)) for held in variables]
    return Call(place_from(place), str(function), numbers)


def checked(data: Any) -> Outcome:
    """An Outcome from JSON. The child is not trusted to have sent one."""
    try:
        outcome = Outcome(**data)
        outcome.calls = [call_from(call) for call in data["calls"]]
        outcome.lines = [(place_from(p), int(n)) for p, n in data["lines"]]
        outcome.sites = [
            Site(place_from(place), str(function), str(variable), bool(entry))
            for place, function, variable, entry in data["sites"]
        ]
        texts = outcome.error, outcome.text, outcome.printed, outcome.lost
        if outcome.stop in ("", *STOPS) and all(type(t) is str for t in texts):
            return outcome
    except (TypeError, ValueError, KeyError):
        pass
    raise Lost("crash", None)


class Grader:
    """Grades one learner's answers. Use it in a `with` block."""

    def __init__(
        self,
        answers: Mapping[str, Source],
        helpers: Mapping[str, Source] | None = None,
        allow: Sequence[str] = (),
    ) -> None:
        """`answers` are by engine, and `helpers` by module name."""
        self.runners = {
            engine: RemoteRunner(engine, source, helpers, allow)
            for engine, source in answers.items()
        }
        self.markers = {
            engine: Marker(engine, runner, answers[engine])
            for engine, runner in self.runners.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for runner in self.runners.values():
            runner.close()

    def grade(self, exercise: str) -> Result:
        engine, function = exercise.split(".")
        if engine not in self.markers:
            return Result(exercise, "not-started")
        return self.markers[engine].mark(function)
