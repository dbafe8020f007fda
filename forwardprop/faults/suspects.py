"""The lines that can hold a fault: a backward slice of what was run.

It starts at the crash, or at the first number that no right code holds, or
else at the result. It follows each value back to the lines that made it, and
stops at values that are proved right.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.method import Stage, Values
from ..running.failures import Crash, Frame
from ..running.outcome import Outcome
from ..running.source import Place
from ..running.tracing import MAX_LENGTH
from .crashes import crash_finding, is_local
from .evidence import TRACED_EXAMPLES, among, joined, pool_of
from .flow import CALLS, Flow, Run, passed_on, proved_by, sources

EXAMPLES = 64  # no trace holds the terms of more examples than this


class Suspects:
    def __init__(self, outcome: Outcome, trusted: Collection[str]) -> None:
        """No line is blamed in a `trusted` function: it has passed."""
        self.flow, self.trusted = Flow(outcome), trusted
        self.records = [r for r in self.flow.records if self.own(r[0])]
        self.numbers, self.rows = joined(held for _, held in self.records)
        self.whole = self.numbers % 1 == 0
        self.odd: list[Run] = []  # runs with numbers that are not expected
        self.proved: set[Run] = set()
        self.sound: set[Place] = set()

    def prove(
        self, known: Array, right: list[Array], milestones: list[Array]
    ) -> None:
        """Right code may hold the `known` numbers, and `right` ones were made.

        A run is proved if a right value came from it. A milestone, such as the
        outputs, is right for every example, so it clears whole lines.
        """
        rows = self.rows[~among(abs(self.numbers), known) & ~self.whole]
        self.odd = [self.records[row][0] for row in np.unique(rows)]
        entries = {run for run in self.odd if run.changes - {""}}
        self.proved = proved_by(self.makers(right), entries)
        firsts = {id(r.site): r for r in self.makers(milestones)[::-1]}
        behind = sources(firsts.values(), entries)
        unfinished = {r.cause for r in behind if r.site.kind == "enter"}
        for run in set(behind) - (unfinished - self.proved):
            self.sound.update(run.site.places)

    def own(self, run: Run) -> bool:
        return run.site.function not in self.trusted

    def makers(self, values: list[Array]) -> list[Run]:
        """The first runs to hold these numbers, if they stored no others."""
        held = among(self.numbers, pool_of(*values))
        early = [np.atleast_2d(v)[:, :TRACED_EXAMPLES] for v in values]
        first = np.unique(self.numbers, return_index=True)[1]
        new = among(self.numbers[first], pool_of(*early)) & ~self.whole[first]
        rows = np.unique(self.rows[first[new]])
        others = self.rows[~held & ~self.whole]
        mixed = [self.records[row] for row in np.unique(others)]
        impure = {run for run, numbers in mixed if run.value is numbers}
        runs = (self.records[row][0] for row in rows)
        return [
            run
            for run in runs
            if run.value and run not in impure and len(run.site.sets) < 2
        ]

    def of_result(self, wrong: list[Array]) -> list[Place]:
        """For a call that returned. A known mistake gave the `wrong` values."""
        cone = sources(self.flow.result or self.flow.runs[-1:], self.proved)
        first = list(filter(set(cone).__contains__, self.odd))[:1]
        cone = sources(first, self.proved) or cone
        named = list(filter(set(cone).__contains__, self.makers(wrong)))[:1]
        unused = [run for run in self.unused() if run.site.kind != "turn"]
        # With no better sign, a line with more in it has more room for a slip.
        others = sorted(cone + unused, key=lambda run: -parts_in(run))
        return self.places(named + first, others) or self.places(
            others or self.flow.result, []
        )

    def of_none(self) -> list[Place]:
        """The last line, and the lines that handed it a None."""
        own = [
            r for r in self.flow.runs if self.own(r) and r.site.kind != "end"
        ]
        last, *earlier = passed_on(self.flow.result[-1:] or own[-1:])
        blank = [r for r in earlier if r.site.kind == "Assign" and not r.value]
        return self.places([*blank, last], [])

    def of_crash(self, crash: Crash) -> list[Place]:
        alone = crash_finding(crash).places
        run, names = self.crashed(crash)
        if not run:
            return alone
        if crash.error in ("NameError", "UnboundLocalError"):
            # The value that was meant for it may be under another name.
            here = run.site.function
            meant = [r for r in self.unused() if r.site.function == here]
            return unique(
                alone[:1] + crash.related + self.places([], meant[-2:])
            )
        if is_local(crash):
            return alone[:1]
        frames = [f.place for f in crash.frames[::-1] if self.own_frame(f)]
        inner = frames[: 2 if "lambda" in alone[0].code else 1]
        direct = passed_on(run.writers(names))
        # A value of the wrong type is made on the spot. A wrong size is not.
        of_type = crash.error in ("TypeError", "AttributeError")
        cone = [] if of_type else sources(direct, self.proved)
        places = unique(inner + self.places([run, *direct], cone))
        blank = [r for r in direct if r.site.kind == "Assign" and not r.value]
        return unique(
            self.places(blank, [])[:1] * ("NoneType" in crash.text) + places
        )

    def of_everything(self) -> list[Place]:
        """Each line that the result came from, and defaults that it used."""
        cone = sources(self.flow.result)
        headers = [r.site.places[0] for r in cone if r.site.kind == "enter"]
        defaults = [place for place in headers if "=" in place.code]
        return unique(defaults + self.places([], cone))

    def of_endless_loop(self) -> list[Place]:
        turns = [run for run in self.flow.runs if run.site.kind == "turn"]
        whiles = [run for run in turns if run.site.reads]
        return self.places([], sources((whiles or self.flow.runs)[-1:]))

    def of_change(self, place: Place) -> list[Place]:
        """The lines that made the list or the array that `place` changes."""
        runs = [run for run in self.flow.runs if place in run.site.places]
        made = [r for r in passed_on(runs[:1]) if r.site.kind == "Assign"]
        return unique([*self.places([], made[::-1]), place])

    def given_to(self, crash: Crash) -> tuple[Array, Array]:
        """The numbers that the failing line read, and all that led to them."""
        run, names = self.crashed(crash)
        inputs = run.inputs if run else {}
        direct = [each.value for runs in inputs.values() for each in runs]
        behind = set(sources(r for name in names for r in inputs[name]))
        numbers = [value for r, value in self.flow.records if r in behind]
        return pool_of(*direct), pool_of(*numbers)

    def own_frame(self, frame: Frame) -> bool:
        return frame.function not in self.trusted

    def crashed(self, crash: Crash) -> tuple[Run | None, Collection[str]]:
        """The last run of the failing line, and its names that were in use."""
        for frame in filter(self.own_frame, crash.frames[::-1]):
            for run in self.flow.runs[::-1]:
                started = run.site.kind not in ("turn", "end", "enter")
                if started and frame.place in run.site.places:
                    names = {seen.code for seen in frame.names} | {CALLS}
                    if len(names) > 1 and names <= run.site.reads | {CALLS}:
                        return run, sorted(names & run.inputs.keys())
                    return run, sorted(run.inputs)
        return None, []

    def unused(self) -> list[Run]:
        """Lines whose value nothing read. It may have the wrong name."""
        runs = self.flow.runs
        read = {
            id(earlier.site)
            for run in runs
            for name, writers in run.inputs.items()
            for earlier in writers
            if name in run.site.reads
        }
        last = {id(run.site): run for run in runs if run.site.sets - {"_"}}
        return [
            run
            for key, run in last.items()
            if key not in read and run.site.kind != "enter"
        ]

    def places(self, sure: list[Run], others: list[Run]) -> list[Place]:
        runs = [r for r in others if r.site.places[0] not in self.sound]
        runs = [r for r in sure + runs if r.site.kind != "enter"]
        found = (p for run in filter(self.own, runs) for p in run.site.places)
        return unique(found)


def parts_in(run: Run) -> int:
    code = run.site.places[0].code.partition("#")[0]
    return len(re.findall(r"[-+*/@<>\[,]|\b\d|\.\w|==", code))


def unique(places: Iterable[Place]) -> list[Place]:
    return list(dict.fromkeys(places))


def known_numbers(stages: list[Stage], values: Values) -> Array:
    """The numbers that right code may hold on the way, without their signs."""
    found = [v for v in values.values() if isinstance(v, np.ndarray | float)]
    for stage in stages:
        if all(np.size(values[name]) for name in [stage.makes, *stage.uses]):
            found += on_the_way(stage, *(values[name] for name in stage.uses))
    squares = [theta[:, 1:] ** 2 for theta in values.get("thetas", [])]
    if squares:
        found += running_totals(*squares)
        lam, weights = values["lam"], pool_of(*squares) ** 0.5
        total = sum(each.sum() for each in squares)
        found += [lam, lam / 2, lam * weights, lam * total, lam / 2 * total]
        found += [np.cumsum([each.sum() for each in squares])]
        found += [np.cumsum(np.concatenate(squares, axis=None))]
    sizes = abs(pool_of(*found))
    return pool_of(sizes, sizes / values["m"], 1 / values["m"])


def on_the_way(stage: Stage, first: Any, *others: Any) -> list[Array]:
    """The terms and running totals of one stage."""
    if stage.rule is method.SUM:
        terms = first[:, :, None] * method.ones_on(others[0][:, :EXAMPLES])
        return [terms, terms.cumsum(axis=1), terms[:, 1:].cumsum(axis=1)]
    if stage.rule is method.SIGMOID:
        h, e = method.g(first), np.exp([first, -first])
        logs = np.log([h, 1 - h])
        return [e, 1 + e, 1 - h, h * (1 - h), logs]
    if stage.rule is method.LOSS:
        t = others[0]
        terms = [t * np.log(first), (1 - t) * np.log(1 - first)]
        return list(
            running_totals(*(each.T for each in [*terms, np.add(*terms)]))
        )
    if stage.rule is method.SEND_BACK:
        terms = first[:, :, None] * others[0][:, None, :EXAMPLES]
        return [terms, terms.cumsum(axis=0)]
    if stage.rule is method.SLOPE:
        return [first * others[1], 1 - others[1], others[1] * (1 - others[1])]
    if stage.rule is method.GRADIENT:
        a = method.ones_on(others[0])[:MAX_LENGTH, :EXAMPLES]
        terms = first[:, None, :EXAMPLES] * a
        return [terms, terms.cumsum(axis=2)]
    return []


def running_totals(*tables: Array) -> Iterator[Array]:
    for table in tables:
        yield from (table, table.cumsum(), table.cumsum(axis=1))
        yield table.sum(axis=0)
