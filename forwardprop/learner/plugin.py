"""The pytest plugin behind a learner's test_exercises.py.

Learners' folders use its `grade` fixture, so that name must stay.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from .. import InputError
from ..console import printable
from ..faults.findings import Result
from ..grading.exercises import exercises
from ..messages import render, say
from .folder import RUBRIC, Work, rubric_in, work_in
from .screen import screen

WORK = pytest.StashKey[Work]()
RESULTS = pytest.StashKey[dict[str, Result]]()


@pytest.fixture(scope="module")
def grade(request: pytest.FixtureRequest) -> Iterator[Callable[[str], None]]:
    work = request.config.stash[WORK] = work_in(request.path.parent)
    results = request.config.stash.setdefault(RESULTS, {})

    def grade(exercise: str) -> None:
        result = results[exercise] = grader.grade(exercise)
        if result.status == "not-started":
            pytest.skip(say("report.not-started"))
        if result.status == "failed":
            pytest.fail(render.message(result), pytrace=False)

    with work.grader() as grader:
        yield grade


def pytest_configure(config: pytest.Config) -> None:
    """Learners' own tests can import their answers, and stop no grading."""
    sys.path.append(str(config.rootpath))  # last, so that it shadows nothing
    config.option.continue_on_collection_errors = True


class AnswerFile(pytest.File):
    def collect(self) -> list[pytest.Item]:
        return []


def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> AnswerFile | None:
    """Give `pytest my_scalar.ipynb` the advice that the .py file gets."""
    if file_path.suffix == ".ipynb" and parent.session.isinitpath(file_path):
        return AnswerFile.from_parent(parent, path=file_path)
    return None


def pytest_itemcollected(item: pytest.Item) -> None:
    """Let -k take the file's name too, as in -k my_scalar."""
    item.extra_keyword_matches.add(item.name.replace("[", "[my_"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    try:
        items[:] = filter(is_set, items)
    except InputError as error:
        pytest.exit(printable(str(error)), returncode=2)


def is_set(item: pytest.Item) -> bool:
    """A rubric leaves some exercises out. A learner's own tests all run."""
    exercise = item.name.removeprefix("test[").removesuffix("]")
    if exercise in exercises() and (item.path.parent / RUBRIC).exists():
        return exercise in rubric_in(item.path.parent).points
    return True


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Work that is not started is skipped, but pytest still exits with 1."""
    results = session.config.stash.get(RESULTS, {}).values()
    if not session.exitstatus and any(r.status != "passed" for r in results):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(
    terminalreporter: Any, exitstatus: int, config: pytest.Config
) -> None:
    results, stats = config.stash.get(RESULTS, {}), terminalreporter.stats
    for error in stats.get("error", []) + stats.get("failed", []):
        if not any(name in error.nodeid for name in results):  # not a mark
            terminalreporter.write_sep("-", error.nodeid)
            terminalreporter.write_line(error.longreprtext)
    if results:
        text = screen(config.stash[WORK], results)
        # pytest would escape the whole text if one character did not fit.
        encoding = sys.stdout.encoding or "ascii"
        fitted = text.encode(encoding, "backslashreplace").decode(encoding)
        terminalreporter.write_line(fitted)
    elif exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        exercise = exercises()[0]
        with suppress(InputError):
            exercise = next(iter(rubric_in(config.rootpath).points))
        engine = exercise.split(".")[0]
        terminalreporter.write_line(
            say("screen.none-picked", engine=engine, exercise=exercise)
        )
