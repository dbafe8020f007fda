"""Pick X, y and the Thetas out of a file, and check what they hold."""

import re

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from .formats import Contents
from .limits import MAX_VALUE
from .matlab import Variables

THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)


def size(array: Array) -> str:
    return " x ".join(map(str, array.shape))


def pick(variables: Variables, name: str, aliases: list[str]) -> Array | None:
    """The variable with this exact name, or else its only alias."""
    if name not in variables:
        if len(aliases) > 1:
            raise InputError(
                f"{' and '.join(aliases)} could each be {name}. Keep one."
            )
        if not aliases:
            return None
        name = aliases[0]
    return checked(name, variables[name])


def named(variables: Variables, name: str) -> Array | None:
    aliases = [n for n in variables if n.lower() == name.lower()]
    return pick(variables, name, aliases)


def missing(wanted: str, variables: Variables) -> InputError:
    found = [
        name if value is None or not value.ndim else f"{name} ({size(value)})"
        for name, value in variables.items()
    ]
    advice = "Save it again with those names."
    if any(THETA.fullmatch(name) for name in variables):
        advice = "Are --data and --weights swapped? This holds weights."
    if "Theta" in wanted:
        advice = "Save a matrix per layer under those names."
        if "x" in map(str.lower, variables):
            advice = "Are --data and --weights swapped? This holds data."
    listed = ", ".join(found[:20]) + ", ..." * (len(found) > 20)
    return InputError(f"wanted {wanted}, found {listed or 'nothing'}. {advice}")


def checked(name: str, array: Array | None) -> Array:
    """The array, if it is all real, finite numbers."""
    if array is None or array.dtype.kind not in "biufc":
        raise InputError(f"{name} is not numbers. Save it as a plain matrix.")
    if not array.size:
        raise InputError(f"{name} is empty. Save it again with its values.")
    array = np.atleast_1d(array)
    if array.dtype.kind == "c":
        complain(name, array, array.imag != 0, "is complex")
        array = array.real
    if not -MAX_VALUE <= float(array.min()) <= float(array.max()) <= MAX_VALUE:
        complain(name, array, np.isnan(array), "is missing (NaN)")
        complain(name, array, np.isinf(array), "is infinite")
        complain(name, array, abs(array) > MAX_VALUE, f"is over {MAX_VALUE}")
    return array


def complain(name: str, array: Array, bad: Array, what: str) -> None:
    """Name the first bad entry, if there is one."""
    if bad.any():
        rows = bad.reshape(len(bad), -1)
        i, j = np.unravel_index(rows.argmax(), rows.shape)
        place = f"row {i + 1}" + f", column {j + 1}" * (array.ndim > 1)
        raise InputError(
            f"the value {array[bad][0]:g} in {name} at {place} (counting "
            f"from 1) {what}. Mend it and save again."
        )


def has_thetas(contents: Contents) -> bool:
    return isinstance(contents, dict) and any(map(THETA.fullmatch, contents))


def thetas_in(contents: Contents) -> list[Array]:
    wanted = "the weights Theta1, Theta2, ..."
    if not isinstance(contents, dict):
        raise InputError(
            f"wanted {wanted}, found one unnamed table. Save them by name in "
            "a .mat or .npz file. Or are --data and --weights swapped?"
        )
    names: dict[int, list[str]] = {}
    for name in contents:
        if match := THETA.fullmatch(name):
            names.setdefault(int(match[1]), []).append(name)
    if not names:
        raise missing(wanted, contents)
    thetas: list[Array] = []
    for l in range(min(*names, 1), max(names) + 1):
        theta = pick(contents, f"Theta{l}", names.get(l, []))
        if theta is None:
            raise missing(f"Theta{l} too", contents)
        theta = np.atleast_2d(theta)
        if theta.ndim > 2:
            raise InputError(f"Theta{l} is {size(theta)}, not a matrix.")
        if thetas and theta.shape[1] != len(thetas[-1]) + 1:
            before = f"Theta{l - 1} is {size(thetas[-1])}"
            if len(theta) - thetas[-1].shape[1] in (0, 1):
                before += " (transposed? each takes a row per unit)"
            raise misfit(f"Theta{l}", theta, before, len(thetas[-1]))
        thetas.append(np.ascontiguousarray(theta, float))
    return thetas


def misfit(name: str, theta: Array, before: str, units: int) -> InputError:
    advice = "Check that they belong to the same network."
    if theta.shape[1] == units:
        advice = "The bias column is missing: put the biases in as column 0."
    elif len(theta) in (units, units + 1):
        advice = f"{name} looks transposed: it takes a row per unit."
    return InputError(
        f"{before}, so {name} needs {units + 1} columns ({units} and the bias "
        f"column), but it is {size(theta)}. {advice}"
    )
