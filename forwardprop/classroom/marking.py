"""Run the grader on each student's work."""

import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec

from .. import InputError
from ..console import progress
from ..grading.grader import Grader
from ..grading.rubric import Rubric, engine_in
from ..messages import render, say
from ..running.outcome import own_faults
from ..running.parent import cancelled, reusing
from . import review, work
from .marks import Student
from .platforms import attachment_among


def rubric_from(args: Namespace) -> Rubric:
    """An allowed module that is not installed would fail every answer."""
    rubric = Rubric.chosen(args.rubric, args.part)
    for module in extra_modules(rubric):
        if not find_spec(module):
            raise InputError(say("grade.not-installed", module=module))
    return rubric


def extra_modules(rubric: Rubric) -> list[str]:
    """The allowed modules that do not come with Python."""
    names = {name.partition(".")[0] for name in rubric.allow}
    return sorted(names - sys.stdlib_module_names)


def mark_all(students: list[Student], jobs: int) -> None:
    """Threads are enough, as the answers run in child processes."""
    cancelled.clear()
    bar = progress(len(students), say("grade.marking"), say("grade.students"))
    with bar, reusing(), ThreadPoolExecutor(jobs) as pool:
        try:
            for _ in pool.map(mark, students):
                bar.update()
        except BaseException:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def mark(student: Student) -> None:
    student.attachment = attachment_among(e.tag for e in student.entries)
    with own_faults():
        answers = {}
        # One engine at a time, so that only one child process holds memory.
        for engine in student.rubric.engines:
            if found := work.candidates(engine, student.entries):
                answers[engine] = found[0]
                mark_answer(student, found)
        review.look_beside(student, answers)
        return
    student.doubt("our-fault")


def mark_answer(student: Student, found: list[work.Entry]) -> None:
    answer, rubric = found[0], student.rubric
    helpers = work.helpers_of(answer, student.entries)
    used = answer, *helpers.values()
    code = {entry: replace(entry.code, name=entry.name) for entry in used}
    answers = {answer.engine: code[answer]}
    modules = {name: code[entry] for name, entry in helpers.items()}
    with Grader(answers, modules, rubric.allow, rubric.points) as grader:
        for name in rubric.points:
            if engine_in(name) == answer.engine:
                result = grader.grade(name)
                reason = {"reason": result.reason or None}
                student.exercises[name] = render.as_json(result) | reason
    student.files |= {entry.path: entry.digest for entry in used}
    review.look_at_copies(student, answer, [e for e in found if e not in used])
    review.look_inside(student, answer, helpers)
