"""Find the lines that can have caused a program's own crash."""

import re

from ..faults.crashes import crash_finding
from ..faults.findings import Finding
from ..messages import excerpts
from ..running.outcome import Outcome
from ..running.source import Place, Source
from .clues import Clues
from .evidence import Evidence, Mark
from .names import setting

# The name of the function in a line such as `a, b = net.forward(x)`.
UNPACKED = re.compile(r"(?m)^[\w. ]+,[\w., ]*= *(?:\w+\.)*(\w+)\(")


def causes_of(
    stop: Outcome, clues: Clues, marks: list[Mark], evidence: Evidence
) -> list[Mark]:
    """What made the values of a crash. A right forward pass is no cause."""
    values, gave_none = stop.crash.frames[-1].values, clues.gave_none
    has_none = "NoneType" in " ".join([stop.text, *(v.kind for v in values)])
    near = crash_finding(stop.crash).places
    calls = [call for call in gave_none if has_none or call.place in near]
    ends = list(dict.fromkeys(map(gave_none.__getitem__, calls)))
    for end in ends:
        where = excerpts.where(end.place)
        evidence.remark(end.function, "remark.no-return", place=where)
    behind = clues.failed.get(stop.text, [])
    unproved = [mark for mark in behind if mark not in evidence.sound]
    return ends + unproved + returns_near(stop, near, marks)


def returns_near(
    stop: Outcome, near: list[Place], marks: list[Mark]
) -> list[Mark]:
    """A function may give too few results, or give them in another order."""
    code = "\n".join(place.code for place in near)
    running = {call.function for call in stop.calls}  # these have not returned
    called = set(UNPACKED.findall(code)) - running
    own = [mark for mark in marks if mark.function.name in called]
    form = "return" if "unpack" in stop.text else "return.*,"
    return [mark for mark in own if re.match(form, mark.place.code)]


def crash_with(stop: Outcome, causes: list[Mark], source: Source) -> Finding:
    """The finding for a crash, with the lines that its values came from."""
    finding = crash_finding(stop.crash)
    places = finding.places + [mark.place for mark in causes]
    # Another line may have set a similar name by mistake.
    places += setting(stop.crash.near, stop.places[-1], source)
    # A caller may have taken the wrong object, such as the wrong layer.
    for caller in stop.crash.frames[:-1] if stop.error == "ValueError" else []:
        call = caller.place.code[slice(*caller.span)]
        for value in caller.values:
            places += value.made if call.startswith(f"{value.code}.") else []
    finding.places = list(dict.fromkeys(places))
    return finding
