"""Read Octave's default format: `# key: value` lines, then the values."""

import re
from collections.abc import Iterator

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, check_size

Header = dict[str, str]
REAL = re.compile(r"(?!.*(complex|perm|null)).*(matrix|scalar|bool|range)")


def read_octave(lines: Iterator[str]) -> Variables:
    found = sections(lines)
    check_size(shape_of(*section) for section in found.values())
    return {name: value_of(*section) for name, section in found.items()}


def sections(lines: Iterator[str]) -> dict[str, tuple[Header, list[str]]]:
    """The top-level variables. A struct's members may also be called X."""
    found = {}
    header: Header = {}
    body: list[str] = []
    members = 0  # how many of the next names belong to a struct or a function
    for line in lines:
        match = re.match(r"[#%] (\w+): (.*)", line)
        if not match:
            if line.strip() and line[0] not in "#%":
                body.append(line)
            continue
        field, word = match[1], match[2].strip()
        if field == "name":
            header, body = {}, []
            if word == "<cell-element>":
                continue
            if members:
                members -= 1
            else:
                found[word] = header, body
        elif field == "length" and "string" in header["type"]:
            body.append(next(lines))  # read on, as text may look like a header
            while len(body[-1].replace("\ufffd", "?").encode()) <= int(word):
                body[-1] += next(lines)
        elif field == "length":
            members += int(word)
        header[field] = word
    return found


def shape_of(header: Header, body: list[str]) -> list[int]:
    if "range" in header["type"]:
        first, last, step = map(float, body[0].split())
        return [max(int((last - first) / step + 1e-10) + 1, 0)]
    if "ndims" in header:
        return list(map(int, body[0].split()))
    return [int(header.get("rows", 1)), int(header.get("columns", 1))]


def value_of(header: Header, body: list[str]) -> Array | None:
    kind, shape = header["type"], shape_of(header, body)
    if not REAL.fullmatch(kind):
        return np.array(body) if "string" in kind else None
    if body and not body[-1].endswith("\n"):
        raise ValueError("the last number may be cut short")
    lines = [line.replace("NA", "nan") for line in body]
    if "ndims" in header:  # the shape, and then the values column by column
        return np.loadtxt(lines[1:]).reshape(shape, order="F")
    numbers = np.loadtxt(lines)
    if "range" in kind:
        first, _, step = numbers[:3]
        return first + step * np.arange(shape[0])
    matrix = np.zeros(shape)
    if "sparse" in kind:
        rows, columns, values = numbers.reshape(int(header["nnz"]), 3).T
        matrix[rows.astype(int) - 1, columns.astype(int) - 1] = values
    elif "diagonal" in kind:
        np.fill_diagonal(matrix, numbers.reshape(min(shape)))
    else:
        matrix = numbers.reshape(shape)
    return matrix
