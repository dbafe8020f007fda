"""Put the grader's findings into words."""

from importlib import import_module
from typing import Any

from ..console import ascii_formula, wrap
from ..faults.crashes import kind_of
from ..faults.findings import Example, Finding, Result
from ..grading.matching import remarks_on, well_shaped
from ..running.failures import Crash
from ..running.limits import MAX_MEMORY, MAX_SECONDS
from ..running.outcome import Outcome, own_faults
from . import excerpts, language, say, say_first, sentences
from .excerpts import row, short, where

PLAIN = None, "exception", "syntax-error", "wrong-shape"  # they name no cause


def message(result: Result) -> str:
    engine, function = result.exercise.split(".")
    if result.status == "not-started":
        return "\n".join([result.why, *excerpts.prints(result.printed)])
    with own_faults():
        return explanation(result.findings, engine, function)
    return say("finding.wrong.None")


def explanation(findings: list[Finding], engine: str, function: str) -> str:
    """Each finding in turn, and then what the code printed."""
    blocks, shown = [], None
    for finding in findings:
        lines = [wrap(summary(finding, engine))]
        if finding.crash:
            lines += crash_lines(finding.crash)
        lines += suspect_lines(finding)
        if finding.equation:
            lines.append(equation(engine, finding.equation))
        example = None if finding.mistake == "syntax-error" else finding.example
        if example and example.args != shown:
            lines += call(function, example)
            lines += comparison(finding, example, engine)
            shown = example.args
        blocks.append("\n".join(filter(None, lines)))
    outcomes = [f.example.outcome for f in findings if f.example]
    if outcomes and (printed := excerpts.prints(outcomes[0].printed)):
        blocks[-1] += "\n" + "\n".join(printed)
    return "\n\n".join(blocks)


def suspect_lines(finding: Finding) -> list[str]:
    """The lines that are not cleared, and any name that they set in vain."""
    places, context, title = finding.places, finding.context, "several"
    if finding.crash:
        pictured = {frame.place for frame in finding.crash.frames[-2:]}
        hidden = pictured - set(context) if set(places) - pictured else pictured
        places, title = [p for p in places if p not in hidden], "behind"
    elif len(places) == 1:
        context, title = [], "one"
    lines = excerpts.listing(f"finding.lines.{title}", places, context)
    for name, place in finding.unread.items():
        lines.append(wrap(say("finding.unread", name=name, place=where(place))))
    return lines


def summary(finding: Finding, engine: str) -> str:
    """What is right, which step is not, and why."""
    step, mistake = finding.kind
    remarks = {
        name: say_first(f"finding.remark.{name}", **values)
        for name, values in finding.remarks.items()
    }
    said = [remarks.pop(n) for n in [*remarks] if n.startswith("reached")]
    explained = mistake not in PLAIN or not finding.crash
    if explained:
        said += [
            remarks.pop("passed-over", "") or verdict(finding),
            why(finding),
        ]
    said += remarks.values()
    if explained and "some-examples" not in remarks:
        if mistake in PLAIN and step != "result":
            said.append(say_first(f"finding.check.{step}"))
        said.append(say_first(f"finding.{engine}.{mistake or step}"))
    if finding.example and mistake != "syntax-error":
        said.append(cause(finding.example.outcome))
    return " ".join(filter(None, said))


def verdict(finding: Finding) -> str:
    """Which step is not right."""
    step = finding.step
    if finding.mistake and not step:
        return ""
    section = "never-made" if "never-made" in finding.remarks else "wrong"
    name = f"{step}-in-layer" if finding.layer else step
    keys = f"finding.{section}.{name}", f"finding.wrong.{step}"
    return say_first(*keys, layer=finding.layer)


def why(finding: Finding) -> str:
    """The mistake, and how it is known if its numbers gave it away."""
    step, mistake = finding.kind
    about = say_first(f"mistake.{mistake}.{step}", f"mistake.{mistake}")
    if not step or mistake in (
        *PLAIN,
        "classes-from-labels",
        "penalty-missing",
    ):
        return about
    key = "probe" if "probe" in finding.remarks else "matches"
    return say(f"finding.{key}", mistake=about)


