"""Mark a student's folder, a folder of them, or a Canvas or Moodle download."""

import os
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from .. import InputError, console, options, saving
from ..grading.exercises import exercises
from ..grading.grader import Grader
from ..grading.sandbox.parent import cancelled
from . import outputs
from .submissions import Submission, find


def mark(student: Submission, part: str) -> outputs.Marked:
    with Grader(student.answers) as grader:
        return outputs.Marked(
            student, {e: grader.grade(e) for e in exercises(part)}
        )


def mark_all(
    students: list[Submission], part: str, jobs: int
) -> list[outputs.Marked]:
    """Threads are enough, as the answers run in child processes."""
    cancelled.clear()
    bar = console.progress(len(students), "Marking", "submissions")
    with bar, ThreadPoolExecutor(jobs) as pool:
        try:
            futures = [pool.submit(mark, student, part) for student in students]
            for future in as_completed(futures):
                future.result()
                bar.update()
        except BaseException:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def main(argv: list[str]) -> int:
    parser = options.command("grade", __doc__)
    parser.add_argument("path", type=options.path, metavar="PATH")
    parser.add_argument(
        "--out",
        type=options.path,
        required=True,
        metavar="DIR",
        help="a new or empty folder for the marks",
    )
    options.add_part(parser)
    parser.add_argument(
        "--assignment",
        default="forwardprop",
        metavar="NAME",
        help="the column's name in canvas.csv (default: forwardprop)",
    )
    parser.add_argument(
        "--jobs",
        type=options.number(int, 1, 64),
        default=min(os.cpu_count() or 1, 8),
        metavar="N",
        help="submissions to mark at once (default: one per core, up to 8)",
    )
    args = parser.parse_args(argv)
    out = args.out.resolve()
    if out.exists() and (
        out.is_file() or any(out.iterdir()) or out == Path.cwd()
    ):
        raise InputError(
            f"{args.out} is already in use, and earlier marks are never "
            "replaced. Give --out a new folder."
        )
    students, remarks = find(args.path)
    out.parent.mkdir(parents=True, exist_ok=True)
    with saving.draft_of(out) as draft:
        marks = mark_all(students, args.part, args.jobs)
        remarks += outputs.cautions(marks)
        outputs.write(draft, marks, remarks, args.assignment)
        if out.exists():
            out.rmdir()
    print(outputs.summary(marks, remarks))
    print(console.printable(f"\nThe marks and feedback are in {args.out}"))
    return 0
