"""What an answer may import. The rest costs only the code that uses it."""

from collections.abc import Sequence
from typing import Any, NoReturn

from .limits import Stop

EVERYDAY = """__future__ abc array bisect builtins cmath collections contextlib
copy dataclasses datetime decimal enum fractions functools heapq io itertools
json logging math numbers operator os pathlib pprint random re statistics string
struct sys textwrap time timeit traceback types typing warnings"""


def allowed(
    engine: str, extra: Sequence[str], name: str, fromlist: Sequence[str]
) -> bool:
    modules = [*EVERYDAY.split(), *extra]
    if engine == "vectorized":
        modules += ["numpy", "scipy.special"]
    wanted = [f"{name}.{item}." for item in fromlist or [""]]
    starts = tuple(f"{module}." for module in modules)
    if all(each.startswith(starts) for each in wanted):
        return True
    # `import scipy` only gives a way to write scipy.special.
    return not fromlist and any(each.startswith(f"{name}.") for each in starts)


class Forbidden:
    """Stands for a module that is not allowed. Using it stops the code.

    The import itself is harmless, so it can get the `parts` that it names.
    """

    def __init__(self, name: str, parts: Sequence[str] = ()) -> None:
        self.__name, self.__parts = name, parts

    def __getattr__(self, name: str) -> Any:
        if name not in self.__parts:
            raise Stop("import", self.__name)
        return self

    def __call__(self, *args: Any, **options: Any) -> NoReturn:
        raise Stop("import", self.__name)

    __float__ = __pow__ = __mul__ = __rmul__ = __call__  # for e and pi
