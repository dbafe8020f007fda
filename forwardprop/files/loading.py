"""Read the files, take their parts, and check that the parts fit."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vectorized.forward_propagation import Array

from .. import InputError
from ..messages import say
from . import digits
from .checks import about, error, listed, size
from .classes import with_labels
from .examples import Name, examples_in, read_examples
from .formats import read
from .known import Known, Label
from .problem import KIT, Problem, units_of
from .questions import settled
from .weights import has_thetas, weights_in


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
    typed: bool = False,  # a question offers commands, in place of arguments
) -> Problem:
    """Read the files, or the kit's own for those left out."""
    data_file, labels_file = read_examples(data, labels)
    if weights:
        paths = [weights] if isinstance(weights, str | Path) else weights
        files = [read(Path(path)) for path in paths]
    elif has_thetas(data_file.contents):
        files = [data_file]
    else:
        files = [read(digits.WEIGHTS)._replace(name=KIT)]
    weights_name = listed(file.name for file in files)
    sources = data_file.name, weights_name
    with about(weights_name):
        thetas, record = weights_in(files)
    n = thetas[0].shape[1] - 1
    classes = record.output_classes or list(units_of(len(thetas[-1])))

    def attempt(known: Known) -> Problem:
        X, y, notes, _, order = examples_in(data_file, labels_file, known)
        if X.shape[1] != n:
            with about(data or weights_name):
                raise wrong_width(X, thetas[0], sources)
        rows = np.arange(1, len(X) + 1)
        problem = Problem(thetas, X, None, rows, classes, sources, notes, order)
        if y is None:
            notes.append(say("files.note.no-labels"))
            return problem
        with about(labels or data or weights_name):
            return with_labels(problem, y, known, files[-1].is_matlab)

    ignored = [ignore] if isinstance(ignore, int | str) else list(ignore)
    known = Known(label_column, ignored, zero, n, classes, record)
    return settled(attempt, known, typed)


def wrong_width(X: Array, theta: Array, sources: tuple[str, str]) -> InputError:
    n = theta.shape[1] - 1
    cause = "wrong-width"
    if sources[0] == KIT:
        cause = "no-own-data"
    elif X.shape[1] == n + 1:
        cause = "extra-column"
    elif len(X) == n:
        cause = "transposed"
    elif sources[1] == KIT:
        cause = "no-weights"
    return error(cause, X=size(X), n=n, weights=sources[1])
