"""What runs inside the page: the kit's own grader, with JSON in and out."""

import gc
import json
import math
import pickle
import signal
from functools import lru_cache
from typing import Any

from page import announce, lost  # from worker.js

from .. import GARBAGE, ROOT
from ..faults.findings import Result
from ..grading.exercises import exercises
from ..grading.grader import Grader
from ..learner.on_digits import OwnEngine, WrongResult, lap
from ..learner.progress import Progress
from ..messages import render
from ..running import guard
from ..running.limits import Stop
from ..running.outcome import Lost, Outcome
from ..running.runner import Request, Runner
from ..running.source import read

RUBRIC, THETAS, X, Y = pickle.loads((ROOT / "work.pickle").read_bytes())
MATH = dict(vars(math))
gc.set_threshold(GARBAGE)
guard.install(["/lib"])  # Python and numpy are there


def on_alarm(*signal_and_frame: object) -> None:
    if Stop.listeners:  # the learner's code is running
        raise Stop("time")


signal.signal(signal.SIGINT, on_alarm)  # worker.js sends it


class PageRunner(Runner):
    """It names each task, and skips one that the page had to stop before."""

    def run(self, statement: Any, key: Any, names: dict[str, Any]) -> None:
        if reason := lost(str(key)):
            self.fatal[key] = reason
        announce(str(key))
        super().run(statement, key, names)
        announce(self.task)

    def call(self, request: Request) -> Outcome:
        size = request.turns, len(request.args)
        self.task = str([request.function, request.stand_ins, size])
        if reason := lost(self.task):
            raise Lost(reason)
        announce(self.task)
        return super().call(request)


@lru_cache(maxsize=2)
def grader_of(engine: str, text: str, timing: bool = False) -> Grader:
    vars(math).update(MATH)  # in case an earlier answer set math.e, say
    answers = {engine: read(f"my_{engine}.py", text.encode(errors="replace"))}
    return Grader(answers, {}, RUBRIC.allow, RUBRIC.points, PageRunner, timing)


def results_of(passed: list[str]) -> dict[str, Result]:
    names = [*exercises(), *RUBRIC.points]
    return {n: Result(n, "passed" if n in passed else "failed") for n in names}


def check(exercise: str, text: str, passed: list[str]) -> str:
    result = grader_of(exercise.split(".")[0], text).grade(exercise)
    progress = Progress(RUBRIC, results_of(passed) | {exercise: result})
    reply = render.as_json(result) | {"printed": result.printed}
    reply |= {"score": progress.score(), "raceable": progress.ready("predict")}
    return json.dumps(reply)


def printed_outside(engine: str, text: str) -> str:
    """What the lines outside the functions print, with no stand-ins."""
    runner = grader_of(engine, text).start(engine)
    runner.call(Request("", b""))  # with no function, it only loads the file
    return json.dumps(runner.printed)


def race(engine: str, text: str, passed: list[str]) -> str:
    grader = grader_of(engine, text, timing=True)
    own = OwnEngine(engine, grader, Progress(RUBRIC, results_of(passed)))
    try:
        p, share, seconds = lap(own, (THETAS, X, Y))
    except WrongResult as fault:
        return json.dumps({"fault": str(fault)})
    shown = list(zip(X.tolist(), Y.tolist(), p.tolist()))[3::17]  # of each kind
    return json.dumps({"accuracy": share, "seconds": seconds, "shown": shown})
