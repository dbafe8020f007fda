"""Decide each exercise's mark, for a learner's pytest and for a class alike."""

from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

from .. import ENGINES
from . import feedback
from .cases import EXTREME, GRADED, GROWING, Recipe, case
from .diagnosis import Trial, diagnose
from .exercises import FUNCTIONS, Result, Unloadable
from .sandbox.parent import Outcome, Sandbox

LOOP = 18  # extra lines, between the two GROWING cases, that show a loop


def decode(file: bytes) -> str:
    """A comment in another encoding turns to noise, and does no harm."""
    text = file.decode("utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def answers_in(folder: Path) -> dict[str, str]:
    """In any letter case, as on Windows. The lower-case name sorts last."""
    found = {p.name.lower(): p for p in sorted(folder.iterdir()) if p.is_file()}
    paths = {engine: found.get(f"my_{engine}.py") for engine in ENGINES}
    return {e: decode(path.read_bytes()) for e, path in paths.items() if path}


class Grader(ExitStack):
    """Grades one learner's answers, given as each engine's source."""

    def __init__(self, answers: dict[str, str]) -> None:
        super().__init__()
        self.files = {
            engine: FileGrader(self.enter_context(Sandbox(engine, source)))
            for engine, source in answers.items()
        }

    def grade(self, exercise: str) -> Result:
        engine, function = exercise.split(".")
        if engine not in self.files:
            message = f"There is no my_{engine}.py. It needs exactly that name."
            return Result("not-started", message=message)
        return self.files[engine].grade(function)


class FileGrader:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.engine, self.source = sandbox.engine, sandbox.source
        self.results: dict[str, Result] = {}

    @cached_property
    def loaded(self) -> Outcome:
        return self.sandbox.load(FUNCTIONS, [])

    def grade(self, function: str) -> Result:
        if function not in self.results:
            self.results[function] = result = self.decide(function)
            if self.loaded.line and not self.loaded.stop:
                result.notes.append(feedback.of_skip(self.engine, self.loaded))
        return self.results[function]

    def decide(self, function: str) -> Result:
        if self.loaded.stop:
            message = feedback.of_file(self.engine, self.source, self.loaded)
            return Unloadable("failed", self.loaded.mistake, message)
        defined = self.loaded.value
        if not (isinstance(defined, dict) and defined.get(function)):
            return Result("not-started", message=f"{function} is not defined.")

        # One mistake costs once: first mend the earlier functions that failed.
        earlier = FUNCTIONS[: FUNCTIONS.index(function)]
        failed = [f for f in earlier if self.grade(f).status != "passed"]
        trials = self.attempt(function, failed)
        if all(t.outcome.error == "NotImplementedError" for t in trials):
            line = trials[0].outcome.line
            message = f"Line {line} still raises NotImplementedError."
            return Result("not-started", message=message)
        if self.passes(trials):
            return self.passed(function, failed)
        if not trials[-1].outcome.stop:  # a runaway would only run away again
            for stand_ins in [], earlier:
                if stand_ins != failed and self.passes(
                    self.attempt(function, stand_ins, hurry=True)
                ):
                    return self.passed(function, stand_ins)

        mistake: str | None = "loop-in-vectorized"
        shown = trials[0]
        if not all(trial.passed for trial in trials):
            mistake, shown = diagnose(
                trials, partial(self.run, function, failed)
            )
        message = feedback.of_call(self.source, mistake, shown)
        return Result("failed", mistake, message)

    def attempt(
        self, function: str, stand_ins: list[str], hurry: bool = False
    ) -> list[Trial]:
        recipes = GRADED + GROWING * (self.engine == "vectorized")
        return self.run(function, stand_ins, recipes, hurry=hurry)

    def passes(self, trials: list[Trial]) -> bool:
        if not all(trial.passed for trial in trials):
            return False
        small, large = (trial.outcome.lines for trial in trials[-2:])
        return self.engine == "scalar" or large - small < LOOP

    def passed(self, function: str, stand_ins: list[str]) -> Result:
        result = Result("passed")
        if function in ("sigmoid", "cost"):
            [trial] = self.run(function, stand_ins, [EXTREME])
            if trial.outcome.stop in ("action", "import"):
                mistake = trial.outcome.mistake
                message = feedback.of_call(self.source, mistake, trial)
                return Result("failed", mistake, message)
            if not trial.right or trial.outcome.warned:
                result.notes.append(
                    "For z like -1000 the textbook formulas overflow or take "
                    "log 0, as yours do. That costs nothing."
                )
        return result

    def run(
        self,
        function: str,
        stand_ins: list[str],
        recipes: list[Recipe],
        hurry: bool = False,
    ) -> list[Trial]:
        """Try each case on a fresh load of the file, until the child is lost
        or, in a hurry, until one fails."""
        outcome = self.sandbox.load(FUNCTIONS, stand_ins)
        trials = []
        for recipe in recipes:
            each = case(self.engine, function, recipe)
            if not outcome.stop:
                # The first case finds an endless loop's line, and quickly.
                count = recipe == GRADED[0] or recipe in GROWING
                outcome = self.sandbox.call(function, each.args, count)
            trials.append(Trial(each, outcome))
            if outcome.stop or (hurry and not trials[-1].passed):
                break
        return trials
