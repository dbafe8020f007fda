"""Write down each calculation of a running program, and end its long loops."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from types import GeneratorType
from typing import Any

import numpy as np

from ..running.source import Place
from .evidence import Function

Array = np.ndarray[Any, Any]

# A loop may do this much work. Multiplying two numbers is one unit of it.
LOOP_WORK, DOT_WORK, MATRIX_WORK = 6_000, 10, 150
DEEPEST = 16  # a loop with no more turns than this may be over the layers
MAX_EVENTS, MAX_NUMBERS = 300_000, 100_000_000  # then the tape is full
LARGE = 1_000_000  # a larger array is not copied
FEW = 64  # a change to one entry is noted in arrays up to this size
SYNONYMS = {"matmul": "dot", "subtract": "sub", "multiply": "mul"}
SYNONYMS |= {"truediv": "div", "divide": "div", "fsum": "sum", "equal": "eq"}
SYNONYMS |= {"negative": "neg", "power": "pow", "absolute": "abs"}
# A loop with none of these is only a part of one step, so it is never ended.
NETWORK_WORK = "dot", "exp", "tanh", "max", "gt", "expit", "log"


@dataclass(eq=False)
class Mark:
    """One expression in the learner's code."""

    place: Place
    function: Function
    literal: bool  # one of its operands is a number that is written out
    way_out: "Mark | None" = None  # a `return` that ends this loop's first turn


@dataclass(eq=False, slots=True)
class Event:
    """One calculation. A call of their own function has the name "call"."""

    time: int
    stack: tuple[Mark, ...]  # the calls that led here, and then its own mark
    name: str
    inputs: list[Array]
    result: Array
    origins: list["Event | None"]  # what made the array that each input is in
    number: int = 0  # how many arrays its mark has made, with this one

    @property
    def mark(self) -> Mark:
        return self.stack[-1]


def snapshot(value: Any) -> Array | None:
    """The numbers in a value as they are now, or None if it is not numbers."""
    if isinstance(value, float | int | np.number | np.bool_):
        return np.array(value, float)
    if isinstance(value, np.ndarray) and value.size > LARGE:
        return np.asarray(value)
    if isinstance(value, np.ndarray | list | tuple) or is_table(value):
        with suppress(ValueError, TypeError):
            return np.array(value, float) if np.size(value) else None
    return None


