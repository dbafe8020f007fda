"""Which runs of which statements each value of a traced call came from.

Values are followed by their names. That misses some of the ways in which a
value can travel, so suspects.py does not rely on it alone.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass, field

from ..running.outcome import Outcome
from ..running.tracing import ORDER, VALUES, Site

# Among a run's inputs: what the functions that it called gave, and their ends.
GAVE, LAST = "(gave)", "(last)"


@dataclass(eq=False)
class Execution:
    """One run of one statement."""

    site: Site
    started: int = 0  # how many runs had started before it
    ended: int = 0  # and how many when its value was made
    cause: "Execution | None" = None  # the loop, if or call that let it run
    # For each name that it read, the runs that had last written to it.
    inputs: dict[str, list["Execution"]] = field(default_factory=dict)
    changes: set[str] = field(default_factory=set)  # also through an alias
    value: list[float] = field(default_factory=list)

    def writers(self, names: Iterable[str]) -> list["Execution"]:
        return [r for name in sorted(names) for r in self.inputs.get(name, [])]


@dataclass
class Scope:
    """The names of the file, or of one call of a function."""

    outer: "Scope | None" = None
    enter: Execution | None = None
    running: Execution | None = None
    # By name, and then by the number of the site, as in `latest`.
    writers: dict[str, dict[int, Execution]] = field(default_factory=dict)
    latest: dict[int, Execution] = field(default_factory=dict)
    wholes: dict[str, set[str]] = field(default_factory=dict)  # row: theta

    def home(self, name: str) -> dict[str, dict[int, Execution]]:
        """The writers of the scope that this name belongs to."""
        if self.outer and name not in self.writers and name != ORDER:
            return self.outer.writers
        return self.writers

    def note(self, number: int, run: Execution) -> None:
        """Note what a statement reads, and then what it writes."""
        site, self.running, self.latest[number] = run.site, run, run
        only_decides = site.kind in ("test", "end")
        in_place = site.sets if site.kind == "AugAssign" else set()
        run.changes = self.with_wholes(site.changes | in_place) - site.sets
        for name in site.reads if only_decides else site.reads | run.changes:
            run.inputs[name] = [*self.home(name).get(name, {}).values()]
        for name in run.changes:
            home = self.writers if only_decides else self.home(name)
            others = self.home(name).get(name, {}) if only_decides else {}
            home[name] = others | {number: run}
        if not in_place:
            wholes = self.with_wholes(site.shares)
            self.wholes |= dict.fromkeys(site.sets, wholes)
        self.writers |= {name: {number: run} for name in site.sets}

    def with_wholes(self, names: Set[str]) -> set[str]:
        """These names, and those of the lists that they are a part of."""
        return set(names).union(*(self.wholes.get(name, ()) for name in names))


class Flow:
    def __init__(self, outcome: Outcome) -> None:
        self.runs: list[Execution] = []
        self.records: list[
            tuple[Execution, list[float]]
        ] = []  # every value, in turn
        self.top, self.grader = Scope(), Execution(Site("", "", -1))
        self.scopes: dict[int, Scope] = defaultdict(lambda: Scope(self.top))
        waiting = defaultdict(list)  # the runs that have no value yet
        for number, site in enumerate(outcome.sites):  # the file's constants
            if site.owner < 0 and site.sets and site.kind != "enter":
                waiting[number].append(Execution(site))
                self.top.note(number, waiting[number][0])
        self.top.running = None
        for number, data in outcome.trace:
            site = outcome.sites[number]
            if site.kind not in VALUES:
                waiting[number].append(self.start(number, site, *data))
            elif runs := waiting[site.owner]:
                self.records.append((runs[-1], data))
                runs[-1].ended = len(self.runs)
                if site.kind == "whole":
                    runs.pop().value = data
        self.result = self.grader.writers([LAST, GAVE])[::-1]
        self.result += [run for run, _ in self.records[-1:]]  # for a lambda

    def start(
        self, number: int, site: Site, frame: int, caller: int
    ) -> Execution:
        """`caller` is the calling frame, if a function starts here."""
        scope = self.scopes[frame]
        run = Execution(
            site, len(self.runs), cause=scope.latest.get(site.owner)
        )
        if site.kind == "enter":
            run.cause = self.scopes.get(caller, self.top).running
            scope = self.scopes[frame] = Scope(self.top, run)
        scope.note(number, run)
        self.runs.append(run)
        if scope.enter and site.kind != "end":
            call = scope.enter.cause or self.grader
            # A caller gets what is returned, and sees its arguments change.
            if site.kind == "Return" or run.changes & scope.enter.site.sets:
                call.inputs.setdefault(GAVE, []).append(run)
            call.inputs[LAST] = [run]
        return run


def sources(
    roots: Iterable[Execution], proved: Collection[Execution] = ()
) -> list[Execution]:
    """The roots and the runs that they came from, the nearest first.

    It stops at `proved` runs. Such a run proves only its own entry of a list,
    so the runs that wrote the other entries are still followed.
    """

    def earlier(run: Execution) -> list[Execution]:
        if run in proved:
            return run.writers(run.changes)
        found = run.writers(run.inputs.keys() - {LAST})
        # A function's first line matters only if a parameter is read.
        if run.cause and run.cause.site.kind != "enter":
            found.append(run.cause)
        return found

    return [run for run in reached(roots, earlier) if run not in proved]


def passed_on(runs: list[Execution]) -> list[Execution]:
    """These runs, and those whose values they hand on, as `b = a[0]` does."""

    def earlier(run: Execution) -> list[Execution]:
        site, cause = run.site, run.cause
        found = run.writers({*site.shares, *run.changes, GAVE, LAST} - {ORDER})
        if cause and site.kind == "turn":  # its loop read the names
            found += cause.writers(site.shares)
        if cause and site.kind == "enter":  # its call did
            found += [cause, *cause.writers(cause.site.reads - {ORDER})]
        return [each for each in found if each.site.kind != "end"]

    return reached(runs, earlier)


def reached(
    roots: Iterable[Execution], earlier: Callable[[Execution], list[Execution]]
) -> list[Execution]:
    """The roots, and all that `earlier` leads to from them."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for run in found:  # it grows
        for each in earlier(run):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found
