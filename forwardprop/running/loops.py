"""See each turn of a loop, however the loop is written."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

from .limits import is_learners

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
def each_line(look: Callable[[FrameType], object]) -> Iterator[None]:
    """Give `look` the frame, each time that a learner's line does some work."""

    def enter(frame: FrameType, event: str, arg: object) -> Any:
        is_here = frame.f_globals is globals()  # quicker than reading f_code
        is_turn = is_here and frame.f_code.co_name == "one_turn"
        is_seen = is_turn or is_learners(frame)
        return step(frame, event, arg) if is_seen else None

    def step(frame: Any, event: str, arg: object) -> Any:
        look(frame.f_back if event == "return" else frame)
        return step

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(before)
