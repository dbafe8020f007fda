"""Show a unit's sum with its numbers put in. With no options, or with only
--backward, use the lesson's 3-3-1 network, which a calculator can check."""

from argparse import Namespace

from ... import InputError, options
from ...console import wrap
from ...files import Problem, from_options
from ..images import Images
from . import backward, forward
from .trace import small_network


def parse(argv: list[str]) -> Namespace:
    parser = options.command("explain", __doc__)
    parser.add_argument(
        "--backward",
        action="store_true",
        help="show the errors, one gradient and one step of descent",
    )
    for flag, meaning in {
        "--example": "a row of the data, counted from 1 (default: 1)",
        "--layer": "2 is the first hidden layer (default: the output, or 2 "
        "with --backward)",
        "--unit": "counted from 1 (default: the most active, or the one with "
        "the largest error with --backward)",
    }.items():
        parser.add_argument(flag, type=int, metavar="N", help=meaning)
    parser.add_argument(
        "--terms",
        type=options.number(int, 0),
        default=8,
        metavar="N",
        help="how many of the largest terms to list (default: 8)",
    )
    options.add_files(parser)
    return parser.parse_args(argv)


def check_ranges(problem: Problem, args: Namespace) -> None:
    def check(flag: str, value: int | None, low: int, high: int) -> None:
        if value is not None and not low <= value <= high:
            raise InputError(
                f"{flag} {value} is out of range: use {low} to {high}."
            )

    L = len(problem.layers)
    check("--example", args.example, 1, len(problem.X))
    check("--layer", args.layer, 2, L)
    l = args.layer or (2 if args.backward else L)
    check(f"In layer {l}, --unit", args.unit, 1, problem.layers[l - 1])


def answer(one: Problem) -> str:
    text = f"The network predicts {one.name(one.predictions()[0])}."
    if one.layers[-1] == 1:
        text += f" A single output says {one.name(1)} when h >= 0.5."
    if one.y is not None:
        text += f" The label is {one.name(one.y[0])}."
    return text


def paragraphs(problem: Problem, args: Namespace) -> list[str]:
    number = args.example or 1
    one = problem.take(slice(number - 1, number))
    parts = [f"Example {number} in a {'-'.join(map(str, one.layers))} network"]
    if images := Images.of(problem):
        parts.append(images.as_text(one.X[0]))
    elif one.layers[0] <= 12:
        parts.append(wrap(f"a(1) = x = {one.X[0].tolist()}"))
    choice = args.layer, args.unit, args.terms
    if args.backward:
        parts += [wrap(answer(one)), *backward.paragraphs(one, *choice)]
    else:
        parts += [*forward.paragraphs(one, *choice), wrap(answer(one))]
    return [*parts, *map(wrap, problem.notes)]


def main(argv: list[str]) -> int:
    args = parse(argv)
    is_small = len(argv) == (1 if args.backward else 0)
    problem = small_network() if is_small else from_options(args)
    check_ranges(problem, args)
    print("\n\n".join(paragraphs(problem, args)))
    if is_small:
        command = ["forwardprop explain", *argv, "--example 1234"]
        print("\nNow a real digit:", *command)
    if is_small and not args.backward:
        print("Or go backwards:  forwardprop explain --backward")
    return 0
