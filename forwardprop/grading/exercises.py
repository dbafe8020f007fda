"""The exercises, and what a result of one is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .. import ENGINES

PARTS = {
    "forward": [
        "sigmoid",
        "weighted_input",
        "hypothesis",
        "predict",
        "accuracy",
    ],
    "learning": ["cost", "gradients"],
}
FUNCTIONS = PARTS["forward"] + PARTS["learning"]
STARTER = Path(__file__).parent / "starter"


def exercises(part: str = "all") -> list[str]:
    """Names like scalar.sigmoid, in the order to do them."""
    parts = PARTS.values() if part == "all" else [PARTS[part]]
    return [
        f"{e}.{f}" for functions in parts for e in ENGINES for f in functions
    ]


@dataclass
class Result:
    status: str  # passed, failed or not-started
    mistake: str | None = None
    message: str = ""
    notes: list[str] = field(default_factory=list)  # these cost nothing


class Unloadable(Result):
    """The result of every exercise in a file that could not be loaded."""


def score(results: Iterable[Result]) -> int:
    """Out of 100, with every exercise worth the same."""
    passed = [result.status == "passed" for result in results]
    return round(100 * sum(passed) / len(passed))
