"""Work that arrives at different times: the deadline, and an earlier result.

Blackboard's times name no zone, so a deadline is read on the same clock as
they are, and never on this computer's. Canvas gives no times, only LATE.
"""

import json
import re
from contextlib import suppress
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
    name, id = record["name"], record["id"]
    guess = ANONYMOUS if name == "anon" else usual
    owner = Owner(name, id, record.get("platform", guess if id else None))
    kept = {key: record[key] for key in STORED if key in record}
    student = Student(owner, register.rubric, **kept)
    student.doubts = record.get("review", []) + student.settled
    for hand in record.get("by_hand", []):
        student.by_hand[hand["exercise"]] = HandMark(**hand)
    if not student.attachment:
        student.attachment = platforms.attachment_among(student.tags)
    return student


def deadline_from(text: str) -> str:
    """A day without a time lasts to its end."""
    whole = text if ":" in text else f"{text} 23:59:59"
    with suppress(ValueError):
        time = datetime.fromisoformat(whole)
        if not time.tzinfo:
            return time.isoformat(" ", "seconds")
    raise InputError(say("grade.bad-deadline", text=text))


def deadline_for(
    given: str | None, register: Register, new: list[Student]
) -> str | None:
    """An earlier run's deadline holds, unless another one or none is given."""
    if given == "none":
        return None
    deadline = deadline_from(given) if given else register.deadline
    untimed = [s for s in new if s.owner.platform in (None, MOODLE)]
    if deadline != register.deadline and untimed == new:
        raise InputError(say("grade.no-times" if new else "grade.no-work"))
    if deadline:
        register.note("deadline", [deadline])
        register.note("untimed", untimed)
    return deadline


def is_late(tag: Tag | None, deadline: str | None) -> bool:
    if tag and deadline and tag.owner.platform == BLACKBOARD:
        return tag.upload > int(re.sub(r"\D", "", deadline))
    return bool(tag and tag.late)


def may_be_older(new: Student, old: Student) -> bool:
    """A download from last week must not undo work that came after it."""
    last = max((entry.upload for entry in new.entries), default=0)
    if not last or {*old.files.values()} <= {e.digest for e in new.entries}:
        return False
    return not old.tags or any(tag.upload > last for tag in old.tags)


def keep_to_deadline(
    new: Student, old: Student, deadline: str | None, is_same: bool
) -> bool:
    """Leave out late files. It is False if the earlier result stays instead."""
    late = [entry for entry in new.entries if is_late(entry.tag, deadline)]
    if not deadline:
        if late:
            new.note("late")
        return True
    # Late work that has a mark under this same deadline was accepted.
    was_accepted = is_same and not old.review
    counted = [t for t in old.tags if was_accepted or not is_late(t, deadline)]
    last = max((tag.upload for tag in counted), default=-1)
    late = [entry for entry in late if entry.upload > last or not entry.upload]
    in_time = [entry for entry in new.entries if entry not in late]
    if late and in_time:
        new.entries = in_time
        new.note("too-late", paths=paths_of(late))
    elif late and counted and counted == old.tags:
        old.note("too-late", paths=paths_of(late))
        return False
    elif late:
        new.doubt("late", paths=paths_of(late))
    return True


def join(
    register: Register, new: list[Student], deadline: str | None
) -> dict[Student, list[Student]]:
    """The new work to mark, each with the earlier results that it replaces."""
    earlier, replaced = register.by_cell(), {}
    is_same = deadline == register.deadline
    for student in new:
        own = earlier[register.cells_of(student.owner)[0]]
        if not student.owner.id and len({old.owner for old in own}) < len(own):
            raise InputError(say("grade.namesakes", name=student.title))
        old = own[0] if own else Student(student.owner, register.rubric)
        if may_be_older(student, old):
            student.doubt("older", paths=", ".join(old.files))
        if not keep_to_deadline(student, old, deadline, is_same):
            continue
        replaced[student] = own
        for old in own:
            student.by_hand |= old.by_hand
            student.settled += old.settled
    gone = {old for own in replaced.values() for old in own}
    register.students = [s for s in register.students if s not in gone]
    register.students += replaced
    register.deadline = deadline or register.deadline
    return replaced


def compare(register: Register, replaced: dict[Student, list[Student]]) -> None:
    """Note what changed. One new file must not cost a student the marks of
    their other one, so an answer that is gone needs a review."""
    changed, held = [], []
    for new, own in replaced.items():
        for old in own:
            blank = [n for n in new.lost if new.status(n) == "not-started"]
            if gone := [name for name in blank if name not in old.lost]:
                new.doubt("gone", exercise=gone[0])
            is_new_work = {*old.files.values()} != {*new.files.values()}
            if is_new_work or old.shown != new.shown:
                changed.append(f"{new.title}: {old.shown} -> {new.shown}")
            if old.by_hand and not new.just_set and is_new_work:
                held.append(new)
    register.note("changed", changed)
    register.note("held", held)