def cause(outcome: Outcome) -> str:
    """Why the code was stopped, or why a name that it needs is not there."""
    if outcome.needed:
        return say("stop.lost-name", name=outcome.needed)
    limits = {"seconds": MAX_SECONDS, "megabytes": MAX_MEMORY // 10**6}
    return say_first(f"stop.{outcome.stop}", text=outcome.text[:200], **limits)


def crash_lines(crash: Crash) -> list[str]:
    """The failing expression, its values, and what that kind of error means."""
    *callers, last = crash.frames
    key = "unreadable" if crash.error == "SyntaxError" else "stopped"
    lines = [x for f in callers[-1:] for x in excerpts.scene("crash.calls", f)]
    lines += excerpts.scene(f"crash.{key}", last)
    lines.append(wrap(say("crash.python", error=crash.error, text=crash.text)))
    kind, values = kind_of(crash)
    advice = [say_first(f"crash.kind.{kind}", **dict(zip("abc", values)))]
    if crash.near:
        names = say("crash.or").join(f"`{name}`" for name in crash.near)
        advice.append(say("crash.near", names=names))
    return [*lines, *filter(None, [wrap(" ".join(advice).strip())])]


def equation(engine: str, function: str) -> str:
    module = import_module(engine)
    stated = getattr(module, function, None) or module.backpropagation.errors
    line = stated.__doc__.splitlines()[0]
    formula = ascii_formula(sentences("equations", language()).get(line, line))
    return wrap(say("finding.equation", formula=formula))


def call(function: str, example: Example) -> list[str]:
    """The arguments. For a crash, their shapes say more than their numbers."""
    show = excerpts.shapes if example.outcome.error else short
    names = ", ".join(example.args)
    title = wrap(say("finding.call", function=function, names=names))
    return [title, *(row(name, show(v)) for name, v in example.args.items())]


def comparison(finding: Finding, example: Example, engine: str) -> list[str]:
    """The learner's value and the right one."""
    outcome, lines = example.outcome, []
    if outcome.error and not finding.crash:
        return [row(say("finding.raised"), f"{outcome.error}: {outcome.text}")]
    if outcome.error and example.expected is not None:
        return [row(say("finding.expected"), excerpts.shapes(example.expected))]
    if not outcome.returned or finding.mistake == "input-changed":
        return []
    got, right = outcome.value, example.expected
    if finding.step == "gradient" and finding.layer and well_shaped(got, right):
        got, right = got[finding.layer - 1], right[finding.layer - 1]
        lines.append(say("finding.one-gradient", layer=finding.layer))
    lines.append(row(say("finding.returned"), short(got)))
    lines.append(row(say("finding.expected"), short(right)))
    seen = [excerpts.difference(got, right)] if got is not None else []
    if finding.mistake in PLAIN:
        for name, values in remarks_on(got, right).items():
            keys = f"finding.{engine}.{name}", f"finding.remark.{name}"
            seen.append(say_first(*keys, **values))
    return [*lines, wrap(" ".join(seen).strip())]


def notes(result: Result) -> list[str]:
    """Remarks that cost nothing."""
    found = [say("note.overflow")] if result.overflows else []
    for outcome in result.skipped[:3]:
        place = outcome.places[0]
        reason = cause(outcome) or say(
            "note.raised", error=outcome.error, text=outcome.text
        )
        found.append(
            say("note.skipped", file=place.file, place=where(place), why=reason)
        )
    return found


def finding_as_json(finding: Finding, file: str) -> dict[str, Any]:
    """`cell` is there in a notebook, and `file` if the line is in another."""
    keys = "step", "layer", "line", "lines", "mistake"
    entry = {key: getattr(finding, key) for key in keys}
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
