"""What the grader found, as data. forwardprop.messages puts it into words."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..running.failures import Crash
from ..running.outcome import Outcome
from ..running.source import Place

if TYPE_CHECKING:
    from ..grading.attempts import CaseRun


class Mend(NamedTuple):
    """A place where one small edit was enough to make the function right."""

    place: Place
    span: tuple[int, int]  # the part of place.code that was edited
    kind: str


@dataclass
class Finding:
    step: str | None = None
    layer: int | None = None
    mistake: str | None = None
    places: list[Place] = field(default_factory=list)  # the likeliest first
    mends: list[Mend] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # names that are never read
    equation: str | None = None  # the engine function that states the rule
    example: "CaseRun | None" = None  # one call that shows the fault
    crash: Crash | None = None
    # The names of two sentences: on what is right, and on how the fault showed.
    reached: str = ""
    remark: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # for their gaps

    @property
    def line(self) -> int | None:
        return self.places[0].line if self.places else None

    @property
    def lines(self) -> list[int]:
        """Those in the same file and cell as the likeliest."""
        here = [p for p in self.places if p[:2] == self.places[0][:2]]
        return sorted({place.line for place in here})


@dataclass
class Result:
    exercise: str  # such as scalar.sigmoid
    status: str  # passed, failed or not-started
    findings: list[Finding] = field(default_factory=list)  # most basic first
    file: str = ""
    reason: str = ""  # why it is not started, as an id
    why: str = ""  # and as a sentence
    printed: str = ""  # by the first call
    # Their failed functions, for which the findings used right ones.
    replaced: list[str] = field(default_factory=list)
    # These cost nothing.
    skipped: list[Outcome] = field(default_factory=list)
    overflows: bool = False

    @property
    def mistake(self) -> str | None:
        return next((f.mistake for f in self.findings if f.mistake), None)
