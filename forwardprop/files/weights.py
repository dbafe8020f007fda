"""Take the Thetas from files, with the record of what their units mean."""

import re
from typing import Any
from urllib.parse import unquote

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, error, key, listed, real, size, text_or_real
from .formats import Contents, File
from .known import Record
from .table import LABEL_NAMES, Table

THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)
OTHER_TOOLS = re.compile(r"(?i)(^|[._])([wb]|weights?|bias|kernel)_?\d*$")


def has_thetas(contents: Contents) -> bool:
    return isinstance(contents, dict) and any(map(THETA.fullmatch, contents))


def weights_in(files: list[File]) -> tuple[list[Array], Record]:
    variables: Variables = {}
    for place, file in enumerate(files, start=1):
        found = as_variables(file.contents, place)
        if any(THETA.fullmatch(name) for name in found if name in variables):
            raise error("repeated")
        variables |= found
    thetas = thetas_in(variables)
    return thetas, record_in(variables, max(len(thetas[-1]), 2))


def as_variables(contents: Contents, place: int) -> Variables:
    """A file with one unnamed matrix is the layer at its place in the list."""
    if isinstance(contents, dict):
        return contents
    if isinstance(contents, Table):
        if LABEL_NAMES.intersection(map(key, contents.names)):
            raise error("data-as-weights", found=listed(contents.names))
        columns = contents.without_index()
        contents.check(columns, [])
        contents = contents.values[:, columns]
    is_column = contents.shape[1:] == (1,)  # as np.savetxt writes a vector
    return {f"Theta{place}": contents.T if is_column else contents}


def thetas_in(variables: Variables) -> list[Array]:
    spellings: dict[int, list[str]] = {}  # of each layer's name
    for match in filter(None, map(THETA.fullmatch, variables)):
        spellings.setdefault(int(match[1]), []).append(match[0])
    if not spellings and any(map(OTHER_TOOLS.search, variables)):
        raise error("export", found=listed(variables))
    if not spellings and "x" in map(key, variables):
        raise error("data-as-weights", found=listed(variables))
    thetas: list[Array] = []
    for l in range(0 if 0 in spellings else 1, max(spellings, default=1) + 1):
        if l not in spellings:
            raise error("no-theta", l=l, found=listed(variables))
        names = [f"Theta{l}"] if f"Theta{l}" in variables else spellings[l]
        if len(names) > 1:
            raise error("same-theta", l=l, names=listed(names))
        theta = np.atleast_2d(real(names[0], variables[names[0]]))
        if theta.ndim > 2:
            raise error("not-a-matrix", l=l, size=size(theta))
        if thetas:
            check_fit(thetas[-1], theta, l)
        thetas.append(np.ascontiguousarray(theta, float))
    return thetas


def check_fit(before: Array, theta: Array, l: int) -> None:
    needed = len(before) + 1
    if theta.shape[1] != needed:
        cause = "no-bias" if theta.shape[1] == len(before) else "misfit"
        sizes = {"before": size(before), "size": size(theta)}
        raise error(cause, name=f"Theta{l - 1}", l=l, needed=needed, **sizes)


def record_in(variables: Variables, class_count: int) -> Record:
    fields: dict[str, Any] = {}
    for name in variables.keys() & Record._fields:
        values = text_or_real(name, variables[name])
        convert = unquote if values.dtype.kind == "U" else int
        fields[name] = [convert(value) for value in values.ravel().tolist()]
    classes = fields.get("output_classes", range(class_count))
    if not len(classes) == len(set(map(key, classes))) == class_count:
        raise error("bad-record", count=class_count)
    return Record(**fields)
