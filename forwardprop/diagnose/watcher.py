"""Run a learner's program in the sandbox, and gather the evidence about it."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from ..messages import excerpts, say
from ..running.outcome import own_faults
from . import course
from .activations import SLOPES_OF_A, SLOPES_OF_Z, activation, wrong_curve
from .evidence import SCRIPT, Evidence, Function
from .forward import check_loops
from .history import close
from .inquiry import Inquiry
from .judge import Judge
from .network import Pass, passes
from .returned import Returned, check_loaded
from .start import check_start, ordinary_sizes
from .stops import explain_stops, obstacle
from .surroundings import Surroundings
from .tape import Tape

PRODUCT = re.compile(r"\S\s*@|\b(dot|matmul|outer)\(")
COURSE = re.compile(r"theta_?[12]|thetas|nn_?(params|cost)|num_labels", re.I)
NEEDS_ROWS = "ValueError", "IndexError", "KeyError", "ZeroDivisionError"
MAX_CALLS = 150  # of one function, to find the form of its arguments


def read(tape: Tape) -> tuple[list[Pass], Inquiry]:
    inquiry = Inquiry(tape.events)
    runs = passes(inquiry)
    if runs and tape.is_full():  # the last pass may be only partly on the tape
        runs[-1].until = runs[-1].layers[-1].end + 1
    return runs, inquiry


def instance(module: Any, owner: str | None) -> Any:
    """An object of the class that the program made, or else a new one."""
    made = [x for x in vars(module).values() if type(x).__name__ == owner]
    return made[0] if made else getattr(module, owner)() if owner else module


class Watcher(Surroundings):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.called: dict[Function, Evidence] = {}

    def diagnose(self, file: str) -> Evidence:
        with np.errstate(all="ignore"), own_faults():
            evidence = self.watch_script(file, shorten=True)
            failed = any(stop.error in NEEDS_ROWS for stop in self.skipped)
            is_seen = evidence.networks or evidence.faults
            if self.shortened and (failed or not is_seen):
                evidence = self.watch_script(file, shorten=False)
            ran = {mark.function for e in self.tape.events for mark in e.stack}
            is_silent = not (
                evidence.networks or evidence.faults or evidence.doubts
            )
            if COURSE.search(self.text) or is_silent:
                self.call_each(evidence)
            if evidence.networks and not evidence.trained:
                self.doubt_idle(ran | evidence.checked, evidence)
            return evidence
        return Evidence()

    def call_each(self, evidence: Evidence) -> None:
        for function, value in list(self.functions()):
            if function not in self.called:
                self.called[function] = self.call_alone(
                    function, value, evidence
                )
            alone = self.called[function]
            if function in alone.checked:  # this settles the script's doubts
                evidence.doubts = [
                    d for d in evidence.doubts if d[0] != function
                ]
                evidence.unsure.discard(function)
            if alone.networks or COURSE.search(self.text):
                evidence.add(alone)

    def doubt_idle(self, ran: set[Function], evidence: Evidence) -> None:
        """A forward pass is not the whole network, if other code is unused."""
        for mark in (m for m in self.marks if m.place.file in self.modules):
            is_idle = (
                mark.function not in ran | evidence.unsure
                and mark.function.name != SCRIPT
            )
            if is_idle and PRODUCT.search(mark.place.code):
                evidence.doubts.append(
                    (mark.function, say("diagnose.doubt.not-called"))
                )

    def watch_script(self, file: str, shorten: bool) -> Evidence:
        """One run finds the weights, and a second gives them a good size."""
        tape = Tape(self.marks)
        self.play(file, tape, shorten)
        first, inquiry = read(tape)
        stops, start = self.skipped, inquiry
        runs, sizes = first, ordinary_sizes(first)
        if sizes or stops and tape.cut:
            tape = Tape(self.marks, patience=2 if stops else 1)
            tape.sizes = sizes
            self.play(file, tape, shorten)
            runs, inquiry = read(tape)
        check_loops(inquiry)
        if inquiry.evidence.faults:
            return inquiry.evidence
        judge = Judge(runs, inquiry)
        judge.judge()
        for run in runs[:1]:
            check_loaded(run, inquiry)
        evidence = inquiry.evidence
        if evidence.trained:
            check_start(
                [run for run in first if run.caller in judge.steps], start
            )
            if start is not inquiry:
                evidence.add(start.evidence)
        elif runs and not evidence.faults and not evidence.doubts:
            self.doubt_forward_only(judge)
        script = Function.script(self.sources[file])
        explain_stops(stops, self, script, evidence)
        for name in sorted(self.removed):
            evidence.remarks.append(
                (script, say("diagnose.remark.removed", name=name))
            )
        return evidence

    def doubt_forward_only(self, judge: Judge) -> None:
        """A forward pass is enough only if the program has nothing more."""
        inquiry, last = judge.inquiry, judge.runs[0].layers[-1]
        if (
            any(len(run.layers) < 2 for run in judge.runs)
            or judge.trains_unseen()
        ):
            inquiry.doubt("no-gradient", last.product.events[0])

    def functions(self) -> Iterator[tuple[Function, Any]]:
        """Those of the loaded files, with the methods of their classes."""
        known = {
            (f.place.file, f.owner, f.name): f
            for f in (m.function for m in self.marks)
        }
        for key, module in list(self.modules.items()):
            for (file, owner, name), function in known.items():
                if key in self.sources and file == self.sources[key].name:
                    found = None
                    with self.watch(), suppress(Exception):
                        found = getattr(instance(module, owner), name)
                    if inspect.isroutine(found):
                        yield function, found

    def call_alone(
        self, function: Function, value: Any, so_far: Evidence
    ) -> Evidence:
        """Call a function of the 2011 course with arguments of our own."""
        found = inspect.signature(value).parameters.values()
        named = [p for p in found if p.kind == p.POSITIONAL_OR_KEYWORD]
        required = [p.name for p in named if p.default is p.empty]
        optional = [p.name for p in named if p.name not in required]
        if len(required) == 1 and re.match(
            "sig|g$|d_?sig", function.name, re.I
        ):
            return (
                Evidence()
                if function in so_far.checked
                else self.call_sigmoid(function, value)
            )
        if re.search(
            "check|numeri|train|plot|disp|show|main|init|desc|optim|^fit",
            function.name,
            re.I,
        ):
            return Evidence()
        names = getattr(value, "__globals__", {})
        kept = dict(names)
        names |= {name: course.fewer(each) for name, each in kept.items()}
        calls = (
            (meant, args)
            for meant in course.meanings(required, optional)
            for m in (course.FEW_EXAMPLES, course.EXAMPLES)[
                : 1 + ("5000" in self.text)
            ]
            for args in course.arguments(
                meant, m, bool(re.search(r"\.(as)?mat(rix)?\(", self.text))
            )
        )
        evidence, failure = Evidence(), None
        for _, (meant, args) in zip(range(MAX_CALLS), calls):
            self.use(tape := Tape(self.marks, patience=10))
            result = None
            given = {meant[name]: deepcopy(x) for name, x in args.items()}
            with self.watch() as outcome:
                try:
                    result = [value(**args)]
                except Exception:
                    if tape.work > 50 and not failure:
                        raise  # explaining an error is slow, so one is enough
            failure = failure if outcome.returned else outcome
            if outcome.stop:
                break
            if result is None:
                continue
            runs, inquiry = read(tape)
            if not (runs := [run for run in runs if len(run.layers) == 2]):
                failure = None
                if tape.work:
                    continue
                break
            Judge(runs, inquiry, course=True).judge()
            if np.all(runs[0].layers[0].a[:, -1] != 1):  # the 1 may come last
                check_loaded(runs[0], inquiry)
            evidence = inquiry.evidence
            targets = [run.targets for run in runs if run.targets is not None]
            is_misfit = any(
                f.mistake == "label-broadcast" for _, f in evidence.faults
            )
            if (
                is_misfit
                or not all(
                    np.all(t.sum(axis=1) == 1) and t.max() == 1 for t in targets
                )
                or tape.cut
            ):
                evidence = Evidence()
                continue
            if not (evidence.faults or evidence.doubts):
                jobs = Returned(runs, inquiry, given).check(result[0])
                evidence.checked.add(function)
                evidence.remarks += [
                    (function, say(f"diagnose.job.{job}"))
                    for job in sorted(jobs)
                ]
                if not (jobs or evidence.faults):
                    evidence.checked.discard(function)
                    evidence.doubts.append(
                        (function, say("diagnose.doubt.result"))
                    )
            failure = None
            if targets or not (evidence.doubts and "y" in meant.values()):
                break
        names |= kept
        if (
            failure
            and function not in so_far.checked
            and re.search("cost|grad|predict|prop|forward", function.name, re.I)
        ):
            reason = obstacle(failure, self) or say(
                "diagnose.stop.call",
                place=excerpts.where(failure.places[-1]),
                text=failure.text,
            )
            evidence.doubts.append((function, reason))
        return evidence

    def call_sigmoid(self, function: Function, value: Any) -> Evidence:
        z = np.random.default_rng(0).uniform(-3, 3, (4, 4))
        self.use(tape := Tape(self.marks))
        tape.work = 1  # so that single numbers are noted too
        with self.watch() as outcome:
            a = np.array(value(z), float)
        inquiry = Inquiry(tape.events)
        if outcome.returned and a.shape == z.shape:
            slopes = SLOPES_OF_Z["sigmoid"](z), SLOPES_OF_A["sigmoid"](z)
            if activation(z, a) or any(close(a, slope) for slope in slopes):
                inquiry.evidence.checked.add(function)
            elif (mistake := wrong_curve(z, a)) and not re.search(
                "grad|der|prime|d_?sig", function.name, re.I
            ):
                inquiry.fault(
                    "activation",
                    None,
                    mistake,
                    inquiry.own_work(tape.events)[::-1],
                )
        return inquiry.evidence
