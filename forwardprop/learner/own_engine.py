"""Call a learner's functions on real data, and explain it if they fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..console import wrap
from ..grading.exercises import FUNCTIONS, listed
from ..grading.grader import RemoteRunner
from ..messages import render, say
from ..messages.report import Results
from ..running.limits import STOPS
from ..running.outcome import Outcome
from .folder import Work


class Fault(Exception):
    """The learner's code passed its exercise, but fails on the real digits."""


@dataclass
class OwnEngine:
    """One of the learner's answer files, ready to be called."""

    name: str
    file: str
    runner: RemoteRunner

    def call(self, function: str, repeat: int = 1, **args: Any) -> Outcome:
        args = {name: listed(value) for name, value in args.items()}
        outcome = self.runner.call(function, args, repeat=repeat)
        if outcome.returned:
            return outcome
        why = say(f"mistake.{STOPS.get(outcome.stop, 'exception')}")
        lines = [str(self.fault("stopped", function=function, why=why))]
        lines += render.call_lines(outcome.places)
        if outcome.error:
            error = f"{outcome.error}: {outcome.text}"
            lines.append(wrap(error, indent="  "))
        elif outcome.stop != "time":  # its sentence has the exercises' limit
            lines.append(wrap(render.cause(outcome)))
        raise Fault("\n".join(lines))

    def fault(self, key: str, **values: object) -> Fault:
        return Fault(wrap(say(f"digits.{key}", file=self.file, **values)))


@contextmanager
def own_engine(
    name: str, work: Work, results: Results, timing: bool = False
) -> Iterator[OwnEngine]:
    """As in the exercises, right functions stand in for unfinished ones."""
    source, allow = work.answers[name], work.rubric.allow
    stand_ins = [
        f for f in FUNCTIONS if results[f"{name}.{f}"].status != "passed"
    ]
    with RemoteRunner(name, source, work.helpers, allow, timing) as runner:
        runner.load(FUNCTIONS, stand_ins)
        yield OwnEngine(name, source.name, runner)
