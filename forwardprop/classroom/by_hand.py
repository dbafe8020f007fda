"""The marks that an instructor sets by hand, in a table like this one:

student,exercise,mark,reason
4711,,8,I ran the work in the .rar file.
"""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from .. import InputError
from ..grading.rubric import Rubric, tidy
from ..messages import say
from .gradebook import Person
from .marks import HandMark, Register, Student
from .tables import UNREADABLE, as_id, letters, one_line, readings_of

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
    rows, size = [], max(n for n, cell in enumerate(table.header, 1) if cell)
    for cells in table.rows:
        if UNREADABLE in "".join(cells):
            raise InputError(say("grade.encoding", path=path))
        # A last cell that was typed without quotes may have commas in it.
        cells[size - 1] = ", ".join(filter(None, cells[size - 1 :]))
        rows.append(
            {h: "" if n is None else cells[n] for h, n in places.items()}
        )
    return [row for row in rows if row["mark"] or row["reason"]]


def hand_mark(row: dict[str, str], rubric: Rubric) -> HandMark:
    names = {letters(name): name for name in rubric.points}
    exercise = names.get(letters(row["exercise"]).replace("ised", "ized"))
    if row["exercise"] and not exercise:
        choices = ", ".join(rubric.points)
        raise InputError(say("grade.hand.exercise", choices=choices, **row))
    if row["mark"].lower() == AUTO:
        return HandMark(exercise, 0, "")
    most = tidy(rubric.points[exercise]) if exercise else rubric.max_score
    mark = unicodedata.normalize("NFKC", row["mark"])  # as typed in Chinese
    match = re.fullmatch(r"(\d*\.?\d+|\d+,\d\d?) ?(%?)", mark)
    points = float(match[1].replace(",", ".")) if match else 0
    if match and match[2]:
        points = most * (points / 100)
    if not match or points > most:
        raise InputError(say("grade.hand.mark", most=most, **row))
    if re.match(r"$|\d+%?(,|$)", row["reason"]):  # 7,5 without quotes
        raise InputError(say("grade.hand.reason", **row))
    return HandMark(exercise, tidy(points), one_line(row["reason"]))


def names_in(register: Register) -> dict[str, list[Student]]:
    """Whom an instructor could mean by each name, id, login or path."""
    called = defaultdict(list)
    for student in register.students + register.absent:
        names = [*student.owner[:2], student.title, *student.files]
        cell, *others = register.cells_of(student.owner)
        if isinstance(cell, Person) and not others:
            names += cell.id, cell.name, cell.login
        for name in {letters(name) for name in names if name}:
            called[name].append(student)
    return called


def apply(path: Path, register: Register) -> None:
    called = names_in(register)
    seen: dict[tuple[Student, str | None], HandMark] = {}
    for row in read(path):
        hand = hand_mark(row, register.rubric)
        found = called[letters(as_id(row["student"]))]
        if len({student.owner.id or student for student in found}) != 1:
            key = "grade.hand.several" if found else "grade.hand.nobody"
            choices = "; ".join(student.title for student in found)
            raise InputError(say(key, choices=choices, **row))
        for student in found:
            if seen.setdefault((student, hand.exercise), hand) != hand:
                raise InputError(say("grade.hand.twice", **row))
            if not hand.reason:
                student.by_hand.pop(hand.exercise, None)
                student.settled = student.settled if student.by_hand else []
            elif student.by_hand.get(hand.exercise) != hand:
                student.by_hand[hand.exercise], student.just_set = hand, True
    for student, _ in seen:
        if None in student.by_hand and len(student.by_hand) > 1:
            raise InputError(say("grade.hand.both", student=student.title))
    register.students += [s for s in register.absent if s.by_hand]
    register.absent = [s for s in register.absent if not s.by_hand]
