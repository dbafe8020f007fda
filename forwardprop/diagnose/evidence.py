"""What has been found out about a program. It is plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from ..faults.findings import Finding
from ..running.source import Place, Source

SCRIPT = "<script>"  # the name for a script's own lines


class Function(NamedTuple):
    name: str
    owner: str | None  # the class of a method
    place: Place

    @classmethod
    def script(cls, source: Source) -> Self:
        return cls(SCRIPT, None, source.place(1))


@dataclass
class Evidence:
    faults: list[tuple[Function, Finding]] = field(default_factory=list)
    # Sentences on why a function gets no verdict, or on what is no fault.
    doubts: list[tuple[Function, str]] = field(default_factory=list)
    remarks: list[tuple[Function, str]] = field(default_factory=list)
    checked: set[Function] = field(default_factory=set)  # it gave right values
    unsure: set[Function] = field(default_factory=set)  # it may share a fault
    networks: list[str] = field(default_factory=list)  # each, as a sentence
    trained: bool = False  # a whole backward pass was right

    def add(self, other: "Evidence") -> None:
        self.faults += other.faults
        self.doubts += other.doubts
        self.remarks += other.remarks
        self.checked |= other.checked
        self.unsure |= other.unsure
        self.networks += other.networks
        self.trained |= other.trained
