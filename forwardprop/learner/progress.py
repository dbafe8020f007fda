"""How far a learner has come, and what that lets them do next."""

from collections.abc import Mapping

from ..faults.findings import Result
from ..grading.exercises import PARTS, STEPS
from ..grading.rubric import Rubric
from ..messages import say

Results = Mapping[str, Result]


def part_of(exercise: str) -> str:
    function = exercise.split(".")[1]
    return "forward" if function in PARTS["forward"] else "learning"


def goals(exercise: str, rubric: Rubric) -> list[str]:
    """The exercises that are set, and that this small step prepares for."""
    engine, function = exercise.split(".")
    names = (f"{engine}.{goal}" for goal in STEPS.get(function, ()))
    return [name for name in names if name in rubric.points]


def named(results: Results, status: str) -> list[str]:
    return [name for name, result in results.items() if result.status == status]


def all_ran(rubric: Rubric, results: Results) -> bool:
    return all(name in results for name in rubric.points)


def score(rubric: Rubric, results: Results) -> str:
    if not all_ran(rubric, results):
        return say("learner.screen.some")
    key = "learner.screen.score" if rubric.percent else "learner.screen.points"
    return say(key, score=rubric.score(results), most=rubric.max_score)


def to_do(rubric: Rubric, results: Results) -> list[str]:
    """What has not passed, failures first.

    A step without points is left out once the exercises that it prepares for
    have passed. So the work is finished when this list is empty.
    """
    passed = set(named(results, "passed"))
    return [
        name
        for name in named(results, "failed") + named(results, "not-started")
        if name in rubric.points or not passed.issuperset(goals(name, rubric))
    ]


def unfinished_in(part: str, rubric: Rubric, results: Results) -> list[str]:
    """The exercises of this part that are set, and have not passed."""
    passed = named(results, "passed")
    return [e for e in rubric.points if part_of(e) == part and e not in passed]


def raceable(rubric: Rubric, results: Results) -> list[str]:
    """The engines whose predict can run on the real digits."""
    if unfinished_in("forward", rubric, results):
        return []
    return [e for e in rubric.engines if f"{e}.predict" in rubric.points]


def trainable(rubric: Rubric, results: Results) -> str | None:
    """The faster engine whose part 2 has passed, once part 1 has."""
    if unfinished_in("forward", rubric, results):
        return None
    unfinished = unfinished_in("learning", rubric, results)
    for engine in "vectorized", "scalar":
        is_done = not any(name.startswith(engine) for name in unfinished)
        if is_done and f"{engine}.gradients" in rubric.points:
            return engine
    return None
