"""Put a failure into words: cause, equation, a small input, the line."""

import textwrap
from importlib import import_module
from typing import Any

from ..console import ascii_formula, printable, wrap
from .causes import BREAKS, CAUSES, ERRORS, STOPS
from .diagnosis import Trial
from .matching import first_difference, misshapen, nearly
from .sandbox import plain
from .sandbox.parent import Outcome

UNKNOWN = "The numbers are wrong, in a way that matches no known mistake."


def equation(engine: str, function: str, mistake: str | None) -> str:
    mistake = mistake or ""
    # The gradient's own equation has both the bias unit and the penalty in it.
    if not (function == "gradients" and mistake.startswith("bias")):
        broken = (f for start, f in BREAKS.items() if mistake.startswith(start))
        function = next(broken, function)
    doc = getattr(import_module(engine), function).__doc__
    return wrap("Equation " + ascii_formula(doc.splitlines()[0]))


def cause(mistake: str | None, outcome: Outcome) -> str:
    more = ERRORS.get(outcome.error, "")
    if outcome.stop:
        more = STOPS[outcome.stop][1].format(text=outcome.text[:200])
    return wrap(f"{CAUSES[mistake] if mistake else UNKNOWN} {more}")


def short(value: Any, depth: int = 0) -> str:
    if isinstance(value, list):
        items = [short(v, depth + 1) for v in value[:12] if depth < 4]
        return f"[{', '.join(items + ['...'] * (len(items) < len(value)))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)[:40]


def entry(name: str, text: str) -> str:
    return textwrap.fill(
        printable(text),
        79,
        initial_indent=f"  {name:10}",
        subsequent_indent=" " * 12,
        max_lines=3,
        placeholder=" ...",
    )


def example(trial: Trial, mistake: str | None) -> list[str]:
    case, outcome = trial.case, trial.outcome
    lines = [f"Calling {case.function}({', '.join(case.args)}) with"]
    lines += [entry(name, short(value)) for name, value in case.args.items()]
    if trial.returned:
        lines.append(entry("came back", short(outcome.value)))
    elif outcome.error:
        lines.append(entry("raised", f"{outcome.error}: {outcome.text}"))
    lines.append(entry("expected", short(plain(case.expected))))
    if trial.returned and outcome.value is not None:
        how = misshapen(outcome.value, case.expected)
        if not how and not mistake:
            how = first_difference(outcome.value, case.expected)
        if how:
            lines.append(wrap(f"The first difference: {how}."))
        if not mistake and nearly(outcome.value, case.expected):
            lines.append(
                "That is close. Is a number rounded, or a small one added?"
            )
    return lines


def whereabouts(engine: str, source: str, outcome: Outcome) -> list[str]:
    """The learner's own line, and the start of what they printed."""
    lines, text = [], source.split("\n")
    if 0 < outcome.line <= len(text):
        code = text[outcome.line - 1].strip()[:75]
        lines += [f"In my_{engine}.py, line {outcome.line}:", f"    {code}"]
    if printed := outcome.printed.splitlines():
        lines += ["You printed:", *(f"    {line[:75]}" for line in printed[:5])]
        lines += ["    ... and more"] * (len(printed) > 5)
    return [printable(line) for line in lines]


def of_call(source: str, mistake: str | None, trial: Trial) -> str:
    engine, outcome = trial.case.engine, trial.outcome
    return "\n".join(
        [
            cause(mistake, outcome),
            equation(engine, trial.case.function, mistake),
            *example(trial, mistake),
            *whereabouts(engine, source, outcome),
        ]
    )


def of_file(engine: str, source: str, outcome: Outcome) -> str:
    """For a file that could not be loaded at all."""
    lines = [cause(outcome.mistake, outcome)]
    if "\0" in source:
        lines.append("It is not plain text. Save it with the encoding UTF-8.")
    elif outcome.stop != "syntax":
        advice = (
            f"This happened while my_{engine}.py was loading. Put experiments "
            'under `if __name__ == "__main__":`, which the grader does not run.'
        )
        lines.append(wrap(advice))
    return "\n".join(lines + whereabouts(engine, source, outcome))


def of_skip(engine: str, outcome: Outcome) -> str:
    """For a line outside the functions that the file was loaded without."""
    why = f"raised {outcome.error}: " if outcome.error else ""
    return (
        f"Line {outcome.line} of my_{engine}.py was passed over, as it "
        f"{why}{outcome.text}"
    )
