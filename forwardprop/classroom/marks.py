"""Run the grader on each submission."""

import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.util import find_spec

from .. import ENGINES
from ..console import printable, progress
from ..faults.findings import Result
from ..grading.grader import Grader
from ..grading.rubric import Rubric, engine_in, tidy
from ..messages import say
from ..running.parent import cancelled, reusing
from .answers import Submission


@dataclass(eq=False)
class Marked:
    submission: Submission
    rubric: Rubric
    results: dict[str, Result]
    review: list[str]  # why a person should look; if any, no mark is given
    unread: list[str]  # the engines whose answers could not be read

    @property
    def score(self) -> float:
        return self.rubric.score(self.results)

    @property
    def share(self) -> float:
        return self.score / self.rubric.max_score

    @property
    def percentage(self) -> str:
        return f"{tidy(round(100 * self.share, 4))}%"

    @property
    def title(self) -> str:
        name, id = self.submission.name, self.submission.owner.id
        return one_line(f"{name} ({id})" if id and id != name else name)

    def status(self, exercise: str) -> str:
        if engine_in(exercise) in self.unread:
            return "unread"
        return self.results[exercise].status


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def mark(submission: Submission, rubric: Rubric) -> Marked:
    """One engine at a time, so that only one child process holds memory."""
    marked = Marked(
        submission,
        rubric,
        {name: Result(name, "not-started") for name in rubric.points},
        list(submission.review),
        list(submission.unread),
    )
    helpers = {m: f.source for m, f in submission.helpers.items() if f.source}
    for engine, file in submission.answers.items():
        assert file.source
        names = [name for name in rubric.points if engine_in(name) == engine]
        with Grader({engine: file.source}, helpers, rubric.allow) as grader:
            results = {name: grader.grade(name) for name in names}
        marked.results |= results
        path = file.item.path
        if not any(map(was_read, results.values())):
            marked.unread.append(engine)
            marked.review.append(say("review.no-code", path=path))
        for module in absent_modules(results.values()):
            marked.review.append(say("review.absent", path=path, module=module))
    return marked


def was_read(result: Result) -> bool:
    """Did the grader find this exercise's function, as Python?"""
    if result.unwritten:
        return result.unwritten.error != "NotDefined"
    return result.mistake != "syntax-error"


def absent_modules(results: Iterable[Result]) -> list[str]:
    """Modules that cost a mark, and may be the student's own missing files."""
    modules = {
        finding.example.outcome.text.partition(".")[0]
        for result in results
        for finding in result.findings
        if finding.mistake == "forbidden-import" and finding.example
    }
    known = {*sys.modules, *(f"my_{engine}" for engine in ENGINES)}
    return sorted(m for m in modules - known if m and not find_spec(m))


def mark_all(
    submissions: list[Submission], rubric: Rubric, jobs: int
) -> list[Marked]:
    """Threads are enough, as the answers run in child processes."""
    cancelled.clear()
    bar = progress(len(submissions), "Marking", "submissions")
    with bar, reusing(), ThreadPoolExecutor(jobs) as pool:
        try:
            futures = [pool.submit(mark, each, rubric) for each in submissions]
            for future in as_completed(futures):
                future.result()
                bar.update()
        except BaseException:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def review_if_several(marks: list[Marked]) -> None:
    """These would all go into one cell of a gradebook."""
    for marked in marks:
        if len(marks) > 1 and not marked.review:
            paths = marked.submission.answer_paths
            marked.review.append(say("review.same-person", paths=paths))
