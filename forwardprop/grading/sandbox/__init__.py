"""Run learners' code in a child process: inputs go in, outputs come out.

parent.py starts and watches the child; child.py, imports.py and guard.py run
inside it. They exchange lines of JSON, so nothing is ever unpickled.
"""

from typing import Any

MAX_SECONDS = 2  # for one call: on the processor, or asleep
MAX_LINES = 1_000_000  # of Python, executed in one call
MAX_MEMORY = 500_000_000  # bytes
MAX_PRINTED = 5_000_000  # characters in one call
MAX_VALUES = 100_000  # in one result


def arguments(engine: str, args: dict[str, Any]) -> dict[str, Any]:
    """Arguments that travelled as lists, in the form that the engine takes."""
    if engine == "scalar":
        return args
    from numpy import array

    def convert(name: str, value: Any) -> Any:
        if name == "thetas":
            return [array(theta) for theta in value]
        return array(value) if isinstance(value, list) else value

    return {name: convert(name, value) for name, value in args.items()}


def plain(value: Any) -> Any:
    """Any container of numbers as nested lists; anything else as a phrase."""
    count = 0

    def walk(item: Any) -> Any:
        nonlocal count
        count += 1
        if count > MAX_VALUES:
            raise OverflowError(f"the result has over {MAX_VALUES:,} values")
        if hasattr(item, "tolist"):
            item = item.tolist()
        if item is None or type(item) in (float, bool):
            return item
        if type(item) is list and set(map(type, item)) == {float}:
            count += len(item)  # the usual case, and much quicker
            return item.copy()
        if hasattr(item, "__float__"):
            small = isinstance(item, int) and abs(item) < 2**53
            return int(item) if small else float(item)
        if hasattr(item, "__iter__") and not isinstance(item, str | dict | set):
            return [walk(part) for part in item]
        return f"<a {type(item).__name__}>"

    return walk(value)
