"""Octave's default text format: `# key: value` lines, then the numbers."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from vectorized.forward_propagation import Array

from .limits import check_size
from .matlab import Variables
from .text import lines_of

HEADER = re.compile(r"[#%] (\w+): (.*)")
NUMERIC = re.compile(
    r"(global )?(float |sparse |u?int\d+ )?(complex |bool )?(diagonal )?"
    r"(matrix|scalar|bool|(double_)?range)"
)


@dataclass
class Variable:
    header: dict[str, str] = field(default_factory=dict)
    shape: list[int] = field(default_factory=list)
    numbers: "array[float]" = field(default_factory=lambda: array("d"))


def read_octave(file: IO[bytes]) -> Variables:
    found: dict[str, Variable] = {}
    for name, header, line in body_lines(lines_of(file)):
        variable = found.setdefault(name, Variable(header))
        if not (line.strip() and NUMERIC.fullmatch(header["type"])):
            continue
        if not line.endswith("\n"):
            raise ValueError("the last number may be cut short")
        words = re.sub("[(,)]", " ", line).replace("NA", "nan").split()
        if not variable.shape:
            if "ndims" in header:  # the first line is the shape
                sizes, words = words, []
            else:
                sizes = [header.get("rows", "1"), header.get("columns", "1")]
            variable.shape = [int(size) for size in sizes]
            check_size(v.shape for v in found.values() if v.shape)
        variable.numbers.extend(map(float, words))
    return {name: value(variable) for name, variable in found.items()}


def body_lines(
    lines: Iterator[str],
) -> Iterator[tuple[str, dict[str, str], str]]:
    """Each top-level variable's name and header, with each line of it.

    Structs, objects and function handles announce their members by
    `# length`. Those are passed over, since they too may be called X.
    """
    name, members, nested = "", 0, True
    header: dict[str, str] = {}
    for line in lines:
        match = HEADER.match(line)
        if not match:
            if not nested and line[0] not in "#%":
                yield name, header, line
            continue
        key, word = match[1], match[2].strip()
        if key == "name":
            name, header = word, {}
            nested = members > 0 or name == "<cell-element>"
            members -= members > 0 and name != "<cell-element>"
            if not nested:
                yield name, header, ""
        elif key == "length" and "string" in header["type"]:
            left = int(word) + 1  # the text may look like a header
            while left > 0:
                text = next(lines)
                left -= len(text.replace("\ufffd", "?").encode())
        elif key == "length":
            members += int(word)
        header[key] = word


def value(variable: Variable) -> Array | None:
    kind, shape = variable.header["type"], variable.shape
    numbers: Array = np.frombuffer(variable.numbers)
    if not NUMERIC.fullmatch(kind):
        return None
    if not shape:  # no line of numbers: it is empty, or sparse and all zero
        shape = [int(variable.header[key]) for key in ("rows", "columns")]
        check_size([shape])
    if "range" in kind:
        first, last, step = numbers
        count = int((last - first) / step + 1e-10) + 1
        check_size([[count]])
        return first + step * np.arange(count)
    width = 2 if "complex" in kind else 1
    where: tuple[Array, ...] = ()
    if "sparse" in kind:
        entries = numbers.reshape(int(variable.header["nnz"]), 2 + width)
        if (entries[:, :2] < 1).any():
            raise ValueError("rows and columns count from 1")
        where = tuple(entries[:, :2].T.astype(int) - 1)
        numbers = entries[:, 2:].ravel()
    elif "diagonal" in kind:
        where = np.diag_indices(min(shape))
    if width == 2:
        numbers = numbers.view(complex)
    if not where:
        by_column = "ndims" in variable.header
        return numbers.reshape(shape, order="F" if by_column else "C")
    matrix = np.zeros(shape, numbers.dtype)
    matrix[where] = numbers.reshape(len(where[0]))
    return matrix
