"""What pytest and `check` show: the score, one failure, and the next step."""

from ..console import wrap
from ..messages import report, say
from .folder import Work
from .progress import Progress


def screen(work: Work, progress: Progress) -> str:
    results, to_do = progress.results, progress.to_do()
    optional = [name for name in results if name not in work.rubric.points]
    lines = report.progress(results, optional)
    if optional:
        lines.append(wrap(say("learner.screen.optional")))
    lines += [progress.score(), ""]
    failed = sorted(progress.failed, key=lambda name: name not in to_do)
    # Printing the arguments is a good way to begin, so show those prints.
    begun = [name for name in progress.not_started if results[name].printed]
    for name in failed[:1] + begun[:1]:
        lines += [report.with_title(results[name]), ""]
    if failed and results[failed[0]].file.lower().endswith(".ipynb"):
        lines.append(say("learner.screen.cells"))
    lines += report.notes(results, work.notes)
    if len(failed) > 1:
        lines.append(say("learner.screen.another", exercise=failed[1]))
    lines += next_step(work, progress)
    if progress.ready("gradients"):
        lines.append(say("learner.screen.train"))
    elif progress.ready("predict"):
        lines.append(say("learner.screen.race"))
    return "\n".join(lines)


def next_step(work: Work, progress: Progress) -> list[str]:
    if not progress.to_do():
        skipped = len(progress.passed) < len(progress.results)
        done = "done-without-steps" if skipped else "done"
        return [say(f"learner.screen.{done if progress.all_ran else 'rest'}")]
    result = progress.results[progress.to_do()[0]]
    engine, function = result.exercise.split(".")
    if engine in work.unread:
        return [wrap(say("learner.screen.unread", why=work.unread[engine]))]
    if engine not in work.answers:
        return [wrap(say("learner.screen.no-file", engine=engine))]
    key = "fix" if result.status == "failed" else "write"
    lines = [say(f"learner.screen.{key}", function=function, file=result.file)]
    if result.status == "not-started" and not result.printed:
        lines.append(wrap(result.why))
    return [*lines, say("learner.screen.hint", exercise=result.exercise)]
