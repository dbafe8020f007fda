"""What a learner's code did when it ran. It is plain data."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .source import Place
from .tracing import Trace

MAX_VALUES = 100_000  # in one result
STRICT = "FORWARDPROP_STRICT"


class Call(NamedTuple):
    """A line that was running when the code raised an error."""

    place: Place
    function: str = ""


@dataclass
class Outcome:
    value: Any = None  # as nested lists
    error: str = ""  # the name of the exception
    stop: str = ""  # the limit or rule that stopped the code: see limits.py
    text: str = ""  # more about the error or the stop
    calls: list[Call] = field(default_factory=list)  # the innermost is last
    module: str = ""  # the one in which the error was raised
    needed: str = ""  # a name that was missing because its line was skipped
    crash: Any = None  # what could be seen of the error: see failures.py
    skipped: list["Outcome"] = field(default_factory=list)  # if it had to load
    printed: str = ""
    changed: bool = False  # it changed its arguments
    warned: bool = False  # numpy warned, for example of an overflow
    seconds: float = 0.0
    turns: dict[Place, int] = field(default_factory=dict)  # by each line
    trace: Trace = field(default_factory=lambda: Trace({}, {}, {}))

    @property
    def returned(self) -> bool:
        return not (self.error or self.stop)

    @property
    def written(self) -> bool:
        return self.error not in ("NotImplementedError", "NotDefined")

    @property
    def places(self) -> list[Place]:
        return [call.place for call in self.calls]


def plain(value: Any) -> Any:
    """Any container of numbers as nested lists; anything else as its type."""
    count = 0

    def walk(item: Any) -> Any:
        nonlocal count
        is_row = type(item) is list and {*map(type, item)} <= {float, bool}
        is_array = getattr(item, "dtype", "") in ("f8", "i8")
        count += 1 + (len(item) if is_row else item.size if is_array else 0)
        if count > MAX_VALUES:
            raise OverflowError(f"the result has over {MAX_VALUES:,} values")
        if is_row or is_array:  # the usual cases, which must be quick
            return item.tolist() if is_array else item.copy()
        if item is None or type(item) is bool:
            return item
        if getattr(item, "ndim", 0) and hasattr(item, "tolist"):
            return walk(item.tolist())
        if hasattr(item, "__float__"):
            small = isinstance(item, int) and abs(item) < 2**53
            return int(item) if small else float(item)
        if hasattr(item, "__iter__") and not isinstance(item, str | dict | set):
            return [walk(part) for part in item]
        return f"<{type(item).__name__}>"

    return walk(value)


class Lost(Exception):
    """A child process ended. `reason` is one of limits.STOPS."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def own_faults() -> AbstractContextManager[None]:
    """For a `with` block in which a fault of ours must not stop a mark.

    The kit's tests set STRICT, so that they see every such fault.
    """
    return nullcontext() if os.environ.get(STRICT) else suppress(Exception)
