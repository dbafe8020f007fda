"""Bring examples, labels and weights together, in the engines' form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isqrt
from pathlib import Path

import numpy as np

import vectorized
from vectorized.forward_propagation import Array

from .. import digits
from . import columns, variables
from .formats import Contents, about, read
from .labels import clearly_better, flat_labels, to_units
from .table import Table

File = str | Path | None
KIT = "the kit's own"


@dataclass(frozen=True)
class Problem:
    thetas: list[Array]
    X: Array  # (m, n), float64
    y: Array | None  # (m,): 1..K, or 0 and 1 for one output unit
    numbers: Array  # each example's row in its file, counted from 1
    classes: list[int]  # the label that each output unit stands for
    sources: tuple[str, str]  # the names of the data and of the weights
    notes: list[str]  # what was assumed or converted, for the user to read

    @property
    def layers(self) -> list[int]:
        return [self.X.shape[1], *map(len, self.thetas)]

    @property
    def weights(self) -> int:
        """How many there are: the multiply-adds for one example."""
        return sum((n + 1) * s for n, s in pairwise(self.layers))

    def name(self, unit: int) -> str:
        """A prediction or an entry of y, as the user knows it."""
        if len(self.classes) == 1:
            return str(unit)
        label = self.classes[unit - 1]
        if label == len(self.classes) == 10 and self.X.shape[1] == 400:
            return "10 (the digit 0)"
        return str(label)

    def take(self, rows: slice | Array) -> "Problem":
        y = None if self.y is None else self.y[rows]
        return replace(self, X=self.X[rows], y=y, numbers=self.numbers[rows])

    def spread(self, count: int | None) -> "Problem":
        """`count` examples from all over the file, which may be sorted."""
        m = len(self.X)
        if count is None or count >= m:
            return self
        count = max(count, 1)
        return self.take((2 * np.arange(count) + 1) * m // (2 * count))

    def blocks(self, work: int = 60_000_000) -> Iterator["Problem"]:
        """The examples, about `work` multiply-adds at a time."""
        step = max(1, work // (self.weights + 20 * sum(self.layers[1:])))
        for start in range(0, len(self.X), step):
            yield self.take(slice(start, start + step))

    def predictions(self) -> Array:
        found = [vectorized.predict(self.thetas, b.X) for b in self.blocks()]
        return np.concatenate(found)


def load(
    data: File = None,
    labels: File = None,
    weights: File = None,
    zero: str | None = None,
) -> Problem:
    """Read the files, or the kit's own for those left out.

    `zero` is "first" or "last": the output unit that stands for label 0.
    Anything wrong with the files raises forwardprop.InputError.
    """
    contents = read(Path(data)) if data else None
    if not weights and contents is not None and variables.has_thetas(contents):
        weights = data
    same = contents is not None and weights == data
    held = contents if same else read(Path(weights or digits.WEIGHTS))
    if contents is not None and variables.has_thetas(contents):
        examples_in(data, contents)  # swapped files: speak of --data first
    sources = str(data or KIT), str(weights or KIT)
    with about(weights):
        assert held is not None
        thetas = variables.thetas_in(held)
    n, K = thetas[0].shape[1] - 1, len(thetas[-1])
    X, y, one_hot, notes = load_examples(data, labels, n, K, contents)
    if X.shape[1] != n:
        where = data or "the kit's digits"
        before = f"X in {where} is {variables.size(X)}"
        if len(X) == n:
            before += " (transposed? it takes an example per row)"
        with about(weights or "the kit's weights"):
            raise variables.misfit("Theta1", thetas[0], before, X.shape[1])
    numbers, classes = np.arange(1, len(X) + 1), list(range(1, K + 1))
    problem = Problem(thetas, X, None, numbers, classes, sources, notes)
    if y is None:
        notes.append("The data has no labels, so no accuracy or cost is given.")
        return problem
    with about(labels or data or "the kit's digits"):
        y, classes, said = to_units(y, one_hot, K, zero, problem.predictions())
    problem = replace(problem, y=y, classes=classes)
    notes += said + likely_cause(problem.spread(1000))
    return problem


def load_examples(
    data: File,
    labels: File,
    n: int | None = None,
    K: float = inf,
    contents: Contents | None = None,
) -> tuple[Array, Array | None, int, list[str]]:
    """X for n inputs, the file's labels, their one-hot width, and notes."""
    notes: list[str] = []
    if contents is None:
        contents = read(Path(data)) if data else kit_digits()
    if isinstance(contents, Table):
        widths = [] if n is None else [400, 784] if n == 400 else [n]
        if labels and not widths:
            widths = [columns.without_index(contents)[1].shape[1]]
        with about(data):
            variables.checked("the table", contents.values)
            X, y = columns.inputs_and_labels(contents, widths, K, notes)
    else:
        X, y = examples_in(data, contents), None
    if X.shape in [(n,), (n, 1), (28, 28)] and X.size in (n, 784) and n != 1:
        X = X.reshape(1, -1) if n != 28 else X  # one example, or one image
    X = X.reshape(len(X), -1)
    with about(data):
        X = prepared(variables.checked("X", X), n, notes)
    if data and not labels and (labels := idx_labels(Path(data))):
        notes.append(f"The labels are from {labels}.")
    held = read(Path(labels)) if labels else contents
    with about(labels or data):
        if isinstance(held, dict):
            y = variables.named(held, "y")
            if y is None and labels:
                raise variables.missing("the labels y", held)
        elif labels:
            y = columns.labels_alone(held) if isinstance(held, Table) else held
        if y is None:
            return X, None, 0, notes
        return X, *flat_labels(variables.checked("y", y), len(X)), notes


