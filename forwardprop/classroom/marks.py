"""The result for one student and for the class, from which all is written."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..grading.rubric import Rubric, engine_in, tidy
from ..messages import say
from .gradebook import Gradebook, Person
from .platforms import Owner, Tag, tags_in_paths
from .tables import one_line
from .work import Entry

# These fields of a Student go into results.json as they are.
STORED = "settled", "notes", "files", "unread", "attachment", "exercises"
Cell = Person | tuple[str | None, str]  # a gradebook's row, or an owner's key


class HandMark(NamedTuple):
    exercise: str | None  # None for the whole work
    mark: float
    reason: str


@dataclass(eq=False)
class Student:
    owner: Owner
    rubric: Rubric
    entries: list[Entry] = field(default_factory=list)  # their files, if new
    doubts: list[str] = field(default_factory=list)  # why a person should look
    by_hand: dict[str | None, HandMark] = field(default_factory=dict)
    just_set: bool = False  # a person set a mark in this run
    settled: list[str] = field(default_factory=list)  # doubts that were seen
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # each path's hash
    unread: list[str] = field(default_factory=list)  # engines
    attachment: int = 0  # the upload to which Canvas ties the feedback
    exercises: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Fill in what is not marked yet, or what older releases left out."""
        for name in self.rubric.points:
            blank = {"status": "not-started", "mistake": None, "message": ""}
            stored = self.exercises.get(name, blank)
            self.exercises[name] = {"findings": [], "notes": [], **stored}
            for finding in self.exercises[name]["findings"]:
                finding.setdefault("lines", [*filter(None, [finding["line"]])])

    def note(self, key: str, **values: object) -> None:
        if (note := say(f"feedback.{key}", **values)) not in self.notes:
            self.notes.append(note)

    def doubt(self, key: str, **values: object) -> None:
        self.doubts.append(say(f"review.{key}", **values))

    @property
    def review(self) -> list[str]:
        """If it is not empty, no mark is given."""
        if self.just_set or None in self.by_hand:
            return []
        doubts = dict.fromkeys(self.doubts)
        return [doubt for doubt in doubts if doubt not in self.settled]

    @property
    def has_work(self) -> bool:
        """Marking leaves a file, a doubt or a note, even with no answer."""
        return any([self.entries, self.files, self.doubts, self.notes])

    @property
    def tags(self) -> list[Tag]:
        """What the platform says of each file that was marked."""
        return tags_in_paths(self.files) if self.owner.platform else []

    def status(self, exercise: str) -> str:
        is_unread = engine_in(exercise) in self.unread
        return "unread" if is_unread else self.exercises[exercise]["status"]

    @property
    def lost(self) -> list[str]:
        """The exercises that are worth points, and did not pass."""
        worth = [name for name, points in self.rubric.points.items() if points]
        return [name for name in worth if self.status(name) != "passed"]

    @property
    def score(self) -> float:
        if None in self.by_hand:
            return self.by_hand[None].mark
        points = self.rubric.points | dict.fromkeys(self.lost, 0)
        points |= {name: h.mark for name, h in self.by_hand.items() if name}
        total = sum(points.values())
        return round(total) if self.rubric.percent else tidy(total)

    @property
    def shown(self) -> str:
        return "?" if self.review else str(self.score)

    @property
    def title(self) -> str:
        name, id, _ = self.owner
        return one_line(f"{name} ({id})" if id and id != name else name)


@dataclass
class Register:
    rubric: Rubric
    gradebook: Gradebook | None
    students: list[Student] = field(default_factory=list)
    absent: list[Student] = field(default_factory=list)  # handed nothing in
    notes: list[str] = field(default_factory=list)
    deadline: str | None = None

    def note(self, key: str, names: Sequence[str | Student]) -> None:
        titles = [n if isinstance(n, str) else n.title for n in names]
        if titles:
            self.notes.append(say(f"summary.{key}", names="; ".join(titles)))

    def move(self, student: Student, is_absent: bool) -> None:
        self.students = [s for s in self.students if s is not student]
        self.absent = [s for s in self.absent if s is not student]
        (self.absent if is_absent else self.students).append(student)

    def cells_of(self, owner: Owner) -> Sequence[Cell]:
        """Where this owner's mark goes. It also says who is the same person."""
        people = self.gradebook.people_for(owner) if self.gradebook else []
        return people or [owner.key]

    def by_cell(self) -> dict[Cell, list[Student]]:
        found = defaultdict(list)
        for student in self.students:
            for cell in self.cells_of(student.owner):
                found[cell].append(student)
        return found
