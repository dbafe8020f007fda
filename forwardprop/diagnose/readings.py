"""Find the outputs, labels, cost and gradients in what a function returned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

from ..grading.cases import Recipe, network
from ..grading.matching import as_array
from .conventions import PREDICTIONS, Convention


@dataclass
class Reading:
    role: str  # the exercise that this is a result of
    value: Any  # in that exercise's form
    form: str = ""  # the convention of the result, where there are several


def arrays_in(value: Any, depth: int = 0) -> Iterator[Array]:
    """The blocks of numbers in a result, such as those of (J, [g1, g2])."""
    if isinstance(value, dict):
        value = tuple(value.values())
    array = None if isinstance(value, tuple) else as_array(value)
    if array is not None and array.ndim <= 3:
        yield array
    elif isinstance(value, list | tuple) and depth < 3:
        for part in value:
            yield from arrays_in(part, depth + 1)


def gathered(results: list[Any]) -> list[Array]:
    """Each block of each call's result, with a row for each call."""
    blocks = zip(*(arrays_in(result) for result in results))
    return [a for block in blocks if (a := as_array(block)) is not None]


def readings(
    results: list[Any], convention: Convention, recipe: Recipe
) -> list[Reading]:
    """Everything that each block could be, going by its shape."""
    m, K = recipe.m, recipe.layers[-1]
    blocks, found = gathered(results), []
    for block in blocks:
        whole, values = not np.any(block % 1 > 0), block.squeeze()
        if whole and values.shape == (m,) and values.any():
            found += [
                Reading("predict", to_labels(values, K), name)
                for name, to_labels in PREDICTIONS.items()
            ]
        elif not whole and values.shape in ((m, K), (K, m)):
            H = values if len(values) == m else values.T
            rolled = np.roll(H, -1, axis=1)
            found.append(Reading("hypothesis", rolled, "outputs-0-first"))
            found.append(Reading("hypothesis", H))
        elif not whole and block.size == len(results):
            found.append(Reading("cost", float(block.mean())))
    means = [block.mean(axis=0) for block in blocks]
    for grads in gradients(means, convention, recipe):
        found.append(Reading("gradients", grads))
    return found


def with_shape(blocks: list[Array], shape: tuple[int, ...]) -> list[Array]:
    """The blocks that have this shape, after a transpose if they need one."""
    fitting = [b for b in blocks if shape in (b.shape, b.T.shape)]
    return [b if b.shape == shape else b.T for b in fitting]


def gradients(
    blocks: list[Array], convention: Convention, recipe: Recipe
) -> Iterator[list[Array]]:
    """A gradient has the form of the weights, or is a pair of matrices."""
    thetas = network(recipe).thetas
    found = []
    with_bias = [theta.shape for theta in thetas]
    without_bias = [theta[:, 1:].shape for theta in thetas]
    for shapes in with_bias, without_bias:
        sizes = [rows * columns for rows, columns in shapes]
        order: Any = "F" if convention.by_columns else "C"
        for block in blocks:
            if block.size == sum(sizes):
                parts = np.split(block.ravel(), sizes[:1])
                found.append(
                    [p.reshape(s, order=order) for p, s in zip(parts, shapes)]
                )
        layers = [with_shape(blocks, shape) for shape in shapes]
        found += map(list, zip(*layers))
        # One without its bias columns counts only if nothing else is returned.
        if found or sum(block.size > 1 for block in blocks) > 2:
            break
    for grads in found:
        # Zeros are a gradient that is not written yet. Weights that have moved
        # a little are the result of training.
        last, weights = grads[0][:, -1], thetas[0][:, -1]
        trained = np.allclose(last, weights, atol=0.02) and any(last != weights)
        if np.any(grads[0]) and not trained:
            yield grads
