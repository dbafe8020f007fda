"""Read a folder of exercises: what is set, and what the learner has written."""

import os
import re
import sys
from collections import ChainMap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from .. import ENGINES, InputError
from ..faults.findings import Result
from ..grading.exercises import FUNCTIONS
from ..grading.grader import Grader
from ..grading.rubric import Rubric
from ..messages import say
from ..running.parent import cancelled
from ..running.source import Source, read
from ..running.statements import definitions, imported, split
from .progress import Progress
from .settings import RUBRIC, setting

# A learner's file with one of these names can hide the real module.
MODULES = {"forwardprop", "numpy", "pytest", "scipy", *sys.stdlib_module_names}
NOT_HELPERS = {"my_scalar", "my_vectorized"}  # one cannot import the other
FOLDER = re.compile(r"""['"](?:\./)?(\w[\w/-]*?)/?['"]""")  # inside their own


@dataclass
class Work:
    """A folder, as it was when it was read."""

    rubric: Rubric
    exercises: list[str]  # what is set, and any small steps
    answers: dict[str, Source] = field(default_factory=dict)  # by engine
    helpers: dict[str, Source] = field(default_factory=dict)  # by module name
    unread: dict[str, str] = field(default_factory=dict)  # by engine: why
    notes: list[str] = field(default_factory=list)

    def grader(self, timing: bool = False) -> Grader:
        allow, points = self.rubric.allow, self.rubric.points
        return Grader(self.answers, self.helpers, allow, points, timing=timing)

    def grade(self, names: list[str]) -> Progress:
        """Grade these exercises, with a thread for each engine."""
        # numpy's own threads would keep the children from the other cores.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        with self.grader() as grader, ThreadPoolExecutor() as threads:

            def grade(engine: str) -> dict[str, Result]:
                own = (name for name in names if name.startswith(engine))
                return {name: grader.grade(name) for name in own}

            try:
                graded = ChainMap(*threads.map(grade, ENGINES))
            except KeyboardInterrupt:
                cancelled.set()
                raise
        return Progress(self.rubric, {name: graded[name] for name in names})


def rubric_in(folder: Path) -> Rubric:
    if (folder / RUBRIC).exists():
        return Rubric.read(folder / RUBRIC)
    forward = setting(folder, "PART") == "forward"
    return Rubric.of_part("forward" if forward else "all")


def exercises_in(folder: Path) -> list[str]:
    """Without STEPS, a function such as `loss` is the learner's own affair."""
    rubric = rubric_in(folder)
    with_steps = setting(folder, "STEPS") == "True"
    return rubric.offered if with_steps else list(rubric.points)


def work_in(folder: Path) -> Work:
    work = Work(rubric_in(folder), exercises_in(folder))
    for engine in work.rubric.engines:
        choose_answer(work, engine, folder)
    work.helpers = helpers_in(folder, list(work.answers.values()))
    for path in sorted(folder.glob("*.py")):
        if path.stem in ENGINES:
            work.notes.append(say("learner.folder.not-graded", file=path.name))
        elif path.stem in MODULES:
            work.notes.append(say("learner.folder.same-name", file=path.name))
    return work


def choose_answer(work: Work, engine: str, folder: Path) -> None:
    """Take the file that holds work. If both do, take the .py file."""
    # The names may be in any letter case, as on Windows.
    found = {p.name.lower(): p for p in sorted(folder.iterdir()) if p.is_file()}
    sources, errors = [], []
    for ending in "py", "ipynb":
        try:
            if path := found.get(f"my_{engine}.{ending}"):
                sources.append(read(path.name, path.read_bytes()))
        except InputError as error:
            errors.append(str(error))
    if len(sources) + len(errors) > 1:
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


def is_blank(source: Source) -> bool:
    """Is it empty, or a starter in which nothing has been begun?"""
    if any(s.imports and s.binds & {"*", *FUNCTIONS} for s in split(source)):
        return False
    begun = {each.begun for each in definitions(source)}
    return begun == {False} or not source.text.strip()


def helper_paths(
    answers: list[Source], source_at: Callable[[str], Source | None]
) -> dict[str, str]:
    """The file of each own module that the answers import, directly or not."""
    paths: dict[str, str] = {}
    waiting, folders = [(answer, "") for answer in answers], [""]
    for source, name in waiting:  # it grows
        for line in re.findall(r"sys\.path\b.*", source.text):
            folders += [f"{folder}/" for folder in FOLDER.findall(line)]
        for module in sorted(imported(source, name) - NOT_HELPERS - set(paths)):
            stem = module.replace(".", "/")
            for folder, end in product(folders, [".py", "/__init__.py"]):
                if helper := source_at(folder + stem + end):
                    paths[module] = folder + stem + end
                    waiting.append((helper, module))
                    break
    return paths


def helpers_in(folder: Path, answers: list[Source]) -> dict[str, Source]:
    def source_at(path: str) -> Any:
        with suppress(OSError, InputError):
            return read(path, (folder / path).read_bytes())

    paths = helper_paths(answers, source_at)
    return {module: source_at(path) for module, path in paths.items()}
