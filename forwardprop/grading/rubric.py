"""Which exercises are set, what each is worth, and what may be imported."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .. import ENGINES, InputError
from ..faults.findings import Result
from .exercises import FUNCTIONS, exercises

MAX_POINTS = 1_000_000


@dataclass(frozen=True)
class Rubric:
    title: str
    allow: tuple[str, ...]  # modules, beyond the usual ones
    points: dict[str, float]  # by exercise, in the order to do them
    percent: bool = False  # the score is a whole number out of 100

    @classmethod
    def of_part(cls, part: str = "all") -> Self:
        """The default, in which every exercise is worth the same."""
        names = exercises(part)
        points = dict.fromkeys(names, 100 / len(names))
        return cls("forwardprop", (), points, percent=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if unknown := sorted(set(settings) - {"title", "allow", "points"}):
                raise ValueError(
                    f"{unknown[0]} is not a setting. A rubric has title and "
                    "allow, and then the exercises under a line [points]"
                )
            title = settings.get("title", "forwardprop")
            if not isinstance(title, str) or not title.strip():
                raise ValueError('title must be text, as in title = "Lab 3"')
            return cls(
                " ".join(title.split()),
                modules_in(settings.get("allow", [])),
                points_in(settings.get("points")),
            )
        except UnicodeError:
            raise InputError(f"{path}: save the rubric as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f"{path} is not a rubric: {error}. Each line must look like "
                'title = "Lab 3" or "scalar.sigmoid" = 2.5, with straight '
                "quotes, and no name may be repeated."
            ) from None
        except ValueError as error:
            raise InputError(f"{path} is not a rubric: {error}.") from None

    @property
    def engines(self) -> list[str]:
        """Those that have an exercise set."""
        return list(dict.fromkeys(map(engine_in, self.points)))

    @property
    def max_score(self) -> float:
        return tidy(sum(self.points.values()))

    def score(self, results: Mapping[str, Result]) -> float:
        """The points for the exercises that passed."""
        total = sum(
            self.points.get(name, 0)
            for name, result in results.items()
            if result.status == "passed"
        )
        return round(total) if self.percent else tidy(total)


def engine_in(exercise: str) -> str:
    return exercise.partition(".")[0]


def tidy(points: float) -> float:
    """A sum as people write it: 3 for 3.0, and 0.3 for 0.30000000000000004."""
    points = round(points, 6)
    return int(points) if points == int(points) else points


def modules_in(allow: object) -> tuple[str, ...]:
    if isinstance(allow, list) and all(
        isinstance(name, str) and all(map(str.isidentifier, name.split(".")))
        for name in allow
    ):
        return tuple(allow)
    raise ValueError('allow must be a list of modules, as in allow = ["tqdm"]')


def points_in(table: object) -> dict[str, float]:
    if not isinstance(table, dict):
        raise ValueError(
            'it needs a line [points], then lines like "scalar.sigmoid" = 2'
        )
    given: list[tuple[str, Any]] = []
    for key, value in table.items():
        if isinstance(value, dict):  # scalar.sigmoid, without the quotes
            given += [(f"{key}.{name}", n) for name, n in value.items()]
        else:
            given.append((key, value))
    points: dict[str, float] = {}
    for key, value in given:
        name = key.strip().lower().replace("vectorised", "vectorized")
        if name in ("title", "allow"):
            raise ValueError(f"{key} must come before the line [points]")
        if name not in exercises():
            raise ValueError(
                f"{key} is not an exercise. Write {' or '.join(ENGINES)}, "
                f"then a dot, then one of {', '.join(FUNCTIONS)}"
            )
        if name in points:
            raise ValueError(f"{name} is listed twice")
        if type(value) not in (int, float) or not 0 <= value <= MAX_POINTS:
            raise ValueError(
                f"the points for {key} must be a number from 0 to "
                f"{MAX_POINTS:,}, without quotes"
            )
        points[name] = tidy(value)
    if not any(points.values()):
        raise ValueError("no exercise under [points] is worth any points")
    return {name: points[name] for name in exercises() if name in points}
