"""Ways to mark one answer file, for the grader's tests."""

from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.grading.grader import Grader
from forwardprop.running.runner import Runner
from forwardprop.running.source import Source


def grader_here(engine, code, **options):
    """In this process, with no guard."""
    source = (
        code if isinstance(code, Source) else Source(f"my_{engine}.py", code)
    )
    return Grader({engine: source}, make_runner=Runner, **options)


def mark(exercise, code, **options):
    return grader_here(exercise.split(".")[0], code, **options).grade(exercise)


def status_of(exercise, code):
    """With no findings, whose search takes most of the time."""
    grader = grader_here(exercise.split(".")[0], code)
    grader.findings = lambda *_: []
    return grader.grade(exercise).status


def mark_all(engine, code, **options):
    grader = grader_here(engine, code, **options)
    return {f: grader.grade(f"{engine}.{f}") for f in FUNCTIONS}


def mark_guarded(engine, code):
    with Grader({engine: Source(f"my_{engine}.py", code)}) as grader:
        return {f: grader.grade(f"{engine}.{f}") for f in FUNCTIONS}


def lost(results):
    """The exercises that did not pass, with their mistakes."""
    return {f: r.mistake for f, r in results.items() if r.status != "passed"}


def edited(code, old, new):
    assert code.count(old) == 1, old
    return code.replace(old, new)
