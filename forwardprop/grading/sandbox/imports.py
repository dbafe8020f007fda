"""What learners may import. The rest costs only the functions that use it."""

import sys
from collections.abc import Callable
from typing import Any

HARMLESS = """__future__ abc array bisect cmath collections contextlib copy
dataclasses datetime decimal enum fractions functools heapq io itertools json
logging math numbers operator os pathlib pprint random re statistics string
struct sys textwrap time timeit traceback types typing warnings"""
OPERATORS = """add radd sub rsub mul rmul truediv rtruediv pow rpow matmul
rmatmul neg abs lt le gt ge getitem call"""


def allowed(engine: str, name: str, fromlist: Any) -> bool:
    top, *rest = name.split(".")
    if engine == "vectorized" and top == "scipy":
        return set(rest[:1] or fromlist or ()) <= {"special"}
    return top in HARMLESS.split() or (engine, top) == ("vectorized", "numpy")


class Forbidden:
    """Stands for a forbidden module, and for all that is made from it."""

    def __init__(self, used: Callable[[], None], exports: list[str]) -> None:
        self._used, self.__all__ = used, exports

    def _touch(self, *args: Any, **options: Any) -> "Forbidden":
        self._used()
        return self

    def __getattr__(self, name: str) -> "Forbidden":
        return self._touch()

    def __float__(self) -> float:
        self._used()
        return float("nan")


for operator in OPERATORS.split():
    setattr(Forbidden, f"__{operator}__", Forbidden._touch)


def importer(
    engine: str,
    mentioned: set[str],
    functions: list[str],
    used: Callable[[str], None],
) -> Callable[..., Any]:
    """An __import__ for the learner's file.

    A forbidden `import *` is taken to bring every name that the file mentions
    and has not yet defined, and from an engine the exercises' functions too.
    """
    path = list(sys.path)

    def import_(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        if level or not allowed(engine, name, fromlist):
            from_engine = name.startswith(("scalar", "vectorized"))
            names = mentioned.union(functions * from_engine) - set(
                globals or ()
            )
            return Forbidden(lambda: used(name), list(names))
        sys.path[:] = path  # a search of the learner's folders would be refused
        return __import__(name, fromlist=fromlist or ())

    return import_
