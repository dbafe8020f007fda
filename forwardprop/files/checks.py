"""The types, limits and errors that all the steps share."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import prod
from typing import IO, NamedTuple
from unicodedata import normalize

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say

MAX_NUMBERS = 250_000_000  # full MNIST is 55 million
MAX_BYTES = 8 * MAX_NUMBERS
MAX_LINE = 50_000_000  # characters
MAX_VALUE = np.float64(1e140)  # so that no product of two of them overflows

Label = int | str  # a class, or a column's number or name
Variables = dict[str, Array | None]  # None: it is neither numbers nor text


class Record(NamedTuple):
    """The variables that `train` stores beside the Thetas, if they exist."""

    output_classes: list[Label] = []  # in the order of the output units
    input_names: list[Label] = []
    label_column: list[Label] = []  # names, or else numbers from 1
    ignored_columns: list[Label] = []  # numbers from 1


class Known(NamedTuple):
    """What the user and the weights say, before the data is looked at."""

    label_column: Label | None = None
    ignore: list[Label] = []
    zero: str | None = None
    n: int | None = None  # inputs
    classes: list[Label] = []  # none, if the network is still to be trained
    record: Record = Record()

    def fits(self, width: int) -> bool:
        return width == self.n or (width, self.n) == (784, 400)


def error(cause: str, /, **values: object) -> InputError:
    return InputError(say(f"files.{cause}", **values))


@contextmanager
def about(name: object) -> Iterator[None]:
    """Put a file's name in front of any error about it."""
    try:
        yield
    except InputError as cause:
        cause.args = (say("files.about", name=name, cause=cause),)
        raise


def key(name: object) -> str:
    """Names are compared without regard to letter case and spacing."""
    return " ".join(normalize("NFC", str(name)).casefold().split())


def size(array: Array) -> str:
    return " x ".join(map(str, array.shape or [1]))


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items)) or ["-"]
    return ", ".join(names if len(names) <= 20 else [*names[:20], "..."])


def described(variables: Variables) -> str:
    items = variables.items()
    return listed(n if v is None else f"{n} ({size(v)})" for n, v in items)


def is_text(array: Array) -> bool:
    return array.dtype.kind == "U"


def within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise error(f"limit.{what}", limit=limit)


def check_size(shapes: Iterable[Iterable[int]]) -> None:
    """Readers call this with the shapes in a header, before they allocate."""
    total = sum(prod(max(int(n), 1) for n in shape) for shape in shapes)
    within(total, MAX_NUMBERS, "numbers")


def lines_of(file: IO[bytes]) -> Iterator[str]:
    total = 0  # a gzipped file does not declare its size
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:
        while line := text.readline(MAX_LINE + 1):
            within(len(line), MAX_LINE, "line")
            within(total := total + len(line), MAX_BYTES, "bytes")
            yield line


def check_utf8(texts: Iterable[object]) -> None:
    if any("\ufffd" in str(text) for text in texts):
        raise error("not-utf-8")


def real(name: str, array: Array | None) -> Array:
    """The array, if it is all real, finite numbers."""
    if array is None or array.dtype.kind not in "biuf" or not array.size:
        raise error("not-numbers", name=name)
    array = np.atleast_1d(array)
    if not -MAX_VALUE <= array.min() <= array.max() <= MAX_VALUE:
        rows = array.reshape(len(array), -1)
        i, j = np.argwhere(~(abs(rows) <= MAX_VALUE))[0]
        cause = "missing-value" if np.isnan(rows[i, j]) else "large-value"
        raise error(cause, name=name, row=i + 1, column=j + 1)
    return array
