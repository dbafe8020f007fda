"""Note what can be seen when code crashes: the expression, and its values."""

import ast
import re
from collections.abc import Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from inspect import getblock, ismodule
from itertools import islice
from traceback import walk_tb
from types import TracebackType
from typing import Any, NamedTuple
from warnings import catch_warnings

from .limits import Stop
from .outcome import Call, Outcome
from .source import Place, Source

# An operand is worked out again only if it calls nothing else than these.
HARMLESS = re.compile(
    "len|range|zip|enumerate|list|float|int|abs|sum|mean|(arg)?(max|min)|exp"
    "|log|sigmoid|dot|multiply|(as)?array|arange|eye|(ones|zeros)(_like)?"
    "|[hv]stack|concatenate|reshape|transpose|flatten|ravel|copy"
)


class Seen(NamedTuple):
    code: str
    kind: str  # number, array, function, or else the name of its type
    shape: list[int]
    text: str  # the number itself, or a dictionary's keys
    made: list[Place]  # for a name, each line that can have set it last


class Frame(NamedTuple):
    place: Place
    function: str
    span: tuple[int, int]  # the part of place.code that was running
    form: str  # what that part is, such as Call, Subscript or MatMult
    operands: list[Seen]
    names: list[Seen]


class Crash(NamedTuple):
    error: str
    text: str
    frames: list[Frame]  # the innermost is last
    near: list[str]  # names that exist, and look like one that does not
    related: list[Place]  # other lines that the error is about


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
    scenes = [Scene(*each) for each in list(running.values())[-6:]]
    near, related = scenes[-1].alike(error)
    return Crash(
        error=type(error).__name__,
        text=str(error)[:300],
        frames=[scene.frame() for scene in scenes],
        near=near,
        related=related,
    )


def unreadable(error: SyntaxError, source: Source) -> Crash:
    line = min(error.lineno or 1, len(source.lines))
    text = source.lines[line - 1]
    start = max((error.offset or 1) - 1 - len(text) + len(text.lstrip()), 0)
    length = (error.end_offset or 0) - (error.offset or 0)
    span = start, start + max(length if error.end_lineno == line else 1, 1)
    others = [int(n) for n in re.findall(r"on line (\d+)", error.msg)]
    if isinstance(error, IndentationError):  # it is about two lines
        code = re.compile(r"\s*[^\s#]").match
        before = [n for n in range(1, line) if code(source.lines[n - 1])]
        indent = source.place(line).indent
        outer = [n for n in before if source.place(n).indent < indent]
        others += before[-1:] + (outer[-1:] if "unindent" in error.msg else [])
    place = source.place(line)
    frame = Frame(
        place=place, function="", span=span, form="", operands=[], names=[]
    )
    return Crash(
        error="SyntaxError",
        text=re.sub(r" on line \d+| \(detected at line \d+\)", "", error.msg),
        frames=[frame],
        near=[],
        related=[source.place(n) for n in others],
    )


