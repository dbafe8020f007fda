"""Add this run's students to an earlier run's result, which is only read."""

import json
from pathlib import Path
from typing import Any

from .. import InputError
from ..messages import say
from .deadline import is_late
from .entries import paths_of
from .marks import HandMark, Register, Student
from .platforms import (
    ANONYMOUS,
    CANVAS,
    MOODLE,
    Owner,
    attachment_among,
    tags_in_paths,
)

STORED = "settled", "notes", "files", "unread", "attachment", "exercises"


def read(folder: Path, register: Register) -> None:
    rubric = register.rubric
    try:
        stored = json.loads((folder / "results.json").read_bytes())
        records = stored["students"]
        # Versions 0.1 and 0.2 stored no platform, so their files must show it.
        usual = CANVAS if (folder / "canvas.csv").exists() else MOODLE
        paths = [p for r in records if r["id"] for p in r.get("files", [])]
        for tag in tags_in_paths(paths[:1]):
            usual = tag.owner.platform or usual
        for record in records:
            found = {*record["exercises"]}, record["max_score"], record["score"]
            student = student_from(record, register, usual)
            if found != ({*rubric.points}, rubric.max_score, student.score):
                raise InputError(say("grade.other-rubric", folder=folder))
            register.students.append(student)
        for record in stored.get("missing", []):
            register.absent.append(student_from(record, register, usual))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(say("grade.not-marks", folder=folder)) from None
    register.skipped = stored.get("skipped", [])
    register.deadline = stored.get("deadline")


def student_from(
    record: dict[str, Any], register: Register, usual: str
) -> Student:
    usual = ANONYMOUS if record["name"] == "anon" else usual
    platform = record.get("platform", record["id"] and usual)
    owner = Owner(record["name"], record["id"], platform)
    kept = {key: record[key] for key in STORED if key in record}
    student = Student(owner, register.rubric, **kept)
    student.doubts = record.get("review", []) + student.settled
    for hand in record.get("by_hand", []):
        student.by_hand[hand["exercise"]] = HandMark(**hand)
    if "attachment" not in record:
        student.attachment = attachment_among(tags_in_paths(student.files))
    for result in student.exercises.values():
        for finding in result["findings"]:
            finding.setdefault("lines", [*filter(None, [finding["line"]])])
    return student


def join(
    register: Register, new: list[Student]
) -> dict[Student, list[Student]]:
    """The new work to mark, each with the earlier results that it replaces."""
    earlier, replaced = register.by_cell(), {}
    for student in new:
        owner = student.owner
        own = earlier[register.cells_of(owner)[0]]
        if not owner.id and [old.owner for old in own].count(owner) > 1:
            paths = {entry.path for entry in student.entries}
            own = [old for old in own if paths & old.files.keys()]
            if len(own) != 1:
                raise InputError(say("grade.namesakes", name=student.title))
        if student.late and own and was_on_time(own[0], register.deadline):
            note = say("feedback.too-late", paths=paths_of(student.entries))
            own[0].notes = list(dict.fromkeys([*own[0].notes, note]))
            continue
        replaced[student] = own
        for old in own:
            student.by_hand |= old.by_hand
            student.settled += old.settled
    gone = {old for own in replaced.values() for old in own}
    register.students = [s for s in register.students if s not in gone]
    register.students += replaced
    return replaced


def was_on_time(student: Student, deadline: str | None) -> bool:
    late = [t for t in tags_in_paths(student.files) if is_late(t, deadline)]
    return bool(student.files) and not late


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
    register.note("added", [new for new, own in replaced.items() if not own])
    register.note("changed", changed)
    register.note("held", held)
