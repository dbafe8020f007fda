"""The command: its options, the file and the report."""

import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from string import punctuation
from urllib.parse import quote

import numpy as np
from scipy.io import savemat

from vectorized.forward_propagation import Array

from .. import InputError, console, options, saving
from ..files.known import Record
from ..messages import say
from .fitting import accuracy, fitted
from .training_set import training_set


def layer_sizes(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,8}([-,x ]+[1-9]\d{0,8})*", text):
        raise ArgumentTypeError(say("train.not-sizes", text=text))
    return [int(size) for size in re.findall(r"\d+", text)]


def parse(argv: list[str]) -> Namespace:
    parser = options.command("train", say("train.about"))
    options.add_out(parser)
    options.add_files(parser, weights=False)
    options.add_lambda(parser, None)
    add, number = parser.add_argument, options.number
    add("--layers", type=layer_sizes, nargs="+")
    add("--iterations", type=number(int, 1))
    add("--seed", type=number(int, 0), default=0)
    add("--holdout", type=number(float, 0, 0.9), default=0)
    return parser.parse_args(argv)


def tell(topic: str, /, **values: object) -> None:
    print(console.wrap(say(f"train.{topic}", **values)))


def save(path: Path, thetas: list[Array], record: Record) -> None:
    variables = {f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)}
    kept = " " + punctuation.replace("%", "")  # Octave damages all but ASCII
    for name, values in record._asdict().items():
        if values and isinstance(values[0], str):
            variables[name] = np.array([quote(text, kept) for text in values])
        elif values:
            variables[name] = np.array(values, float)
    with saving.draft_of(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **variables)  # type: ignore[arg-type]
        else:
            savemat(file, variables)


def report(topic: str, thetas: list[Array], X: Array, y: Array) -> None:
    tell(topic, m=len(y), share=accuracy(thetas, X, y))
    tell("guess", share=np.bincount(y).max() / len(y))


def main(argv: list[str]) -> int:
    args = parse(argv)
    if args.out.suffix.lower() in (".npy", ".csv", ".tsv", ".txt"):
        raise InputError(say("train.suffix", path=args.out))
    saving.check_free(args)
    layers, X, y, record, notes = training_set(args)
    rng = np.random.default_rng(args.seed)
    m, count = len(X), round(args.holdout * len(X))
    if args.holdout and not 1 <= count <= m - 2:
        raise InputError(say("train.no-split", share=args.holdout, m=m))
    held = rng.permutation(m) < count if count else np.zeros(m, bool)
    print("\n".join(map(console.wrap, notes)))
    seen = ~held if args.holdout else slice(None)  # a slice makes no copy
    thetas, lam = fitted(layers, X[seen], y[seen], args, rng)
    saving.check_free(args)
    save(args.out, thetas, record)
    tell("wrote", layers="-".join(map(str, layers)), path=args.out, lam=lam)
    report("seen", thetas, X[seen], y[seen])
    if not args.holdout:
        tell("no-holdout")
        return 0
    report("held", thetas, X[held], y[held])
    learnt = {hash(row.tobytes()) for row in X[seen]}
    if repeated := sum(hash(row.tobytes()) in learnt for row in X[held]):
        tell("copies", count=repeated)
    return 0
