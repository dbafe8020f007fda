"""Note what can be seen when code crashes: the expression, and its values."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from inspect import ismodule
from itertools import islice
from traceback import walk_tb
from types import FrameType, TracebackType
from typing import Any, NamedTuple
from warnings import catch_warnings

from .limits import Stop
from .outcome import Call, Outcome
from .source import Place, Source
from .statements import in_scope, split
from .tracing import header, parameters, used

# An operand is worked out again only if it calls nothing else than these.
HARMLESS = re.compile(
    "len|range|float|int|abs|sum|mean|(arg)?(max|min)|exp|log|sigmoid|dot"
    "|multiply|(as)?array|arange|eye|(ones|zeros)(_like)?|[hv]stack"
    "|concatenate|reshape|transpose|flatten|ravel|copy"
)
parsed = lru_cache(4)(split)  # one answer may crash on many cases


class Seen(NamedTuple):
    code: str
    kind: str  # number, array, or else the name of its type
    shape: tuple[int, ...]
    text: str  # a number itself, a dictionary's keys, or what a list holds
    made: list[Place]  # for a name, each line that can have set it last


class Frame(NamedTuple):
    place: Place
    function: str
    span: tuple[int, int]  # the part of place.code that was running
    values: list[Seen]  # its operands, and then its names


class Crash(NamedTuple):
    error: str
    text: str
    frames: list[Frame]  # the innermost is last
    near: list[str] = []  # names that exist, and look like one that does not
    related: list[Place] = []  # other lines that the error is about


def describe(
    error: BaseException,
    files: dict[str, Source],
    missing: dict[str, Outcome],
    brief: bool = False,
) -> Outcome:
    """`missing` has the names that were never set, each with the reason.

    With `brief`, the crash is not looked into, which saves much time.
    """
    name = (error.name or "") if isinstance(error, NameError) else ""
    cause = missing.get(name, missing.get("*")) if name else None
    if cause and (cause.stop == "syntax" or cause is missing.get("*")):
        return replace(cause)  # a copy
    outcome = Outcome(text=text_of(error))
    for frame, line in islice(walk_tb(error.__traceback__), 20):
        if source := files.get(frame.f_code.co_filename):
            place = source.place(line or 1)
            outcome.calls.append(Call(place, frame.f_code.co_name))
    if isinstance(error, Stop | MemoryError):
        return replace(outcome, stop=getattr(error, "reason", "memory"))
    if isinstance(error, SyntaxError) and error.filename in files:
        crash = unreadable(error, files[str(error.filename)])
        calls = [Call(crash.frames[0].place)]
        return Outcome(stop="syntax", text=error.msg, calls=calls, crash=crash)
    outcome.crash = None if brief else crash_of(error, files)
    needed = name if cause else ""
    return replace(outcome, error=type(error).__name__, needed=needed)


def text_of(error: BaseException) -> str:
    with suppress(Exception):  # its own __str__ can fail
        return str(error)[:300]
    return ""


def crash_of(error: BaseException, files: Mapping[str, Source]) -> Crash | None:
    """`files` are the user's own, by the names that they were compiled with."""
    if isinstance(error, SyntaxError) and error.filename in files:
        return unreadable(error, files[str(error.filename)])
    running, entry = {}, error.__traceback__
    while entry:
        if source := files.get(entry.tb_frame.f_code.co_filename):
            running[source.name, entry.tb_lineno] = entry, source
        entry = entry.tb_next
    if not running:
        return None
    last = list(running.values())[-3:]
    frames = [frame_of(*each) for each in last]
    near = names_like(error, last[-1][0].tb_frame)
    return Crash(type(error).__name__, text_of(error), frames, near)


def names_like(error: BaseException, frame: FrameType) -> list[str]:
    quoted = re.findall(r"'(\w+)'", text_of(error))
    if not (quoted and isinstance(error, NameError | AttributeError)):
        return []
    known = [*frame.f_locals, *frame.f_globals, "len", "range", "enumerate"]
    known = dir(error.obj) if isinstance(error, AttributeError) else known
    by_lower = {name.lower(): name for name in known if name[0].isalpha()}
    alike = get_close_matches(quoted[-1].lower(), by_lower, 2, 0.65)
    return [by_lower[name] for name in alike]


def unreadable(error: SyntaxError, source: Source) -> Crash:
    line = min(error.lineno or 1, len(source.lines))
    place, offset = source.place(line), error.offset or 1
    start = max(offset - 1 - source.lines[line - 1].find(place.code), 0)
    length = (error.end_offset or 0) - offset if error.end_lineno == line else 1
    frame = Frame(place, "", (start, start + max(length, 1)), [])
    text = re.sub(r" on line \d+| \(detected at line \d+\)", "", error.msg)
    return Crash("SyntaxError", text, [frame], [], related(error, line, source))


def related(error: SyntaxError, line: int, source: Source) -> list[Place]:
    """The other lines that a syntax error can be about."""
    place, below = source.place(line), source.place(line + 1)
    named = re.findall(r"line (\d+)", error.msg)
    found = [source.place(int(number)) for number in named]
    goes_on = below.indent > place.indent + 4 and not place.code.endswith(":")
    if goes_on and "never closed" in error.msg:
        found.append(below)
    brackets = re.findall(r"[][(){}]", source.place(line - 1).code)
    if 2 * sum(each in "([{" for each in brackets) > len(brackets):
        found.append(source.place(line - 1))  # the statement began above
    if re.search("indent|tabs", error.msg):
        above = map(source.place, range(1, line))
        code = [each for each in above if each.code and each.code[0] != "#"]
        found += code[-1:]
        if "unindent" in error.msg:
            found += [each for each in code if each.indent < place.indent][-1:]
    return found


