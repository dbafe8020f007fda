"""The lines that can hold a fault: a backward slice of what was run.

It starts at the crash, or at the first number that right code is not known to
hold, or else at the result. It follows each value back to the lines that made
it, and stops at values that are proved right.
"""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading import method
from ..grading.method import Stage, Values, g, ones_on
from ..running.failures import Crash
from ..running.outcome import Outcome
from ..running.source import Place
from .crashes import LOCAL, crash_finding, kind_of
from .flow import CALLS, Flow, Run, passed_on, proved_by, sources
from .paths import TRACED_EXAMPLES, among, pool_of

EXAMPLES = 64  # no trace holds the terms of more examples than this


class Suspects:
    def __init__(self, outcome: Outcome, trusted: Collection[str]) -> None:
        """No line is blamed in a `trusted` function: it has passed."""
        self.outcome, self.flow, self.trusted = outcome, Flow(outcome), trusted
        self.runs = [run for run in self.flow.runs if self.own(run)]
        self.records = [r for r in self.flow.records if self.own(r[0])]
        # Every number that was recorded, and the record that each is in.
        self.numbers = np.array([n for _, held in self.records for n in held])
        sizes = [len(held) for _, held in self.records]
        self.rows = np.repeat(np.arange(len(sizes)), sizes)
        self.whole = self.numbers % 1 == 0
        self.odd: list[Run] = []  # the runs with numbers that are not known
        self.proved: set[Run] = set()
        self.sound: set[Place] = set()

    def own(self, run: Run) -> bool:
        return run.site.function not in self.trusted

    def prove(
        self, known: Array, right: list[Array], milestones: list[Array]
    ) -> None:
        """Right code may hold the `known` numbers, and `right` ones were made.

        A run is proved if a right value came from it. A milestone, such as the
        outputs, is right for every example, so it clears whole lines.
        """
        rows = self.rows[~among(abs(self.numbers), known) & ~self.whole]
        runs = (self.records[row][0] for row in np.unique(rows))
        # A file's constants, and what np.empty leaves, may be any numbers.
        runs = (run for run in runs if "empty" not in run.site.places[0].code)
        self.odd = [run for run in runs if run.site.owner >= 0]
        entries = {run for run in self.odd if run.changes - {""}}
        self.proved = proved_by(self.makers(right), entries)
        firsts = {run.site: run for run in self.makers(milestones)[::-1]}
        for maker in firsts.values():
            behind = sources([maker], entries)
            callers = {run.cause for run in behind if run.site.kind == "enter"}
            for run in set(behind) - (callers - self.proved):
                if run.started < maker.ended:
                    self.sound.update(run.site.places)

    def makers(self, values: list[Array]) -> list[Run]:
        """The first runs to hold these numbers, if they stored no others."""
        early = [np.atleast_2d(value)[:, :TRACED_EXAMPLES] for value in values]
        first = np.unique(self.numbers, return_index=True)[1]
        new = among(self.numbers[first], pool_of(*early)) & ~self.whole[first]
        others = self.rows[~among(self.numbers, pool_of(*values)) & ~self.whole]
        mixed = {id(self.records[row][1]) for row in np.unique(others)}
        runs = (
            self.records[row][0] for row in np.unique(self.rows[first[new]])
        )
        single = (run for run in runs if run.value and len(run.site.sets) < 2)
        return [run for run in single if id(run.value) not in mixed]

    def of_result(self, wrong: list[Array]) -> list[Place]:
        """For a call that returned. A known mistake gave the `wrong` values."""
        sliced = sources(self.flow.result, self.proved)
        first = list(filter(set(sliced).__contains__, self.odd))[:1]
        sliced = sources(first, self.proved) or sliced
        named = list(filter(set(sliced).__contains__, self.makers(wrong)))[:1]
        transposed = self.transposed(sliced)
        sliced += [run for run in self.unused() if run.site.kind != "turn"]
        sliced += self.late(sliced)
        sliced.sort(key=room_for_slips, reverse=True)
        found = self.places(named + first + transposed, sliced)
        return found or self.places(sliced or self.flow.result)

    def of_crash(self, crash: Crash) -> list[Place]:
        """The failing line, and the lines behind the values that it used."""
        frames = [
            f for f in crash.frames[::-1] if f.function not in self.trusted
        ]
        started = [
            r for r in self.runs if r.site.kind not in ("turn", "end", "enter")
        ]
        hits = (
            (f, r)
            for f in frames
            for r in started[::-1]
            if f.place in r.site.places
        )
        if not (hit := next(hits, None)):
            return crash_finding(crash).places
        (frame, run), inner = hit, [frames[0].place]
        if crash.error in ("NameError", "UnboundLocalError"):
            # The value that was meant for it may be under another name.
            here = [
                r for r in self.unused() if r.site.function == run.site.function
            ]
            return [
                *dict.fromkeys(
                    inner + self.places(self.misspelled() + here[-2:])
                )
            ]
        if kind_of(crash)[0] in LOCAL:
            return inner
        names = {seen.code for seen in frame.values if seen.code.isidentifier()}
        exact = names and names <= run.site.reads and frame is frames[0]
        direct = passed_on(
            run.writers(names | {*CALLS} if exact else run.inputs)
        )
        # A value of the wrong type is made on the spot. A wrong size is not.
        of_type = crash.error in ("TypeError", "AttributeError")
        sliced = [] if of_type else sources(direct, self.proved)
        sliced += (
            self.late([run, *sliced]) + self.misspelled() if sliced else []
        )
        nones = self.places(blank(direct))[:1] if "None" in crash.text else []
        if frame.place.code.startswith("while"):  # it reads them on each turn
            inner += [place for seen in frame.values for place in seen.made]
        outer = [f.place for f in frames[:2] if "lambda" in inner[0].code]
        return [
            *dict.fromkeys(
                nones + inner + outer + self.places([run, *direct], sliced)
            )
        ]

    def of_none(self) -> list[Place]:
        """The last line, and the lines that handed it a None."""
        runs = passed_on(self.flow.result[:1])
        return self.places(blank(runs) + runs[:1])

    def of_everything(self) -> list[Place]:
        """Each line that the result, or else the last line, came from."""
        sliced = sources(self.flow.result)
        # The line that should end a `while` may never have been reached.
        tests = [run.site for run in sliced if run.site.kind == "turn"]
        sites = [
            s
            for s in self.outcome.sites
            for t in tests
            if s.sets & t.reads and s.function == t.function
        ]
        return self.places(sliced + [*map(Run, sites)])

    def of_change(self, place: Place) -> list[Place]:
        """The lines that made the list or the array that `place` changes."""
        runs = [run for run in self.runs if place in run.site.places][:1]
        made = [run for run in passed_on(runs) if run.site.kind == "Assign"]
        return self.places(made[::-1] + runs) or [place]

    def unused(self) -> list[Run]:
        """Lines whose value nothing read. It may have the wrong name."""
        read = {
            id(r.site) for run in self.runs for r in run.writers(run.site.reads)
        }
        last = {id(run.site): run for run in self.runs if run.site.sets - {"_"}}
        return [run for key, run in last.items() if key not in read]

    def misspelled(self) -> list[Run]:
        """Lines that set a name which no line reads."""
        read = {"_"}.union(*(site.reads for site in self.outcome.sites))
        assigned = (run for run in self.runs if run.site.kind == "Assign")
        return [run for run in assigned if run.site.sets - read]

    def late(self, sliced: list[Run]) -> list[Run]:
        """Lines such as `a = new` just after a loop, which may belong in it."""
        read = {name for run in sliced for name in run.site.reads} - {""}
        after = [b for a, b in pairwise(self.runs) if a.site.kind == "end"]
        moves = [r for r in after if r.site.shares or r.site.kind == "Expr"]
        return [run for run in moves if (run.site.sets | run.changes) & read]

    def transposed(self, sliced: list[Run]) -> list[Run]:
        """Proved runs that may hand on right numbers in a wrong layout."""
        given = [r for run in sliced for r in run.writers(run.site.reads)]
        turns = re.compile(r"\.T\b|transpose|reshape").search
        return [
            r
            for r in given
            if r in self.proved and turns(r.site.places[0].code)
        ]

    def places(
        self, sure: list[Run], others: Collection[Run] = ()
    ) -> list[Place]:
        """A `def` counts only if it gives a default value."""
        runs = sure + [
            r for r in others if self.sound.isdisjoint(r.site.places)
        ]
        found = (
            place for run in filter(self.own, runs) for place in run.site.places
        )
        return [
            p
            for p in dict.fromkeys(found)
            if "=" in p.code or p.code[:4] != "def "
        ]


