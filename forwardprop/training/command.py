"""The command: its options, the default λ, the file and the report."""

import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from string import punctuation
from urllib.parse import quote

import numpy as np
from numpy.random import Generator
from scipy.io import savemat

from vectorized.forward_propagation import Array

from .. import InputError, console, options, saving
from ..files.checks import Record
from ..messages import say
from .fitting import STEPS, WIDE, accuracy, cross_validated, train
from .training_set import training_set

FITS = 0.95  # below this accuracy, the default λ may be too strong
AS_GOOD = 0.02  # two trials' accuracies differ this much by chance
WORK = 20_000_000  # steps times input values: a few seconds


def layer_sizes(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,8}([-,x ]+[1-9]\d{0,8})*", text):
        raise ArgumentTypeError(say("train.not-sizes", text=text))
    return [int(size) for size in re.findall(r"\d+", text)]


def parse(argv: list[str]) -> Namespace:
    parser = options.command("train", say("train.about"))
    options.add_out(parser)
    options.add_files(parser, weights=False)
    options.add_lambda(parser, None)
    text = say("train.help.layers")
    parser.add_argument("--layers", type=layer_sizes, nargs="+", help=text)
    for name, kind, default in [
        ("iterations", options.number(int, 1), None),
        ("seed", options.number(int, 0), 0),
        ("holdout", options.number(float, 0, 0.9), 0),
    ]:
        text = say(f"train.help.{name}")
        parser.add_argument(f"--{name}", type=kind, default=default, help=text)
    return parser.parse_args(argv)


def tell(topic: str, /, **values: object) -> None:
    print(console.wrap(say(f"train.{topic}", **values)))


def fitted(
    layers: list[int], X: Array, y: Array, args: Namespace, rng: Generator
) -> tuple[list[Array], float]:
    """The weights and their λ. 3 suits the digits, and small sets need less."""
    lam = min(3, len(X) / 300) if args.lam is None else args.lam
    steps = args.iterations or STEPS
    thetas = train(layers, X, y, lam, steps, rng)
    if args.lam is not None or steps < STEPS or accuracy(thetas, X, y) >= FITS:
        return thetas, lam
    # A weaker penalty fits noise too, so unseen examples must be the judges.
    tried = lam, lam / 30, lam / 1000
    scores = {each: cross_validated(layers, X, y, each) for each in tried}
    weak = min(t for t in tried if scores[t] > max(scores.values()) - AS_GOOD)
    tell("search", lam=weak, score=scores[weak])
    if weak == lam:
        return thetas, lam
    # It needs more steps, and perhaps a new start. A small set can afford both.
    steps = args.iterations or min(max(STEPS, WORK // X.size), 10 * STEPS)
    found = []
    for _ in range(min(max(1, WORK // X.size // steps), 5)):
        found.append(train(layers, X, y, weak, steps, rng, WIDE))
        if accuracy(found[-1], X, y) >= FITS:
            break
    return max(found, key=lambda thetas: accuracy(thetas, X, y)), weak


def save(path: Path, thetas: list[Array], record: Record) -> None:
    variables = {f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)}
    kept = " " + punctuation.replace("%", "")  # Octave damages all but ASCII
    for name, values in record._asdict().items():
        stored = [
            quote(v, kept) if isinstance(v, str) else float(v) for v in values
        ]
        variables |= {name: np.array(stored)} if stored else {}
    with saving.draft_of(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **variables)  # type: ignore[arg-type]
        else:
            savemat(file, variables)


def main(argv: list[str]) -> int:
    args = parse(argv)
    if args.out.suffix.lower() in (".npy", ".csv", ".tsv", ".txt"):
        raise InputError(say("train.suffix", path=args.out))
    saving.check_free(args)
    layers, X, y, record, notes = training_set(args)
    rng, held = np.random.default_rng(args.seed), np.zeros(len(X), bool)
    if args.holdout:
        held = rng.permutation(len(X)) < round(args.holdout * len(X))
        if not held.any() or np.sum(~held) < 2:
            raise InputError(
                say("train.no-split", share=args.holdout, m=len(X))
            )
    print("\n".join(map(console.wrap, notes)))
    seen = ~held if args.holdout else slice(None)  # a slice makes no copy
    thetas, lam = fitted(layers, X[seen], y[seen], args, rng)
    saving.check_free(args)
    save(args.out, thetas, record)
    tell("wrote", layers="-".join(map(str, layers)), path=args.out, lam=lam)
    for name, rows in ("seen", seen), ("held", held):
        if m := len(y[rows]):
            tell(name, m=m, share=accuracy(thetas, X[rows], y[rows]))
            tell("guess", share=np.bincount(y[rows]).max() / m)
    if not args.holdout:
        tell("no-holdout")
    return 0
