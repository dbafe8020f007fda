"""What the grader found, as data. forwardprop.messages puts it into words."""

from dataclasses import dataclass, field
from typing import Any

from ..running.failures import Crash
from ..running.outcome import Outcome
from ..running.source import Place


@dataclass
class Example:
    """One call that shows a fault."""

    args: dict[str, Any]
    outcome: Outcome
    expected: Any


@dataclass
class Finding:
    step: str | None = None
    layer: int | None = None
    mistake: str | None = None
    places: list[Place] = field(default_factory=list)  # the likeliest first
    context: list[Place] = field(default_factory=list)  # the code around them
    unread: dict[str, Place] = field(default_factory=dict)  # names only set
    equation: str | None = None  # the engine function that states the rule
    example: Example | None = None
    crash: Crash | None = None
    # Other facts: each is the name of a sentence, with the values for it.
    remarks: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def line(self) -> int | None:
        return self.places[0].line if self.places else None

    @property
    def lines(self) -> list[int]:
        """Those in the same file and cell as the likeliest."""
        here = [p for p in self.places if p[:2] == self.places[0][:2]]
        return sorted({place.line for place in here})

    @property
    def kind(self) -> tuple[str | None, str | None]:
        """Two findings of one kind are the same fault, seen twice."""
        return self.step, self.mistake


@dataclass
class Result:
    exercise: str  # such as scalar.sigmoid
    status: str  # passed, failed or not-started
    findings: list[Finding] = field(default_factory=list)  # most basic first
    file: str = ""
    reason: str = ""  # why it is not started, as an id
    why: str = ""  # and as a sentence
    printed: str = ""  # by the first call
    # These cost nothing.
    skipped: list[Outcome] = field(default_factory=list)
    overflows: bool = False

    @property
    def mistake(self) -> str | None:
        return next((f.mistake for f in self.findings if f.mistake), None)
