"""Which runs of which statements each value of a traced call came from."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass, field

from ..running.outcome import Outcome
from ..running.tracing import VALUES, Site

# Among a run's inputs: what the functions that it called gave, and their ends.
CALLS = "(gave)", "(last)"


@dataclass(eq=False)
class Run:
    """One run of one statement."""

    site: Site
    started: int = 0  # how many runs had started before it
    ended: int = 0  # and how many when its value was made
    cause: "Run | None" = None  # the loop, if or call that let it run
    # For each name that it read, the runs that had last written to it.
    inputs: dict[str, list["Run"]] = field(default_factory=dict)
    changes: set[str] = field(default_factory=set)  # also through an alias
    value: list[float] = field(default_factory=list)

    def writers(self, names: Iterable[str]) -> list["Run"]:
        return [r for name in sorted(names) for r in self.inputs.get(name, [])]


@dataclass
class Scope:
    """The names in one call of a function."""

    outer: "Scope | None" = None
    enter: Run | None = None
    running: Run | None = None
    writers: dict[str, dict[int, Run]] = field(default_factory=dict)
    latest: dict[int, Run] = field(default_factory=dict)  # by site
    wholes: dict[str, set[str]] = field(default_factory=dict)  # row: theta

    def home(self, name: str) -> "Scope":
        is_own = name in self.writers or not name
        return self if is_own or not self.outer else self.outer.home(name)

    def run(self, number: int, run: Run) -> None:
        """Note what a statement reads, and then what it writes."""
        site, self.running, self.latest[number] = run.site, run, run
        only_may = site.kind in ("test", "end")
        in_place = site.sets if site.kind == "AugAssign" else set()
        run.changes = self.with_wholes(site.changes | in_place) - site.sets
        for name in site.reads if only_may else site.reads | run.changes:
            run.inputs[name] = [*self.home(name).writers.get(name, {}).values()]
        for name in run.changes:
            writers = self.home(name).writers
            writers[name] = writers.get(name, {}) if only_may else {}
            writers[name][number] = run
        if not in_place:
            wholes = self.with_wholes(site.shares)
            self.wholes |= dict.fromkeys(site.sets, wholes)
        self.writers |= {name: {number: run} for name in site.sets}

    def with_wholes(self, names: Set[str]) -> set[str]:
        """These names, and those of the lists that they are a part of."""
        return set(names).union(*(self.wholes.get(name, ()) for name in names))


class Flow:
    def __init__(self, outcome: Outcome) -> None:
        self.runs: list[Run] = []
        self.records: list[tuple[Run, list[float]]] = []  # every value, in turn
        self.top, self.grader = Scope(), Run(Site("", "", -1))
        self.scopes: dict[int, Scope] = defaultdict(lambda: Scope(self.top))
        waiting = defaultdict(list)
        for number, site in enumerate(outcome.sites):  # the file's constants
            if site.owner < 0 and site.sets and site.kind != "enter":
                waiting[number].append(Run(site))
                self.top.run(number, waiting[number][0])
        self.top.running = None
        for number, data in outcome.trace:
            site = outcome.sites[number]
            if site.kind not in VALUES:
                waiting[number].append(self.start(number, site, *data))
            elif runs := waiting[site.owner]:  # those that have no value yet
                self.records.append((runs[-1], data))
                runs[-1].ended = len(self.runs)
                if site.kind == "whole":
                    runs.pop().value = data
        self.result = self.grader.writers(CALLS)[::-1]
        self.result += [run for run, _ in self.records[-1:]]  # for a lambda

    def start(self, number: int, site: Site, frame: int, back: int) -> Run:
        """`back` is the caller's frame, if a function starts here."""
        scope = self.scopes[frame]
        run = Run(site, len(self.runs), cause=scope.latest.get(site.owner))
        if site.kind == "enter":
            caller = self.scopes.get(back, self.top)
            run.cause = caller.running
            nested = run.cause and run.cause.site.function == site.function
            outer = caller if caller.outer is self.top else caller.outer
            scope = self.scopes[frame] = Scope(
                outer if nested else self.top, run
            )
        scope.run(number, run)
        self.runs.append(run)
        if scope.enter and site.kind != "end":
            call = scope.enter.cause or self.grader
            # A caller gets what is returned, and sees its arguments change.
            gives = re.match(r"(.*\W)?(return|yield)\b", site.places[0].code)
            if gives or run.changes & scope.enter.site.sets:
                call.inputs.setdefault(CALLS[0], []).append(run)
            call.inputs[CALLS[1]] = [run]
        return run


def sources(roots: Iterable[Run], proved: Collection[Run] = ()) -> list[Run]:
    """The roots and the runs that they came from, the nearest first.

    It stops at `proved` runs. Such a run proves only its own entry of a list,
    so the runs that wrote the other entries are still followed.
    """

    def earlier(run: Run) -> list[Run]:
        if run in proved:
            return run.writers(run.changes)
        # A function's first line matters only if a parameter is read.
        is_top = run.cause and run.cause.site.kind == "enter"
        causes = [run.cause] if run.cause and not is_top else []
        return run.writers(run.inputs.keys() - {CALLS[1]}) + causes

    return [run for run in reached(roots, earlier) if run not in proved]


def proved_by(right: list[Run], doubtful: Collection[Run]) -> set[Run]:
    """The runs whose data went into right values. A bound is not data."""

    def earlier(run: Run) -> list[Run]:
        used = run.writers(run.inputs.keys() - run.changes)
        return [each for each in used if each not in doubtful]

    return set(reached(right, earlier))


def passed_on(runs: list[Run]) -> list[Run]:
    """These runs, and those whose values they hand on, as `b = a[0]` does."""

    def earlier(run: Run) -> list[Run]:
        site = run.site
        found = run.writers((site.shares | run.changes | {*CALLS}) - {""})
        if run.cause and site.kind == "turn":  # its loop read the names
            found += run.cause.writers(site.shares)
        if run.cause and site.kind == "enter":
            found += [
                run.cause,
                *run.cause.writers(run.cause.site.reads - {""}),
            ]
        return [each for each in found if each.site.kind != "end"]

    return reached(runs, earlier)


def reached(
    roots: Iterable[Run], earlier: Callable[[Run], list[Run]]
) -> list[Run]:
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for run in found:  # it grows
        new = [each for each in earlier(run) if each not in seen]
        found += dict.fromkeys(new)
        seen.update(new)
    return found
