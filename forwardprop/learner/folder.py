"""Read a folder of exercises: what is set, and what the learner has written."""

import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .. import ENGINES, InputError
from ..grading.grader import Grader
from ..grading.rubric import Rubric
from ..messages import say
from ..running.source import Source, read
from .answers import ANSWER_FILE, helpers_of, is_blank
from .settings import RUBRIC, setting
from .steps import offered

# A learner's file with one of these names can hide the real module.
MODULES = {"forwardprop", "numpy", "pytest", "scipy", *sys.stdlib_module_names}


@dataclass
class Work:
    rubric: Rubric
    exercises: list[str]  # what is set, and any small steps
    answers: dict[str, Source] = field(default_factory=dict)  # by engine
    helpers: dict[str, Source] = field(default_factory=dict)  # by module name
    unread: dict[str, str] = field(default_factory=dict)  # by engine: why
    notes: list[str] = field(default_factory=list)

    def grader(self) -> Grader:
        return Grader(self.answers, self.helpers, self.rubric.allow)


def rubric_in(folder: Path) -> Rubric:
    if (folder / RUBRIC).exists():
        return Rubric.read(folder / RUBRIC)
    forward = setting(folder, "PART") == "forward"
    return Rubric.of_part("forward" if forward else "all")


def exercises_in(folder: Path) -> list[str]:
    """Without STEPS, a function such as `loss` is the learner's own affair."""
    rubric = rubric_in(folder)
    with_steps = setting(folder, "STEPS") == "True"
    return offered(rubric) if with_steps else list(rubric.points)


def work_in(folder: Path) -> Work:
    work = Work(rubric_in(folder), exercises_in(folder))
    for engine in work.rubric.engines:
        choose_answer(work, engine, answer_files(folder, engine))
    work.helpers = helpers_in(folder, list(work.answers.values()))
    work.notes += name_clashes(folder)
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
    if len(paths) > 1:
        begun = [source for source in sources if not is_blank(source)]
        sources = begun if begun or errors else sources[:1]
    if sources:
        work.answers[engine] = sources[0]
        work.notes += errors
    elif errors:
        work.unread[engine] = errors[0]
    if len(sources) > 1:
        used, other = (source.name for source in sources)
        work.notes.append(say("learner.folder.both", used=used, other=other))


def helpers_in(folder: Path, answers: list[Source]) -> dict[str, Source]:
    """One answer file cannot import the other."""
    beside = {
        path.stem: path
        for path in folder.glob("*.py")
        if not ANSWER_FILE.fullmatch(path.name) and path.stem not in MODULES
    }

    def find(user: Source, module: str) -> Source | None:
        with suppress(KeyError, OSError, InputError):
            return read(beside[module].name, beside[module].read_bytes())
        return None

    return helpers_of(answers, find)


def name_clashes(folder: Path) -> list[str]:
    notes = []
    for path in sorted(folder.glob("*.py")):
        if path.stem in ENGINES:
            notes.append(say("learner.folder.not-an-answer", file=path.name))
        elif path.stem in MODULES:
            notes.append(say("learner.folder.same-name", file=path.name))
    return notes
