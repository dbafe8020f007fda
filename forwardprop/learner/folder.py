"""Read a folder of exercises: what is set, and what the learner has written."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .. import InputError
from ..grading.grader import Grader
from ..grading.rubric import Rubric
from ..messages import say
from ..running.source import Source, read
from .answers import ANSWER_FILE, helpers_of, is_blank

TESTS, RUBRIC = "test_exercises.py", "rubric.toml"


@dataclass
class Work:
    rubric: Rubric
    answers: dict[str, Source] = field(default_factory=dict)  # by engine
    helpers: dict[str, Source] = field(default_factory=dict)  # by module name
    unread: dict[str, str] = field(default_factory=dict)  # by engine: why
    notes: list[str] = field(default_factory=list)

    def grader(self) -> Grader:
        return Grader(self.answers, self.helpers, self.rubric.allow)


def part_in(folder: Path) -> str:
    """The value of PART in the folder's test_exercises.py."""
    tests = (folder / TESTS).read_bytes() if (folder / TESTS).exists() else b""
    return "forward" if re.search(rb"(?m)^PART *= *.forward", tests) else "all"


def rubric_in(folder: Path) -> Rubric:
    if (folder / RUBRIC).exists():
        return Rubric.read(folder / RUBRIC)
    return Rubric.of_part(part_in(folder))


def work_in(folder: Path) -> Work:
    work = Work(rubric_in(folder))
    for engine in work.rubric.engines:
        choose_answer(work, engine, answer_files(folder, engine))
    work.helpers = helpers_in(folder, list(work.answers.values()))
    return work


def answer_files(folder: Path, engine: str) -> list[Path]:
    """In any letter case, as on Windows. The .py file comes first."""
    found = {p.name.lower(): p for p in sorted(folder.iterdir()) if p.is_file()}
    names = f"my_{engine}.py", f"my_{engine}.ipynb"
    return [found[name] for name in names if name in found]


def choose_answer(work: Work, engine: str, paths: list[Path]) -> None:
    """Take the file that holds work. If both do, take the .py file."""
    sources, errors = [], []
    for path in paths:
        try:
            sources.append(read(path.name, path.read_bytes()))
        except InputError as error:
            errors.append(str(error))
    if len(sources) > 1 or errors:
        begun = [source for source in sources if not is_blank(source)]
        sources = begun if begun or errors else sources[:1]
    if not sources:
        if errors:
            work.unread[engine] = errors[0]
        return
    work.answers[engine] = sources[0]
    work.notes += errors
    for other in sources[1:]:
        used = sources[0].name
        work.notes.append(say("screen.both", used=used, other=other.name))


def helpers_in(folder: Path, answers: list[Source]) -> dict[str, Source]:
    """One answer file cannot import the other."""
    beside = {
        path.stem: path
        for path in folder.glob("*.py")
        if not ANSWER_FILE.fullmatch(path.name)
    }

    def find(user: Source, module: str) -> Source | None:
        with suppress(KeyError, OSError, InputError):
            return read(beside[module].name, beside[module].read_bytes())
        return None

    return helpers_of(answers, find)
