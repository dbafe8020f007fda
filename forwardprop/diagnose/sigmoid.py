"""Judge a function that could be the sigmoid."""

import re
from typing import Any

from ..faults.faults import Faults
from ..grading.exercises import BY_FUNCTION
from ..grading.matching import as_array
from ..running.outcome import Outcome
from .calling import Caller
from .course import case_for
from .functions import EXPONENTIAL
from .obstacles import reason_for
from .verdict import Verdict

NAME = re.compile(r"(my|the)?_?sigmoide?(_?(f|fn|func|function))?", re.I)
CASE = case_for("sigmoid", BY_FUNCTION["sigmoid"].typical)
# Under another name, only these mistakes show that the sigmoid was meant.
TYPICAL = "sigmoid-sign", "sigmoid-brackets"


def judge_sigmoid(caller: Caller) -> Verdict | None:
    """None if the function is something else."""
    function = caller.function
    named = NAME.fullmatch(function.name)
    if len(function.required) != 1:
        return None
    if not (named or function.uses(EXPONENTIAL)):
        return None
    outcome = best_outcome(caller)
    if outcome.value is None:
        reason = reason_for(outcome, caller, started=True)
        return function.verdict(reason=reason) if named else None
    found = Faults(lambda case: outcome).of(CASE)
    if named or all(finding.mistake in TYPICAL for finding in found):
        return function.verdict(roles=["sigmoid"], findings=found)
    return None


def best_outcome(caller: Caller) -> Outcome:
    """It may take a flat array, a column, or one number at a time."""
    z = CASE.arrays["z"]

    def on(argument: Any) -> Any:
        return caller.bound()(argument)

    for way in (
        lambda: on(z.copy()),
        lambda: on(z[:, None].copy()),
        lambda: list(map(on, z.tolist())),
    ):
        outcome = caller.watched(way)
        got = as_array(outcome.value)
        if got is not None and got.size == z.size:
            outcome.value = got.ravel().tolist()
            return outcome
    outcome.value = None
    return outcome
