"""Follow a script's own lines, which ran on our numbers.

A script returns nothing, and may shuffle, scale or train. So only a mistake
that its values prove is reported.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from vectorized.forward_propagation import Array

from ..faults.evidence import Evidence, among
from ..faults.findings import Finding, Spot
from ..faults.locate import Locator, finding_at
from ..grading import method
from ..grading.cases import network
from ..grading.matching import same
from ..running.outcome import Outcome
from ..running.source import Place
from . import course
from .course import case_for
from .remarks import sigmoid_twice
from .trial import shows_accuracy
from .verdict import SCRIPT, Reason, Verdict

RECIPE = replace(course.FILES, lam=0.0)
PREDICTION = method.Stage(method.WINNER, "p", "a3")
ACCURACY = method.Stage(method.SHARE, "accuracy", "p y")
MULTIPLIES = re.compile(r"[Tt]heta_?1.*(@|dot)|(@|dot|matmul).*[Tt]heta_?1")
COMPARES_LABELS = re.compile(
    r"(==|!=|-).*\b(y|labels?)\b|\b(y|labels?)\b.*[=!]="
)


class Script:
    def __init__(
        self, outcome: Outcome, trusted: Collection[str], trained: bool
    ) -> None:
        """If it `trained`, its labels may be meant for weights of its own."""
        self.outcome, self.trained = outcome, trained
        self.locator = Locator(case_for("gradients", RECIPE), outcome, trusted)
        self.evidence, self.values = self.locator.evidence, self.locator.values
        self.p = case_for("predict", RECIPE).expected

    def verdict(
        self, file: str, functions: Collection[str], right: list[Verdict]
    ) -> Verdict | None:
        """None if `functions`, which have their own verdicts, do it all."""
        verdict = Verdict(SCRIPT, None, Place(file, None, 1, ""))
        sites = self.outcome.sites
        trace = [
            (site, numbers)
            for site, numbers in self.outcome.trace
            if sites[site].function not in functions
        ]
        own = Evidence(replace(self.outcome, trace=trace), ())
        verdict.findings = self.in_network() + self.in_labels()
        if verdict.findings:
            return verdict
        if reason := self.bad_call(right) or self.doubt(own):
            return replace(verdict, reason=reason)
        roles = {
            "hypothesis": own.sign_of(self.values["z3"]),
            "accuracy": self.has_accuracy(),
        }
        verdict.roles = [role for role, done in roles.items() if done]
        return verdict if verdict.roles and self.has_output_z else None

    @property
    def has_output_z(self) -> bool:
        return self.locator.path.reached >= course.Z3

    @property
    def has_h(self) -> bool:
        return self.locator.path.reached >= course.A3

    def doubt(self, own: Evidence) -> Reason | None:
        """Why it cannot be called right, though no mistake is proved."""
        code = "\n".join({site.place.code for site, _ in own.records})
        if not self.has_output_z:
            return Reason("script-lost") if MULTIPLIES.search(code) else None
        unknown_cost = "log(" in code and not self.has_cost()
        if unknown_cost or own.sign_of(self.values["delta3"]):
            return Reason("script-learns")
        scores = COMPARES_LABELS.search(code) and self.made_labels()
        if scores and not (self.trained or self.has_accuracy()):
            return Reason("script-accuracy")
        return None

    def bad_call(self, right: list[Verdict]) -> Reason | None:
        """A right function that had our weights, but gave no right result."""
        gave = {
            "predict": self.made_labels(),
            "hypothesis": self.has_h,
            "cost": self.has_cost(),
        }
        called = {call.function for call in self.outcome.calls}  # and it raised
        if self.has_output_z:
            called |= {site.function for site, _ in self.evidence.records}
        for verdict in right:
            results = [gave[role] for role in verdict.roles if role in gave]
            if verdict.name in called and results and not any(results):
                return Reason("script-call", verdict.name)
        return None

    def in_network(self) -> list[Finding]:
        found = [
            self.locator.named(stage, mistake)
            for stage, mistake in self.locator.path.mistakes
            if not (self.trained and stage is method.TARGETS)
        ]
        if sigmoid_twice(self.outcome, RECIPE):
            twice = method.g(case_for("hypothesis", RECIPE).expected[0])
            spot = self.evidence.spot(self.evidence.position(twice))
            last_sigmoid = method.forward(3)[-1]
            found.append(finding_at(last_sigmoid, "sigmoid-twice", spot))
        return found

    def in_labels(self) -> list[Finding]:
        """Mistakes in choosing the labels, and in comparing them with y."""
        y, p = network(RECIPE).y, self.p
        if self.has_accuracy():
            return []
        for spot, hits in self.comparisons():
            all_pairs = len(hits) == len(y) ** 2
            if all_pairs and hits != np.ravel(y[:, None] == y).tolist():
                return [finding_at(ACCURACY, "label-broadcast", spot)]
            if hits == (p - 1 == y).tolist() and not self.trained:
                return [finding_at(PREDICTION, "label-offset", spot)]
        if self.trained or not self.has_output_z:
            return []
        # A loop that counts the hits leaves only its result to be seen.
        h = self.values["a3"]
        wrong = [
            ("label-offset", p + 1),
            ("smallest-output", h.argmin(axis=0) + 1),
        ]
        if shows_accuracy(self.outcome, course.ONE_ABOVE):
            wrong.append(("label-offset", p - 1))
        if not self.made_labels():
            wrong += [("argmax-axis", h.argmax(axis=1) + n) for n in (0, 1)]
            wrong.append(("max-for-argmax", h.max(axis=0) + 1))
        for mistake, labels in wrong:
            if line := self.made(labels):
                return [finding_at(PREDICTION, mistake, line)]
        return []

    def comparisons(self) -> list[tuple[Spot, list[float]]]:
        return [
            (Spot(site.place), hits)
            for site, hits in self.evidence.records
            if set(hits) <= {0, 1} and re.search("==|equal", site.place.code)
        ]

    def has_accuracy(self) -> bool:
        right = (self.p == network(RECIPE).y).tolist()
        means = [
            s
            for s, hits in self.comparisons()
            if hits == right and "mean" in s.place.code
        ]
        return bool(means) or shows_accuracy(self.outcome, course.RIGHT)

    def has_cost(self) -> bool:
        """With one of the values of λ that the course uses."""
        costs = [
            case_for("cost", replace(RECIPE, lam=lam)).expected
            for lam in (0, 1, 3)
        ]
        return bool(among(costs, self.evidence.pool).any())

    def made_labels(self) -> bool:
        return any(map(self.made, [self.p, self.p - 1, self.p % 10]))

    def made(self, labels: Array) -> Spot | None:
        """An expression that gave these labels, all at once or one by one."""
        given: dict[int, list[float]] = defaultdict(list)
        for site, numbers in self.outcome.trace:
            given[site] += numbers
        for site, numbers in given.items():
            if same(numbers[: len(labels)], labels):
                return Spot(self.outcome.sites[site].place)
        return None
