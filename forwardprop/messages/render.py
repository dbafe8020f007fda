"""Put the grader's findings into words."""

from importlib import import_module
from typing import Any

from ..console import ascii_formula, wrap
from ..faults.crashes import kind_of
from ..faults.findings import Example, Finding, Reached, Result
from ..grading.matching import well_shaped
from ..running.failures import Crash
from ..running.limits import MAX_MEMORY, MAX_SECONDS
from ..running.outcome import Outcome
from ..running.source import Place
from . import excerpts, say, say_first
from .excerpts import row, short, where


def message(result: Result) -> str:
    engine, function = result.exercise.split(".")
    if result.status == "not-started":
        return "\n".join([result.why, *excerpts.prints(result.printed)])
    return explanation(result.findings, engine, function)


def explanation(findings: list[Finding], engine: str, function: str) -> str:
    """Each finding in turn, and then what the code printed."""
    blocks, shown = [], None
    for finding in findings:
        if finding.crash:
            blocks.append("\n".join(crash_lines(finding.crash)))
            continue
        lines = [wrap(summary(finding)), *code_lines(finding)]
        if finding.equation:
            lines.append(equation(engine, finding.equation))
        if finding.example and finding.mistake != "syntax-error":
            lines += call(function, finding.example, shown)
            lines += comparison(finding, finding.example)
            shown = finding.example
        blocks.append("\n".join(lines))
    outcomes = [f.example.outcome for f in findings if f.example]
    if outcomes and (printed := excerpts.prints(outcomes[0].printed)):
        blocks[-1] += "\n" + "\n".join(printed)
    return "\n\n".join(blocks)


def crash_lines(crash: Crash) -> list[str]:
    """The failing expression, its values, and what that kind of error means."""
    *callers, last = crash["frames"]
    key = "unreadable" if crash["error"] == "SyntaxError" else "stopped"
    lines = [x for f in callers[-1:] for x in excerpts.scene("crash.calls", f)]
    lines += excerpts.scene(f"crash.{key}", last)
    lines.append(wrap(say("crash.python", **crash)))
    kind, values = kind_of(crash)
    gaps = dict(zip("abc", values))
    advice = [say_first(f"crash.kind.{kind}", **gaps)]
    if crash["near"]:
        names = say("crash.or").join(f"`{name}`" for name in crash["near"])
        advice.append(say("crash.near", names=names))
    return [*lines, *filter(None, [wrap(" ".join(advice).strip())])]


def summary(finding: Finding) -> str:
    """What is right, which step is not, and why."""
    step, mistake = finding.kind
    sentences = [reached(finding.reached)] if finding.reached else []
    if step:
        keys = [f"wrong.{step}"]
        if finding.layer:
            keys.insert(0, f"wrong.{step}.layer")
        sentences.append(say_first(*keys, layer=finding.layer))
    if mistake:
        keys = [f"mistake.{mistake}.{step}", f"mistake.{mistake}"]
        sentences.append(say_first(*keys))
    elif step:
        sentences.append(say_first(f"check.{step}"))
    else:
        sentences.append(say("wrong.unknown"))
    if finding.example:
        sentences.append(cause(finding.example.outcome))
    for name, values in finding.remarks.items():
        sentences.append(say(f"remark.{name}", **values))
    return " ".join(filter(None, sentences))


def reached(last: Reached) -> str:
    at = ""
    if last.spot:
        key = "where.named" if last.spot.variable else "where.unnamed"
        at = say(key, variable=last.spot.variable, place=where(last.spot.place))
    return say(f"reached.{last.step}", layer=last.layer, where=at)


def cause(outcome: Outcome) -> str:
    """More about a stop, or about an error whose own words are unclear."""
    if outcome.lost:
        return say("error.lost-name", name=outcome.lost)
    return say_first(
        f"stop.{outcome.stop}",
        f"error.{outcome.error}",
        text=outcome.text[:200],
        seconds=MAX_SECONDS,
        megabytes=MAX_MEMORY // 10**6,
    )


