"""Read the files, take their parts, and check that the parts fit."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vectorized.forward_propagation import Array

from ..messages import say
from . import digits
from .checks import Label, about, error, listed, size
from .classes import ORDERS, assumed_classes, recorded_classes
from .examples import Name, examples_in, read_data
from .formats import read
from .known import Known
from .problem import KIT, Problem, units_of
from .questions import question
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
    data_file = read_data(data)
    if weights:
        paths = [weights] if isinstance(weights, str | Path) else weights
        files = [read(Path(path)) for path in paths]
    elif has_thetas(data_file.contents):
        files = [data_file]
    else:
        files = [read(digits.WEIGHTS)._replace(name=KIT)]
    sources = data_file.name, listed(file.name for file in files)
    with about(sources[1]):
        thetas, record = weights_in(files)
    n, K = thetas[0].shape[1] - 1, len(thetas[-1])
    own = record.output_classes or list(units_of(K))
    ignored = [ignore] if isinstance(ignore, int | str) else list(ignore)
    known = Known(label_column, ignored, zero, typed, n, own, record)
    known = known._replace(thetas=thetas, is_matlab=files[-1].is_matlab)

    X, y, notes, _, order = examples_in(data_file, labels, known)
    if X.shape[1] != n:
        cause = why_not(X, n, sources)
        with about(data or sources[1]):
            raise error(cause, X=size(X), n=n, weights=sources[1])
    rows = np.arange(1, len(X) + 1)
    problem = Problem(thetas, X, None, rows, own, sources, notes, order)
    if y is None:
        notes.append(say("files.note.no-labels"))
        return problem
    with about(labels or data or sources[1]):
        recorded = recorded_classes(y, known)
        if not (classes := recorded or assumed_classes(X, y, known)):
            raise question([say("ask.class-order")], ORDERS, typed)
        if not recorded and classes != list(range(1, K + 1)):
            note = "files.note.units" if K > 1 else "files.note.one-unit"
            notes.append(say(note, classes=listed(classes)))
        return replace(problem, y=y.units(classes, K), classes=classes)


def why_not(X: Array, n: int, sources: tuple[str, str]) -> str:
    """The likely reason why X does not have n columns."""
    if sources[0] == KIT:
        return "no-own-data"
    if X.shape[1] == n + 1:
        return "extra-column"
    if len(X) == n:
        return "transposed"
    return "no-weights" if sources[1] == KIT else "wrong-width"
