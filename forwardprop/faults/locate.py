"""Follow one call of a wrong answer: what is right, what is not, and where."""

from collections.abc import Collection, Sequence

import numpy as np

from ..grading import method
from ..grading.matching import (
    close,
    flattened,
    laid_out_like,
    remarks_on,
    same,
    well_shaped,
)
from ..grading.method import Stage
from ..grading.questions import Case
from ..running.outcome import Outcome
from .evidence import Evidence, among, pool_of
from .findings import Example, Finding, Spot
from .lines import Lines
from .paths import PathSearch, right_value
from .raised import attempted


def finding_at(stage: Stage, mistake: str | None, spot: Spot | None) -> Finding:
    return Finding(
        stage.rule.step, stage.layer, mistake, spot, stage.rule.equation
    )


class Locator:
    """Explains the data part of a result. penalty.py explains the rest."""

    def __init__(
        self, case: Case, outcome: Outcome, trusted: Collection[str]
    ) -> None:
        self.case, self.outcome = case, outcome
        self.evidence = Evidence(outcome, trusted)
        search = PathSearch(case, self.evidence)
        self.chain, self.ends = search.chain, search.ends
        self.path = search.best()
        self.returned = dict(zip(self.ends, search.returned))
        self.done = self.chain[: self.path.reached + 1]
        self.to_do = self.chain[len(self.done) :]
        self.values = search.continued(self.path.values)
        self.outputs = f"a{len(case.recipe.layers)}"
        self.lines = Lines(self.evidence, self.done, self.values)

    def findings(self) -> list[Finding]:
        found = [self.named(*mistake) for mistake in self.path.mistakes]
        if broadcast := self.broadcast():
            found.append(broadcast)
        elif not self.outcome.returned:
            found.append(self.raised())
        elif self.outcome.value is None:
            found.append(Finding(mistake="returns-none"))
        else:
            found += self.in_result()
        args, expected = self.case.args, self.case.expected
        for finding in found:
            finding.example = Example(args, self.outcome, expected)
        right = self.done
        if self.path.mistakes:
            right = right[: right.index(self.path.mistakes[0][0])]
        if found:
            found[0].reached = self.lines.last_right(right, self.outputs)
        return found

    def named(self, stage: Stage, mistake: str) -> Finding:
        """A mistake on the way, with the first example that shows it."""
        spot = self.lines.of_stage(stage)
        if not spot and stage.rule is not method.TARGET:
            spot = self.lines.of_result(self.outcome.value)
        finding = finding_at(stage, mistake, spot)
        yours, right = self.values[stage.makes], right_value(stage, self.values)
        if right.shape == yours.shape:
            i = int(close(yours, right).all(axis=0).argmin())
            finding.example_number = i + 1
            finding.yours = yours[:, i].tolist()
            finding.wanted = right[:, i].tolist()
        return finding

    def broadcast(self) -> Finding | None:
        """Was a column of targets taken from flat outputs, to make K x K?"""
        stage = next((s for s in self.to_do if s.stored), None)
        if stage is None or stage.rule is not method.ERROR:
            return None
        h = self.values[self.outputs][:, 0]
        for site, numbers in self.evidence.records:
            square = len(numbers) == len(h) ** 2
            if square and among([h, h - 1], np.sort(numbers)).all():
                spot = Spot(site.place, site.variable)
                return finding_at(stage, "label-broadcast", spot)
        return None

    def raised(self) -> Finding:
        """The step is given only if a failing line holds what it needs."""
        spot = self.evidence.failing_line()
        made = {stage.makes: self.values[stage.makes] for stage in self.done}
        made = self.case.values | made
        to_do = self.to_do + self.ends[::-1]
        stages = [attempted(call, to_do, made) for call in self.outcome.calls]
        if not self.chain:  # an exercise with one stage can only fail there
            stages = list(self.ends)
        for stage in reversed(stages):
            if stage:
                return finding_at(stage, "exception", spot)
        slope_is_next = self.to_do and self.to_do[0].rule is method.SLOPE
        if slope_is_next and self.lines.unknown():  # it made a wrong value
            return finding_at(self.to_do[0], "exception", self.lines.suspect())
        if spot and self.was_in_penalty(self.outcome.calls[-1].variables):
            function = self.case.exercise.function
            return Finding("penalty", None, "exception", spot, function)
        return Finding(mistake="exception", spot=spot)

    def was_in_penalty(self, variables: Sequence[list[float]]) -> bool:
        """Is λ on the line, or weights that nothing else still needs?"""
        lam = self.case.args.get("lam")
        if lam and [lam] in variables:
            return self.lines.all_known([v for v in variables if len(v) > 1])
        only_loss_left = all(not stage.stored for stage in self.to_do)
        if self.ends[0].rule is not method.MEAN_LOSS or not only_loss_left:
            return False
        weights = pool_of(*self.values["thetas"])
        outputs = pool_of(self.values[self.outputs])
        decimals = [v for v in variables if np.any(np.mod(v, 1))]
        if any(among(numbers, outputs).any() for numbers in decimals):
            return False
        return any(among(numbers, weights).all() for numbers in decimals)

    def in_result(self) -> list[Finding]:
        found = [
            finding_at(end, mistake, self.lines.of_result(self.returned[end]))
            for end, mistakes in self.path.results.items()
            for mistake in mistakes
        ]
        wrong = [end for end in self.ends if end not in self.path.results]
        if not wrong:
            return found
        if rearranged := self.rearranged():
            return [*found, rearranged]
        # Without the last sigmoid, the loss takes logs of negative numbers.
        no_number = np.isnan(flattened(self.outcome.value)).any()
        missing = [
            stage
            for stage in self.to_do
            if stage.stored or (no_number and stage.rule is method.SIGMOID)
        ]
        unnamed = []
        if missing:  # only the parts that do not depend on it can be judged
            unnamed.append(self.first_missing(missing[0]))
            later = {stage.makes for stage in self.to_do}
            wrong = [end for end in wrong if not later & set(end.uses)]
        if wrong:
            unnamed.append(self.wrong_end(wrong[0]))
        if not well_shaped(self.outcome.value, self.case.expected):
            unnamed[-1].mistake = "wrong-shape"
        return unnamed + found if missing else found + unnamed

    def rearranged(self) -> Finding | None:
        """Right numbers, but in another order, or too few, or too many."""
        value, expected = self.outcome.value, self.case.expected
        spot = self.evidence.last_line()
        if isinstance(expected, list) and same(value, expected[::-1]):
            return Finding("result", None, "layers-reversed", spot)
        got = np.sort(flattened(value))
        right = pool_of(*(self.values[end.makes] for end in self.ends))
        if well_shaped(value, expected):
            in_disorder = same(got, right)
            return Finding("result", None, None, spot) if in_disorder else None
        labels = (right % 1 == 0).all()  # a few of them would match by luck
        some = len(got) and (among(right, got).all() or among(got, right).all())
        if same(got, right) or (some and not labels):
            finding = Finding("result", None, "wrong-shape", spot)
            if len(got) < len(right):
                finding.remarks["too-few"] = {}
            return finding
        return None

    def first_missing(self, stage: Stage) -> Finding:
        """The first stage whose value never turned up."""
        right = self.values[stage.makes]
        s, m = right.shape
        if not self.done and s and self.evidence.examples_seen(right).any():
            if spot := self.lines.goes_wrong_later(right):
                finding = finding_at(stage, None, spot)
                finding.remarks["some-examples"] = {}
            else:
                finding = finding_at(self.ends[0], None, None)
                finding.remarks["examples-skipped"] = {}
            return finding
        if stage.rule is method.ERROR:  # is a 1 taken from the wrong output?
            ones = among(self.values[self.outputs] - 1, self.evidence.pool)
            if (ones > self.values["t"]).any():
                spot = self.evidence.line_with_labels()
                return finding_at(method.TARGETS, None, spot)
        spot = self.lines.suspect({s, s + 1, s * m, (s + 1) * m})
        finding = finding_at(stage, None, spot)
        if spot and spot.numbers:
            finding.yours = spot.numbers
            finding.wanted = laid_out_like(spot.numbers, right).tolist()
        return finding

    def wrong_end(self, end: Stage) -> Finding:
        """The last stage is wrong, though all that it needs is right."""
        got, right = self.returned[end], self.values[end.makes]
        finding = finding_at(end, None, self.lines.of_result(got))
        if end.rule is method.MEAN_LOSS:
            finding = finding_at(self.chain[-1], None, self.lines.suspect())
        elif end.rule is method.OUTPUTS and not self.lines.all_known(got):
            finding = finding_at(self.chain[-1], None, finding.spot)
        finding.remarks = remarks_on(got, right)
        return finding