class Scene:
    """One of the user's lines that was running, and what its names held."""

    def __init__(self, entry: TracebackType, source: Source) -> None:
        self.source, self.line = source, entry.tb_lineno or 1
        frame, self.code = entry.tb_frame, entry.tb_frame.f_code
        self.values = {**frame.f_globals, **frame.f_locals}
        self.around = nodes_around(source, self.line)
        at = next(islice(self.code.co_positions(), entry.tb_lasti // 2, None))
        self.node: Any = next(
            (n for n in self.around[::-1] if position(n) == at), None
        )
        inlined = ast.ListComp | ast.SetComp | ast.DictComp
        for node in self.around:  # Python 3.12 has forgotten their variables
            if isinstance(node, inlined) and "<" not in self.code.co_name:
                for name in names_in(node, ast.Store):
                    self.values.pop(name.id, None)

    def frame(self) -> Frame:
        node, text = self.node, self.source.lines[self.line - 1]
        if isinstance(node, ast.For):
            node = node.iter
        span, parts, names = (0, 0), [], []
        if node and node.lineno == self.line:
            end = node.end_col_offset if node.end_lineno == self.line else None
            start, end = (
                len(text.encode()[:n].decode().lstrip())
                for n in (node.col_offset, end)
            )
            span = start, end
        if node and not hasattr(node, "orelse"):
            parts, names = operands(node), names_in(node, ast.expr_context)
        return Frame(
            place=self.source.place(self.line),
            function=self.code.co_qualname.split(".<")[0],
            span=span,
            form=type(getattr(node, "op", node)).__name__,
            operands=[seen for part in parts for seen in self.seen(part)],
            names=[seen for name in names for seen in self.seen(name)],
        )

    def seen(self, node: ast.expr) -> Iterator[Seen]:
        """Nothing, if working it out again could give another value."""
        calls = [n.func for n in ast.walk(node) if isinstance(n, ast.Call)]
        called = [ast.unparse(each).split(".")[-1] for each in calls]
        held = [self.values.get(n.id) for n in names_in(node, ast.Load)]
        used_up = calls and any(isinstance(v, Iterator) for v in held)
        if used_up or not all(map(HARMLESS.fullmatch, called)):
            return
        code = ast.unparse(node)
        with suppress(Exception), catch_warnings(action="ignore"):
            value = eval(code, self.values)
            kind, shape, text = summary(value)
            made = self.makers(code) if code.isidentifier() else []
            yield Seen(code=code, kind=kind, shape=shape, text=text, made=made)

    def scope(self) -> list[Any]:
        """The nodes of the function that was running, or of the top level."""
        functions = [n for n in self.around if isinstance(n, ast.FunctionDef)]
        if functions:
            return list(ast.walk(functions[-1]))
        top = [s for n in self.around[:1] for s in n.body]
        defines = ast.FunctionDef | ast.ClassDef
        return [
            n for s in top if not isinstance(s, defines) for n in ast.walk(s)
        ]

    def makers(self, name: str) -> list[Place]:
        """The last line that is sure to have set it, and any that may have."""
        sets = {n.lineno for n in self.scope() if is_set(n, name)}
        sure = [n.lineno for n in self.around if isinstance(n, ast.For)]
        for node in self.around:
            for block in getattr(node, "body", 0), getattr(node, "orelse", 0):
                if isinstance(block, list) and set(block) & set(self.around):
                    sure += [s.lineno for s in block if type(s) is ast.Assign]
        first = max((n for n in sets if n in sure and n < self.line), default=0)
        loops = [n for n in self.around if isinstance(n, ast.For | ast.While)]
        ends = [n.end_lineno or 0 for n in loops if n.lineno > first]
        last = max(ends, default=self.line - 1)
        return [
            self.source.place(n) for n in sorted(sets) if first <= n <= last
        ]

    def alike(self, error: BaseException) -> tuple[list[str], list[Place]]:
        """What a missing name may have meant, and where that is set."""
        quoted = re.findall(r"'(\w+)'", str(error))
        if not (quoted and isinstance(error, NameError | AttributeError)):
            return [], []
        name, known = quoted[-1], [*self.values, "len", "range", "sum", "max"]
        if isinstance(error, AttributeError):
            known = dir(error.obj)
        known = [
            each for each in known if each.isidentifier() and each[0] != "_"
        ]
        near = [each for each in known if each.lower() == name.lower()]
        near = near or get_close_matches(name, known, 2, 0.65)
        # A name that is set and never read may be the one that is misspelled.
        read = {n.id for n in self.scope() if is_name(n, ast.Load)}
        unread = [each for each in self.values if each not in read]
        sets = [
            n for n in self.scope() for x in [name, *unread] if is_set(n, x)
        ]
        lines = sorted({n.lineno for n in sets if isinstance(error, NameError)})
        return near, [self.source.place(n) for n in lines[:3]]


def nodes_around(source: Source, line: int) -> list[Any]:
    """The module, then each node that is on this line, from the outside in."""
    starts = (n for n in range(line)[::-1] if re.match(r"\w", source.lines[n]))
    top = next(starts, 0)
    for whole in True, False:  # another statement may have a syntax error
        with suppress(Exception):
            rest = [f"{text}\n" for text in source.lines[top:]]
            text = (
                source.text if whole else "\n" * top + "".join(getblock(rest))
            )
            tree = ast.parse(text)
            nodes = [n for n in ast.walk(tree) if position(n)[0]]
            on_line = [
                n for n in nodes if position(n)[0] <= line <= position(n)[1]
            ]
            return [tree, *on_line]
    return []


def position(node: ast.AST) -> tuple[int, ...]:
    parts = "lineno", "end_lineno", "col_offset", "end_col_offset"
    return tuple(getattr(node, part, 0) for part in parts)


def is_name(node: ast.AST, use: type) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, use)


def is_set(node: Any, name: str) -> bool:
    if isinstance(node, ast.arg):
        return node.arg == name
    return is_name(node, ast.Store) and node.id == name


def names_in(node: ast.AST, use: type) -> list[Any]:
    return [part for part in ast.walk(node) if is_name(part, use)]


def operands(node: ast.AST) -> list[ast.expr]:
    """The values that the failing operation was given."""
    parts = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
    if isinstance(node, ast.Call):
        inner = [getattr(each, "elts", [each]) for each in node.args]
        if re.search("stack|concatenate", ast.unparse(node.func)):
            parts = [node.func, *(each for group in inner for each in group)]
        if isinstance(node.func, ast.Attribute):
            parts[0] = node.func.value
    return parts or [node]  # type: ignore[list-item]


def summary(value: Any) -> tuple[str, list[int], str]:
    """A value's kind, its shape, and its text if that is short."""
    if ismodule(value) or callable(value):
        return "module" if ismodule(value) else "function", [], ""
    if getattr(value, "ndim", 0):
        return "array", list(value.shape), str(getattr(value, "dtype", ""))
    if isinstance(value, dict):
        return "dict", [], ", ".join(map(repr, list(value)[:8]))
    if isinstance(value, list | tuple):
        inner = [summary(part) for part in value[:50]]
        alike = inner and all(each[:2] == inner[0][:2] for each in inner)
        shape = [len(value), *(inner[0][1] if alike else [])]
        kinds = {each[0] for each in inner}
        return (
            type(value).__name__,
            shape,
            kinds.pop() if len(kinds) == 1 else "",
        )
    if hasattr(value, "__float__") and not isinstance(value, Sized):
        return "number", [], str(round(value, 4) if value % 1 else value)[:20]
    return type(value).__name__, [], repr(value)[:40] * isinstance(value, str)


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
    outcome = Outcome(text=str(error)[:300], calls=calls_in(error, files))
    is_wanted = not brief or isinstance(error, SyntaxError)
    if is_wanted and not isinstance(error, Stop | MemoryError):
        outcome.crash = crash_of(error, files)
    if isinstance(error, Stop):
        outcome.stop = error.reason
    elif isinstance(error, MemoryError):
        outcome.stop = "memory"
    elif isinstance(error, SyntaxError) and error.filename in files:
        place = files[error.filename].place(error.lineno or 1)
        outcome.stop, outcome.text = "syntax", error.msg
        outcome.calls = [Call(place)]
    else:
        outcome.error = type(error).__name__
        outcome.lost = name if cause else ""
    return outcome


def calls_in(error: BaseException, files: dict[str, Source]) -> list[Call]:
    """The learner's lines that were running, with the numbers on each."""
    calls = []
    for frame, line in list(walk_tb(error.__traceback__))[:20]:
        if source := files.get(frame.f_code.co_filename):
            place = source.place(line or 1)
            calls.append(Call(place, frame.f_code.co_name))
    return calls
