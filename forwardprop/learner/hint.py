"""`forwardprop hint`: three hints for each exercise."""

from .. import InputError, options
from ..console import wrap
from ..grading.exercises import exercises
from ..messages import say
from .starters import hints

LEVELS = 1, 2, 3


def usual_spelling(text: str) -> str:
    name = text.strip().lower().replace("vectorised", "vectorized")
    return name.removeprefix("my_")


def exercise_named(text: str) -> str:
    """With no engine in front, a function's name means the scalar one."""
    name = usual_spelling(text)
    name = name if "." in name else f"scalar.{name}"
    if name not in exercises(steps=True):
        known = wrap(", ".join(exercises(steps=True)), "  ")
        raise InputError(say("learner.hint.unknown", name=text, known=known))
    return name


def show_hints(exercise: str, level: int, more: str) -> None:
    """Print the hints up to this one. `more` is the key of the last line."""
    idea, plan, code = hints(exercise)
    blocks = [
        say("learner.hint.title", step=number) + "\n" + text
        for number, text in zip(LEVELS[:level], [wrap(idea), wrap(plan), code])
    ]
    if level + 1 in LEVELS:
        blocks.append(say(more, exercise=exercise, step=level + 1))
    print("\n\n".join(blocks))


def main(argv: list[str]) -> int:
    parser = options.command("hint", say("help.hint.about"))
    parser.add_argument("exercise")
    parser.add_argument("step", nargs="?", type=int, choices=LEVELS, default=1)
    args = parser.parse_args(argv)
    show_hints(exercise_named(args.exercise), args.step, "learner.hint.more")
    return 0
