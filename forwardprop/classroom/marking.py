"""Run the grader on each student's work.

A mark is given only when nothing is left unexplained: if an exercise lost
marks, and a file or a cell that was not used could hold it, a person must look.
"""

import hashlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.util import find_spec

from ..console import progress
from ..faults.findings import Result
from ..grading.exercises import FUNCTIONS
from ..grading.grader import Grader
from ..grading.rubric import engine_in
from ..learner.folder import NOT_HELPERS
from ..messages import render, say
from ..running.outcome import own_faults
from ..running.parent import cancelled, reusing
from ..running.statements import definitions
from .answers import Answers
from .entries import Entry, paths_of
from .marks import Student
from .platforms import attachment_among

HIDDEN_WORK = "stub-below", "text-cell"  # the grader's reasons that say so


def mark_all(students: list[Student], jobs: int) -> None:
    """Threads are enough, as the answers run in child processes."""
    cancelled.clear()
    bar = progress(len(students), say("grade.marking"), say("grade.students"))
    with bar, reusing(), ThreadPoolExecutor(jobs) as pool:
        try:
            for future in as_completed(pool.submit(mark, s) for s in students):
                future.result()
                bar.update()
        except BaseException:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def mark(student: Student) -> None:
    student.attachment = attachment_among(e.tag for e in student.entries)
    with own_faults():
        answers = Answers(student)
        for engine in student.rubric.engines:  # so only one child holds memory
            mark_engine(student, answers, engine)
        explain_unused(student, answers)
        student.entries = []  # a large class's files need not stay in memory
        return
    student.doubt("our-fault")


def mark_engine(student: Student, answers: Answers, engine: str) -> None:
    rubric, used = student.rubric, answers.chosen.get(engine)
    sources = {engine: used.code} if used else {}
    helpers = {name: entry.code for name, entry in answers.helpers.items()}
    names = [name for name in rubric.points if engine_in(name) == engine]
    with Grader(sources, helpers, rubric.allow, rubric.points) as grader:
        results = [grader.grade(name) for name in names]
    for result in results:
        record = render.as_json(result) | {"reason": result.reason or None}
        student.exercises[result.exercise] = record
    if not used:
        return
    for entry in used, *answers.helpers.values():
        student.files[entry.path] = hashlib.sha256(entry.content).hexdigest()
    ran = any(r.mistake != "syntax-error" for r in results if not r.reason)
    if not (ran or any(d.name in FUNCTIONS for d in definitions(used.code))):
        student.unread.append(engine)
        student.doubt("no-code", path=used.path)
    for result in results:
        if result.exercise in student.lost:
            look_inside(student, result, used)
    if any(result.mistake == "forbidden-import" for result in results):
        files = used, *answers.helpers.values()
        needed = {name.split(".")[0] for file in files for name in file.imports}
        needed -= {name.split(".")[0] for name in (*helpers, "__main__")}
        for module in sorted(needed - NOT_HELPERS):
            if not find_spec(module):
                student.doubt("absent", path=used.path, module=module)


def look_inside(student: Student, result: Result, used: Entry) -> None:
    """Is the exercise's answer in a part of the file that was not marked?"""
    function = result.exercise.partition(".")[2]
    if result.reason in HIDDEN_WORK:
        student.doubt("hidden", path=used.path, why=result.why)
    elif len(cells := used.cells_with(function)) > 1:
        numbers = ", ".join(map(str, cells))
        student.doubt("cells", path=used.path, name=function, cells=numbers)


def explain_unused(student: Student, answers: Answers) -> None:
    unused, holders, lost = answers.unused(), [], student.lost
    for entry in *unused, *answers.chosen.values():
        held = [name for name in lost if answers.could_hold(entry, name)]
        engines = {*map(engine_in, held)} - {*answers.chosen, *student.unread}
        student.unread += sorted(engines)
        if held and entry.problem:
            student.doubt("unread", path=entry.path, why=entry.problem)
        elif held:
            holders.append(entry)
    if holders:
        student.doubt("unused", paths=paths_of(holders))
    if others := [entry for entry in unused if entry not in holders]:
        student.notes.append(say("feedback.unused", paths=paths_of(others)))
    for engine in student.rubric.engines:
        if engine not in (*answers.chosen, *student.unread):
            student.notes.append(say("feedback.missing", engine=engine))
