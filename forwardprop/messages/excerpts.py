"""Show pieces of a learner's work: lines of code, values and prints."""

import textwrap
from typing import Any

import numpy as np

from ..console import printable
from ..grading.matching import as_array, close, parts, shaped_like
from ..running.limits import KEPT_PRINTS
from ..running.source import Place
from . import say

WIDTH = 79


def where(place: Place) -> str:
    key = "where.cell" if place.cell else "where.line"
    return say(key, cell=place.cell, line=place.line)


def code(key: str, place: Place, variable: str = "") -> list[str]:
    title = say(key, file=place.file, place=where(place), variable=variable)
    return [printable(title), indented(place.code)]


def indented(line: str) -> str:
    """One line. If it is too long, it is cut between words or numbers."""
    line = "    " + printable(line).expandtabs()
    if len(line) <= WIDTH:
        return line
    return line[: WIDTH - 4].rstrip("0123456789.e+-").rstrip() + " ..."


def short(value: Any, depth: int = 0) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        items = [short(part, depth + 1) for part in value[:12] if depth < 4]
        if len(items) < len(value):
            items.append("...")
        return f"[{', '.join(items)}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:40]


def row(name: str, text: str) -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=f"  {name:9} ",
        subsequent_indent=" " * 12,
        max_lines=3,
        placeholder=" ...",
    )


def shape(value: Any) -> str:
    return str(np.shape(value)) if np.ndim(value) else say("example.one-number")


def difference(got: Any, expected: Any) -> str:
    """The first place where two results differ, in shape or in a number."""
    layered = isinstance(expected, list)
    if layered and not (isinstance(got, list) and len(got) == len(expected)):
        return say("example.not-a-list", count=len(expected))
    for number, (part, right) in enumerate(parts(got, expected)):
        index = f"[{number}]" if layered else ""
        if (array := shaped_like(part, right)) is None:
            if as_array(part) is None:
                key = "not-numbers" if np.ndim(right) else "not-a-number"
                return say(f"example.{key}", expected=np.shape(right))
            key = "example.part-shape" if layered else "example.shape"
            return say(key, index=index, got=shape(part), expected=shape(right))
        if array.ndim and not (near := close(array, right)).all():
            at = np.unravel_index(near.argmin(), near.shape)
            index += "".join(f"[{i}]" for i in at)
            return say(
                "example.entry", index=index, got=array[at], expected=right[at]
            )
    return ""


def prints(printed: str) -> list[str]:
    """The start of what the code printed."""
    cut = len(printed) == KEPT_PRINTS
    if cut:  # its last word or number may be incomplete
        printed = printed.rstrip("0123456789.e+-")
    lines = printed.splitlines()
    shown = [indented(line) for line in lines[:5]]
    if cut or len(lines) > 5:
        shown.append(indented(say("example.more")))
    return [say("example.printed"), *shown] if shown else []
