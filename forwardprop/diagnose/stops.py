"""Tell a program's own crashes from the stops that our watching causes."""

import re

from ..faults.crashes import crash_finding
from ..messages import excerpts, say
from ..running.imports import PLOTTING, within
from ..running.outcome import Outcome
from ..running.source import Place
from .evidence import Evidence, Function
from .surroundings import Surroundings

PYTHON_2 = re.compile(
    r"^\s*print +[\w\"']|^[^#\n]*\b(xrange\(|raw_input\(|cPickle)", re.M
)
# Older versions of numpy, scipy and pandas allowed what these errors refuse.
OUTDATED = re.compile(
    "was removed|^module '(numpy|scipy|pandas)|'DataFrame'.*'(ix|append)'$"
    "|0-dimensional|out of bounds for u?int"
    "|unexpected keyword argument '(sparse|squeeze|normed)'"
)
NOT_CRASHES = (
    "SystemExit",
    "EOFError",
    "NotImplementedError",
    "ImportError",
    "ModuleNotFoundError",
)
NO_FILE = re.compile(r"No such file or directory: '(.*)'|^(.*) not found\.$")
# After a loop was ended early, only these errors can be the program's own.
EVEN_SO = "TypeError", "AttributeError", "KeyError", "ValueError"
TOO_EARLY = re.compile(r"^\d|empty|zero-size|at least one|NoneType")


def obstacle(outcome: Outcome, program: Surroundings) -> str | None:
    """Why a statement could not run, if that is no fault of the program."""
    place = outcome.places[-1]
    values = {"place": excerpts.where(place), "text": outcome.text}
    faked = [
        m
        for m in program.faked.values()
        if not within(m, [*PLOTTING, "IPython"])
    ]
    source = program.files[place.file]
    on_line = any(
        source.place(n) == place for f, n in program.faked if f == place.file
    )
    if missing := NO_FILE.search(outcome.text):
        return say("diagnose.stop.file", name=missing[1] or missing[2])
    if outcome.stop == "read":
        return say("diagnose.stop.file", name=outcome.text)
    if PYTHON_2.search(source.text) and (
        outcome.error or outcome.stop == "syntax"
    ):
        return say("diagnose.stop.python-2", **values)
    if outcome.stop == "syntax":
        return None
    if faked:
        return say("diagnose.stop.module", name=faked[0].split(".")[0])
    if outcome.stop in ("lines", "time", "prints", "memory", "crash"):
        return say("diagnose.stop.limit", **values)
    if OUTDATED.search(outcome.text):
        return say("diagnose.stop.outdated", **values)
    is_outside = re.search(
        "URLError|OSError|PermissionError|Directory", outcome.error
    )
    if outcome.stop or is_outside or on_line:
        return say("diagnose.stop.guard", **values)
    if (
        outcome.error in NOT_CRASHES
        or program.typed
        or outcome.text.endswith(": ''")
    ):
        return say("diagnose.stop.ended", **values)
    return None


def written_at(place: Place, program: Surroundings) -> Function:
    """The function that a line is in, by the indents, as it may not compile."""
    source = program.files[place.file]
    places = [source.place(n + 1) for n in range(len(source.lines))]
    found, indent = [], 1000
    for n in range(places.index(place) if place in places else 0, -1, -1):
        line = re.match(r"(\s*)(?:(def|class) +(\w+)|[^\s#])", source.lines[n])
        if line and len(line[1]) < indent:
            indent = len(line[1])
            found.append((line[2], line[3], places[n]))
    owner = next((name for kind, name, _ in found if kind == "class"), None)
    functions = [
        Function(name, owner, at) for kind, name, at in found if kind == "def"
    ]
    return functions[0] if functions else Function.script(source)


def explain_stops(
    stops: list[Outcome],
    program: Surroundings,
    script: Function,
    evidence: Evidence,
) -> None:
    """`stops` are from the first run, and `program` is after its last."""
    unreadable = [stop for stop in stops if stop.stop == "syntax"]
    is_whole = (
        evidence.trained
        or evidence.networks
        and not (evidence.doubts or program.missing)
    )
    for stop in unreadable or [
        s for s in stops if s is stops[0] or not s.needed
    ]:
        place, reason = stop.places[-1], obstacle(stop, program)
        again = any(other.text == stop.text for other in program.skipped)
        if reason and is_whole and not unreadable:
            if stop is stops[0]:
                evidence.remarks.append((script, reason))
            if stop.error in NOT_CRASHES or stop.text.endswith(": ''"):
                return  # the program has ended, or waits for typing
            continue
        if reason:
            evidence.doubts.append((script, reason))
        elif unreadable or stop is stops[0] and is_own(stop, again, program):
            add_crash(stop, program, evidence)
        elif again or not evidence.networks:
            where, text = excerpts.where(place), stop.text or stop.error
            reason = say("diagnose.stop.unclear", place=where, text=text)
            evidence.doubts.append((written_at(place, program), reason))
        return  # later stops may follow from this one


def is_own(stop: Outcome, again: bool, program: Surroundings) -> bool:
    """A crash that our cuts cause changes when the loops are cut elsewhere."""
    if not stop.crash or stop.error == "AssertionError":
        return False
    if not program.tape.cut:
        return True
    # What is missing may be something that a later turn of a loop would make.
    if name := re.match(r"name '(\w+)'", stop.text):
        return not re.search(rf"\b{name[1]}\b[\w, ]*=[^=]", program.text)
    return again and stop.error in EVEN_SO and not TOO_EARLY.search(stop.text)


def add_crash(
    outcome: Outcome, program: Surroundings, evidence: Evidence
) -> None:
    assert outcome.crash
    finding = crash_finding(outcome.crash)
    if made := program.tape.clashes.get(outcome.text):
        finding.places = list(
            dict.fromkeys([finding.places[0], *made, *finding.places])
        )[:4]
    if owner := re.match(r"(\w+)\.\w+\(\) missing", outcome.text):
        # The class itself may be used, where an object of it was meant.
        source = program.files[finding.places[0].file]
        bare = re.compile(rf"[^#]*= *{owner[1]} *(#.*)?").fullmatch
        numbers = [n for n, line in enumerate(source.lines, 1) if bare(line)]
        finding.places += map(source.place, numbers[-1:])
    evidence.faults.append((written_at(finding.places[0], program), finding))
