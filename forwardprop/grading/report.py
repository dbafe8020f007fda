"""A learner's results as text: progress, score, failures and the next step."""

from .. import ENGINES
from ..console import wrap
from .exercises import PARTS, Result, Unloadable, score

TITLES = {"forward": "Forward propagation", "learning": "Learning"}


def cell(result: Result | None) -> str:
    if result is None:
        return "-"
    if result.status == "failed":
        return f"FAILED {result.mistake or ''}"
    return result.status.replace("-", " ")


def progress(results: dict[str, Result]) -> list[str]:
    lines: list[str] = []
    for part, functions in PARTS.items():
        rows = [
            [f"  {f}", *(cell(results.get(f"{e}.{f}")) for e in ENGINES)]
            for f in functions
            if any(f"{e}.{f}" in results for e in ENGINES)
        ]
        files = ["", ""] if lines else [f"my_{e}.py" for e in ENGINES]
        for row in [[TITLES[part], *files], *rows] if rows else []:
            lines.append("{:20}{:27} {}".format(*row).rstrip())
    return lines


def failures(results: dict[str, Result]) -> list[str]:
    """Each once, so a syntax error is not repeated for the whole file."""
    blocks = {}
    for name, result in results.items():
        if result.status == "failed":
            file = f"my_{name.split('.')[0]}.py"
            title = file if isinstance(result, Unloadable) else name
            blocks[f"--- {title} ".ljust(79, "-")] = result.message
    return [f"{title}\n{message}" for title, message in blocks.items()]


def notes(results: dict[str, Result]) -> list[str]:
    found = dict.fromkeys(
        n for result in results.values() for n in result.notes
    )
    return [wrap(f"Note: {note}") for note in found]


def next_step(results: dict[str, Result], whole: bool) -> str:
    for status, verb in ("failed", "mend"), ("not-started", "write"):
        for name, result in results.items():
            if result.status == status:
                engine, function = name.split(".")
                if isinstance(result, Unloadable):
                    return f"Next: mend my_{engine}.py, so that it loads."
                why = f" {result.message}" * (status == "not-started")
                return (
                    wrap(f"Next: {verb} {function} in my_{engine}.py.{why}")
                    + f"\nStuck? forwardprop hint {name}"
                )
    return "All passed." if whole else "Next: run plain pytest."


def screen(results: dict[str, Result], whole: bool) -> str:
    """One screen: only the first failure is spelled out."""
    lines = progress(results)
    lines.append(
        f"Score: {score(results.values())}/100"
        if whole
        else "Only some exercises ran. Plain pytest gives the score."
    )
    blocks = failures(results)
    lines += ["", *blocks[:1]] if blocks else []
    if len(blocks) > 1:
        last = [n for n, r in results.items() if r.status == "failed"][-1]
        lines.append(f"To see another failure, name it: pytest -k {last}")
    lines += ["", *notes(results), next_step(results, whole)]
    forward = [f"{e}.{f}" for e in ENGINES for f in PARTS["forward"]]
    if all(cell(results.get(name)) == "passed" for name in forward):
        lines.append(
            "Race your engines on real digits: forwardprop check --digits"
        )
    return "\n".join(lines)
