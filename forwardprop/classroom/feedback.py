"""Each student's feedback, and the zips that a platform takes in one upload."""

import io
import re
from collections import defaultdict
from zipfile import ZipFile

from ..console import WIDTH, table, wrap
from ..messages import say
from .marks import Register, Student
from .platforms import CANVAS, MOODLE
from .tables import one_line

PLAIN = None, "no-file", "empty"  # reasons for "not started" that need no words


def feedback(student: Student) -> str:
    most = student.rubric.max_score
    first = [say("feedback.score", score=student.score, out_of=most)]
    if student.review:
        first = [say("feedback.no-score"), *student.review]
    rows, faults, notes = [], [], []
    for name, result in student.exercises.items():
        rows.append([name, say(f"feedback.{student.status(name)}")])
        notes += result["notes"]
        if result["status"] == "failed" or result.get("reason") not in PLAIN:
            faults.append(f"{f'--- {name} ':-<{WIDTH}}\n{result['message']}")
    top = "\n".join(map(wrap, [student.title, *first, *set_by_hand(student)]))
    handed_in = "\n".join(map(wrap, student.notes))
    paragraphs = [top, table(rows), handed_in, *faults]
    paragraphs += map(wrap, dict.fromkeys(notes))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def set_by_hand(student: Student) -> list[str]:
    rubric, lines = student.rubric, []
    for exercise, mark, reason in student.by_hand.values():
        most = rubric.points[exercise] if exercise else rubric.max_score
        points = f"{round(mark, 2):g}/{round(most, 2):g}"
        key = "feedback.set-exercise" if exercise else "feedback.set-score"
        lines.append(say(key, exercise=exercise, mark=points, reason=reason))
    return lines


def zips(register: Register) -> dict[str, bytes]:
    """Both platforms take the first number between two _ as the student's."""
    texts: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    files, left_out = {}, []
    for student in register.students:
        name, id, platform = student.owner
        if platform == CANVAS and student.attachment:
            name = re.sub(r"^(?=\d*$)", "s", one_line(name).replace("_", ""))
            path = f"{name}_{id}_{student.attachment}_feedback.txt"
        elif platform == MOODLE and id:
            name = re.sub(r"[\W_]+", " ", name).strip() or "student"
            path = f"{name}_{id}_assignsubmission_file/feedback.txt"
        else:
            left_out.append(student.title)
            continue
        texts[f"{platform.lower()}-feedback.zip"][path] += feedback(student)
    for name, own in texts.items():
        with ZipFile(content := io.BytesIO(), "w") as file:
            for path, text in own.items():
                file.writestr(path, text.encode(errors="replace"))
        files[name] = content.getvalue()
    register.note("no-feedback", left_out if files else [])
    return files
