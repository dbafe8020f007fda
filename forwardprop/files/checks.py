"""The limits, checks and errors that all the steps share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import prod
from unicodedata import normalize

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say

MAX_NUMBERS = 250_000_000  # full MNIST is 55 million
MAX_VALUE = np.float64(1e140)  # so that no product of two of them overflows
Variables = dict[str, Array | None]  # None: it is neither numbers nor text
Label = int | str  # a class, or a column's number or name


def error(cause: str, /, **values: object) -> InputError:
    return InputError(say(f"files.{cause}", **values))


@contextmanager
def about(name: object) -> Iterator[None]:
    """Put a file's name in front of any error about it."""
    try:
        yield
    except InputError as cause:
        raise error("about", name=name, cause=cause) from cause.__cause__


def key(name: object) -> str:
    """Names are compared without regard to letter case and spacing."""
    return " ".join(normalize("NFC", str(name)).casefold().split())


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items)) or ["-"]
    if len(names) > 20:
        names[17:-3] = ["..."]
    return ", ".join(names)


def size(array: Array) -> str:
    return " x ".join(map(str, array.shape))


def check_size(*shapes: Iterable[int]) -> None:
    if sum(prod(map(int, shape)) for shape in shapes) > MAX_NUMBERS:
        raise error("limit")


def check_utf8(texts: Iterable[str]) -> None:
    if any("\ufffd" in text for text in texts):  # what decoding leaves
        raise error("not-utf-8")


def checked(name: str, array: Array | None, text: bool = False) -> Array:
    """The array, if it is all real, finite numbers, or text where allowed."""
    if text and array is not None and array.dtype.kind == "U":
        return np.char.strip(array)
    if array is None or array.dtype.kind not in "biuf" or not array.size:
        raise error("not-numbers", name=name)
    check_size(array.shape)
    array = np.atleast_1d(array)
    if not -MAX_VALUE <= array.min() <= array.max() <= MAX_VALUE:
        rows = array.reshape(len(array), -1)
        i, j = np.argwhere(~(abs(rows) <= MAX_VALUE))[0]
        raise error("bad-value", name=name, row=i + 1, column=j + 1)
    return array
