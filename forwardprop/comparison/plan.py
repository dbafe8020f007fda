"""What the engines are compared on: the options, examples and networks."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .. import InputError, console, options
from ..files import Problem, from_options
from ..messages import say

SAMPLE_WORK = 550_000  # multiply-adds in one pass: 50 of the kit's digits
SMALLEST_SAMPLE = 5  # examples
BLOCK_WORK = 2_500_000  # lists take much memory, so run this much at a time


def load(argv: list[str]) -> tuple[Problem, Namespace]:
    parser = options.command("compare", say("help.compare.about"))
    options.add_files(parser)
    options.add_lambda(parser, 0)
    parser.add_argument("--limit", type=options.number(int, 1), metavar="N")
    for flag in "--gradients", "--ladder", "--json":
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args(argv)
    problem = from_options(args).spread(args.limit)
    if args.gradients and problem.y is None:
        raise InputError(say("compare.needs-labels"))
    return problem, args


def labels(problem: Problem) -> Any:
    """If the data has none, any labels will do to check the arithmetic."""
    K = problem.layers[-1]
    made_up = problem.numbers % K + 1 if K > 1 else problem.numbers % 2
    return made_up if problem.y is None else problem.y


def sample(problem: Problem) -> Problem:
    """The loops are too slow to run every equation on every example."""
    count = len(next(problem.blocks(SAMPLE_WORK)).X)
    return problem.spread(max(count, SMALLEST_SAMPLE))


def blocks(problem: Problem) -> Iterator[Problem]:
    """Every example. numpy's idle threads are stopped, as they slow loops."""
    words = say("compare.both-engines"), say("compare.examples")
    with threadpool_limits(1), console.progress(len(problem.X), *words) as bar:
        for block in problem.blocks(BLOCK_WORK):
            yield block
            bar.update(len(block.X))


def random_network(layers: list[int], size: float, m: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    thetas = [rng.normal(0, size, (s, n + 1)) for n, s in pairwise(layers)]
    return thetas, rng.normal(size=(m, layers[0]))


def small_networks(problem: Problem) -> Iterator[Problem]:
    """Some weights hide faults: if all are 0, any unit looks like any other."""
    numbers = np.arange(1, 21)
    for layers, size in ([5, 1], 0.5), ([5, 9], 500), ([5, 6, 3, 7, 2], 3):
        thetas, X = random_network(layers, size, len(numbers))
        yield replace(problem, thetas=thetas, X=X, y=None, numbers=numbers)
