"""Call a function of the 2011 course with arguments of our own."""

import inspect
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from vectorized import sigmoid

from ..messages import excerpts, say
from ..running.outcome import Outcome
from . import course
from .crashes import crash_with
from .curves import SLOPES_OF_A, SLOPES_OF_Z, activation, wrong_curve
from .events import close, layouts
from .evidence import Doubt, Evidence, Fault, Function, Mark
from .judge import Judge
from .outputs import pairs_all
from .returned import Returned, check_thetas
from .stops import obstacle
from .surroundings import Surroundings
from .tape import Tape

# What a function does, by its name.
SIGMOID = re.compile("sig|g$|d_?sig", re.I)
SLOPE = re.compile("grad|der|prime|d_?sig", re.I)
NETWORK = re.compile("cost|grad|predict|prop|forward", re.I)
TWO_THETAS = re.compile(r"(?i)theta_?1.*theta_?2")
OTHER = re.compile(
    "(?i)check|numeri|train|plot|disp|show|main|init|desc|optim|^fit"
)
# To find the form of one function's arguments: calls, and their calculations.
MAX_CALLS, MAX_WORK = 150, 50_000


class Failure(NamedTuple):
    """A call that stopped. The first three fields say how far it got."""

    is_own: bool  # our arguments are not the cause
    has_sums: bool
    events: int
    stop: Outcome
    causes: list[Mark]  # the lines that made the error's arrays


def call_alone(
    program: Surroundings, function: Function, code: Any
) -> Evidence:
    found = inspect.signature(getattr(code, "pyfunc", code)).parameters.values()
    named = [p for p in found if p.kind == p.POSITIONAL_OR_KEYWORD]
    required = [p.name for p in named if p.default is p.empty]
    if len(required) == 1 and SIGMOID.match(function.name):
        return call_sigmoid(program, function, code, required[0])
    has_weights = course.WEIGHTS & {course.meaning_of(p.name) for p in named}
    may_be_one = has_weights or NETWORK.search(function.name)
    if OTHER.search(function.name) or not may_be_one:
        return Evidence()
    names = getattr(code, "__globals__", {})
    kept = dict(names)
    names |= {name: course.fewer(value) for name, value in kept.items()}
    meanings = course.meanings([p.name for p in named], required)
    evidence = call_network(program, function, code, meanings)
    names |= kept
    return evidence


def call_network(
    program: Surroundings,
    function: Function,
    code: Any,
    meanings: Iterator[dict[str, str]],
) -> Evidence:
    """Try each form of the arguments, until one fits the function."""
    has_size = str(course.EXAMPLES) in program.text
    counts = [course.FEW_EXAMPLES] + [course.EXAMPLES] * has_size
    matrices = bool(re.search(r"\.(as)?mat(rix)?\(", program.text))
    calls = (
        (meant, args)
        for meant in meanings
        for m in counts
        for args in course.arguments(meant, m, matrices)
    )
    evidence, work = Evidence(), 0.0
    failures: list[Failure] = []
    vague: list[Evidence] = []
    for meant, args in islice(calls, MAX_CALLS):
        tape, results = program.new_tape({}, course.FEW_EXAMPLES), []
        tape.room = MAX_WORK
        given = {meant[name]: deepcopy(value) for name, value in args.items()}
        with program.watch() as outcome:
            results.append(code(**args))
        if outcome.places:  # it stopped on one of its lines
            is_own = is_own_crash(outcome, tape, given)
            far = is_own, tape.has_sums, len(tape.events)
            causes = tape.clues.failed.get(outcome.text, [])
            failures.append(Failure(*far, outcome, causes))
        if results and not tape.cuts and (fitting := judged(tape)):
            with (evidence := fitting.evidence).checking():
                check_result(fitting, given, function, results[0])
            is_named = any(finding.mistake for _, finding in evidence.faults)
            if evidence.faults and not is_named and has_table(tape):
                vague.append(evidence)  # a column may fit, where y was flat
            elif is_named or not evidence.doubts:
                weights = dict(zip(given, args.values())).get("weights")
                if isinstance(weights, np.ndarray) and not weights.all():
                    reason = say("diagnose.doubt.zeroes-weights")
                    evidence.doubts.append((function, reason))
                return evidence
        work += tape.work
        is_no_network = results and not tape.has_sums
        if outcome.stop or work > MAX_WORK or is_no_network:
            break
    if vague:
        return vague[0]
    if failures and not evidence.doubts and NETWORK.search(function.name):
        furthest = max(failures, key=lambda failure: failure[:3])
        own = [m.place.code for m in program.marks if m.function == function]
        if furthest.has_sums or TWO_THETAS.search(" ".join(own)):
            return explained(furthest, program, function)
    return evidence


