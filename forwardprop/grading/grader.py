"""Grade one learner's answers.

The code runs in a child process, which gets inputs and returns outputs. The
marks are decided out here.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from ..faults.findings import Result
from ..messages import say
from ..running.imports import within
from ..running.limits import MAX_SECONDS
from ..running.outcome import Lost, Outcome
from ..running.runner import Request, Runner, until_stopped
from ..running.source import Source
from ..running.statements import imported

TIMING_SECONDS = 30
# The slowest parts of numpy that only `from numpy import *` loads.
STAR_LOADS = "numpy.testing", "numpy.f2py", "numpy.ma", "numpy.random"


class Grader:
    """Use it in a `with` block."""

    def __init__(
        self,
        answers: Mapping[str, Source],
        helpers: Mapping[str, Source] | None = None,
        allow: Sequence[str] = (),
        points: Mapping[str, float] | None = None,
        make_runner: Callable[..., Runner] | None = None,
        timing: bool = False,
    ) -> None:
        """`answers` are by engine, and `helpers` by module name.

        With `make_runner`, the code runs in this process. For `timing` on real
        data, turns are not counted, and it gets more time and every core.
        """
        self.answers, self.helpers = answers, dict(helpers or {})
        self.allow, self.points, self.timing = allow, points or {}, timing
        self.make_runner = make_runner
        self.runners = {engine: self.start(engine) for engine in answers}
        self.markers: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for runner in [] if self.make_runner else self.runners.values():
            runner.close()

    def start(self, engine: str) -> Any:
        """A Runner, or a Sandbox that holds one."""
        source = self.answers[engine]
        args = engine, source, self.helpers, self.allow, self.timing
        if self.make_runner:
            return self.make_runner(*args)
        from ..running.parent import Sandbox  # a browser has no processes

        return Sandbox(
            "forwardprop.running.runner:Runner",
            args,
            [engine, *self.slow_imports(engine)],
            TIMING_SECONDS if self.timing else MAX_SECONDS,
            threads=self.timing,
            modules=self.allow,
        )

    def slow_imports(self, engine: str) -> list[str]:
        """Libraries that load before the limits, and once for a whole class."""
        sources = [self.answers[engine], *self.helpers.values()]
        used = set().union(*map(imported, sources))
        slow = list(self.allow)
        if engine == "vectorized":
            slow.append("scipy.special")
            if any("from numpy import *" in each.text for each in sources):
                used.update(STAR_LOADS)
                slow += STAR_LOADS
        return [m for m in slow if any(within(name, [m]) for name in used)]

    def call(self, engine: str, request: Request) -> Outcome:
        return self.call_all(engine, [request])[0]

    def call_all(self, engine: str, requests: list[Request]) -> list[Outcome]:
        """The outcomes, up to the first call that is stopped."""
        try:
            return self.runners[engine].ask("call_all", requests)
        except Lost as lost:
            if len(requests) == 1:
                return [Outcome(stop=lost.reason)]
        # The limits are for one call, so now each is tried alone.
        return until_stopped(self.call(engine, each) for each in requests)

    def grade(self, exercise: str) -> Result:
        from .marking import Marker  # numpy loads while the children start

        engine, function = exercise.split(".")
        if engine not in self.answers:
            why = say("unstarted.no-file", engine=engine)
            return Result(exercise, "not-started", reason="no-file", why=why)
        if engine not in self.markers:
            call_all = partial(self.call_all, engine)
            source = self.answers[engine]
            self.markers[engine] = Marker(engine, call_all, source, self.points)
        return self.markers[engine].mark(function)
