"""What the learner's imports give: real libraries, our data, or a stand-in."""

import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from types import FunctionType
from typing import Any, NoReturn

from ..running.imports import EVERYDAY
from ..running.limits import Stop

# These only compute. Every other module gets a Blank.
REAL = f"""{EVERYDAY} numpy pandas scipy.special scipy.sparse scipy.linalg
scipy.stats sklearn.preprocessing""".split()
# Code loses nothing without these, so they are never given as a reason.
PLOTTING = ["matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly", "tqdm"]
PACKAGES = [*PLOTTING, "scipy", "sklearn", *REAL]


def is_library(module: str) -> bool:
    top = module.split(".")[0]
    return top in PACKAGES or top in sys.stdlib_module_names


class Blank:
    """Stands for a module that is not run, and for all that comes from it.

    It does nothing, so no window opens and nothing is sent. It cannot be used
    as a number.
    """

    def __init__(self, name: str, used: Callable[[str], None]) -> None:
        vars(self).update(_name=name, _used=used, __all__=[])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **options: Any) -> Any:
        if len(args) == 1 and isinstance(args[0], FunctionType | range):
            return args[0]  # a decorator, or a progress bar
        self._used(self._name)
        return self

    def __getitem__(self, key: Any) -> "Blank":
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator["Blank"]:
        return iter([self, self])  # as in fig, ax = plt.subplots()

    def __enter__(self) -> "Blank":
        return self

    def __exit__(self, *exception: object) -> None:
        pass


class Libraries:
    def __init__(self, load_mat: Callable[..., dict[str, Any]]) -> None:
        self.load_mat = load_mat
        self.missing: list[str] = []  # modules whose Blank was called
        self.trained = False  # the script tried to train its own weights

    def note(self, name: str) -> None:
        if name.split(".")[0] not in PLOTTING:
            self.missing.append(name)

    def no_training(self, *args: Any, **options: Any) -> NoReturn:
        self.trained = True
        raise Stop("time")

    def imported(self, name: str, fromlist: Sequence[str]) -> Any:
        """What `__import__` would return."""
        module = self.get(name)
        if not fromlist:
            return self.get(name.split(".")[0])
        if name.endswith("pylab"):  # it has all of numpy's names too
            numpy = import_module("numpy")
            return Package(lambda key: getattr(numpy, key, module))
        return __import__(name, fromlist=fromlist) if is_real(name) else module

    def get(self, name: str) -> Any:
        if name in ("scipy", "sklearn", "scipy.io", "scipy.optimize"):
            return Package(lambda key: self.part_of(name, key))
        return import_module(name) if is_real(name) else Blank(name, self.note)

    def part_of(self, package: str, name: str) -> Any:
        if name == "__all__":
            return {"scipy.io": ["loadmat"]}.get(package, [])
        if name == "loadmat":
            return self.load_mat
        if package == "scipy.optimize":
            return self.no_training
        return self.get(f"{package}.{name}")


def is_real(name: str) -> bool:
    listed = any(f"{name}.".startswith(f"{real}.") for real in REAL)
    return listed and find_spec(name.split(".")[0]) is not None


class Package:
    """A module whose names are looked up one at a time."""

    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self.__look_up = look_up

    def __getattr__(self, name: str) -> Any:
        return self.__look_up(name)
