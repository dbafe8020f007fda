"""The findings for an attempt that has failed. They never change its mark."""

from dataclasses import replace
from typing import Any

from ..faults.crashes import crash_finding
from ..faults.examine import Examiner
from ..faults.findings import Example, Finding
from ..running.outcome import Outcome
from . import method
from .attempts import FIRST_TURNS, TURNS, Attempt, CaseRun
from .cases import Case


def finding(run: CaseRun, mistake: str | None, **more: Any) -> Finding:
    example = Example(run.case.args, run.outcome, run.case.expected)
    found = Finding(places=run.outcome.places[-1:])
    if run.outcome.crash:
        found = crash_finding(run.outcome.crash)
    return replace(found, mistake=mistake, example=example, **more)


def explain(attempt: Attempt, trusted: list[str], code: str) -> list[Finding]:
    """No line is blamed in the `trusted` functions, which have passed."""
    last = attempt.runs[-1]
    is_endless = attempt.stopped and last.outcome.stop == "lines"
    turns = FIRST_TURNS // 50 if is_endless else TURNS  # tracing is slow

    def traced(each: Case, brief: bool = False) -> Outcome:
        return attempt.run(each, traced=True, turns=turns, brief=brief).outcome

    examiner = Examiner(traced, trusted)
    if attempt.stopped:
        stop = finding(last, attempt.stopped)
        if is_endless:
            stop.places = examiner.suspects(last.case).of_everything()
        return [stop]
    wrong = [run for run in attempt.runs if not run.right]
    found = faults_in(wrong[0], attempt, examiner, code) if wrong else []
    for run in attempt.runs:
        if run.outcome.changed and (run.outcome.returned or not wrong):
            # A fault with no name may only follow from the changed arguments.
            found = [f for f in found if f.mistake not in (None, "state-kept")]
            found.append(input_changed(run.case, attempt, examiner))
            break
    if attempt.loop:
        found += [Finding(mistake="loop-in-vectorized", places=[attempt.loop])]
    return found


def input_changed(asked: Case, attempt: Attempt, examiner: Examiner) -> Finding:
    watched = attempt.run(asked, fresh=True, by_line=True)
    found = finding(watched, "input-changed")
    if found.places:
        found.places = examiner.suspects(asked).of_change(found.places[0])
    return found


def faults_in(
    wrong: CaseRun, attempt: Attempt, examiner: Examiner, code: str
) -> list[Finding]:
    """First rule out what a trace cannot show: earlier calls, and size."""
    asked, m = wrong.case, wrong.case.recipe.m
    typical = method.typical(asked)
    is_first = wrong is attempt.runs[0]
    alone = wrong if is_first else attempt.run(asked, fresh=True)
    if alone.right:
        found = finding(wrong, "state-kept")
    elif asked.recipe.large:
        units = max(asked.recipe.layers)
        kind = "many-examples" if m > units else "many-units"
        found = finding(alone, None, remarks={kind: {"m": m, "units": units}})
    else:
        return examiner.findings(typical, asked, code) or [finding(wrong, None)]
    found.places += examiner.suspects(typical).of_everything()
    return [found]
