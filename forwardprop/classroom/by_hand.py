"""The marks that an instructor sets by hand, in a table like this one:

student,exercise,mark,reason
4711,,8,I ran the work in the .rar file.
"""

import math
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from .. import InputError
from ..grading.rubric import Rubric, tidy
from ..messages import say
from .gradebook import Person
from .marks import HandMark, Register, Student
from .tables import UNREADABLE, as_id, as_text, letters, one_line, readings_of

HEADER = ["student", "exercise", "mark", "reason"]
AUTO = "auto"  # as a mark, it takes back one that was set before


def read(path: Path) -> list[dict[str, str]]:
    """The rows that are filled in."""
    for table in readings_of(path):
        places = {name: table.column(name) for name in HEADER}
        if None not in (places["student"], places["mark"], places["reason"]):
            break
    else:
        raise InputError(say("grade.hand.header", path=path))
    rows, last = [], max(n for n, cell in enumerate(table.header) if cell)
    for cells in table.rows:
        if UNREADABLE in "".join(cells):
            raise InputError(say("grade.encoding", path=path))
        # A last cell that was typed without quotes may have commas in it.
        cells[last] = ", ".join(filter(None, cells[last:]))
        row = {h: "" if n is None else cells[n] for h, n in places.items()}
        rows.append(row)
    return [row for row in rows if row["mark"] or row["reason"]]


def points_in(mark: str, most: float) -> float:
    """7.5, 7,5 or 75%. Anything else is NaN, and so is the unclear 1,000."""
    mark = unicodedata.normalize("NFKC", mark)  # as typed in Chinese
    mark = re.sub(r",(?=\d\d?(\D|$))", ".", mark)
    try:
        if mark.endswith("%"):
            return most * (float(mark[:-1]) / 100)
        return float(mark)
    except ValueError:
        return math.nan


def hand_mark(row: dict[str, str], rubric: Rubric) -> HandMark:
    names = {letters(name): name for name in rubric.points}
    exercise = names.get(letters(row["exercise"]).replace("ised", "ized"))
    if row["exercise"] and not exercise:
        choices = ", ".join(rubric.points)
        raise InputError(say("grade.hand.exercise", choices=choices, **row))
    if row["mark"].lower() == AUTO:
        return HandMark(exercise, 0, "")
    most = tidy(rubric.points[exercise]) if exercise else rubric.max_score
    points = points_in(row["mark"], most)
    if not 0 <= points <= most:
        raise InputError(say("grade.hand.mark", most=most, **row))
    # With no quotes around 7,5, the reason seems to start with 5.
    if not row["reason"] or re.match(r"\d+%?(,|$)", row["reason"]):
        raise InputError(say("grade.hand.reason", **row))
    return HandMark(exercise, tidy(points), one_line(row["reason"]))


def names_in(register: Register) -> dict[str, list[Student]]:
    """Whom an instructor could mean by each name, id, login or path.

    Each is there as its letters, and also exactly, in quotes, which tells
    li_wei from liwei.
    """
    called = defaultdict(list)
    for student in register.students + register.absent:
        names = [student.title, student.owner.name, student.owner.id]
        names += student.files
        cell, *others = register.cells_of(student.owner)
        if isinstance(cell, Person) and not others:
            names += cell.id, cell.name, cell.login
        exact = {repr(name) for name in names if name}
        for name in exact | {letters(name) for name in names if name}:
            called[name].append(student)
    return called


def form_for(register: Register) -> list[list[str]]:
    """A row to fill in for each review. A namesake is named by a file."""
    called, rows = names_in(register), []
    for student in register.students:
        names = [student.title, *student.files]
        unique = [name for name in names if len(called[repr(name)]) == 1]
        if student.review:
            rows.append([as_text((unique or names)[0]), "", "", ""])
    return rows


def apply(path: Path, register: Register) -> None:
    called = names_in(register)
    seen: dict[tuple[Student, str | None], HandMark] = {}
    for row in read(path):
        hand = hand_mark(row, register.rubric)
        name = as_id(row["student"])
        found = called[repr(name)] or called[letters(name)]
        if len({student.owner.id or student for student in found}) != 1:
            key = "grade.hand.several" if found else "grade.hand.nobody"
            choices = "; ".join(student.title for student in found)
            raise InputError(say(key, choices=choices, **row))
        for student in found:
            if seen.setdefault((student, hand.exercise), hand) != hand:
                raise InputError(say("grade.hand.twice", **row))
            if row["mark"].lower() == AUTO:
                student.by_hand.pop(hand.exercise, None)
            elif student.by_hand.get(hand.exercise) != hand:
                student.by_hand[hand.exercise], student.just_set = hand, True
    for student in dict.fromkeys(student for student, _ in seen):
        if None in student.by_hand and len(student.by_hand) > 1:
            raise InputError(say("grade.hand.both", student=student.title))
        if not student.by_hand:
            student.settled = []  # so the review is open again
        if not student.has_work:  # only a mark by hand gives them a row
            register.move(student, is_absent=not student.by_hand)
