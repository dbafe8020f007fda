"""Train weights with the kit's own cost and gradients, and scipy's L-BFGS."""

import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from string import punctuation
from urllib.parse import quote

import numpy as np
from scipy.io import savemat

import vectorized
from vectorized.forward_propagation import Array

from .. import InputError, console, options, saving
from ..files.contents import Label, Record
from .fitting import train
from .training_set import training_set

LOW = 0.7  # a lower accuracy on the training examples gets advice


def layer_sizes(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,8}([-,x ]+[1-9]\d{0,8})*", text):
        raise ArgumentTypeError(f"{text!r} is not sizes such as 400-25-10")
    return [int(size) for size in re.findall(r"\d+", text)]


def parse(argv: list[str]) -> Namespace:
    parser = options.command("train", __doc__)
    options.add_out(parser)
    options.add_files(parser, weights=False)
    parser.add_argument(
        "--layers",
        type=layer_sizes,
        nargs="+",
        metavar="SIZES",
        help="such as 400-50-20-10 (default: 25 hidden units)",
    )
    options.add_lambda(parser, None)
    parser.add_argument(
        "--iterations",
        type=options.number(int, 1),
        default=400,
        metavar="N",
        help="the most steps to take (default: 400)",
    )
    parser.add_argument(
        "--seed",
        type=options.number(int, 0),
        default=0,
        metavar="N",
        help="chooses the first weights and the held-out examples (default: 0)",
    )
    parser.add_argument(
        "--holdout",
        type=options.number(float, 0, 0.9),
        default=0,
        metavar="SHARE",
        help="keep this share of the examples, such as 0.2, out of training, "
        "and test on them (default: 0)",
    )
    return parser.parse_args(argv)


def default_lambda(m: int) -> float:
    """3 suits the digits. With a small set, so much prevents any learning."""
    return min(3, m / 300)


def split(
    m: int, share: float, rng: np.random.Generator
) -> dict[str, slice | Array]:
    """The rows to train on, and any that are held out."""
    if not share:
        return {"training": slice(None)}
    held = rng.permutation(m) < round(share * m)
    if held.all() or not held.any():
        raise InputError(
            f"--holdout {share:g} of {m} examples leaves none to train on, or "
            "none to test on. Choose another share."
        )
    return {"training": ~held, "held-out": held}


def stored(values: list[Label]) -> Array:
    """Doubles or ASCII text, because Octave damages other letters in a .mat."""
    if isinstance(values[0], int):
        return np.array(values, float)
    kept = " " + punctuation.replace("%", "")
    return np.array([quote(str(text), kept) for text in values])


def save(path: Path, thetas: list[Array], record: Record) -> None:
    variables = {f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)}
    variables |= {name: stored(v) for name, v in record._asdict().items() if v}
    with saving.draft_of(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **variables)  # type: ignore[arg-type]
        else:
            savemat(file, variables)


def copies_among(held: Array, seen: Array) -> int:
    """How many held-out examples have the same inputs as one that was seen."""
    known = {hash(row.tobytes()) for row in seen}
    return sum(hash(row.tobytes()) in known for row in held)


def report(
    thetas: list[Array], X: Array, y: Array, sets: dict[str, slice | Array]
) -> None:
    """Each accuracy, with what it would be without any learning."""
    for name, rows in sets.items():
        labels = y[rows]
        share = vectorized.accuracy(vectorized.predict(thetas, X[rows]), labels)
        guess = np.bincount(labels).max() / len(labels)
        print(f"Accuracy on the {len(labels):,} {name} examples: {share:.2%}")
        if name == "training" and share < LOW:
            print("That is low. Try a smaller --lambda, or more --iterations.")
        print(f"Always guessing the most common class would score {guess:.2%}.")
    if "held-out" in sets:
        held = X[sets["held-out"]]
        if copies := copies_among(held, X[sets["training"]]):
            warning = (
                f"Warning: training saw the same inputs as {copies:,} of the "
                "held-out examples, so new examples may score lower."
            )
            print(console.wrap(warning))


def main(argv: list[str]) -> int:
    args = parse(argv)
    if args.out.suffix.lower() in (".npy", ".csv", ".tsv", ".txt"):
        raise InputError(
            f"{args.out}: give --out a name that ends in .mat or .npz."
        )
    saving.check_free(args)
    layers, X, y, record, notes = training_set(args)
    rng = np.random.default_rng(args.seed)
    sets = split(len(X), args.holdout, rng)
    rows = sets["training"]
    lam = default_lambda(len(y[rows])) if args.lam is None else args.lam
    for note in notes:
        print(console.wrap(note))
    with console.progress(args.iterations, "Training", "steps") as bar:
        thetas = train(
            layers, X[rows], y[rows], lam, args.iterations, rng, bar.update
        )
    saving.check_free(args)
    save(args.out, thetas, record)
    shape = "-".join(map(str, layers))
    print(f"Wrote a {shape} network to {args.out} (lambda {lam:.3g})")
    report(thetas, X, y, sets)
    if not args.holdout:
        print("New examples will score lower. --holdout 0.2 measures how much.")
    return 0
