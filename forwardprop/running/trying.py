"""Call a function with one definition of the learner's replaced by another.

Hundreds are tried for one finding, so nothing is loaded again or rewritten.
"""

import ast
import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any
from warnings import catch_warnings

from .limits import add_turns
from .program import LAZY_HINTS


class Runaway(BaseException):
    """`except Exception` in the learner's code does not catch it."""


def compiled(definition: str) -> CodeType | None:
    """Call it outside `watch`: on a syntax error, Python opens the file."""
    with suppress(SyntaxError), catch_warnings(action="ignore"):
        code: str | ast.Module = definition
        if "while" in definition:  # `while True: pass` runs no line on 3.11
            add_turns(code := ast.parse(definition))
        return compile(code, "<edited>", "exec", LAZY_HINTS)
    return None


def result_with(
    code: CodeType, names: dict[str, Any], call: Callable[[], Any], steps: int
) -> Any:
    """What `call` gives once `code` has run in a module, or None if it fails.

    `names` belong to that module, and are put back. The learner's code may run
    `steps` lines.
    """

    def turn() -> bool:
        nonlocal steps
        steps -= 1
        if steps < 0:
            raise Runaway
        return True

    def step(frame: Any, event: str, value: Any) -> Any:
        turn()
        return step if frame.f_builtins is names["__builtins__"] else None

    before, tracer = dict(names), sys.gettrace()
    # Python stops tracing once `step` has raised, but a loop may catch that.
    names |= {"__turn__": turn, "print": lambda *values, **options: None}
    try:
        exec(code, names)
        sys.settrace(step)
        return call()
    except (Exception, Runaway, SystemExit):
        return None
    finally:
        sys.settrace(tracer)
        names.clear()
        names.update(before)
