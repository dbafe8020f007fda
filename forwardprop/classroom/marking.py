"""Run the grader on each student's work.

A mark is given only when nothing is left unexplained: if an exercise lost
marks, and a file or a cell that was not used could hold it, a person must look.
"""

import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.util import find_spec

from ..console import progress
from ..faults.findings import Result
from ..grading.grader import Grader
from ..grading.rubric import engine_in
from ..learner.folder import NOT_HELPERS
from ..messages import render, say
from ..running.outcome import own_faults
from ..running.parent import cancelled, reusing
from ..running.source import Source
from ..running.statements import imported
from . import work
from .marks import Student
from .platforms import attachment_among
from .work import Entry, paths_of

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
        # One engine at a time, so that only one child process holds memory.
        chosen = {e: mark_engine(student, e) for e in student.rubric.engines}
        explain_unused(student, chosen)
        return
    student.doubt("our-fault")


def mark_engine(student: Student, engine: str) -> Entry | None:
    rubric, copies = student.rubric, work.copies_of(engine, student.entries)
    used = copies[0] if copies else None
    helpers = work.helpers_of(used, student.entries) if used else {}
    sources = {engine: used.code} if used else {}
    modules = {name: entry.code for name, entry in helpers.items()}
    names = [name for name in rubric.points if engine_in(name) == engine]
    with Grader(sources, modules, rubric.allow, rubric.points) as grader:
        results = [grader.grade(name) for name in names]
    for result in results:
        record = render.as_json(result) | {"reason": result.reason or None}
        student.exercises[result.exercise] = record
    if not used:
        return None
    for entry in used, *helpers.values():
        student.files[entry.path] = entry.digest
    if len(copies) > 1:
        student.doubt("copies", paths=paths_of(copies), engine=engine)
    elif not used.engine:
        student.doubt("name", path=used.path, engine=engine)
    elif not re.search(rf"(^|/)my_{engine}\.(py|ipynb)$", used.first_path):
        student.note("used", path=used.path, engine=engine)
    causes = {result.reason or result.mistake for result in results}
    if causes <= {"not-defined", "syntax-error"} and not used.functions:
        student.unread.append(engine)
        student.doubt("no-code", path=used.path)
    for result in results:
        if result.exercise in student.lost:
            look_inside(student, result, used, helpers)
    return used


def look_inside(
    student: Student, result: Result, used: Entry, helpers: dict[str, Entry]
) -> None:
    """Is the answer in a cell that was not marked, or in a missing module?"""
    function = result.exercise.partition(".")[2]
    cells = [
        str(number)
        for number, text in sorted(used.code.typed.items())
        if function in text and function in work.begun_in(Source("", text))
    ]
    if result.reason in HIDDEN_WORK:
        student.doubt("hidden", path=used.path, why=result.why)
    elif cells[1:]:
        numbers = ", ".join(cells)
        student.doubt("cells", path=used.path, name=function, cells=numbers)
    if result.mistake == "forbidden-import":
        names = {n for e in (used, *helpers.values()) for n in imported(e.code)}
        own = {name.split(".")[0] for name in (*helpers, "__main__")}
        for module in sorted({n.split(".")[0] for n in names} - own):
            if module not in NOT_HELPERS and not find_spec(module):
                student.doubt("absent", path=used.path, module=module)


def explain_unused(student: Student, chosen: dict[str, Entry | None]) -> None:
    unused, holders = work.unused_among(student.entries, student.files), []
    for engine, used in chosen.items():
        lost = [name for name in student.lost if engine_in(name) == engine]
        own = [e for e in unused for n in lost if work.could_hold(e, n, used)]
        holders += own
        if not used and own:
            student.unread.append(engine)
        elif not used:
            student.note("missing", engine=engine)
    if holders:
        why = " ".join(dict.fromkeys(entry.problem for entry in holders))
        student.doubt("unused", paths=paths_of(holders), why=why)
    if others := [entry for entry in unused if entry not in holders]:
        student.note("unused", paths=paths_of(others))
    if student.lost and work.seem_swapped(student.entries):
        student.doubt("swapped")
