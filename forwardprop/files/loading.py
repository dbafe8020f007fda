"""Read the files, select their parts, and check that the parts fit."""

import re
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from . import digits
from .checks import about, error, is_text, listed, note, size
from .columns import Wanted
from .contents import File, Label
from .examples import examples_in
from .formats import read
from .labels import Classes, with_labels
from .problem import KIT, Problem, units_of
from .weights import has_thetas, misfit, select_weights

Name = str | Path | None


def from_options(args: Namespace) -> Problem:
    """Load the files that the options of `options.add_files` name."""
    files = args.data, args.labels, args.weights
    return load(*files, args.zero, args.label_column)


def load(
    data: Name = None,
    labels: Name = None,
    weights: Name | Sequence[str | Path] = None,
    zero: str | None = None,
    label_column: Label | None = None,
) -> Problem:
    """Read the files, or the kit's own for those left out."""
    data_file, labels_file = read_examples(data, labels)
    paths = [weights] if isinstance(weights, str | Path) else weights or []
    files = [read(Path(path)) for path in paths]
    if not files and has_thetas(data_file.contents):
        files = [data_file]
    files = files or [read(digits.WEIGHTS)._replace(name=KIT)]

    thetas, record = select_weights(files)
    n, K = thetas[0].shape[1] - 1, len(thetas[-1])
    classes = record.output_classes or [*units_of(K)]
    is_label = partial(could_be_labels, classes)
    wanted = Wanted(label_column, n, K, record, is_label)
    X, y, _, notes, stacked = examples_in(data_file, labels_file, wanted)

    sources = data_file.name, listed(file.name for file in files)
    if X.shape[1] != n:
        raise wrong_width(X, thetas, *sources)
    rows = np.arange(1, len(X) + 1)
    problem = Problem(thetas, X, None, rows, classes, sources, notes, stacked)
    if y is None:
        return replace(problem, notes=[*notes, note("no-labels")])
    with about((labels_file or data_file).name):
        return with_labels(problem, y, bool(record.output_classes), zero)


def read_examples(data: Name, labels: Name) -> tuple[File, File | None]:
    """The data and the labels. MNIST's labels are found beside its images."""
    path = Path(data or "")
    if not labels and (match := re.match(r"(.*)images[-.]idx3", path.name)):
        tails = [f"{c}idx1-ubyte{end}" for c in "-." for end in ("", ".gz")]
        near = [path.with_name(f"{match[1]}labels{tail}") for tail in tails]
        labels = next(filter(Path.is_file, near), None)
    file = read(path) if data else File(KIT, digits.variables())
    return file, read(Path(labels)) if labels else None


def could_be_labels(classes: Classes, cells: Array) -> bool:
    """A few wrong cells are allowed here, so that an error can name them."""
    if is_text(cells):
        return True
    if len(set(cells)) == len(classes) < len(cells) and not np.any(cells % 1):
        return True  # the classes under other numbers, such as -1 and 1
    known = np.isin(cells, [0, *(c for c in classes if isinstance(c, int))])
    return bool(np.sum(~known) <= round(len(cells) / 7))


def wrong_width(
    X: Array, thetas: list[Array], data: str, weights: str
) -> InputError:
    n, before = thetas[0].shape[1] - 1, f"X ({data}) is {size(X)}"
    if data == KIT and X.shape[1] != n + 1:
        return error("no-own-data", n=n)
    # If the weights had no bias columns, later layers would not have fitted.
    if X.shape[1] == n + 1 and (thetas[1:] or np.all(X[:, 0] == 1)):
        return error("extra-column", before=before, size=size(thetas[0]))
    if len(X) == n or weights == KIT:
        cause = "transposed" if len(X) == n else "no-weights"
        return error(cause, before=before, n=n)
    return misfit(1, thetas[0], f"{weights}: {before}", X.shape[1])
