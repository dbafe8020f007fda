"""Limits on running code: how much it may print, and how many lines it runs."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterator
from types import FrameType
from typing import Any, ClassVar

MAX_SECONDS = 2  # for one call, on the processor or asleep
MAX_MEMORY = 500_000_000  # bytes
MAX_LINES = 300_000  # in one call on a small input
MAX_PRINTED = 5_000_000  # characters in one call
KEPT_PRINTS = 1000  # characters

# Why code can be stopped, and the id of the mistake that each reason means.
STOPS = {
    "syntax": "syntax-error",
    "import": "forbidden-import",
    "lines": "timeout",
    "time": "timeout",
    "prints": "timeout",
    "memory": "memory",
    "crash": "exception",
} | dict.fromkeys(
    ["read", "write", "files", "process", "network", "escape"],
    "forbidden-action",
)


class Stop(BaseException):
    """Stops code that breaks a rule. It counts even if the code catches it."""

    raised: ClassVar[list["Stop"]] = []

    def __init__(self, reason: str, text: str = "") -> None:
        super().__init__(text)
        self.reason = reason
        if not self.raised:
            self.raised.append(self)


class Prints(io.StringIO):
    """Keeps the start of what is printed, and counts the rest."""

    count = 0

    def write(self, text: str) -> int:
        super().write(text[: KEPT_PRINTS - self.tell()])
        self.count += max(len(text), 50)  # many short prints are a flood too
        if self.count > MAX_PRINTED:
            raise Stop("prints")
        return len(text)

    def reconfigure(self, **options: Any) -> None:
        """Windows users call this on sys.stdout, to print in UTF-8."""


class LineCounter:
    """Counts how often each of the learner's lines runs.

    map, np.vectorize and np.apply_along_axis are loops too. Each of their
    turns counts for the line that started them.
    """

    def __init__(self, files: Container[str]) -> None:
        self.files = files
        self.counts: Counter[tuple[str, int]] = Counter()
        self.total, self.line = 0, ("", 0)

    def __enter__(self) -> None:
        self.before = sys.gettrace()
        sys.settrace(self.enter_function)

    def __exit__(self, *exception: object) -> None:
        sys.settrace(self.before)

    def enter_function(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename in self.files:
            return self.own_line
        if frame.f_code.co_name == "_vectorize_call":  # it loops in C
            given = frame.f_locals.get("args", ())
            self.add(sum(getattr(each, "size", 0) for each in given))
        if frame.f_code.co_name in ("apply_along_axis", "counted_map"):
            return self.hidden_line
        return None

    def own_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.line = frame.f_code.co_filename, frame.f_lineno
        self.add(1)
        return self.own_line

    def hidden_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.add(1)
        return self.hidden_line

    def add(self, turns: int) -> None:
        self.counts[self.line] += turns
        self.total += 1
        if self.total > MAX_LINES:
            raise Stop("lines")


class ChangeFinder(LineCounter):
    """Finds the first line after which `changed` is true."""

    def __init__(
        self, files: Container[str], changed: Callable[[], bool]
    ) -> None:
        super().__init__(files)
        self.changed = changed
        self.found: tuple[str, int] | None = None

    def own_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if not self.found and self.line[0] and self.changed():
            self.found = self.line
        return super().own_line(frame, event, arg)


def counted_map(*args: Any, **options: Any) -> Iterator[Any]:
    """`map`, with a line of Python for LineCounter to see on each turn."""
    for result in map(*args, **options):  # noqa: UP028
        yield result
