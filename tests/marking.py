"""Ways to mark one answer file, for the grader's tests."""

from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.grading.grader import Grader
from forwardprop.grading.marking import Marker
from forwardprop.running.runner import Runner
from forwardprop.running.source import Source


def marker(engine, code, **options):
    """In this process, with no guard."""
    source = (
        code if isinstance(code, Source) else Source(f"my_{engine}.py", code)
    )
    return Marker(engine, Runner(engine, source, **options), source)


def mark(exercise, code):
    engine, function = exercise.split(".")
    return marker(engine, code).mark(function)


def mark_all(engine, code, **options):
    each = marker(engine, code, **options)
    return {function: each.mark(function) for function in FUNCTIONS}


def mark_guarded(engine, code):
    with Grader({engine: Source(f"my_{engine}.py", code)}) as grader:
        return {f: grader.grade(f"{engine}.{f}") for f in FUNCTIONS}


def lost(results):
    """The exercises that did not pass, with their mistakes."""
    return {f: r.mistake for f, r in results.items() if r.status != "passed"}


def edited(code, old, new):
    assert code.count(old) == 1, old
    return code.replace(old, new)
