"""How far a learner has come, and what that lets them do next."""

from collections.abc import Mapping

from .. import ENGINES
from ..faults.findings import Result
from ..grading.exercises import ORDER, STEPS
from ..grading.rubric import Rubric
from ..messages import say


def part_of(exercise: str) -> str:
    function = exercise.split(".")[1]
    return "forward" if function in ORDER["forward"] else "learning"


def goals(exercise: str, rubric: Rubric) -> list[str]:
    """The exercises that are set, and that this small step prepares for."""
    engine, function = exercise.split(".")
    names = (f"{engine}.{goal}" for goal in STEPS.get(function, ()))
    return [name for name in names if name in rubric.points]


class Progress:
    def __init__(self, rubric: Rubric, results: Mapping[str, Result]) -> None:
        self.rubric, self.results = rubric, results
        self.passed, self.failed, self.not_started = (
            [name for name in results if results[name].status == status]
            for status in ("passed", "failed", "not-started")
        )
        self.all_ran = all(name in results for name in rubric.points)
        # What is set, and has not passed: of both parts, and of part 1.
        self.left = [name for name in rubric.points if name not in self.passed]
        self.left_forward = [e for e in self.left if part_of(e) == "forward"]

    def score(self) -> str:
        if not self.all_ran:
            return say("learner.screen.some")
        key = "score" if self.rubric.percent else "points"
        score, most = self.rubric.score(self.results), self.rubric.max_score
        return say(f"learner.screen.{key}", score=score, most=most)

    def to_do(self) -> list[str]:
        """What has not passed, failures first. It is empty when all is done.

        A step without points is left out once the exercises that it prepares
        for have passed.
        """
        return [
            name
            for name in self.failed + self.not_started
            if {name, *goals(name, self.rubric)}.intersection(self.left)
        ]

    def ready(self, function: str) -> list[str]:
        """The engines whose predict, or gradients, can run on the real digits.

        Part 1 must have passed, and for gradients that engine's part 2 too.
        """
        points = self.rubric.points
        engines = [e for e in ENGINES if f"{e}.{function}" in points]
        if function == "gradients":
            behind = {name.split(".")[0] for name in self.left}
            engines = [engine for engine in engines if engine not in behind]
        return [] if self.left_forward else engines
