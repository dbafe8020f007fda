"""See each turn of a loop, however the loop is written."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

from .source import Place, Source

# These loop in compiled code, and call a function on each turn.
LOOPS = {
    "builtins": "map filter sorted max min",
    "functools": "reduce",
    "itertools": "starmap accumulate filterfalse takewhile dropwhile groupby",
    "numpy": "vectorize frompyfunc apply_along_axis",
}


def visible_loops(module: ModuleType) -> dict[str, Any]:
    """The module's LOOPS, changed so that `each_line` can see their turns."""

    def visible(function: Any) -> Any:
        def one_turn(*args: Any, **options: Any) -> Any:
            return function(*args, **options)

        return one_turn if callable(function) else function

    def changed(loop: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **options: loop(
            *map(visible, args), **{k: visible(v) for k, v in options.items()}
        )

    names = LOOPS.get(module.__name__, "").split()
    return {name: changed(getattr(module, name)) for name in names}


@contextmanager
def each_line(
    files: dict[str, Source], look: Callable[[Place], None]
) -> Iterator[None]:
    """Give `look` each of the learner's lines, whenever that line works.

    What happens inside `eval` or LOOPS is the work of the line that uses them.
    """
    place = cache(lambda file, line: files[file].place(line))

    def trace(frame: Any, event: str, arg: object) -> Any:
        is_learners = "__turn__" in frame.f_builtins
        if not (is_learners or frame.f_code.co_name == "one_turn"):
            return None
        frame = frame.f_back if event == "return" else frame
        while frame and frame.f_code.co_filename not in files:
            frame = frame.f_back
        if frame:
            look(place(frame.f_code.co_filename, frame.f_lineno or 1))
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)
