"""Work that arrives at different times: the deadline, and an earlier result.

Blackboard's times name no zone, so a deadline is read on the same clock as
they are, and never on this computer's. Canvas gives no times, only LATE.
"""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from .. import InputError
from ..messages import say
from . import platforms
from .marks import STORED, HandMark, Register, Student
from .platforms import ANONYMOUS, BLACKBOARD, CANVAS, MOODLE, Owner, Tag
from .work import paths_of


def read(folder: Path, register: Register) -> None:
    """The folder is only read."""
    rubric = register.rubric
    try:
        stored = json.loads((folder / "results.json").read_bytes())
        records = stored["students"]
        # Versions 0.1 and 0.2 stored no platform, so their files must show it.
        usual = CANVAS if (folder / "canvas.csv").exists() else MOODLE
        paths = [p for r in records if r["id"] for p in r.get("files", [])]
        for tag in platforms.tags_in_paths(paths[:1]):
            usual = tag.owner.platform or usual
        for record in records:
            found = {*record["exercises"]}, record["max_score"], record["score"]
            student = restored(record, register, usual)
            if found != ({*rubric.points}, rubric.max_score, student.score):
                raise InputError(say("grade.other-rubric", folder=folder))
            register.students.append(student)
        for record in stored.get("missing", []):
            register.absent.append(restored(record, register, usual))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(say("grade.not-marks", folder=folder)) from None
    register.deadline = stored.get("deadline")


def restored(record: dict[str, Any], register: Register, usual: str) -> Student:
    usual = ANONYMOUS if record["name"] == "anon" else record["id"] and usual
    owner = Owner(record["name"], record["id"], record.get("platform", usual))
    kept = {key: record[key] for key in STORED if key in record}
    student = Student(owner, register.rubric, **kept)
    student.doubts = record.get("review", []) + student.settled
    for hand in record.get("by_hand", []):
        student.by_hand[hand["exercise"]] = HandMark(**hand)
    tags = platforms.tags_in_paths(student.files)
    student.attachment = student.attachment or platforms.attachment_among(tags)
    return student


def deadline_for(
    given: str | None, register: Register, new: list[Student]
) -> str | None:
    """An earlier run's deadline holds, unless another one or none is given."""
    untimed = [s for s in new if s.owner.platform in (None, MOODLE)]
    if given == "none":
        return None
    if given:
        try:  # a day without a time lasts to its end
            end = given if ":" in given else f"{given} 23:59:59"
            register.deadline = str(datetime.fromisoformat(end))
        except ValueError:
            raise InputError(say("grade.bad-deadline", text=given)) from None
        if not re.fullmatch(r"\S+ \d\d:\d\d:\d\d", register.deadline):
            raise InputError(say("grade.bad-deadline", text=given))
        if untimed == new:
            raise InputError(say("grade.no-times"))
    if register.deadline:
        register.note("deadline", [register.deadline])
        register.note("untimed", untimed)
    return register.deadline


def is_late(tag: Tag | None, deadline: str | None) -> bool:
    if tag and deadline and tag.owner.platform == BLACKBOARD:
        return tag.upload > int(re.sub(r"\D", "", deadline))
    return bool(tag and tag.late)


def join(
    register: Register, new: list[Student], deadline: str | None
) -> dict[Student, list[Student]]:
    """The new work to mark, each with the earlier results that it replaces."""
    earlier, replaced = register.by_cell(), {}
    for student in new:
        own = earlier[register.cells_of(student.owner)[0]]
        if not student.owner.id and own[1:] and own[0].owner == own[1].owner:
            raise InputError(say("grade.namesakes", name=student.title))
        late = [e for e in student.entries if is_late(e.tag, deadline)]
        in_time = [e for e in student.entries if e not in late]
        tags = platforms.tags_in_paths(own[0].files if own else [])
        if late and not deadline:
            student.note("late")
        elif late and in_time:
            student.entries = in_time
            student.note("too-late", paths=paths_of(late))
        elif late and tags and not any(is_late(t, deadline) for t in tags):
            own[0].note("too-late", paths=paths_of(late))
            continue
        elif late:
            student.doubt("late", paths=paths_of(late))
        replaced[student] = own
        for old in own:
            student.by_hand |= old.by_hand
            student.settled += old.settled
    gone = {old for own in replaced.values() for old in own}
    register.students = [s for s in register.students if s not in gone]
    register.students += replaced
    return replaced


def compare(register: Register, replaced: dict[Student, list[Student]]) -> None:
    """One new file must not cost a student the marks of their other one."""
    changed, held = [], []
    for new, own in replaced.items():
        for old in own:
            blank = [n for n in new.lost if new.status(n) == "not-started"]
            if gone := [name for name in blank if name not in old.lost]:
                new.doubt("gone", exercise=gone[0])
            if old.shown != new.shown:
                changed.append(f"{new.title}: {old.shown} -> {new.shown}")
            if old.by_hand and not new.just_set and old.files != new.files:
                held.append(new)
    register.note("changed", changed)
    register.note("held", held)
