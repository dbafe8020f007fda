"""Read Octave's default format: `# key: value` lines, then the values."""

import io
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from vectorized.forward_propagation import Array

from .checks import Variables, check_size

Header = dict[str, str]
REAL = re.compile(r"(?!.*(complex|perm|null)).*(matrix|scalar|bool|range)")


def read_octave(file: IO[bytes]) -> Variables:
    found = sections(io.TextIOWrapper(file, "utf-8-sig", errors="replace"))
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


def value_of(header: Header, body: list[str]) -> Array | None:
    kind = header["type"]
    if not REAL.fullmatch(kind):
        return np.array(body) if "string" in kind else None
    if body and not body[-1].endswith("\n"):
        raise ValueError("the last number may be cut short")
    numbers = np.fromstring("".join(body).replace("NA", "nan"), sep=" ")
    if "range" in kind:
        first, last, step = numbers[:3]
        count = int((last - first) / step + 1e-10) + 1
        check_size([count])
        return first + step * np.arange(count)
    if "ndims" in header:  # the shape, and then the values column by column
        sizes, values = np.split(numbers, [int(header["ndims"])])
        return values.reshape(sizes.astype(int), order="F")
    shape = int(header.get("rows", 1)), int(header.get("columns", 1))
    check_size(shape)
    if "sparse" in kind:
        rows, columns, values = numbers.reshape(int(header["nnz"]), 3).T
        matrix = np.zeros(shape)
        matrix[rows.astype(int) - 1, columns.astype(int) - 1] = values
        return matrix
    if "diagonal" in kind:
        return np.eye(*shape) * np.resize(numbers, shape[1])
    return numbers.reshape(shape)
