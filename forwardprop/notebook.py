"""Grade and get hints inside a notebook: in Jupyter, VS Code or Colab.

    check("vectorized.sigmoid")    grades one exercise
    check("vectorized")            grades them all
    hint("vectorized.sigmoid", 2)  gives hints 1 and 2 of 3

They print plain text. A wrong answer, or a wrong name, raises no error.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from . import ENGINES, InputError
from .console import wrap
from .faults.findings import Result
from .grading.grader import Grader
from .grading.rubric import Rubric, modules_in, points_in, tidy
from .learner.folder import helpers_in
from .learner.hint import LEVELS, exercise_named, show_hints, usual_spelling
from .learner.settings import prefer
from .messages import report, say
from .running import statements
from .running.source import Source

__all__ = ["check", "hint", "set_work"]

rubric = Rubric.of_part("all")


def set_work(
    points: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    part: str = "all",
    lang: str = "en",
) -> None:
    """Say what is set, as the options of `start` do."""
    global rubric
    prefer(lang)
    rubric = replace(Rubric.of_part(part), allow=modules_in(list(allow)))
    if points is not None:
        rubric = replace(rubric, points=points_in(dict(points)), percent=False)


@contextmanager
def errors_as_text() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(say("console.error", message=error))


@errors_as_text()
def check(exercise: str = "") -> None:
    """Grade an exercise, such as "scalar.sigmoid", as it is defined now."""
    names = exercises_named(exercise)
    engine = names[0].split(".")[0]
    source = Source.of_cells(say("notebook.name"), cells_run())
    answers, helpers = {engine: source}, helpers_in(Path(), [source])
    with Grader(answers, helpers, rubric.allow, rubric.points) as grader:
        # The notebook has shown its own errors, and many are fixed by now.
        results = {n: replace(grader.grade(n), skipped=[]) for n in names}
    lines = [verdict(result) for result in results.values()]
    if usual_spelling(exercise) == engine:
        lines.append(total(results))
    if left := [r for r in results.values() if r.status != "passed"]:
        key = "cell-numbers" if left[0].status == "failed" else "run-first"
        lines += [report.with_title(left[0]), "", say(f"notebook.{key}")]
        lines.append(say("notebook.hint", exercise=left[0].exercise))
    print("\n".join(lines + report.notes(results)))


@errors_as_text()
def hint(exercise: str = "", step: int = 1) -> None:
    """Give hints for an exercise. Step 1 is the idea; 3 is nearly the code."""
    name = one_exercise(exercise)
    if step not in LEVELS:
        raise InputError(say("notebook.which-step", exercise=name))
    show_hints(name, int(step), "notebook.more")


def one_exercise(text: object) -> str:
    """A notebook could hold either engine, so the name has to say which."""
    if not (isinstance(text, str) and "." in text):
        example = next(iter(rubric.points))
        raise InputError(say("notebook.which-exercise", exercise=example))
    return exercise_named(text)


def exercises_named(text: str) -> list[str]:
    """The exercise of this name, or all that are set for this engine."""
    if (engine := usual_spelling(str(text))) in ENGINES:
        names = [e for e in rubric.points if e.startswith(engine)]
    else:
        names = [e for e in [one_exercise(text)] if e in rubric.offered]
    if not names:
        known = wrap(", ".join(rubric.points), "  ")
        raise InputError(say("notebook.not-set", name=text, known=known))
    return names


def cells_run() -> dict[int, str]:
    """The code that has been run so far, by the number beside each cell.

    Python runs nothing of a cell that has a syntax error. Such a cell is kept
    only while it is the last try at some function, which then fails as it
    would under pytest.
    """
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not shell:
        raise InputError(say("notebook.no-kernel"))
    history = shell.history_manager.input_hist_raw
    cells: dict[int, str] = {}
    defined_later: set[str] = set()
    for number, code in reversed(list(enumerate(history))):
        cell = Source.of_cells("", {number: code})
        has_run = not any(s.error for s in statements.split(cell))
        tried = {each.name for each in statements.definitions(cell)}
        if has_run or tried - defined_later:
            cells[number] = code
            defined_later |= tried
    return dict(sorted(cells.items()))


def verdict(result: Result) -> str:
    """The status, and the points if the exercise has any."""
    name, status = result.exercise, report.cell(result)
    if rubric.percent or name not in rubric.points:
        return say("notebook.verdict", name=name, status=status)
    got, most = rubric.score({name: result}), rubric.points[name]
    return say("notebook.points", name=name, status=status, got=got, most=most)


def total(results: dict[str, Result]) -> str:
    if rubric.percent:
        count = sum(result.status == "passed" for result in results.values())
        return say("notebook.passed", count=count, of=len(results))
    most = tidy(sum(rubric.points[name] for name in results))
    return say("notebook.score", score=rubric.score(results), most=most)
