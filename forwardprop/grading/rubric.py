"""Which exercises are set, what each is worth, and what may be imported."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

from .. import ENGINES, InputError
from ..faults.findings import Result
from ..messages import say
from .exercises import IN_ORDER, STEPS, exercises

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
    def chosen(cls, path: Path | None, part: str) -> Self:
        """The one that the options --rubric and --part ask for."""
        if path and part != "all":
            raise InputError(say("rubric.with-part"))
        return cls.read(path) if path else cls.of_part(part)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            for name in sorted(set(settings) - {"title", "allow", "points"}):
                raise ValueError(say("rubric.unknown-setting", name=name))
            title = settings.get("title", "forwardprop")
            if not isinstance(title, str) or not title.strip():
                raise ValueError(say("rubric.title"))
            allow = modules_in(settings.get("allow", []))
            points = points_in(settings.get("points"))
            return cls(" ".join(title.split()), allow, points)
        except UnicodeError:
            why = say("rubric.encoding")
        except tomllib.TOMLDecodeError as error:
            why = say("rubric.not-toml", error=error)
        except ValueError as error:
            why = str(error)
        raise InputError(say("rubric.refused", path=path, why=why))

    @property
    def offered(self) -> list[str]:
        """The exercises that are set, and the steps that lead to them."""
        wanted = set(self.points)
        for engine, step in product(ENGINES, STEPS):
            if any(f"{engine}.{goal}" in self.points for goal in STEPS[step]):
                wanted.add(f"{engine}.{step}")
        return [name for name in exercises(steps=True) if name in wanted]

    @property
    def engines(self) -> list[str]:
        """Those that have an exercise set."""
        return list(dict.fromkeys(map(engine_in, self.points)))

    @property
    def max_score(self) -> float:
        return tidy(sum(self.points.values()))

    def score(self, results: Mapping[str, Result]) -> float:
        """The points for the exercises that passed."""
        passed = [name for name in results if results[name].status == "passed"]
        total = sum(self.points.get(name, 0) for name in passed)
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
    raise ValueError(say("rubric.allow"))


def points_in(table: object) -> dict[str, float]:
    if not isinstance(table, dict):
        raise ValueError(say("rubric.no-points"))
    given: list[tuple[str, Any]] = []
    for key, value in table.items():
        if isinstance(value, dict):  # scalar.sigmoid, without the quotes
            given += [(f"{key}.{name}", n) for name, n in value.items()]
        else:
            given.append((key, value))
    points: dict[str, float] = {}
    known = exercises(steps=True)
    for key, value in given:
        name = key.strip().lower().replace("vectorised", "vectorized")
        if name in ("title", "allow"):
            raise ValueError(say("rubric.too-late", name=key))
        if name not in known:
            functions = ", ".join(IN_ORDER)
            raise ValueError(say("rubric.unknown", name=key, known=functions))
        if name in points:
            raise ValueError(say("rubric.twice", name=name))
        if type(value) not in (int, float) or not 0 <= value <= MAX_POINTS:
            raise ValueError(say("rubric.number", name=key, most=MAX_POINTS))
        points[name] = tidy(value)
    if not any(points.values()):
        raise ValueError(say("rubric.all-zero"))
    return {name: points[name] for name in known if name in points}
