"""The `forwardprop` command. It imports only the subcommand asked for."""

import sys
from importlib import import_module
from pathlib import Path

from . import __version__, console, options
from .learner.settings import use_language_of
from .messages import say

# Each module has main(argv). commands.toml says what each command is for.
COMMANDS = {
    "compare": "compare",
    "explain": "forwardprop.lesson.explain",
    "lesson": "forwardprop.lesson.command",
    "start": "forwardprop.learner.start",
    "check": "forwardprop.learner.check",
    "hint": "forwardprop.learner.hint",
    "workbook": "forwardprop.workbook.command",
    "diagnose": "forwardprop.diagnose.command",
    "grade": "forwardprop.classroom.command",
    "gradescope": "forwardprop.classroom.gradescope.bundle",
    "train": "forwardprop.training.command",
}


def main(argv: list[str] | None = None) -> int:
    argv = options.take_language(sys.argv[1:] if argv is None else argv)
    use_language_of(Path())  # if this is a folder of exercises
    if argv and argv[0] in COMMANDS:
        module = COMMANDS[argv[0]]
        return console.run(lambda: import_module(module).main(argv[1:]))
    return console.run(lambda: list_commands(argv))


def list_commands(argv: list[str]) -> int:
    parser = options.command("", say("commands.about"))
    parser.epilog, version = say("commands.more"), f"forwardprop {__version__}"
    parser.add_argument("--version", action="version", version=version, help="")
    group = parser.add_subparsers(
        title=say("commands.title"), metavar="COMMAND"
    )
    for name in COMMANDS:
        group.add_parser(name, help=say(f"commands.{name}"))
    parser.parse_args(argv)
    parser.print_help()
    return 0
