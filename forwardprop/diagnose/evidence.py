"""What has been found out about a program. It is plain data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..faults.findings import Finding
from ..messages import excerpts, say
from ..running.source import Place, Source

SCRIPT = "<script>"  # the name for a script's own lines


class Function(NamedTuple):
    name: str
    owner: str | None  # the class of a method
    place: Place

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def script_of(source: Source) -> Function:
    """It stands for the lines of a file that are in no function."""
    return Function(SCRIPT, None, source.place(1))


@dataclass(eq=False)
class Mark:
    """One expression in the learner's code."""

    place: Place
    function: Function
    literal: bool = False  # one of its operands is a number that is written out
    loop: "Mark | None" = None  # the innermost loop around it
    is_statement: bool = False  # it is a call whose result is not used


class Fault(Exception):
    """Ends a check that has proved a fault. The first suspect is likeliest."""

    def __init__(
        self, step: str, layer: int | None, mistake: str | None, suspects: Any
    ) -> None:
        """Each suspect is an event or a mark."""
        marks = [getattr(each, "mark", each) for each in suspects]
        places = list(dict.fromkeys(mark.place for mark in marks))
        self.finding = Finding(step, layer, mistake, places)
        self.function, self.involved = marks[0].function, involved(suspects)


class Doubt(Exception):
    """Ends a check that can prove nothing."""

    def __init__(self, name: str, event: Any) -> None:
        mark = getattr(event, "mark", event)  # it may be a mark itself
        place = excerpts.where(mark.place)
        self.reason = say(f"diagnose.doubt.{name}", place=place)
        self.function, self.involved = mark.function, involved([event])


def loops_around(events: Iterable[Any]) -> list[Mark]:
    """The loops of functions in which these events are, from the innermost."""
    loops = list(dict.fromkeys(event.mark.loop for event in events))
    for loop in loops:  # it grows
        loops += [loop.loop] if loop else []
    return [loop for loop in loops if loop and loop.function.name != SCRIPT]


def involved(events: Iterable[Any]) -> set[Function]:
    """The functions that these events or marks are in, and their callers."""
    stacks = {getattr(event, "stack", (event,)) for event in events}
    return {mark.function for stack in stacks for mark in stack}


@dataclass
class Evidence:
    faults: list[tuple[Function, Finding]] = field(default_factory=list)
    # Sentences on why a function gets no verdict, or on what is no fault.
    doubts: list[tuple[Function, str]] = field(default_factory=list)
    remarks: list[tuple[Function, str]] = field(default_factory=list)
    checked: set[Function] = field(default_factory=set)  # it gave right values
    unsure: set[Function] = field(default_factory=set)  # it may hold a fault
    sound: set[Mark] = field(default_factory=set)  # in a right forward pass
    networks: list[str] = field(default_factory=list)  # each, as a sentence
    trained: bool = False  # a whole backward pass was right
    updated: bool = False  # and so was the step that followed it
    is_firm: bool = False  # its doubts stand, whatever the script has shown

    @property
    def is_proof(self) -> bool:
        """Of a call with our arguments: its remarks name the right results."""
        return bool(self.remarks) and not (self.faults or self.doubts)

    @contextmanager
    def checking(self) -> Iterator[None]:
        """For a `with` block that may end in a Fault or a Doubt."""
        try:
            yield
        except Fault as fault:
            self.faults.append((fault.function, fault.finding))
            self.unsure |= fault.involved
        except Doubt as doubt:
            self.doubts.append((doubt.function, doubt.reason))
            self.unsure |= doubt.involved

    def approve(self, events: Iterable[Any]) -> None:
        self.checked |= involved(events)

    def remark(self, function: Function, key: str, **values: object) -> None:
        self.remarks.append((function, say(f"diagnose.{key}", **values)))

    def add(self, other: "Evidence") -> None:
        self.faults += other.faults
        self.doubts += other.doubts
        self.remarks += other.remarks
        self.checked |= other.checked
        self.unsure |= other.unsure
        self.networks += other.networks
        self.trained |= other.trained
        self.updated |= other.updated
