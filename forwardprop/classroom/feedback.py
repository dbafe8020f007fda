"""Each student's feedback, and the zips that a platform takes in one upload."""

import io
import re
import zipfile
from collections import defaultdict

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
    paragraphs = [
        "\n".join(map(wrap, [student.title, *first, *set_by_hand(student)])),
        table(rows),
        "\n".join(map(wrap, student.notes)),
        *faults,
        *map(wrap, dict.fromkeys(notes)),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def set_by_hand(student: Student) -> list[str]:
    rubric, lines = student.rubric, []
    for exercise, mark, reason in student.by_hand.values():
        most = rubric.points[exercise] if exercise else rubric.max_score
        points = f"{round(mark, 2):g}/{round(most, 2):g}"
        key = "feedback.set-exercise" if exercise else "feedback.set-score"
        lines.append(say(key, exercise=exercise, mark=points, reason=reason))
    return lines


def name_in_zip(student: Student) -> str | None:
    """Both platforms take the first number between two _ as the student's."""
    name, id, platform = student.owner
    if platform == CANVAS and student.attachment:
        name = re.sub(r"^(?=\d*$)", "s", one_line(name).replace("_", ""))
        return f"{name}_{id}_{student.attachment}_feedback.txt"
    if platform == MOODLE and id:
        name = re.sub(r"[\W_]+", " ", name).strip() or "student"
        return f"{name}_{id}_assignsubmission_file/feedback.txt"
    return None


def zips(register: Register) -> dict[str, bytes]:
    texts: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    files, left_out = {}, []
    for student in register.students:
        zip_name = f"{student.owner.platform}-feedback.zip".lower()
        if name := name_in_zip(student):
            texts[zip_name][name] += feedback(student)
        else:
            left_out.append(student)
    for zip_name, own in texts.items():
        with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
            for name, text in own.items():
                file.writestr(name, text.encode(errors="replace"))
        files[zip_name] = content.getvalue()
    register.note("no-feedback", left_out if files else [])
    return files
