"""`forwardprop check`: grade a folder once, on each save, or on real digits."""

import os
from pathlib import Path

from .. import InputError, options
from ..console import WIDTH, wrap
from ..grading.exercises import exercises
from ..messages import say
from .folder import Work, work_in
from .settings import TESTS, use_language_of


def main(argv: list[str]) -> int:
    parser = options.command("check", say("help.check.about"))
    add, mode = parser.add_argument, parser.add_mutually_exclusive_group()
    add("folder", nargs="?", type=options.path, default=".", metavar="DIR")
    mode.add_argument("--watch", action="store_true")
    mode.add_argument("--digits", action="store_true")
    args = parser.parse_args(argv)
    folder = args.folder.parent if args.folder.is_file() else args.folder
    if not (folder / TESTS).is_file():
        if str(folder) in exercises(steps=True):
            raise InputError(say("learner.check.one-exercise", exercise=folder))
        folder = folder.resolve()
        raise InputError(say("learner.check.no-exercises", folder=folder))
    use_language_of(folder)
    if args.digits:
        return run_on_digits(work_in(folder))
    if args.watch and not in_a_notebook():
        return watch(folder)
    status = show(work_in(folder))
    if args.watch:
        print(wrap(say("learner.check.watch-in-cell")))
    return status


def show(work: Work) -> int:
    """Grade the work, print the report, and give the exit status."""
    progress = work.grade(work.exercises)
    from .screen import screen  # late, so that the children start before numpy

    print(screen(work, progress))
    return 1 if progress.to_do() else 0


def run_on_digits(work: Work) -> int:
    progress = work.grade([*exercises(), *work.rubric.points])
    from ..files import load  # these are slow to import
    from .on_digits import OwnEngine, WrongResult, race, train

    if left := progress.left_forward:
        raise InputError(say("digits.forward-first", exercise=left[0]))
    racing, training = progress.ready("predict"), progress.ready("gradients")
    if not (racing or training):
        raise InputError(say("digits.nothing-to-run"))
    problem = load()
    digits = problem.thetas, problem.X, problem.y
    try:
        with work.grader(timing=True) as grader:
            if racing:
                race([OwnEngine(e, grader, progress) for e in racing], digits)
            if training:  # with the faster engine
                train(OwnEngine(training[-1], grader, progress), digits)
            elif any(name.endswith("gradients") for name in work.rubric.points):
                print(wrap(say("digits.train-later")))
    except WrongResult as fault:
        print(fault)
        return 1
    return 0


def in_a_notebook() -> bool:
    """Was this command run from a cell? A cell can look like a terminal.

    Jupyter sets the first name, and the kernel itself sets the second.
    """
    backend = os.environ.get("MPLBACKEND", "")
    return "JPY_PARENT_PID" in os.environ or "backend_inline" in backend


def watch(folder: Path) -> int:
    import watchfiles

    graded = None
    # Waking without an event too catches a save made during the grading.
    for _ in watchfiles.watch(folder, rust_timeout=500, yield_on_timeout=True):
        try:
            work = work_in(folder)
        except FileNotFoundError:  # an editor is replacing a file
            if not folder.is_dir():
                raise
            continue
        if work != graded:
            graded = work
            print("=" * WIDTH)
            show(work)
            print(say("learner.check.watching"), flush=True)
    return 0