def has_table(tape: Tape) -> bool:
    """Has numpy paired each entry of a flat array with each of a column?"""
    return any(pairs_all(e, e.inputs[0].size) for e in tape.events if e.inputs)


def explained(
    failure: Failure, program: Surroundings, function: Function
) -> Evidence:
    stop, why = failure.stop, obstacle(failure.stop, program)
    if failure.is_own and not why:
        source = program.files[stop.places[-1].file]
        finding = crash_with(stop, failure.causes, source)
        return Evidence(faults=[(function, finding)])
    place = excerpts.where(stop.places[-1])
    reason = why or say("diagnose.stop.call", place=place, text=stop.text)
    return Evidence(doubts=[(function, reason)])


def is_own_crash(stop: Outcome, tape: Tape, given: dict[str, Any]) -> bool:
    """Do right values before a crash show that it takes these arguments?"""
    if stop.error != "ValueError":
        return stop.error == "UnboundLocalError" and tape.has_sums
    if tape.last_pass >= 0:  # then it must have come as far as the targets
        judge = judged(tape)
        return bool(judge and judge.runs[0].targets is not None)
    # If it adds the first 1s itself, it takes the course's thetas as they are.
    X, _, theta, _ = course.course_arrays(course.IN_CALLS).values()
    if np.shape(given.get("X", 0))[1:] != X.shape[1:]:
        return False
    a = sigmoid(theta[:, 0] + X[: len(given["X"])] @ theta[:, 1:].T)
    made = (x for e in tape.events for x in layouts(e.result, a))
    is_product = "align" in stop.text or "matmul" in stop.text
    return is_product and any(close(x, a) for x in made)


def judged(tape: Tape) -> Judge | None:
    """None, if the function wants its arguments in another form."""
    judge = Judge(tape, course=True)
    if not judge.runs or len(judge.runs[0].layers) != 2:
        return None
    mistakes = [finding.mistake for _, finding in judge.judge().faults]
    targets = [run.targets for run in judge.runs if run.targets is not None]
    one_hot = all(np.all(t.sum(axis=1) == 1) and t.max() == 1 for t in targets)
    has_other_labels = any("label" in (mistake or "") for mistake in mistakes)
    return judge if one_hot and not has_other_labels else None


def check_result(
    judge: Judge, given: dict[str, Any], function: Function, result: Any
) -> None:
    """Right results outweigh any step on the way that was misread."""
    evidence = judge.evidence
    is_named = any(finding.mistake for _, finding in evidence.faults)
    if is_named or not all(judge.is_sound(r[0]) for r in judge.kinds.values()):
        return
    if np.all(judge.runs[0].layers[0].a[:, -1] != 1):  # the 1 may come last
        check_thetas(judge.runs[0], course.IN_CALLS)
    returned = Returned(judge, given)
    try:
        jobs = returned.jobs(result)
    except Doubt:
        evidence.checked.discard(function)
        evidence.is_firm = returned.is_followed
        raise
    if returned.is_followed and not jobs:
        evidence.checked.discard(function)
        evidence.doubts.append((function, say("diagnose.doubt.result")))
    elif returned.is_followed or jobs & {"cost", "gradients"}:
        evidence.faults, evidence.doubts, evidence.unsure = [], [], set()
        evidence.checked.add(function)
        for job in sorted(jobs):
            evidence.remark(function, f"job.{job}")


def call_sigmoid(
    program: Surroundings, function: Function, code: Any, parameter: str
) -> Evidence:
    """It may also be the sigmoid's slope."""
    z, a = np.random.default_rng(0).uniform(-3, 3, (4, 4)), np.zeros(0)
    tape, evidence = program.new_tape({}, 1), Evidence()
    with program.watch():
        a = np.array(code(z.copy()), float)
    if a.shape != z.shape:
        return evidence
    slopes = SLOPES_OF_Z["sigmoid"](z), SLOPES_OF_A["sigmoid"](z)
    is_curve = not SLOPE.search(function.name)
    is_slope = any(close(a, slope) for slope in slopes)
    with evidence.checking():
        if parameter.lower() == "z" and close(a, slopes[1]):
            evidence.doubts.append((function, say("diagnose.doubt.slope")))
        elif is_slope or is_curve and activation(z, a):
            evidence.checked.add(function)
        elif is_curve and (mistake := wrong_curve(z, a)):
            raise Fault("activation", None, mistake, tape.events[::-1])
        elif "sigmoid" in function.name.lower() and tape.events:
            raise Doubt("curve", tape.events[-1].maker)
    return evidence
