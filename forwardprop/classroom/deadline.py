"""Set late work aside.

Blackboard's times name no zone, so a deadline is read on the same clock as
they are, and never on this computer's. Canvas gives no times, only LATE.
"""

import re
from argparse import ArgumentTypeError
from datetime import datetime

from .. import InputError
from ..messages import say
from .entries import paths_of
from .marks import Register, Student
from .platforms import BLACKBOARD, MOODLE, Tag

NONE = "none"


def deadline_of(text: str) -> str:
    """An option type. A day without a time lasts to its end."""
    if text.lower() == NONE:
        return NONE
    if not re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", text):
        raise ArgumentTypeError(say("grade.bad-deadline", text=text))
    moment = text if ":" in text else f"{text} 23:59:59"
    return str(datetime.fromisoformat(moment))


def is_late(tag: Tag | None, deadline: str | None) -> bool:
    if tag and deadline and tag.owner.platform == BLACKBOARD:
        return tag.upload > int(re.sub(r"\D", "", deadline))
    return bool(tag and tag.late)


def apply(given: str | None, register: Register, found: list[Student]) -> None:
    """An earlier run's deadline holds, unless another or NONE is `given`."""
    untimed = [s for s in found if s.owner.platform in (None, MOODLE)]
    if given not in (None, NONE):
        if len(untimed) == len(found):
            raise InputError(say("grade.no-times"))
        register.deadline = given
    deadline = None if given == NONE else register.deadline
    if deadline and found:
        register.notes.append(say("summary.deadline", deadline=deadline))
        register.note("untimed", untimed)
    for each in found:
        late = [entry for entry in each.entries if is_late(entry.tag, deadline)]
        if late and not deadline:
            each.notes.append(say("feedback.late"))
        elif late and late == each.entries:
            each.late = True
            each.doubt("late", paths=paths_of(late))
        elif late:
            each.entries = [e for e in each.entries if e not in late]
            each.notes.append(say("feedback.too-late", paths=paths_of(late)))
