"""Train weights with the kit's own cost and gradients, and scipy's L-BFGS."""

import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.io import savemat
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

import vectorized
from vectorized.forward_propagation import Array

from . import InputError, console, options, saving
from .files.formats import about
from .files.labels import to_units
from .files.loading import examples_in, read_data
from .files.problem import weight_count

MAX_WEIGHTS = 5_000_000  # L-BFGS keeps about 25 copies of them


def train(
    layers: list[int],
    X: Array,
    y: Array,
    lam: float,
    iterations: int,
    rng: np.random.Generator,
    step: Callable[[], object],
) -> list[Array]:
    shapes = [(s, n + 1) for n, s in pairwise(layers)]
    ends = np.cumsum([s * n for s, n in shapes])

    def as_thetas(flat: Array) -> list[Array]:
        parts = np.split(flat, ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes)]

    def cost_and_slope(flat: Array) -> tuple[float, Array]:
        thetas = as_thetas(flat)
        slopes = vectorized.gradients(thetas, X, y, lam)
        return vectorized.cost(thetas, X, y, lam), np.concatenate(slopes, None)

    # Glorot's range, which for the course's first layer is its ±0.12.
    start = [
        rng.uniform(-1, 1, s * n) * (6 / (s + n)) ** 0.5 for s, n in shapes
    ]
    # numpy and scipy each bring BLAS threads, and they fight inside L-BFGS.
    with threadpool_limits(1):
        result = minimize(
            cost_and_slope,
            np.concatenate(start),
            method="L-BFGS-B",
            jac=True,
            options={"maxiter": iterations, "maxfun": 100 * iterations},
            callback=lambda _: step(),
        )
    return as_thetas(result.x)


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
    options.add_lambda(parser, 3)
    for flag, kind, default, meaning in [
        ("--iterations", options.number(int, 1), 400, "the most steps to take"),
        ("--seed", options.number(int, 0), 0, "for the start and the split"),
        ("--holdout", options.number(float, 0, 0.9), 0, "share to test on"),
    ]:
        meaning += f" (default: {default})"
        parser.add_argument(
            flag, type=kind, default=default, metavar="N", help=meaning
        )
    return parser.parse_args(argv)


def examples(args: Namespace) -> tuple[list[int], Array, Array, list[str]]:
    """The layer sizes, X and y that the options ask for, and any notes."""
    layers: list[int] = sum(args.layers or [], [])
    ends = (layers[0], layers[-1]) if layers else ()
    if len(layers) == 1:
        raise InputError("--layers needs two sizes or more, as in 400-25-10.")
    contents = read_data(args.data)
    X, y, one_hot, notes = examples_in(contents, args.data, args.labels, *ends)
    with about(args.labels or args.data or "--layers"):
        if y is None:
            raise InputError("it has no labels. Give them with --labels.")
        K = one_hot or (1 if y.max() <= 1 else int(y.max() + (y.min() == 0)))
        layers = layers or [X.shape[1], 25, K]
        if layers[0] != X.shape[1]:
            raise InputError(
                f"the examples have {X.shape[1]} values each, so --layers "
                f"must start with {X.shape[1]}, not {layers[0]}."
            )
        y, _, said = to_units(y, one_hot, layers[-1], args.zero, None)
    if weight_count(layers) > MAX_WEIGHTS:
        raise InputError(
            f"a network may have {MAX_WEIGHTS:,} weights, and one of {layers} "
            "has more. Give smaller --layers."
        )
    return layers, X, y, notes + said


def main(argv: list[str]) -> int:
    args = parse(argv)
    saving.check_free(args)
    layers, X, y, notes = examples(args)
    rng = np.random.default_rng(args.seed)
    sets = {"training": (X, y)}
    if args.holdout:
        held = rng.permutation(len(X)) < round(args.holdout * len(X))
        if held.all() or not held.any():
            raise InputError(f"--holdout cannot split {len(X)} examples so.")
        sets = {
            "training": (X[~held], y[~held]),
            "held-out": (X[held], y[held]),
        }
    for note in notes:
        print(console.wrap(note))
    with console.progress(args.iterations, "Training", "steps") as bar:
        thetas = train(
            layers,
            *sets["training"],
            args.lam,
            args.iterations,
            rng,
            bar.update,
        )
    saving.check_free(args)
    with saving.draft_of(args.out) as draft, draft.open("wb") as file:
        savemat(file, {f"Theta{l}": t for l, t in enumerate(thetas, start=1)})
    print(f"Wrote a {'-'.join(map(str, layers))} network to {args.out}")
    for name, (X, y) in sets.items():
        share = vectorized.accuracy(vectorized.predict(thetas, X), y)
        print(f"Accuracy on the {len(X):,} {name} examples: {share:.2%}")
        if name == "training" and share < 0.8:
            print("That is low. Try a smaller --lambda, or more --iterations.")
    if not args.holdout:
        print("New examples will score lower. --holdout 0.2 measures how much.")
    return 0
