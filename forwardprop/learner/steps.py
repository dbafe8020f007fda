"""Which exercises a learner is offered, and how far they have come."""

from ..grading.exercises import PARTS, exercises
from ..grading.rubric import Rubric

# Each small step, and the exercises that it prepares for.
GOALS = {
    "target": ["cost", "gradients"],
    "loss": ["cost"],
    "penalty": ["cost"],
    "hidden_errors": ["gradients"],
}
LEARNING = ["target", "loss", "penalty", "cost", "hidden_errors", "gradients"]
ORDER = exercises("forward") + [
    f"{e}.{f}" for e in ("scalar", "vectorized") for f in LEARNING
]


def part_of(exercise: str) -> str:
    return (
        "forward" if exercise.split(".")[1] in PARTS["forward"] else "learning"
    )


def goals(exercise: str, rubric: Rubric) -> list[str]:
    """The exercises that are set, and that this step prepares for."""
    engine, function = exercise.split(".")
    names = (f"{engine}.{goal}" for goal in GOALS.get(function, []))
    return [name for name in names if name in rubric.points]


def offered(rubric: Rubric) -> list[str]:
    """What is set, and the small steps that lead to it."""
    return [e for e in ORDER if e in rubric.points or goals(e, rubric)]
