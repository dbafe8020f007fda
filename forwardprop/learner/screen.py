"""What pytest and `check` show: the score, one failure, and the next step."""

from ..console import wrap
from ..faults.findings import Result
from ..messages import report, say
from .folder import Work
from .progress import Results, all_ran, named, raceable, score, to_do, trainable


def screen(work: Work, results: Results) -> str:
    optional = [name for name in results if name not in work.rubric.points]
    lines = report.progress(results, optional)
    if optional:
        lines.append(wrap(say("learner.screen.optional")))
    lines += [score(work.rubric, results), ""]
    urgent = to_do(work.rubric, results)
    failed = sorted(named(results, "failed"), key=lambda e: e not in urgent)
    # Printing the arguments is a good way to begin, so show those prints.
    begun = [name for name, result in results.items() if printed(result)]
    for name in failed[:1] + begun[:1]:
        lines += [report.with_title(results[name]), ""]
    if failed and results[failed[0]].file.lower().endswith(".ipynb"):
        lines.append(say("learner.screen.cells"))
    lines += report.notes(results, work.notes)
    if len(failed) > 1:
        lines.append(say("learner.screen.another", exercise=failed[1]))
    lines += next_step(work, results)
    if trainable(work.rubric, results):
        lines.append(say("learner.screen.train"))
    elif raceable(work.rubric, results):
        lines.append(say("learner.screen.race"))
    return "\n".join(lines)


def printed(result: Result) -> bool:
    return result.status == "not-started" and bool(result.printed)


def next_step(work: Work, results: Results) -> list[str]:
    if unfinished := to_do(work.rubric, results):
        return advice(work, results[unfinished[0]])
    if not all_ran(work.rubric, results):
        return [say("learner.screen.rest")]
    if len(named(results, "passed")) < len(results):
        return [say("learner.screen.done-without-steps")]
    return [say("learner.screen.done")]


def advice(work: Work, result: Result) -> list[str]:
    engine, function = result.exercise.split(".")
    if engine in work.unread:
        return [wrap(say("learner.screen.unread", why=work.unread[engine]))]
    if engine not in work.answers:
        return [wrap(say("learner.screen.no-file", engine=engine))]
    key = "fix" if result.status == "failed" else "write"
    lines = [say(f"learner.screen.{key}", function=function, file=result.file)]
    if result.status == "not-started" and not printed(result):
        lines.append(wrap(result.why))
    return [*lines, say("learner.screen.hint", exercise=result.exercise)]
