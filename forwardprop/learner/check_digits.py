"""`check --digits`: choose what can run on the real digits, and run it."""

from collections.abc import Iterator
from typing import Any

from threadpoolctl import threadpool_limits

from .. import InputError
from ..console import wrap
from ..files import load
from ..grading.exercises import FUNCTIONS
from ..grading.grader import Grader
from ..grading.questions import listed
from ..messages import say
from ..running.outcome import Outcome
from ..running.runner import Request
from .folder import Work
from .on_digits import Digits, Fault, OwnEngine, race, train
from .progress import Results, raceable, trainable, unfinished_in

REPEATS = 21  # matrices are too quick to be timed by one call


def run(work: Work) -> int:
    rubric = work.rubric
    names = [f"{engine}.{f}" for engine in rubric.engines for f in FUNCTIONS]
    with work.grader() as grader:
        results = {
            name: grader.grade(name) for name in [*names, *rubric.points]
        }
    if unfinished := unfinished_in("forward", rubric, results):
        raise InputError(say("digits.forward-first", exercise=unfinished[0]))
    if not (raceable(rubric, results) or trainable(rubric, results)):
        raise InputError(say("digits.nothing-to-run"))
    try:
        with work.grader(timing=True) as grader:
            for text in report(work, grader, results):
                print(text, flush=True)
    except Fault as fault:
        print(fault)
        return 1
    return 0


def report(work: Work, grader: Grader, results: Results) -> Iterator[str]:
    problem = load()
    assert problem.y is not None
    digits = Digits(problem.thetas, problem.X, problem.y)
    own = {name: own_engine(name, grader, results) for name in work.answers}
    if racing := raceable(work.rubric, results):
        yield from race([own[name] for name in racing], digits)
    if training := trainable(work.rubric, results):
        with threadpool_limits(1):  # on small batches, threads are in the way
            yield from train(own[training], digits)
    elif any(name.endswith("gradients") for name in work.rubric.points):
        yield wrap(say("digits.train-later"))


def own_engine(engine: str, grader: Grader, results: Results) -> OwnEngine:
    """As in the exercises, right functions stand in for unfinished ones."""
    stand_ins = tuple(
        name.split(".")[1]
        for name, result in results.items()
        if name.startswith(engine) and result.status != "passed"
    )

    def call(function: str, args: dict[str, Any]) -> Outcome:
        if engine == "scalar":
            args = {name: listed(value) for name, value in args.items()}
        is_quick = (engine, function) == ("vectorized", "predict")
        repeat = REPEATS if is_quick else 1
        request = Request(function, args, stand_ins, repeat=repeat)
        return grader.call(engine, request)

    return OwnEngine(engine, grader.answers[engine].name, call)