def code_lines(finding: Finding) -> list[str]:
    if not finding.spot:
        return [
            x for p in finding.places for x in excerpts.code("where.code", p)
        ]
    place, variable, _ = finding.spot
    calls = finding.example.outcome.places if finding.example else []
    if place in calls:
        return call_lines(calls, place)
    key = "where.makes" if variable else "where.code"
    lines = excerpts.code(key, place, variable)
    if finding.mistake == "exception":  # it was raised on a later line
        lines += call_lines(calls)
    return lines


def call_lines(calls: list[Place], *others: Place) -> list[str]:
    """The exercise's own line, and then the line that it led to."""
    lines: list[str] = []
    for place in dict.fromkeys([*calls[:1], *others, *calls[-1:]]):
        lines += excerpts.code("where.called" if lines else "where.code", place)
    return lines


def equation(engine: str, function: str) -> str:
    module = import_module(engine)
    if not hasattr(module, function):
        module = module.backpropagation
    stated = getattr(module, function)
    formula = ascii_formula(stated.__doc__.splitlines()[0])
    return wrap(say("example.equation", formula=formula))


def call(function: str, example: Example, before: Example | None) -> list[str]:
    """The arguments, without those that were shown for the finding before."""
    new = {
        name: value
        for name, value in example.args.items()
        if not before or before.args.get(name) != value
    }
    if not new:
        return []
    names = ", ".join(example.args)
    all_new = len(new) == len(example.args)
    key = "example.call" if all_new else "example.other-call"
    title = say(key, function=function, names=names)
    return [title, *(row(name, short(value)) for name, value in new.items())]


def comparison(finding: Finding, example: Example) -> list[str]:
    """The learner's value and the right one."""
    outcome, expected = example.outcome, say("example.expected")
    if outcome.error:
        return [row(say("example.raised"), f"{outcome.error}: {outcome.text}")]
    if outcome.stop or finding.mistake == "input-changed":
        return []
    if finding.wanted:
        key = "example.step" if finding.mistake else "example.unknown-step"
        return [
            wrap(say(key, number=finding.example_number)),
            row(say("example.yours"), short(finding.yours)),
            row(expected, short(finding.wanted)),
        ]
    got, right, lines = outcome.value, example.expected, []
    if finding.step == "gradient" and finding.layer and well_shaped(got, right):
        got, right = got[finding.layer - 1], right[finding.layer - 1]
        lines.append(say("example.one-gradient", layer=finding.layer))
    lines += [
        row(say("example.returned"), short(got)),
        row(expected, short(right)),
    ]
    if got is not None:
        lines.append(excerpts.difference(got, right))
    return list(filter(None, lines))


def notes(result: Result) -> list[str]:
    """Remarks that cost nothing."""
    found = [say("note.overflow")] if result.overflows else []
    for outcome in result.skipped[:3]:
        place = outcome.places[0]
        why = cause(outcome) or say(
            "note.raised", error=outcome.error, text=outcome.text
        )
        found.append(
            say("note.skipped", file=place.file, place=where(place), why=why)
        )
    return found


def finding_as_json(finding: Finding, file: str) -> dict[str, Any]:
    """`cell` is there in a notebook, and `file` if the line is in another."""
    entry: dict[str, Any] = {
        "step": finding.step,
        "layer": finding.layer,
        "line": finding.line,
        "lines": finding.lines,
        "mistake": finding.mistake,
    }
    for place in finding.places[:1]:
        if place.cell:
            entry["cell"] = place.cell
        if place.file != file:
            entry["file"] = place.file
    return entry


def as_json(result: Result) -> dict[str, Any]:
    return {
        "status": result.status,
        "mistake": result.mistake,
        "findings": [finding_as_json(f, result.file) for f in result.findings],
        "message": message(result),
        "notes": notes(result),
    }
