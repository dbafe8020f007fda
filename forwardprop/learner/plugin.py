"""The pytest plugin behind a learner's test_exercises.py.

Learners' folders use its `grade` fixture, so that name must stay. Modules that
need numpy are imported late, so that it loads while the children start.
"""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pytest
from pytest import ExitCode

from .. import GARBAGE, InputError
from ..console import printable
from ..messages import say
from .folder import Work, exercises_in, work_in
from .progress import Progress
from .settings import TESTS, use_language_of

NONE_PICKED = ExitCode.NO_TESTS_COLLECTED, ExitCode.USAGE_ERROR
WORK = pytest.StashKey[Work]()
PROGRESS = pytest.StashKey[Progress]()


def pytest_configure(config: pytest.Config) -> None:
    """Learners' own tests can import their answers, and stop no grading."""
    sys.path.append(str(config.rootpath))  # last, so that it hides no module
    config.option.continue_on_collection_errors = True
    use_language_of(config.rootpath)
    gc.set_threshold(GARBAGE)


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Make a test of each exercise that `check` would grade in this folder."""
    test = metafunc.definition
    if test.path.name == TESTS and "exercise" in metafunc.fixturenames:
        test.own_markers.clear()  # the file's own list knows of no rubric
        metafunc.parametrize("exercise", exercises_in(test.path.parent))


@pytest.fixture(scope="module")
def grade(request: pytest.FixtureRequest) -> Callable[[str], None]:
    """Grade all that was picked at once, and let each test report its mark."""
    work = request.config.stash[WORK] = work_in(request.path.parent)
    tests = {item.name for item in request.session.items}
    picked = [name for name in work.exercises if f"test[{name}]" in tests]
    progress = request.config.stash[PROGRESS] = work.grade(picked)
    from ..messages import render

    def report(exercise: str) -> None:
        result = progress.results[exercise]
        if result.status == "not-started":
            pytest.skip(say("report.not-started"))
        if result.status == "failed" and exercise in work.rubric.points:
            pytest.fail(render.message(result), pytrace=False)
        if result.status == "failed":  # a step without points
            pytest.xfail(render.message(result))

    return report


def pytest_itemcollected(item: pytest.Item) -> None:
    """Let -k take the file's name too, as in -k my_scalar."""
    item.extra_keyword_matches.add(item.name.replace("[", "[my_"))


def pytest_exception_interact(call: pytest.CallInfo[Any]) -> None:
    """Bad input, such as a damaged rubric, needs no traceback."""
    if call.excinfo and isinstance(call.excinfo.value, InputError):
        pytest.exit(printable(str(call.excinfo.value)), returncode=2)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Work that is not started is skipped, but pytest still exits with 1."""
    progress = session.config.stash.get(PROGRESS, None)
    if progress and progress.to_do():
        session.exitstatus = session.exitstatus or ExitCode.TESTS_FAILED
    if session.exitstatus in NONE_PICKED:
        with suppress(InputError):
            first = exercises_in(session.config.rootpath)[0]
            print(say("learner.check.none-picked", exercise=first))
    gc.freeze()  # or else pytest would search all of numpy for garbage


def pytest_terminal_summary(
    terminalreporter: Any, config: pytest.Config
) -> None:
    progress, stats = config.stash.get(PROGRESS, None), terminalreporter.stats
    marks = progress.results if progress else {}
    for error in stats.get("error", []) + stats.get("failed", []):
        if not any(name in error.nodeid for name in marks):
            terminalreporter.write_sep("-", error.nodeid)
            terminalreporter.write_line(error.longreprtext)
    if progress and marks:
        from .screen import screen

        text = screen(config.stash[WORK], progress)
        # pytest would escape the whole text if one character did not fit.
        encoding = sys.stdout.encoding or "ascii"
        fitted = text.encode(encoding, "backslashreplace").decode(encoding)
        terminalreporter.write_line(fitted)
