"""What pytest and `check` show: the score, one failure, and the next step."""

from ..console import wrap
from ..faults.findings import Result
from ..grading.exercises import PARTS
from ..grading.rubric import Rubric
from ..messages import render, report, say
from ..messages.report import Results
from .folder import Work


def screen(work: Work, results: Results) -> str:
    whole = all(name in results for name in work.rubric.points)
    lines = report.progress(results)
    lines.append(score(work.rubric, results) if whole else say("screen.some"))
    failed = named(results, "failed")
    # Printing the arguments is a good way to begin, so show those prints.
    begun = [name for name, result in results.items() if printed(result)]
    for name in failed[:1] + begun[:1]:
        lines += ["", report.with_title(results[name])]
    lines.append("")
    unfinished = failed + named(results, "not-started")
    if unfinished and results[unfinished[0]].file.lower().endswith(".ipynb"):
        lines.append(say("screen.cells"))
    lines += [wrap(say("report.note", note=note)) for note in work.notes]
    lines += report.notes(results)
    if len(failed) > 1:
        lines.append(say("screen.another", exercise=failed[1]))
    lines += next_step(work, results, unfinished, whole)
    if engine := trainable(work.rubric, results):
        lines.append(say("screen.train", engine=engine))
    elif raceable(work.rubric, results):
        lines.append(say("screen.race"))
    return "\n".join(lines)


def named(results: Results, status: str) -> list[str]:
    return [name for name, result in results.items() if result.status == status]


def printed(result: Result) -> bool:
    return bool(result.unwritten and result.unwritten.printed)


def score(rubric: Rubric, results: Results) -> str:
    key = "screen.score" if rubric.percent else "screen.points"
    return say(key, score=rubric.score(results), most=rubric.max_score)


def next_step(
    work: Work, results: Results, unfinished: list[str], whole: bool
) -> list[str]:
    unread = [
        wrap(say("screen.unread", why=why))
        for engine, why in work.unread.items()
        if any(name.startswith(engine) for name in results)
    ]
    if unread or not unfinished:
        return unread or [say("screen.done" if whole else "screen.rest")]
    result = results[unfinished[0]]
    engine, function = result.exercise.split(".")
    if not result.file:
        return [wrap(say("screen.no-file", engine=engine))]
    key = "screen.fix" if result.status == "failed" else "screen.write"
    sentences = [say(key, function=function, file=result.file)]
    if result.status == "not-started" and not printed(result):
        sentences.append(render.message(result))
    return [
        wrap(" ".join(sentences)),
        say("screen.hint", exercise=result.exercise),
    ]


def unfinished_in(part: str, rubric: Rubric, results: Results) -> list[str]:
    """The exercises of this part that are set, and have not passed."""
    passed = named(results, "passed")
    return [
        name
        for name in rubric.points
        if name.split(".")[1] in PARTS[part] and name not in passed
    ]


def raceable(rubric: Rubric, results: Results) -> list[str]:
    """The engines whose predict can run on the real digits."""
    if unfinished_in("forward", rubric, results):
        return []
    names = [name.split(".") for name in rubric.points]
    return [engine for engine, function in names if function == "predict"]


def trainable(rubric: Rubric, results: Results) -> str | None:
    """The faster engine whose part 2 has passed, once part 1 has."""
    if unfinished_in("forward", rubric, results):
        return None
    unfinished = unfinished_in("learning", rubric, results)
    for engine in "vectorized", "scalar":
        is_done = not any(name.startswith(engine) for name in unfinished)
        if is_done and f"{engine}.gradients" in rubric.points:
            return engine
    return None
