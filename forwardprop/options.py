"""The command-line options that several commands share."""

import argparse
import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import messages
from .console import wrap
from .messages import say, say_first

typed: list[str] = []  # the command line, so that a question can add to it


def take_language(argv: list[str]) -> list[str]:
    """Obey --lang before anything is said, and return the other arguments."""
    typed[:] = argv
    # This is the hook through which argparse translates its own words.
    vars(argparse)["_"] = lambda text: messages.sentences(
        "argparse", messages.language()
    ).get(text, text)
    parser = ArgumentParser("forwardprop", add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", type=str.lower, choices=messages.languages())
    args, others = parser.parse_known_args(argv)
    if args.lang:
        messages.use(args.lang)
    return others


class Help(argparse.HelpFormatter):
    """Take the options' words from help.toml, and wrap Chinese by its width."""

    def add_argument(self, action: argparse.Action) -> None:
        sections = self._prog.split()[-1], "shared"
        keys = [f"help.{section}.{action.dest}" for section in sections]
        action.help = action.help or say_first(*keys)
        super().add_argument(action)

    def _split_lines(self, text: str, width: int) -> list[str]:
        return wrap(text, columns=width).splitlines()

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return wrap(text, indent, width)


def command(name: str, about: str) -> ArgumentParser:
    prog = f"forwardprop {name}".strip()
    parser = ArgumentParser(prog, description=about, formatter_class=Help)
    parser.add_argument("--lang", choices=messages.languages())
    return parser


def path(text: str) -> Path:
    return Path(text).expanduser()  # Windows' shells leave ~ as it is


def number(kind: type, low: float, high: float = 1e9) -> Callable[[str], float]:
    """An option type: an int or a float from `low` to `high`."""

    def parse(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        key = f"options.not-{kind.__name__}"
        raise ArgumentTypeError(say(key, text=text, low=low, high=high))

    return parse


def column(text: str) -> int | str:
    """An option type: a column's number from 1, or else its name or a range."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else text


def add_files(parser: ArgumentParser, weights: bool = True) -> None:
    add = parser.add_argument
    add("--data", type=path, metavar="FILE")
    add("--labels", type=path, metavar="FILE")
    add("--label-column", type=column, metavar="COLUMN")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--ignore", type=column, metavar="COLUMN", **several)
    if weights:
        add("--weights", type=path, nargs="+", metavar="FILE")
    add("--zero", choices=["first", "last"])


def add_lambda(parser: ArgumentParser, default: float | None) -> None:
    add, strength = parser.add_argument, number(float, 0)
    add("--lambda", dest="lam", type=strength, default=default, metavar="L")


def add_rubric(parser: ArgumentParser) -> None:
    """The two ways to choose the exercises."""
    parser.add_argument("--rubric", type=path, metavar="FILE")
    parser.add_argument("--part", choices=["all", "forward"], default="all")


def add_out(parser: ArgumentParser, default: str | None = None) -> None:
    add, required = parser.add_argument, default is None
    add("--out", type=path, default=default, required=required, metavar="FILE")
    add("--force", action="store_true")
