"""The one file to import into the gradebook.

It has a row only for a student who has a mark, and no column of marks but ours.
So it cannot clear a mark, and an old export cannot bring old marks back.
"""

import csv
import html
import re
from itertools import takewhile

from .. import InputError
from ..grading.rubric import tidy
from ..messages import say
from .feedback import feedback
from .gradebook import NUMBER, Gradebook, Person
from .marks import Register, Student
from .platforms import BLACKBOARD, CANVAS, Owner
from .tables import as_csv, as_text, letters

OUR_COMMENT = '<pre title="forwardprop">'
OURS_OR_EMPTY = re.compile(f"({OUR_COMMENT}[^<]*(<br ?/?>[^<]*)*</pre>)?")
# Canvas takes a column with these words in its name for one of its own totals.
TOTALS = r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)"


def prepare(register: Register, title: str) -> None:
    """Find who has no work, and who has several marks for one cell."""
    book, cells = register.gradebook, register.by_cell()
    title = book.title if book else title
    platforms = {student.owner.platform for student in register.students}
    is_canvas = book.platform == CANVAS if book else CANVAS in platforms
    if is_canvas and (total := re.search(TOTALS, title)):
        raise InputError(say("grade.dropped", title=title, words=total[0]))
    for cell, own in cells.items():
        if len(own) > 1 and (isinstance(cell, Person) or own[0].owner.id):
            names = "; ".join(student.title for student in own)
            for student in own:
                student.doubt("same-person", names=names)
    if book:
        owners = [Owner(p.name, p.id, book.platform) for p in book.people]
        register.absent = [Student(owner, register.rubric) for owner in owners]
    register.absent = [
        student
        for student in register.absent
        if register.cells_of(student.owner)[0] not in cells
    ]


def given(own: list[Student]) -> Student | None:
    """Whose mark goes into one cell, if there is exactly one mark for it."""
    scores = {student.score: student for student in own if not student.review}
    return scores.popitem()[1] if len(scores) == 1 else None


def for_canvas(register: Register, title: str) -> dict[str, bytes]:
    """Canvas is the only platform that needs no export."""
    rows = [["Student", "ID", "Section", as_text(title)]]
    others = [s for s in register.students if s.owner.platform != CANVAS]
    if others == register.students:
        return {}
    register.note("strangers", others)
    for student in filter(None, map(given, register.by_cell().values())):
        name, id, platform = student.owner
        if id and platform == CANVAS:
            rows.append([as_text(name), id, "", cell_for(student, "", CANVAS)])
    return {"canvas.csv": as_csv(rows, "utf-8")}


def for_gradebook(register: Register, book: Gradebook) -> dict[str, bytes]:
    comments = comment_columns(register, book)
    rows = [[*book.people[0].cells, book.title]]
    rows[0] += [book.table.header[number] for number in comments]
    strangers, kept, replaced = [], [], []
    for person, own in register.by_cell().items():
        if not isinstance(person, Person):
            strangers += own
            continue
        if is_canvas_group(own[0].owner, person):
            register.note("groups", register.absent)
            register.absent = []
        old, student = person.row[book.column.number], given(own)
        if old.upper() == "EX" or not student:
            kept += [f"{person.name}: {old}"] if old else []
            continue
        new = cell_for(student, book.column.maximum or "", book.platform)
        if NUMBER.fullmatch(old) and number(old) != number(new.strip("%")):
            replaced.append(f"{person.name}: {old} -> {new}")
        cells = person.cells.values()
        rows.append([c if c in (person.id, "-") else as_text(c) for c in cells])
        rows[-1].append(new)
        if comments:
            rows[-1] += [as_comment(student), "HTML"][: len(comments)]
    register.note("column", [book.title])
    register.note("strangers", strangers)
    register.note("replaced", replaced)
    register.note("kept", kept)
    if book.platform != BLACKBOARD:
        return {"gradebook.csv": as_csv(rows, "utf-8")}
    kind, sep = ("xls", "\t") if book.table.separator == "\t" else ("csv", ",")
    dialect = {"delimiter": sep, "quoting": csv.QUOTE_ALL}
    return {f"gradebook.{kind}": as_csv(rows, book.table.encoding, **dialect)}


def is_canvas_group(owner: Owner, person: Person) -> bool:
    """Canvas gives a group's files its name, and the id of one member."""
    words, name = map(letters, person.name.split()), letters(owner.name)
    is_own = not name or any(word in name for word in words)
    return owner.platform == CANVAS and not is_own


def cell_for(student: Student, maximum: str, platform: str) -> str:
    """The same share of the column's points as of the rubric's."""
    most = student.rubric.max_score
    out_of = number(maximum) if NUMBER.fullmatch(maximum) else None
    if out_of is None and platform == CANVAS:
        return f"{tidy(round(100 * student.score / most, 4))}%"
    out_of = out_of or most
    points = str(tidy(min(round(student.score / most * out_of, 2), out_of)))
    # Canvas and Moodle read a decimal point in every language.
    wants_comma = platform == BLACKBOARD and "," in maximum
    return points.replace(".", ",") if wants_comma else points


def number(text: str) -> float:
    """7.5, 7,5 or 1,000.00. As in Canvas, the last mark is the decimal one."""
    return float(re.sub(r"\.(?=.*\.)", "", text.replace(",", ".")))


def comment_columns(register: Register, book: Gradebook) -> list[int]:
    """Blackboard's comment and its format follow their own column of marks.

    They are left out if a person wrote one of the comments. Our feedback would
    replace it, and a copy of it from an old export could undo a later edit.
    """
    first = book.column.number + 1
    own = takewhile(lambda cell: "|" not in cell, book.table.header[first:])
    names = {letters(cell): n for n, cell in enumerate(own, start=first)}
    wanted = takewhile(names.get, ["feedbacktolearner", "feedbackformat"])
    columns = [names[name] for name in wanted]
    commented = [
        person.name
        for person, students in register.by_cell().items()
        if columns and isinstance(person, Person) and given(students)
        if not OURS_OR_EMPTY.fullmatch(person.row[columns[0]])
    ]
    register.note("comments", commented)
    return [] if commented else columns


def as_comment(student: Student) -> str:
    """Blackboard reads this as HTML."""
    text = "<br>".join(html.escape(feedback(student)).expandtabs().splitlines())
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    return f"{OUR_COMMENT}{text}</pre>"
