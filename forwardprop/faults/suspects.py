"""The lines that can hold a fault, with the likeliest first.

Each line that ran is a suspect until something clears it. There are two ways:
a right value came from it (see proof.py), or its work went somewhere else than
into the first wrong value. Both need the flow of values, so neither clears a
line of a function that hides its flow.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from vectorized.forward_propagation import Array

from ..running.failures import Crash
from ..running.outcome import Outcome
from ..running.source import Place
from ..running.tracing import ORDER, Site
from .crashes import LOCAL, crash_finding, kind_of
from .flow import GAVE, LAST, Execution, Flow, passed_on, sources
from .proof import Numbers, proved_runs, proved_sites

SHORT_FUNCTION = 16  # lines; such a function is shown whole


class Suspects:
    def __init__(self, outcome: Outcome, trusted: Collection[str]) -> None:
        """No line is blamed in a `trusted` function: it has passed."""
        self.outcome, self.flow, self.trusted = outcome, Flow(outcome), trusted
        self.runs = list(filter(self.may_blame, self.flow.runs))
        self.numbers = Numbers(
            [each for each in self.flow.records if self.may_blame(each[0])]
        )
        self.strangers: list[Execution] = []
        self.proved: set[Execution] = set()
        self.cleared: set[Place] = set()

    def may_blame(self, run: Execution) -> bool:
        return run.site.function not in self.trusted

    def prove(
        self, known: Array, right: list[Array], milestones: list[Array]
    ) -> None:
        """Right code may hold the `known` numbers, and `right` ones were made.

        A right value clears the runs that it came from. A milestone, such as
        the outputs, ends a whole part of the work, so it clears whole lines.
        """
        self.strangers = self.numbers.strangers(known)
        doubtful = {run for run in self.strangers if run.changes - {ORDER}}
        self.proved = proved_runs(self.numbers.makers(right), doubtful)
        makers = self.numbers.makers(milestones)
        sites = proved_sites(makers, self.proved, doubtful)
        self.cleared = {place for site in sites for place in site.places}

    def of_result(self, wrong: list[Array]) -> list[Place]:
        """For a call that returned. A known mistake gave the `wrong` values."""
        idle = [run for run in self.idle if run.site.kind != "turn"]
        everything = sources(self.flow.result + idle, self.proved)
        # Only a mistake's own numbers are sure to be wrong. Other strange ones
        # may belong to an unusual right method, so they only set the order.
        proof = set(self.numbers.makers(wrong)).intersection(everything)
        named = [run for run in self.strangers if run in proof][:1]
        sliced = sources(named + idle, self.proved) if named else everything
        within = set(sliced)
        strange = [run for run in self.strangers if run in within][:1]
        sliced += self.late(sliced) + self.misspelled
        sliced.sort(key=room_for_slips, reverse=True)
        found = self.places(strange + named, sliced) or self.places(everything)
        return unique(found + self.hidden()) or self.of_everything()

    def of_crash(self, crash: Crash) -> list[Place]:
        """The failing line, and the lines behind the values that it used."""
        frames = [f for f in crash.frames if f.function not in self.trusted]
        running = [
            (frame, run)
            for frame in frames
            for run in self.runs
            if run.site.kind not in ("turn", "end", "enter")
            and frame.place in run.site.places
        ]
        if not running:  # there are only lambdas, or only trusted functions
            return unique(crash_finding(crash).places + self.hidden())
        (frame, run), failing = running[-1], [frames[-1].place]
        if kind_of(crash)[0] in LOCAL:
            return failing
        if crash.error in ("NameError", "UnboundLocalError"):
            return unique(failing + self.places(self.meant_for(crash, run)))
        code = frame.place.code[slice(*frame.span)]
        names = set(re.findall(r"\w+", code)) & run.site.reads
        if not names or frame is not frames[-1]:
            names = set(run.inputs)  # which of them failed is not known
        direct = passed_on(run.writers(names | {GAVE, LAST}))
        # A value of the wrong type is made on the spot. A wrong size is not.
        sliced = []
        if crash.error not in ("TypeError", "AttributeError"):
            sliced = sources(direct, self.proved)
            sliced += self.late([run, *sliced])
        if "None" in crash.text:
            failing = self.places(without_value(direct))[:1] + failing
        if frame.place.code.startswith("while"):  # it reads them on each turn
            failing += [place for seen in frame.values for place in seen.made]
        found = self.places([run, *direct, *self.misspelled], sliced)
        return unique(failing + found + self.hidden())

    def of_none(self) -> list[Place]:
        """The last line, and the lines that handed it a None."""
        runs = passed_on(self.flow.result[:1])
        ends = [end for run in runs for end in run.writers([LAST])]
        return self.places(without_value(runs) + ends[::-1] + runs[:1])

    def of_everything(self) -> list[Place]:
        """Each line that ran, and each that should have ended a `while`."""
        sliced = sources(self.flow.result + self.runs)
        loops = dict.fromkeys(r.site for r in sliced if r.site.kind == "turn")
        sliced += [
            Execution(site)
            for loop in loops
            for site in self.sites_in(loop.function)
            if site.sets & loop.reads
        ]
        return self.places(sliced)

    def of_change(self, place: Place) -> list[Place]:
        """The lines that made the list or the array that `place` changes."""
        runs = [run for run in self.runs if place in run.site.places][:1]
        made = [run for run in passed_on(runs) if run.site.kind == "Assign"]
        return unique([*self.places(made[::-1] + runs), place, *self.hidden()])

    def hidden(self) -> list[Place]:
        """The lines in functions that hide their flow, and their sources."""
        runs = self.runs + [run for run, _ in self.numbers.records]
        hiding = [run for run in runs if run.site.hides_flow]
        if not hiding:
            return []
        return self.places(hiding[::-1], sources(runs[::-1], self.proved))

    @cached_property
    def idle(self) -> list[Execution]:
        """Lines whose work nothing used. It may have been meant for a fault."""
        used = {
            id(r.site) for run in self.runs for r in run.writers(run.inputs)
        }
        last = {id(run.site): run for run in self.runs}
        return [
            run
            for key, run in last.items()
            if key not in used and (run.site.sets or run.site.kind == "Expr")
            if not run.site.places[0].code.startswith(("print", "def "))
        ]

    @cached_property
    def misspelled(self) -> list[Execution]:
        """Lines that set a name which their function never reads."""
        last = {id(run.site): run for run in self.runs}
        return [run for run in last.values() if self.never_read(run.site)]

    def never_read(self, site: Site) -> list[str]:
        """Parameters do not count, nor does a loop that only counts turns."""
        counts = site.kind == "turn" and "range(" in site.places[0].code
        if counts or site.kind == "enter":
            return []
        reads = (s.reads for s in self.sites_in(site.function))
        return sorted(site.sets.difference(["_"], *reads))

    def sites_in(self, function: str) -> list[Site]:
        return [
            site for site in self.outcome.sites if site.function == function
        ]

    def meant_for(self, crash: Crash, failing: Execution) -> list[Execution]:
        """The lines that may have been meant to set a name that is missing."""
        function = failing.site.function
        names = {*re.findall(r"'(\w+)'", crash.text)[:1], *crash.near[:1]}
        sites = [s for s in self.sites_in(function) if s.kind != "enter"]
        setters = [Execution(site) for site in sites if site.sets & names]
        idle = [run for run in self.idle if run.site.function == function]
        return self.misspelled + setters[:1] + idle[-2:]

    def unread(self, places: list[Place]) -> dict[str, Place]:
        """The names that these lines set, and that no line reads."""
        return {
            name: run.site.places[0]
            for run in self.misspelled
            for name in self.never_read(run.site)
            if run.site.places[0] in places
        }

    def around(self, places: list[Place]) -> list[Place]:
        """Each short function that holds one of these lines."""
        found = []
        for site in self.outcome.sites:
            lines = [p for p in site.body if p.code and p.code[0] != "#"]
            if len(lines) <= SHORT_FUNCTION and set(lines) & set(places):
                found += lines
        return found

    def late(self, sliced: list[Execution]) -> list[Execution]:
        """Lines such as `a = new` just after a loop, which may belong in it."""
        read = {name for run in sliced for name in run.site.reads} - {ORDER}
        return [
            run
            for before, run in pairwise(self.runs)
            if before.site.kind == "end"
            and (run.site.shares or run.site.kind in ("Expr", "AugAssign"))
            and (run.site.sets | run.changes) & read
        ]

    def places(
        self, sure: list[Execution], others: Iterable[Execution] = ()
    ) -> list[Place]:
        """The lines of the `sure` runs, and of the others unless cleared."""
        sites = {id(run.site): run.site for run in sure}
        for run in others:
            if self.cleared.isdisjoint(run.site.places):
                sites[id(run.site)] = run.site
        return unique(
            place
            for site in sites.values()
            for place in site.places
            if site.function not in self.trusted
            # A `def` counts only if it gives a default value.
            if site.kind != "enter" or "=" in place.code
        )


def unique(places: Iterable[Place]) -> list[Place]:
    return list(dict.fromkeys(places))


def without_value(runs: list[Execution]) -> list[Execution]:
    return [run for run in runs if run.site.kind == "Assign" and not run.value]


def room_for_slips(run: Execution) -> int:
    """With no better sign, the line with the most in it is the likeliest."""
    code = "".join(place.code for place in run.site.places)
    return len(re.findall(r"[-+*/@<>\[,]|\b\d|\.\w|==", code))
