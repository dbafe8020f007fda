"""Read the files, select their parts, and check that the parts fit."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say
from . import digits
from .checks import Known, Label, about, error, listed, size
from .examples import Name, examples_in, read_examples
from .formats import read
from .labels import with_labels
from .problem import KIT, Problem, units_of
from .questions import settled
from .weights import has_thetas, misfit, select_weights


def from_options(args: Namespace) -> Problem:
    """Load the files that the options of `options.add_files` name."""
    choices = args.zero, args.label_column, args.ignore
    return load(args.data, args.labels, args.weights, *choices, typed=True)


def load(
    data: Name = None,
    labels: Name = None,
    weights: Name | Sequence[str | Path] = None,
    zero: str | None = None,
    label_column: Label | None = None,
    ignore: Label | Sequence[Label] = (),
    *,
    typed: bool = False,  # a question offers commands, in place of arguments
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
    sources = data_file.name, listed(file.name for file in files)

    def attempt(known: Known) -> Problem:
        X, y, notes, _, order = examples_in(data_file, labels_file, known)
        if X.shape[1] != n:
            raise wrong_width(X, thetas, *sources)
        notes += [] if y else [say("files.note.no-labels")]
        rows = np.arange(1, len(X) + 1)
        found = Problem(thetas, X, None, rows, classes, sources, notes, order)
        usual = "last" if files[-1].is_matlab else "first"
        with about((labels_file or data_file).name):
            return with_labels(found, y, known, usual) if y else found

    ignored = [ignore] if isinstance(ignore, int | str) else [*ignore]
    known = Known(label_column, ignored, zero, n, classes, record)
    return settled(attempt, known, typed)


def wrong_width(
    X: Array, thetas: list[Array], data: str, weights: str
) -> InputError:
    n, width = thetas[0].shape[1] - 1, X.shape[1]
    if data == KIT and width != n + 1:
        cause = "no-own-data"
    # If the weights had no bias columns, later layers would not have fitted.
    elif width == n + 1 and (thetas[1:] or np.all(X[:, 0] == 1)):
        cause = "extra-column"
    elif len(X) == n or weights == KIT:
        cause = "transposed" if len(X) == n else "no-weights"
    else:
        with about(weights):
            raise misfit(f"X ({data})", X, width, 1, thetas[0])
    return error(cause, data=data, size=size(X), n=n)
