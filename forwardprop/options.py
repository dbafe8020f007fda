"""The command-line options that several commands share."""

import argparse
import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from . import messages
from .console import wrap
from .messages import say


def take_language(argv: list[str]) -> list[str]:
    """Obey --lang before anything is said, and return the other arguments."""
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
    """argparse counts characters, so its lines of Chinese would be too wide."""

    def _split_lines(self, text: str, width: int) -> list[str]:
        return wrap(text, columns=width).splitlines()

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return wrap(text, indent, width)


def command(name: str, about: str | None) -> ArgumentParser:
    parser = ArgumentParser(
        f"forwardprop {name}", description=about, formatter_class=Help
    )
    parser.add_argument(
        "--lang", choices=messages.languages(), help=say("options.lang")
    )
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
    """An option type: a column's number from 1, or else its name."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else text


def add_files(parser: ArgumentParser, weights: bool = True) -> None:
    parser.add_argument(
        "--data",
        type=path,
        metavar="FILE",
        help="the examples: .mat, .npz, .npy, .csv or IDX "
        "(default: the kit's 5,000 digits)",
    )
    parser.add_argument(
        "--labels",
        type=path,
        metavar="FILE",
        help="the labels, if they have a file of their own",
    )
    parser.add_argument(
        "--label-column",
        type=column,
        metavar="NAME",
        help="the table's column of labels: its name, or its number from 1",
    )
    if weights:
        parser.add_argument(
            "--weights",
            type=path,
            nargs="+",
            metavar="FILE",
            help="Theta1, Theta2, ... in a .mat or .npz file, or a text file "
            "per layer (default: those in the data file, or else the kit's)",
        )
    default = "as the weights record it" if weights else "last"
    parser.add_argument(
        "--zero",
        choices=["first", "last"],
        help=f"which output unit stands for label 0 (default: {default})",
    )


def add_lambda(parser: ArgumentParser, default: float | None) -> None:
    shown = "3, or less for under 900 examples" if default is None else default
    parser.add_argument(
        "--lambda",
        dest="lam",
        type=number(float, 0),
        default=default,
        metavar="L",
        help=f"the strength of the penalty on weights (default: {shown})",
    )


def add_rubric(parser: ArgumentParser) -> None:
    """The two ways to choose the exercises."""
    parser.add_argument(
        "--rubric", type=path, metavar="FILE", help=say("options.rubric")
    )
    parser.add_argument(
        "--part",
        choices=["all", "forward"],
        default="all",
        help=say("options.part"),
    )


def add_out(parser: ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "--out",
        type=path,
        default=default,
        required=default is None,
        metavar="FILE",
        help=say("options.out-default", file=default)
        if default
        else say("options.out"),
    )
    parser.add_argument(
        "--force", action="store_true", help=say("options.force")
    )