def kit_digits() -> Contents:
    return dict(zip("Xy", digits.course_digits()))


def examples_in(data: File, contents: Contents) -> Array:
    assert not isinstance(contents, Table)
    with about(data):
        if not isinstance(contents, dict):
            return variables.checked("X", contents)
        X = variables.named(contents, "X")
        if X is None:
            raise variables.missing("the examples X and labels y", contents)
        return X


def idx_labels(images: Path) -> Path | None:
    """MNIST's labels, if they lie beside its images."""
    if match := re.match(r"(.*)images[-.]idx3", images.name):
        for tail in "-idx1-ubyte", ".idx1-ubyte":
            for ending in "", ".gz":
                path = images.with_name(f"{match[1]}labels{tail}{ending}")
                if path.is_file():
                    return path
    return None


def prepared(X: Array, n: int | None, notes: list[str]) -> Array:
    """X in float64, through the course's recipe where that applies."""
    grey = X.shape[1] == 784 and X.min() >= 0 and X.max() <= 255
    white = 255 if grey and X.max() > 1 else 1
    if grey and n in (400, None):
        notes.append(
            f"The 28 x 28 images (grey levels 0..{white}) went through the "
            "course's recipe: scaled to 0..1, shrunk to 20 x 20, and unrolled "
            "column by column."
        )
        return digits.shrink(X, white)
    if white == 255:
        notes.append(
            "The grey levels are used as they are, not divided by 255."
        )
    return np.asarray(X, float)


def likely_cause(problem: Problem) -> list[str]:
    """Why the accuracy on images is so low, if a usual slip explains it."""
    X, y, K = problem.X, problem.y, problem.layers[-1]
    side = isqrt(X.shape[1])
    hits = problem.predictions() == y
    if y is None or side < 8 or side**2 != X.shape[1] or hits.mean() > 0.6:
        return []
    turned = X.reshape(-1, side, side).transpose(0, 2, 1).reshape(X.shape)
    slips = {
        "the pixels are in row order where the weights expect column order, "
        "or the reverse. Transposing each image": (turned, y),
        "the grey levels run to 255. Dividing X by 255": (X / 255, y),
        "the grey levels were divided twice. 255 times X": (X * 255, y),
        "the ink is dark on light. Inverting the images": (X.max() - X, y),
        "these weights put label 0 first. --zero first": (X, y % K + 1),
        "each label is one too high. Subtracting 1": (X, (y - 2) % K + 1),
    }
    tried = {
        cause: replace(problem, X=images).predictions() == units
        for cause, (images, units) in slips.items()
    }
    cause = max(tried, key=lambda cause: tried[cause].sum())
    if tried[cause].mean() < 0.7 or not clearly_better(tried[cause], hits):
        return []
    return [
        f"The accuracy is low, probably because {cause} gives about "
        f"{tried[cause].mean():.0%}."
    ]
