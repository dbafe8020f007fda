"""Why an exercise counts as not started, above all if work can be seen."""

import re
from difflib import get_close_matches

from ..messages import say
from ..messages.excerpts import where
from ..running.outcome import Outcome
from ..running.source import Source
from ..running.statements import definitions
from .exercises import IN_ORDER


def explained(reason: str, **values: object) -> tuple[str, str]:
    return reason, say(f"unstarted.{reason}", **values)


def why_unstarted(
    function: str, source: Source, outcome: Outcome
) -> tuple[str, str]:
    """The reason's id and its sentence. `outcome` is from calling it."""
    defined = definitions(source)
    tries = [each for each in defined if each.name == function]
    begun = [each for each in tries if each.begun]
    is_defined = outcome.error != "NotDefined"
    ends_with_stub = bool(tries) and not tries[-1].begun
    if is_defined and not ends_with_stub:
        raised_at, name = outcome.calls[-1]
        reason = "raise-left-in" if name == function else "calls-unwritten"
        return explained(reason, name=name, place=where(raised_at))
    if is_defined and begun:
        work, stub = where(begun[-1].place), where(tries[-1].place)
        return explained("stub-below", function=function, work=work, stub=stub)
    header = rf"def {function}\("
    for cell, text in source.typed.items():
        found = re.search(rf"(?m)^[^\w\n]*{header}", text)
        has_work = found and "return" in text[found.end() :]
        is_text = cell not in dict(source.cells) or "%%" in text
        if has_work and is_text:
            return explained("text-cell", function=function, cell=cell)
    others = {each.name for each in defined if each.begun} - set(IN_ORDER)
    for name in get_close_matches(function, others, 1, 0.8):
        return explained("misspelled", function=function, name=name)
    for number, line in enumerate(source.lines, start=1):
        if re.match(rf"\s+{header}", line):
            place = where(source.place(number))
            return explained("indented", function=function, place=place)
    if not is_defined:
        return explained("not-defined", function=function)
    body = re.search(rf"(?s){header}.*?(?=\n\S|$)", source.text)
    has_return = body and re.search(r"(?m)^[\s#]*return \S", body[0])
    return explained("only-text" if has_return else "empty")