def frame_of(entry: TracebackType, source: Source) -> Frame:
    """The expression that was running, and what its parts held."""
    code, line = entry.tb_frame.f_code, entry.tb_lineno or 1
    place, function = source.place(line), code.co_qualname.split(".<")[0]
    file = ast.Module([statement.tree for statement in parsed(source)], [])
    around = list(nodes_at(line, file))
    at = next(islice(code.co_positions(), entry.tb_lasti // 2, None))
    node: Any = next((n for n in reversed(around) if position(n) == at), None)
    node = header(node) or node  # Python 3.11 gives the whole loop
    if not node or hasattr(node, "orelse") or node.lineno != line:
        return Frame(place, function, (0, 0), [])
    names = {**entry.tb_frame.f_globals, **entry.tb_frame.f_locals}
    if code.co_name not in ("<genexpr>", "<listcomp>"):
        # Since Python 3.12, a comprehension's own names are gone by now.
        loops = [loop for n in around for loop in getattr(n, "generators", [])]
        gone = {name for loop in loops for name in used(loop.target, ast.Store)}
        names = {name: names[name] for name in names.keys() - gone}
    parts, values = [*map(ast.unparse, operands(node)), *sorted(used(node))], []
    for part in dict.fromkeys(parts):
        if seen := seen_again(part, names):
            made = lines_that_set(part, line, [file, *around])
            values.append(seen._replace(made=[*map(source.place, made)]))
    return Frame(place, function, span(node, source.lines[line - 1]), values)


def nodes_at(line: int, node: ast.AST) -> Iterator[Any]:
    """The parts of `node` that cover a line, each before its own parts."""
    for part in ast.iter_child_nodes(node):
        first, last, *_ = position(part)
        if first <= line <= last or not first:  # some have no position
            yield part
            yield from nodes_at(line, part)


def position(node: ast.AST) -> tuple[int, ...]:
    parts = "lineno", "end_lineno", "col_offset", "end_col_offset"
    return tuple(getattr(node, part, 0) or 0 for part in parts)


def span(node: ast.expr, line: str) -> tuple[int, int]:
    """Where a node is in its stripped line. Python counts it in bytes."""
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    before, through = line.encode()[: node.col_offset], line.encode()[:end]
    return len(before.decode().lstrip()), len(through.decode().lstrip())


def operands(node: ast.AST) -> list[Any]:
    """The values that the failing operation was given."""
    match node:
        case ast.Call(joins, [ast.List(arrays) | ast.Tuple(arrays), *_]) if (
            re.search("stack|concatenate", ast.unparse(joins))
        ):
            return arrays
        case ast.Call(ast.Attribute(first) | first, args):
            return [first, *args]
    parts = ast.iter_child_nodes(node)
    return [part for part in parts if isinstance(part, ast.expr)] or [node]


def seen_again(code: str, names: dict[str, Any]) -> Seen | None:
    """None, if working it out again could give another value."""
    with suppress(Exception), catch_warnings(action="ignore"):
        tree = ast.parse(code)
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        called = [ast.unparse(call.func).split(".")[-1] for call in calls]
        harmless = all(map(HARMLESS.fullmatch, called))
        lazy = any(isinstance(names.get(n), Iterator) for n in used(tree))
        if used(tree) and harmless and not (calls and lazy):
            value = eval(code, names)
            if not (callable(value) or ismodule(value)):
                return Seen(code, *outline(value), [])
    return None


@lru_cache(16)
def assignments(scope: ast.Module | ast.FunctionDef) -> dict[str, set[int]]:
    """For each name of a file or a function, the lines that set it."""
    found = defaultdict(set)
    for statement in scope.body:
        for node in in_scope(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found[node.id].add(node.lineno)
    return found


def lines_that_set(name: str, line: int, around: list[Any]) -> list[int]:
    """The last line that is sure to have set a name, and any that may have.

    `around` has the file, and then each node that covers `line`.
    """
    *_, scope = (n for n in around if type(n) in (ast.Module, ast.FunctionDef))
    setting = set(assignments(scope).get(name, []))
    if isinstance(scope, ast.FunctionDef) and name in parameters(scope):
        setting.add(scope.lineno)
    # The loops around the line have run, and so have the assignments above it.
    loops = [node for node in around if isinstance(node, ast.For | ast.While)]
    have_run = {loop.lineno for loop in loops}
    for node in around:
        block = getattr(node, "body", None)
        if isinstance(block, list) and set(block) & set(around):
            have_run |= {s.lineno for s in block if isinstance(s, ast.Assign)}
    first = max((n for n in have_run & setting if n < line), default=0)
    # A line further down can have run on an earlier turn of a loop.
    ends = [loop.end_lineno or 0 for loop in loops if loop.lineno > first]
    return sorted(n for n in setting if first <= n <= max([line - 1, *ends]))


def outline(value: Any) -> tuple[str, tuple[int, ...], str]:
    """A value's kind, its shape, and its text if that is short."""
    if getattr(value, "ndim", 0):
        return "array", value.shape, ""
    if isinstance(value, dict):
        return "dict", (), ", ".join(map(repr, list(value)[:8]))
    if isinstance(value, list | tuple):
        inner = {outline(part)[:2] for part in value[:50]}
        kind, shape = inner.pop() if len(inner) == 1 else ("", ())
        return type(value).__name__, (len(value), *shape), kind
    if hasattr(value, "__float__"):
        return "number", (), str(round(value, 4) if value % 1 else value)[:20]
    return type(value).__name__, (), repr(value)[:40]
