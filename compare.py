"""Run both engines on the same examples: do they agree, and how fast are they?

Run it as `python compare.py`. It reads from top to bottom.
"""

import sys
from argparse import Namespace

from forwardprop import console, options
from forwardprop.comparison import ladder, report
from forwardprop.comparison.run import compare_engines
from forwardprop.comparison.timing import time_vectorized
from forwardprop.files import from_options


def main(argv: list[str]) -> int:
    args = parse(argv)

    # 1. Load X, y and the thetas.
    problem = from_options(args).spread(args.limit)

    # 2. Run both engines, and time the loops. After each step, check that no
    #    value differs by more than rounding can explain.
    agreement = compare_engines(problem, args.lam, args.gradients)

    # 3. Time the matrices. One pass is too quick to trust, so take a median.
    speeds = None
    if agreement.finished:
        agreement.seconds["vectorized"] = time_vectorized(problem)
    if args.ladder and not agreement.first_fault:
        speeds = ladder.measure(problem)

    # 4. Print the results.
    show = report.as_json if args.json else report.as_tables
    print(show(agreement, speeds))
    return 1 if report.found_fault(agreement, speeds) else 0


def parse(argv: list[str]) -> Namespace:
    parser = options.command("compare", __doc__)
    options.add_files(parser)
    parser.add_argument(
        "--limit",
        type=options.number(int, 1),
        metavar="N",
        help="use N examples, spread over the whole file",
    )
    options.add_lambda(parser, 0)
    for flag, meaning in {
        "--gradients": "compare the gradients on every example, not a sample",
        "--ladder": "time the steps between loops and one matrix product",
        "--json": "print one JSON object in place of the tables",
    }.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    return parser.parse_args(argv)


if __name__ == "__main__":
    sys.exit(console.run(lambda: main(options.take_language(sys.argv[1:]))))