def blank(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.site.kind == "Assign" and not run.value]


def room_for_slips(run: Run) -> int:
    """With no better sign, the line with the most in it is the likeliest."""
    code = "".join(place.code for place in run.site.places)
    return len(re.findall(r"[-+*/@<>\[,]|\b\d|\.\w|==", code))


def sums(terms: Array) -> list[Array]:
    """A table's entries, and its totals so far, by row and over all."""
    return [terms, terms.cumsum(axis=1), terms.cumsum(), terms.sum(axis=0)]


# What right code may hold on its way through a stage. W is a theta.
ON_THE_WAY: dict[method.Rule, Callable[..., list[Any]]] = {
    method.SUM: lambda W, a, x: [
        *sums(W[:, :, None] * ones_on(a[:, :EXAMPLES]))[:2],
        (W[:, 1:, None] * a[:, :EXAMPLES]).cumsum(axis=1),
    ],
    method.SIGMOID: lambda z: [
        [np.exp(v), 1 + np.exp(v), g(v), np.log(g(v))] for v in (z, -z)
    ],
    method.LOSS: lambda h, t: [
        *sums((t * np.log(h)).T),
        *sums(((1 - t) * np.log(1 - h)).T),
        *sums(method.log_loss(h, t).T),
    ],
    method.SEND_BACK: lambda W, d, raw: sums(W.T[:, :, None] * d[:, :EXAMPLES])[
        :2
    ],
    method.SLOPE: lambda back, z, a: [back * a, 1 - a, a * (1 - a)],
    method.GRADIENT: lambda d, a, m: sums(
        d[:, :EXAMPLES, None] * ones_on(a[:, :EXAMPLES]).T
    )[:2],
}


def known_numbers(stages: list[Stage], values: Values) -> Array:
    """The numbers that right code may hold on the way, without their signs."""
    found = [value for name, value in values.items() if name != "thetas"]
    for stage in stages:
        if stage.rule in ON_THE_WAY and values[stage.makes].size:
            found += ON_THE_WAY[stage.rule](*(values[n] for n in stage.uses))
    if "thetas" in values:
        lam, weights = values.get("lam", 1), method.decay(values["thetas"])
        totals = (weights**2).cumsum()
        found += [
            lam / 2,
            lam * pool_of(*values["thetas"]),
            totals,
            lam * totals,
            lam / 2 * totals,
        ]
        found += [s for W in values["thetas"] for s in sums(W[:, 1:] ** 2)]
    sizes = abs(pool_of(1, *found))
    return pool_of(sizes, sizes / values["m"])
