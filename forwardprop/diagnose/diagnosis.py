"""The worker in the sandbox. It gives the verdicts on one file at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..messages import HERE, language, sentences
from ..running.outcome import Call, Outcome
from ..running.source import Source
from . import functions
from .calling import Caller
from .functions import Function, could_be_network, has_network_name
from .judge import judge_network
from .obstacles import from_outcome
from .own_code import OwnCode
from .script import Script
from .sigmoid import judge_sigmoid
from .verdict import SCRIPT, Verdict, as_json

MISUSE = "ValueError", "IndexError"  # what arguments in a wrong form raise


class Diagnosis(OwnCode):
    def __init__(
        self,
        sources: dict[str, Any],
        imports: dict[str, dict[str, str]],
        fatal: list[Any],
    ) -> None:
        files = {name: Source(*parts) for name, parts in sources.items()}
        super().__init__(files, imports)
        self.never_run(fatal)
        for file in (HERE / language()).iterdir():  # the guard forbids it later
            sentences(file.stem, language())
        everything = []
        for name, source in self.sources.items():
            everything += functions.functions_in(source, self.statements(name))
        functions.link(everything)
        self.candidates = list(filter(could_be_network, everything))
        # The sigmoid comes first, so that no fault is placed in a right one.
        self.candidates.sort(key=lambda function: len(function.required) != 1)
        self.verdicts: dict[Function, Verdict] = {}

    def diagnose(self, file: str) -> list[dict[str, Any]]:
        found = list(self.unreadable(file))
        own = [f for f in self.candidates if f.place.file == file]
        files = [file, *self.imports[file].values()]
        if own or any("Theta1" in self.sources[name].text for name in files):
            with np.errstate(all="ignore"):
                found += self.run_and_judge(file, own)
        found.sort(key=lambda v: (v.name == SCRIPT, v.place.cell, v.place.line))
        return list(map(as_json, found))

    def unreadable(self, file: str) -> Iterator[Verdict]:
        """The network's functions that Python cannot read, going by name."""
        last = {
            name: statement
            for statement in self.statements(file)
            if statement.defines or statement.error
            for name in statement.binds
        }
        for name, statement in last.items():
            if statement.error and has_network_name(name):
                place = self.sources[file].place(statement.line)
                outcome = Outcome(stop="syntax", text=statement.error.msg)
                outcome.calls = [Call(place)]
                yield Verdict(name, None, place, reason=from_outcome(outcome))

    def run_and_judge(self, file: str, own: list[Function]) -> list[Verdict]:
        names, trained = self.run(file), self.libraries.trained
        top_level = Outcome(
            printed=self.printed,
            sites=self.recorder.sites,
            trace=self.recorder.trace,
        )
        top_level.calls = [
            c for o in self.skipped if o.error in MISUSE for c in o.calls
        ]
        for function in own:
            if verdict := self.judge(function, names):
                self.verdicts[function] = verdict
        script = Script(top_level, self.right_sigmoids(), trained)
        kept = (self.as_a_part(f, script) for f in own if f in self.verdicts)
        found = [verdict for verdict in kept if verdict]
        right = [v for v in self.verdicts.values() if v.status == "right"]
        judged = [function.name for function in self.candidates]
        if verdict := script.verdict(file, judged, right):
            # A function's fault shows in the script too, but is told once.
            told = {f.kind for v in self.verdicts.values() for f in v.findings}
            new = [f for f in verdict.findings if f.kind not in told]
            if new or not verdict.findings:
                verdict.findings = new
                found.append(verdict)
        return found

    def judge(
        self, function: Function, names: dict[str, Any]
    ) -> Verdict | None:
        name = function.owner or function.name
        failure = self.stopped.get(function.place)
        if not failure and callable(names.get(name)):
            self.announce(function.place)
            caller = Caller(self, names, function)
            trusted = self.right_sigmoids()
            return judge_sigmoid(caller) or judge_network(caller, trusted)
        failure = failure or self.missing.get(name)
        if failure and failure.stop != "syntax":  # `unreadable` tells of those
            return function.verdict(reason=from_outcome(failure))
        return None

    def right_sigmoids(self) -> list[str]:
        verdicts = self.verdicts.values()
        return [
            v.name
            for v in verdicts
            if v.roles == ["sigmoid"] and not v.findings
        ]

    def as_a_part(self, function: Function, script: Script) -> Verdict | None:
        """A cost or gradient may finish the work of a function that it calls.

        So that function is wrong only in the ways that its caller is too.
        """
        verdict = self.verdicts[function]
        callers = [
            whole
            for caller, whole in self.verdicts.items()
            if function.name in caller.words and caller is not function
        ]
        statuses = {whole.status for whole in callers}
        if verdict.status == "not-run" and statuses - {"not-run"}:
            return None  # it has been judged inside its caller
        mistakes = [(f.layer, f.mistake) for f in verdict.findings]
        gives_z = mistakes == [(3, "sigmoid-missing")]
        if gives_z and ("right" in statuses or script.has_h):
            return None  # the sigmoid is applied outside it
        if not verdict.findings:
            return verdict
        for whole in callers:
            learns = {"cost", "gradients"} & set(whole.roles)
            if learns and set(verdict.roles) <= {"hypothesis", *whole.roles}:
                shared = {finding.kind for finding in whole.findings}
                kept = [f for f in verdict.findings if f.kind in shared]
                return replace(verdict, findings=kept) if kept else None
        return verdict
