"""Say why a function could not be run."""

import re

from ..running.outcome import Outcome
from .calling import Caller
from .meanings import meaning_of
from .verdict import Reason

# What Python, numpy or pandas says about code that was written for an old one.
OUTDATED = {
    "python-2": [
        "Missing parentheses in call",
        "exception types must be parenthesized",
        "'(xrange|raw_input|reduce|unicode|long)' is not defined",
        "'(iteritems|has_key)'",
        "'(map|zip|range)' (object|and)",
    ],
    "removed": [
        r"module '(numpy|scipy|pandas|time)[\w.]*' has no attribute",
        "no attribute '(as_matrix|ix|itemset)'",
        "unexpected keyword argument '(sparse|newshape)'",
        "was removed in|cannot import name|order must be",
    ],
    "array-as-number": [
        "array element with a sequence",
        "can be converted to (a )?Python scalar",
    ],
    "float-as-index": [
        "only integers, slices|used as indices must be",
        r"indices must be integers.*not [\w.]*float",
        r"float\d*' object cannot be interpreted",
    ],
}


def is_shape_error(outcome: Outcome) -> bool:
    words = "not aligned|mismatch in its core|not be broadcast|broadcast shape"
    about_shapes = bool(re.search(words, outcome.text))
    return outcome.error == "ValueError" and about_shapes


def from_outcome(outcome: Outcome) -> Reason:
    place = outcome.places[-1] if outcome.calls else None
    text = outcome.text.partition("\n")[0]
    for name, patterns in OUTDATED.items():
        if re.search("|".join(patterns), outcome.text):
            return Reason(name, text, place)
    if outcome.stop in ("syntax", "time", "memory", "crash", "prints"):
        return Reason(outcome.stop, text, place)
    if outcome.stop:
        return Reason("stopped", text, place)
    if outcome.error == "NotImplementedError":
        return Reason("unwritten")
    name = "undefined" if outcome.error == "NameError" else "error"
    return Reason(name, f"{outcome.error}: {text}", place)


def reason_for(
    outcome: Outcome | None, caller: Caller, started: bool
) -> Reason:
    """`outcome` is of the last call, if any call could be made.

    If it has not `started` on the network, our arguments may be the cause.
    """
    if outcome and (missing := caller.code.libraries.missing):
        return Reason("module", missing[0])
    reason = Reason("result")
    if outcome and not outcome.returned:
        reason = from_outcome(outcome)
    elif outcome and all(value is None for value in outcome.value or []):
        reason = Reason("nothing")
    unknown = [
        name for name in caller.function.required if not meaning_of(name)
    ]
    ours = "result", "nothing", "error", "array-as-number", "float-as-index"
    if unknown and not started and reason.name in ours:
        return Reason("argument", ", ".join(unknown))
    return reason
