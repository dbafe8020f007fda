"""Select the Thetas, and the record of what their inputs and outputs mean."""

import re
from typing import Any
from urllib.parse import unquote

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from .checks import (
    Record,
    Variables,
    about,
    described,
    error,
    is_text,
    key,
    listed,
    real,
    size,
)
from .formats import File
from .table import LABEL_NAMES, Table

THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)
OTHER_TOOLS = re.compile(r"(^|[._])([wb]|weights?|bias|kernel)_?\d*$", re.I)


def has_thetas(found: object) -> bool:
    return isinstance(found, dict) and any(map(THETA.fullmatch, found))


def select_weights(files: list[File]) -> tuple[list[Array], Record]:
    variables: Variables = {}
    for place, file in enumerate(files, start=1):
        with about(file.name):
            found = as_variables(file, place)
            if any(map(THETA.fullmatch, found.keys() & variables)):
                raise error("repeated")
        variables |= found
    with about(listed(file.name for file in files)):
        thetas = thetas_in(variables)
        return thetas, record_in(variables, max(len(thetas[-1]), 2))


def as_variables(file: File, place: int) -> Variables:
    """A file with one unnamed matrix is the layer at its place in the list."""
    if isinstance(found := file.contents, dict):
        return found
    if isinstance(found, Table):
        if LABEL_NAMES.intersection(map(key, found.names)):
            raise error("data-as-weights", found=listed(found.names))
        if fault := found.first_fault(columns := found.without_index(), []):
            raise InputError(fault)
        found = found.values[:, columns]
    one_column = found.shape[1:] == (1,)  # as np.savetxt writes a vector
    return {f"Theta{place}": found.T if one_column else found}


def thetas_in(variables: Variables) -> list[Array]:
    layer = {n: int(m[1]) for n in variables if (m := THETA.fullmatch(n))}
    if not layer and any(map(OTHER_TOOLS.search, variables)):
        raise error("export", found=described(variables))
    if not layer and "x" in map(key, variables):
        raise error("data-as-weights", found=described(variables))
    thetas: list[Array] = []
    first, last = min([*layer.values(), 1]), max(layer.values(), default=1)
    for l in range(first, last + 1):
        names = [name for name in layer if layer[name] == l]
        names = [f"Theta{l}"] if f"Theta{l}" in names else names
        if not names:
            raise error("no-theta", l=l, found=described(variables))
        if len(names) > 1:
            raise error("same-theta", l=l, names=listed(names))
        theta = np.atleast_2d(real(names[0], variables[names[0]]))
        if theta.ndim > 2:
            raise error("not-a-matrix", l=l, size=size(theta))
        if thetas and theta.shape[1] != len(thetas[-1]) + 1:
            raise misfit(f"Theta{l - 1}", thetas[-1], len(thetas[-1]), l, theta)
        thetas.append(np.ascontiguousarray(theta, float))
    return thetas


def misfit(
    name: str, before: Array, units: int, l: int, theta: Array
) -> InputError:
    cause = "no-bias" if theta.shape[1] == units else "misfit"
    sizes = {"before": size(before), "size": size(theta)}
    return error(cause, name=name, l=l, needed=units + 1, **sizes)


def record_in(variables: Variables, count: int) -> Record:
    fields: dict[str, Any] = {}
    for name in variables.keys() & Record._fields:
        if (value := variables[name]) is not None and is_text(value):
            fields[name] = [unquote(text).strip() for text in value.flat]
        else:
            fields[name] = list(map(int, real(name, value).flat))
    classes = fields.get("output_classes", range(count))
    if not len(classes) == len(set(map(key, classes))) == count:
        raise error("bad-record", count=count)
    return Record(**fields)
