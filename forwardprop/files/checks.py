"""The types, limits and errors that all the steps share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import prod
from typing import NamedTuple
from unicodedata import normalize

from .. import InputError
from ..messages import say

MAX_NUMBERS = 250_000_000  # full MNIST is 55 million
Label = int | str  # a class, or a column's number or name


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


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items)) or ["-"]
    return ", ".join(names if len(names) <= 20 else [*names[:20], "..."])


def check_size(shapes: Iterable[Iterable[int]]) -> None:
    """Readers call this with the shapes in a header, before they allocate."""
    if sum(prod(max(int(n), 1) for n in s) for s in shapes) > MAX_NUMBERS:
        raise error("limit")


def check_utf8(texts: Iterable[object]) -> None:
    if any("\ufffd" in str(text) for text in texts):
        raise error("not-utf-8")
