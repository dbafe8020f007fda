"""Turn an exception from a learner's code into an Outcome."""

from dataclasses import replace
from traceback import walk_tb

from .limits import Stop
from .outcome import Call, Outcome
from .source import Source
from .tracing import numbers


def describe(
    error: BaseException, files: dict[str, Source], missing: dict[str, Outcome]
) -> Outcome:
    """`missing` has the names that were never set, each with the reason."""
    name = (error.name or "") if isinstance(error, NameError) else ""
    cause = missing.get(name, missing.get("*")) if name else None
    if cause and (cause.stop == "syntax" or cause is missing.get("*")):
        return replace(cause)  # a copy
    outcome = Outcome(text=str(error)[:300], calls=calls_in(error, files))
    if isinstance(error, Stop):
        outcome.stop = error.reason
    elif isinstance(error, MemoryError):
        outcome.stop = "memory"
    elif isinstance(error, SyntaxError) and error.filename in files:
        place = files[error.filename].place(error.lineno or 1)
        outcome = Outcome(stop="syntax", text=error.msg, calls=[Call(place)])
    else:
        outcome.error = type(error).__name__
        outcome.lost = name if cause else ""
    return outcome


def calls_in(error: BaseException, files: dict[str, Source]) -> list[Call]:
    """The learner's lines that were running, with the numbers on each."""
    calls = []
    for frame, line in list(walk_tb(error.__traceback__))[:20]:
        if source := files.get(frame.f_code.co_filename):
            place = source.place(line or 1)
            visible = {**frame.f_globals, **frame.f_locals}
            found = [numbers(visible.get(word)) for word in place.variables()]
            variables = [held for held in found if held]
            calls.append(Call(place, frame.f_code.co_name, variables))
    return calls
