"""`check --digits`: choose what can run on the real digits, and run it."""

from itertools import chain

from .. import InputError
from ..files import load
from ..grading.exercises import FUNCTIONS
from ..grading.grader import Grader
from ..messages import say
from ..running.runner import Request
from .folder import Work
from .on_digits import Digits, Fault, OwnEngine, race, train
from .progress import raceable, trainable, unfinished_in


def run(work: Work) -> int:
    with work.grader() as grader:
        names = [f"{e}.{f}" for e in work.rubric.engines for f in FUNCTIONS]
        results = {name: grader.grade(name) for name in names}
    if unfinished := unfinished_in("forward", work.rubric, results):
        raise InputError(say("digits.forward-first", exercise=unfinished[0]))
    racing = raceable(work.rubric, results)
    training = trainable(work.rubric, results)
    if not (racing or training):
        raise InputError(say("digits.nothing-to-run"))
    problem = load()
    digits = Digits(problem.thetas, problem.X, problem.y)

    def own(e):
        g = Grader(
            {e: work.answers[e]}, work.helpers, work.rubric.allow, timing=True
        )
        ours = tuple(
            f for f in FUNCTIONS if results[f"{e}.{f}"].status != "passed"
        )
        return OwnEngine(
            e, work.answers[e].name, lambda f, a: g.call(e, Request(f, a, ours))
        )

    try:
        for text in chain(
            race([*map(own, racing)], digits) if racing else [],
            train(own(training), digits) if training else [],
        ):
            print(text, flush=True)
    except Fault as fault:
        print(fault)
        return 1
    return 0
