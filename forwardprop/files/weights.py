"""Take the Thetas from files, with the record of what their units mean."""

import re
from typing import Any
from urllib.parse import unquote

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, checked, error, key, listed, size
from .formats import Contents, File
from .known import Record
from .table import LABEL_NAMES, Table

THETA = re.compile(r"theta_?(\d+)", re.IGNORECASE)


def has_thetas(contents: Contents) -> bool:
    return isinstance(contents, dict) and any(map(THETA.fullmatch, contents))


def weights_in(files: list[File]) -> tuple[list[Array], Record]:
    variables: Variables = {}
    for place, file in enumerate(files, start=1):
        found = as_variables(file.contents, place)
        if any(map(THETA.fullmatch, found.keys() & variables.keys())):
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
        contents.check(contents.without_index())
        contents = contents.values[:, contents.without_index()]
    is_column = contents.shape[1:] == (1,)  # as np.savetxt writes a vector
    return {f"Theta{place}": contents.T if is_column else contents}


def thetas_in(variables: Variables) -> list[Array]:
    layer = {m[0]: int(m[1]) for m in map(THETA.fullmatch, variables) if m}
    if not layer:
        initials = {key(name)[:1] for name in variables}  # x_train, W1
        is_data = "x" in initials and "w" not in initials
        cause = "data-as-weights" if is_data else "export"
        raise error(cause, found=listed(variables))
    thetas: list[Array] = []
    for l in range(min(1, *layer.values()), max(layer.values()) + 1):
        names = [name for name in layer if layer[name] == l]
        if f"Theta{l}" in names:
            names = [f"Theta{l}"]  # it wins over other spellings
        if len(names) != 1:
            raise error("no-theta", l=l, found=listed(variables))
        theta = np.atleast_2d(checked(names[0], variables[names[0]]))
        if theta.ndim > 2:
            raise error("not-numbers", name=names[0])
        needed = len(thetas[-1]) + 1 if thetas else theta.shape[1]
        if theta.shape[1] != needed:
            cause = "no-bias" if theta.shape[1] == needed - 1 else "misfit"
            sizes = {"before": size(thetas[-1]), "size": size(theta)}
            raise error(cause, last=l - 1, l=l, needed=needed, **sizes)
        thetas.append(np.ascontiguousarray(theta, float))
    return thetas


def record_in(variables: Variables, class_count: int) -> Record:
    fields: dict[str, Any] = {}
    for name in variables.keys() & Record._fields:
        values = checked(name, variables[name], text=True)
        convert = unquote if values.dtype.kind == "U" else int
        fields[name] = [convert(value) for value in values.ravel().tolist()]
    classes = fields.get("output_classes", range(class_count))
    if not len(classes) == len(set(map(key, classes))) == class_count:
        raise error("bad-record", count=class_count)
    return Record(**fields)
