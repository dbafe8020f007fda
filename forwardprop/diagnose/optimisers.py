"""Stand-ins for scipy's optimisers. Each takes one plain step downhill.

So a program that leaves the steps to scipy is checked like any other.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

STEP = 0.05  # as a share of the size of the weights


class Optimum(dict[str, Any]):
    """What scipy's minimize returns."""

    def __getattr__(self, name: str) -> Any:
        return self.get(name, 0)


class Optimisers:
    """Stands for scipy.optimize. `note` puts a result on the tape."""

    __all__ = ["minimize", "fmin_cg", "fmin_bfgs", "fmin_tnc", "fmin_l_bfgs_b"]

    def __init__(self, note: Callable[..., Any]) -> None:
        self.note = note

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("minimize", "fmin") or name.startswith("fmin_"):
            return partial(self.optimise, name)
        return getattr(import_module("scipy.optimize"), name)

    def optimise(self, name: str, /, *given: Any, **options: Any) -> Any:
        order = "args method jac" if name == "minimize" else "fprime args"
        options |= zip(["fun", "x0", *order.split()], given)
        x = options["x0"]
        x = self.note("keep", [x], np.array(x, float).ravel())
        if (slope := self.gradient(x, options)) is not None:
            rate = STEP * (np.linalg.norm(x) or 1) / np.linalg.norm(slope)
            x = self.note("sub", [x, slope], x - rate * np.ravel(slope))
            self.gradient(x, options)
        if name == "minimize":
            return Optimum(x=x, fun=0.0)
        if options.get("full_output"):
            return x, 0.0, 1, 1, 0
        return (x, 1, 0) if name in ("fmin_tnc", "fmin_l_bfgs_b") else x

    def gradient(self, x: Any, options: dict[str, Any]) -> Any:
        """As in scipy, each of their functions gets its own copy of x."""
        args = options.get("args", ())
        last: Any = None
        args = args if isinstance(args, tuple) else (args,)
        for key in "fun", "f", "func", "jac", "fprime":
            if callable(options.get(key)):
                last = options[key](self.note("keep", [x], x.copy()), *args)
        last = last[-1] if isinstance(last, tuple) else last
        return last if np.size(last) == x.size > 1 and np.any(last) else None
