"""Which lines of a learner's code can hold a fault.

The suspects are the lines that started after the last right value was made,
and the lines that feed those. Feeding is judged by names alone, and generously:
one line too many costs the learner less than one too few.
"""

import ast
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from ..running.source import Place, Source
from ..running.statements import Statement, split
from ..running.tracing import Trace
from .method import Stage
from .paths import RouteSearch

MOST_LINES = 200  # more are pasted data, and would be slow to go through
WORD = re.compile(r"\.T\b|\w+")  # .T is no use of a variable T
NO_WORK = re.compile(r"$|#|import |(else|try|(def|class) [^=]*):$")


class Line(NamedTuple):
    place: Place
    number: int  # in the whole text of its source
    source: Source
    top: Statement  # the top-level statement that it is in
    start: Place  # the first line of its own statement

    @property
    def changes(self) -> set[str]:
        """The names before an `=`, an `in` or a bracket, as in a.append(x)."""
        target = re.split(r"[=[(]| in ", self.start.code)[0]
        return {*WORD.findall(target)} - {"for"}

    def feeds(self, other: "Line") -> bool:
        """Can its work reach `other`: by a call, as a block, or by a name?"""
        mine, theirs = ({*WORD.findall(x.place.code)} for x in (self, other))
        if self.top is not other.top:
            return bool(self.top.binds & theirs or other.top.binds & mine)
        is_block = self.place.code.partition("#")[0].rstrip().endswith(":")
        if is_block and self.start.indent < other.start.indent:
            return self.number < other.number
        return self.start == other.start or bool(self.changes & theirs)


def lines_of(top: Statement, source: Source) -> list[Line]:
    """Without blank lines, comments and docstrings."""
    lines = {}
    for node in ast.walk(top.tree):  # inner statements come later
        if isinstance(node, ast.stmt):
            start = source.place(node.lineno)
            for n in range(node.lineno, (node.end_lineno or 0) + 1):
                lines[n] = Line(source.place(n), n, source, top, start)
    code = [x for x in lines.values() if x.start.code[:1] not in "'\""]
    return [line for line in code if not NO_WORK.match(line.place.code)]


def lines_used(
    sources: list[Source], trace: Trace, trusted: Collection[str]
) -> list[Line]:
    """The lines of each function that ran, with its constants and imports."""
    ran: list[Line] = []
    constants: list[Line] = []
    for source, top in [(s, top) for s in sources for top in split(s)]:
        if not (top.error or top.binds & {*trusted}):
            lines = lines_of(top, source)
            started = {x.number for x in lines if x.start in trace.started}
            if started:
                idle = idle_methods(top.tree, started)
                ran += [line for line in lines if line.number not in idle]
            elif isinstance(top.tree, ast.Assign | ast.ImportFrom):
                constants += lines
    words: set[str] = set()
    for line in ran:  # a function's own variable hides a constant
        words |= {*WORD.findall(line.place.code)} - variables(line.top.tree)
    return (ran + [x for x in constants if x.top.binds & words])[:MOST_LINES]


def idle_methods(tree: ast.AST, started: set[int]) -> set[int]:
    """The lines of a class's methods that did not run."""
    parts = tree.body if isinstance(tree, ast.ClassDef) else []
    methods = (part for part in parts if isinstance(part, ast.FunctionDef))
    spans = (range(m.lineno, (m.end_lineno or 0) + 1) for m in methods)
    return {n for span in spans if started.isdisjoint(span) for n in span}


@lru_cache(8)
def variables(tree: ast.AST) -> set[str]:
    """The names that a function is given or sets for itself."""
    nodes: list[Any] = list(ast.walk(tree))
    stored = {n.id for n in nodes if type(n) is ast.Name and is_store(n)}
    given = {n.arg for n in nodes if isinstance(n, ast.arg)}
    shared = {x for n in nodes if isinstance(n, ast.Global) for x in n.names}
    return (stored | given) - shared


def is_store(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)


@lru_cache(8)
def unused_in(tree: ast.AST) -> list[str]:
    """The names that a function is given or sets, and never reads."""
    names = [n for n in ast.walk(tree) if isinstance(n, ast.Name)]
    read = {"_", "self", *(n.id for n in names if not is_store(n))}
    is_function = isinstance(tree, ast.FunctionDef)
    return sorted(variables(tree) - read) if is_function else []


def at(places: list[Place], lines: list[Line]) -> list[Line]:
    return [x for p in dict.fromkeys(places) for x in lines if x.place == p]


def suspects(
    lines: list[Line], search: RouteSearch, stage: Stage | None
) -> list[Line]:
    """The lines that can hold a fault in this stage, the likeliest first."""
    route, crash = search.best, search.outcome.crash
    numbers, started, _ = search.outcome.trace
    makers = [*numbers.values()]  # by time
    times = {s: search.time_of(s) for s in route.seen if route.seen[s]}
    right = search.right_before(stage)
    if not any(each.makes == search.outputs for each in right):
        right = []  # the same lines had more layers to do
    finished = {makers[times[each]] for each in right}
    if crash and stage not in route.mistakes:
        found = at(search.outcome.places[::-1], lines)
        if crash.near:  # a name may be spelled in two ways
            return found + [x for x in lines if x.changes & {*crash.near}]
        lines = [x for x in lines if x.start in started or not x.top.defines]
    else:
        start, end = times[right[-1]] if right else -1, len(makers)
        later = [*numbers.items()][start + 1 :]
        likeliest = [p for n, p in later if n % 1 and p not in finished]
        if stage in route.mistakes and stage in times:
            # The mistake is over once the next value has been made from it.
            end = min([end, *(t for t in times.values() if t > times[stage])])
            likeliest = [makers[times[stage]]]
        found = at(likeliest, lines)[:1]
        during = [x for x in lines if start < started.get(x.start, end) <= end]
        during.sort(key=lambda x: -len(x.place.code))  # more room for a slip
        found += [line for line in during or lines if line not in found]
    finished -= {line.start for line in found}
    for line in found:  # it grows
        if line.start not in finished:
            others = [x for x in reversed(lines) if x not in found]
            found += [x for x in others if x.feeds(line)]
    return found