def is_arrays(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    return is_list and any(isinstance(x, np.ndarray) for x in value[-FEW:])


def is_table(value: Any) -> bool:
    return hasattr(type(value), "to_numpy")


def root(value: Any) -> int:
    """Stands for the memory that an array shares with its views."""
    while isinstance(getattr(value, "base", None), np.ndarray):
        value = value.base
    return id(value)


class Tape:
    """The rewritten code calls these methods, with the number of a mark."""

    def __init__(self, marks: list[Mark], patience: float = 1) -> None:
        self.marks, self.patience = marks, patience
        self.events: list[Event] = []
        self.stack: tuple[Mark, ...] = ()
        self.work = self.network_work = self.numbers = 0
        self.cut = 0  # how many loops were ended early
        self.made: dict[int, tuple[Event, Any]] = {}  # by root
        # For each error about shapes, the lines that made its arrays.
        self.clashes: dict[str, list[Place]] = {}
        self.counts: Counter[Mark] = Counter()
        # Starting weights to replace with random ones of this size.
        self.sizes: dict[tuple[Mark, int], float] = {}
        self.random = np.random.default_rng(1)
        # Each is called in place of a library's function, which it is given.
        self.stand_ins: dict[str, Callable[..., Any]] = {}

    def builtins(self) -> dict[str, Any]:
        methods = self.operate, self.apply, self.store, self.keep, self.turns
        return {f"__{m.__name__}__": m for m in methods} | {"__index__": np.s_}

    def operate(self, mark: int, name: str, *args: Any) -> Any:
        before = snapshot(args[0]) if name[0] == "i" else None
        try:
            result = getattr(operator, name)(*args)
        except ValueError as error:
            self.note_clash(error, args)
            raise
        name = name.removeprefix("i")
        if name == "mul" and isinstance(result, np.matrix):
            name = "dot" if min(map(np.size, args)) > 1 else name
        return self.note(mark, name, args, result, before)

    def apply(
        self, mark: int, function: Any, /, *args: Any, **named: Any
    ) -> Any:
        name = str(getattr(function, "__name__", ""))
        own = "__turn__" in getattr(function, "__builtins__", ())
        if name in ("sum", "fsum") and args and type(args[0]) is GeneratorType:
            args = list(args[0]), *args[1:]
        given = args
        if isinstance(array := getattr(function, "__self__", 0), np.ndarray):
            given = array, *args
        if own:
            given = tuple(a for a in args if isinstance(a, np.ndarray | float))
        elif name in self.stand_ins:
            function, args = self.stand_ins[name], (function, *args)
        before = snapshot(given[0]) if own and given else None
        outside, start = self.stack, len(self.events)
        self.stack += (self.marks[mark],)
        try:
            result = function(*args, **named)
        except ValueError as error:
            self.note_clash(error, given)
            raise
        finally:
            self.stack = outside
        if own or len(self.events) > start:
            name = "call"
        elif (
            given and root(result) == root(given[0]) and result is not given[0]
        ):
            return result  # a view has no new numbers
        return self.note(mark, name, given, result, before)

    def store(self, mark: int, value: Any, whole: Any, index: Any) -> None:
        parts = index if isinstance(index, tuple) else (index,)
        one = all(isinstance(part, int | np.integer) for part in parts)
        is_array = isinstance(whole, np.ndarray)
        if (
            is_array
            and one
            and whole.dtype != object
            and np.ndim(value)
            and np.size(value) == 1
        ):
            value = np.ravel(value)[0]  # as numpy used to allow
        if not is_array or (one and whole.size > FEW):
            whole[index] = self.keep(mark, value)
            return
        before = snapshot(whole)
        whole[index] = value
        self.note(mark, "store", (whole, value), whole, before)

    def keep(self, mark: int, value: Any) -> Any:
        """A value is only given a name, or returned."""
        is_array = isinstance(value, np.ndarray)
        return self.note(mark, "keep", (value,), value) if is_array else value

    def turns(
        self, mark: int, items: Iterable[Any] | None = None
    ) -> Iterator[Any]:
        """A loop's items, until the network has been seen often enough."""
        work, network_work, cut = self.work, self.network_work, self.cut
        if self.marks[mark].way_out and operator.length_hint(items) > 1:
            self.note(mark, "loop", (), np.zeros(1))
        is_long = items is None or operator.length_hint(items) > DEEPEST
        for turn, item in enumerate(count() if items is None else items):
            is_tired = self.work - work > LOOP_WORK * self.patience
            repeats = is_long or turn > DEEPEST or self.cut > cut
            if (
                is_tired
                and repeats
                and turn > self.patience
                and self.network_work > network_work
            ):
                self.cut += 1
                return
            yield item

    def note_clash(self, error: ValueError, args: Iterable[Any]) -> None:
        made = [self.made[root(x)][0] for x in args if root(x) in self.made]
        self.clashes.setdefault(str(error)[:300], [e.mark.place for e in made])

    def is_full(self) -> bool:
        return len(self.events) > MAX_EVENTS or self.numbers > MAX_NUMBERS

    def note(
        self, mark: int, name: str, args: Any, result: Any, before: Any = None
    ) -> Any:
        """`before` is the first argument as it was, if it may have changed."""
        name = SYNONYMS.get(name, name)
        is_array = isinstance(result, np.ndarray) or is_table(result)
        if not (is_array or isinstance(result, float | bool | np.generic)):
            return result
        if all(type(arg) is int for arg in args) and type(result) is bool:
            return result
        self.network_work += name in NETWORK_WORK
        if name == "dot":
            self.work += MATRIX_WORK if is_array else DOT_WORK
            self.work += sum(map(np.size, args)) // 2000
        elif name in ("mul", "log"):
            self.work += 1 if name == "mul" else DOT_WORK
        is_new = is_array and name not in ("call", "keep", "store")
        if self.is_full() or not (self.work or is_new):
            return result
        here = self.marks[mark]
        self.counts[here] += is_new
        if is_new and (size := self.sizes.get((here, self.counts[here]))):
            result = 0 * result + self.random.normal(0, size, result.shape)
        if (numbers := snapshot(result)) is None:
            return result
        event = Event(
            len(self.events), (*self.stack, here), name, [], numbers, []
        )
        if name != "dot" and args and is_arrays(args[0]):
            args = args[0][-FEW:]  # as in sum(gradients)
        for arg in args:
            if (
                seen := snapshot(arg) if before is None else before
            ) is not None:
                event.inputs.append(seen)
                event.origins.append(self.made.get(root(arg), [None])[0])
            before = None
        if is_new:
            event.number = self.counts[here]
            self.made[root(result)] = event, result
        copies = sum(x.size for x in event.inputs if x.size <= LARGE)
        self.numbers += numbers.size + copies if self.network_work else 0
        self.events.append(event)
        return result
