"""The `forwardprop` command. It imports only the subcommand asked for."""

import argparse
from importlib import import_module

from . import __version__, console

COMMANDS = {
    "compare": ("compare", "run both engines, check them and time them"),
    "explain": (
        "forwardprop.lesson.explain",
        "show a sum or an error in numbers",
    ),
    "lesson": ("forwardprop.lesson.command", "write the illustrated page"),
    "start": ("forwardprop.learner.start", "make a folder of exercises"),
    "check": ("forwardprop.learner.check", "grade them, once or on each save"),
    "hint": ("forwardprop.learner.hint", "get a hint for an exercise"),
    "diagnose": (
        "forwardprop.diagnose.command",
        "check your own code for the course",
    ),
    "grade": ("forwardprop.classroom.command", "mark a whole class"),
    "gradescope": (
        "forwardprop.classroom.gradescope.bundle",
        "write an autograder for Gradescope",
    ),
    "train": (
        "forwardprop.training.command",
        "train weights for any layer sizes",
    ),
}


def main(argv: list[str] | None = None) -> int:
    listing = [f"  {name:12}{job}" for name, (_, job) in COMMANDS.items()]
    parser = argparse.ArgumentParser(
        prog="forwardprop",
        usage="forwardprop COMMAND [OPTIONS]",
        description="How a neural network computes, as loops and as matrices."
        "\n\ncommands:\n" + "\n".join(listing),
        epilog="Each command has its own help: forwardprop compare --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action="version", version=f"forwardprop {__version__}"
    )
    hidden = argparse.SUPPRESS
    parser.add_argument(
        "command", nargs="?", choices=COMMANDS, metavar="COMMAND", help=hidden
    )
    parser.add_argument("options", nargs=argparse.REMAINDER, help=hidden)
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    module = COMMANDS[args.command][0]
    return console.run(lambda: import_module(module).main(args.options))
