"""The one file to import into the gradebook.

It has a row only for a student who has a mark, and no column of marks but ours.
So it cannot clear a mark, and an old export cannot bring old marks back.
"""

import csv
import html
import re

from .. import InputError
from ..grading.rubric import tidy
from ..messages import say
from .feedback import feedback
from .gradebook import NUMBER, Column, Gradebook, Person
from .marks import Register, Student
from .platforms import BLACKBOARD, CANVAS, Owner
from .tables import as_csv, as_text, letters

Rows = list[list[str]]
COMMENTS = ["Feedback to Learner", "Feedback Format"]  # Blackboard's columns
# Canvas takes a column with these words in its name for one of its own totals.
TOTALS = r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)"


def prepare(register: Register, title: str) -> None:
    """Give each student their cell. Canvas needs no export for that."""
    people = []
    for name, id, platform in (student.owner for student in register.students):
        if id and platform == CANVAS:
            row = {"Student": name, "ID": id, "Section": ""}
            people.append(Person(id, name, [""], row))
    if people and not register.gradebook:
        column = Column(0, as_text(title), title, "")
        register.gradebook = Gradebook(CANVAS, people, column)
    if (book := register.gradebook) and book.platform == CANVAS:
        title = book.column.title
        if total := re.search(TOTALS, title):
            raise InputError(say("grade.dropped", title=title, words=total[0]))
    if book:
        doubt_copies(register, book)
    for cell, own in register.by_cell().items():
        if len(own) > 1 and (isinstance(cell, Person) or own[0].owner.id):
            names = "; ".join(student.title for student in own)
            for student in own:
                student.doubt("same-person", names=names)


def doubt_copies(register: Register, book: Gradebook) -> None:
    """Work that matches nobody may be a second copy of somebody's work."""
    cells = register.by_cell()
    for stranger in register.students:
        if stranger.owner.platform or book.people_for(stranger.owner):
            continue
        for person in book.named_in(stranger.folders):
            values = {"stranger": stranger.title, "name": person.name}
            # If an earlier run has said so, the student's new work settles it.
            if say("review.other-copy", **values) not in stranger.doubts:
                for student in stranger, *cells.get(person, []):
                    student.doubt("other-copy", **values)


def rows_for(register: Register, book: Gradebook, comments: bool) -> Rows:
    rows = [[*book.people[0].cells, book.column.header, *COMMENTS * comments]]
    strangers, kept, replaced = [], [], []
    for person, own in register.by_cell().items():
        if not isinstance(person, Person):
            strangers += [student.title for student in own]
            continue
        if is_canvas_group(own[0].owner, person):
            register.note("groups", [s.title for s in register.absent()])
            register.enrolled = []
        old = person.row[book.column.number]
        given = {cell_for(s, book): s for s in own if not s.review}
        if old.upper() == "EX" or len(given) != 1:
            kept += [f"{person.name}: {old or '-'}"] if old or given else []
            continue
        new, student = given.popitem()
        if NUMBER.fullmatch(old) and number(old) != number(new.strip("%")):
            replaced.append(f"{person.name}: {old} -> {new}")
        cells = person.cells.values()
        rows.append([c if c in (person.id, "-") else as_text(c) for c in cells])
        rows[-1] += [new, as_comment(student), "HTML"] if comments else [new]
    register.note("column", [book.column.header])
    register.note("strangers", strangers)
    register.note("replaced", replaced)
    register.note("kept", kept)
    return rows


def as_file(rows: Rows, book: Gradebook) -> dict[str, bytes]:
    """Blackboard wants its own kind of file back."""
    if not book.table or book.platform != BLACKBOARD:
        name = "gradebook.csv" if book.table else "canvas.csv"
        return {name: as_csv(rows, "utf-8")}
    kind, sep = ("xls", "\t") if book.table.separator == "\t" else ("csv", ",")
    dialect = {"delimiter": sep, "quoting": csv.QUOTE_ALL}
    return {f"gradebook.{kind}": as_csv(rows, book.table.encoding, **dialect)}


def is_canvas_group(owner: Owner, person: Person) -> bool:
    """Canvas gives a group's files its name, and the id of one member."""
    words, name = map(letters, person.name.split()), letters(owner.name)
    is_own = not name or any(word in name for word in words)
    return owner.platform == CANVAS and not is_own


def cell_for(student: Student, book: Gradebook) -> str:
    """The same share of the column's points as of the rubric's."""
    most, maximum = student.rubric.max_score, book.column.maximum or ""
    out_of = number(maximum) if NUMBER.fullmatch(maximum) else None
    if out_of is None and book.platform == CANVAS:
        return f"{tidy(round(100 * student.score / most, 4))}%"
    out_of = out_of or most
    points = str(tidy(min(round(student.score / most * out_of, 2), out_of)))
    # Canvas and Moodle read a decimal point in every language.
    wants_comma = book.platform == BLACKBOARD and "," in maximum
    return points.replace(".", ",") if wants_comma else points


def number(text: str) -> float:
    """7.5, 7,5 or 1,000.00. As in Canvas, the last mark is the decimal one."""
    return float(re.sub(r"\.(?=.*\.)", "", text.replace(",", ".")))


def as_comment(student: Student) -> str:
    """Blackboard reads this as HTML."""
    text = "<br>".join(html.escape(feedback(student)).splitlines())
    return f"<pre>{text}</pre>".encode("ascii", "xmlcharrefreplace").decode()
