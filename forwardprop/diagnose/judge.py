"""Judge what could be a forward pass, a prediction, a cost or a gradient."""

import re
from dataclasses import replace

from ..faults import penalty
from ..faults.faults import Faults, distinct
from ..faults.findings import Finding, Spot
from ..grading.exercises import FUNCTIONS, Case
from ..running.outcome import Outcome
from .calling import Caller
from .course import FILES, case_for
from .functions import looks_like_network
from .meanings import meaning_of
from .obstacles import is_shape_error, reason_for
from .remarks import conventions_of, remarks_on
from .search import Searcher
from .trial import Trial
from .verdict import Reason, Verdict

MATRIX = r"matrix|\bmat\("  # code that makes an np.matrix


def judge_network(caller: Caller, trusted: list[str]) -> Verdict | None:
    """None if the function is something else."""
    function, searcher = caller.function, Searcher(caller)
    trial = searcher.best()
    if trial and trial.started:
        texts = (source.text for source in caller.code.sources.values())
        if trial.convention.matrix and not re.search(MATRIX, "".join(texts)):
            return function.verdict(reason=Reason("needs-matrix"))
        found = Judge(searcher, trial, trusted).findings()
        found = [f for f in found if f.mistake != "fixed-size"]  # a remark
        sure = [finding for finding in found if is_sure(finding, trial)]
        readable = (trial.results or trial.right) and not trial.has_unread_part
        if sure or (readable and not found):
            only_accuracy = trial.right and not trial.results
            return function.verdict(
                roles=["accuracy"] if only_accuracy else roles_of(trial),
                findings=sure,
                conventions=conventions_of(trial),
                remarks=[] if sure else remarks_on(trial, searcher),
            )
    halted = trial and trial.started and not trial.outcome.returned
    if not (halted or looks_like_network(function)):
        return None
    outcome = caller.call(trial.convention, trial.recipe) if trial else None
    return function.verdict(reason=reason_for(outcome, caller, bool(halted)))


def roles_of(trial: Trial) -> list[str]:
    return sorted(trial.results, key=FUNCTIONS.index)


def is_sure(finding: Finding, trial: Trial) -> bool:
    """Is the finding true, whatever the rest of the program does?"""
    wrong_factor = finding.kind == ("penalty", "mean-factor")
    if wrong_factor and trial.convention.one_at_a_time:
        return False  # one example does not know how many there are
    needs_labels = trial.role in ("cost", "gradients")
    takes = trial.convention.takes
    if takes("X", "h") and (takes("y") or not needs_labels):
        return True
    # Data from outside a function may have been shuffled or relabelled.
    named = finding.mistake not in (None, "label-offset", "transpose")
    return named or finding.step in ("hidden-error", "penalty")


class Judge:
    """Hands a function to the grader, as each exercise that it does."""

    def __init__(
        self, searcher: Searcher, trial: Trial, trusted: list[str]
    ) -> None:
        self.searcher, self.trial, self.trusted = searcher, trial, trusted
        self.with_lambda = replace(trial.recipe, lam=FILES.lam)

    def faults(self, role: str) -> Faults:
        def call(case: Case) -> Outcome:
            trial = self.searcher.trial(self.trial.convention, case.recipe)
            return trial.outcome_as(role)

        return Faults(call, self.trusted)

    def findings(self) -> list[Finding]:
        if not self.trial.results:
            return self.without_result()
        found = [f for role in roles_of(self.trial) for f in self.in_role(role)]
        found = distinct(sorted(found, key=lambda f: f.step == "penalty"))
        for finding in found[1:]:
            finding.reached = None  # it may be true of another role only
        form = self.trial.convention
        if self.searcher.trial(form, self.with_lambda).outcome.changed:
            caller = self.searcher.caller
            place = caller.line_that_changes(form, self.with_lambda)
            spot = Spot(place) if place else None
            found.append(Finding(mistake="input-changed", spot=spot))
        return found

    def in_role(self, role: str) -> list[Finding]:
        faults = self.faults(role)
        no_penalty = case_for(role, self.trial.recipe)
        if "lam" not in no_penalty.args:
            return faults.of(no_penalty)
        penalised = case_for(role, self.with_lambda)
        # λ is a parameter, or a variable outside that changes the result.
        differs = faults.call(penalised).value != faults.call(no_penalty).value
        # A parameter that is named like λ, and has no effect, is a fault.
        given = [name for name, _ in self.trial.convention.meanings]
        named = any(meaning_of(name) == "lam" for name in given)
        if not (differs or (named and self.trial.convention.has_weights)):
            return with_fixed_lambda(faults, no_penalty)
        found = faults.of(penalised)
        for finding in found:
            if finding.step == "penalty":
                finding.remarks[f"penalty-in-{role}"] = {}
        return found

    def without_result(self) -> list[Finding]:
        """Only what is proved, as the convention may be one that we lack."""

        def proved(finding: Finding) -> bool:
            if finding.mistake == "exception":
                late = finding.step in ("hidden-error", "gradient")
                return late and is_shape_error(self.trial.outcome)
            named = bool(finding.mistake)
            return named and finding.step not in (None, "target")

        case = case_for("gradients", self.trial.recipe)
        return list(filter(proved, self.faults("gradients").of(case)))


def with_fixed_lambda(faults: Faults, case: Case) -> list[Finding]:
    """With no λ to set, a penalty of any strength is right, and so is none."""
    found = faults.of(case)
    extra = penalty.difference(faults.call(case).value, case.expected, case)
    if not found or extra is None or not faults.penalises_without_lambda(case):
        return found
    ids = penalty.mistakes_in(extra, case.but(lam=1.0)) or []
    return [faults.in_penalty(case, i) for i in ids if i != "mean-factor"]
