"""Our numbers in the course's sizes, but with only a few examples."""

from dataclasses import replace
from typing import Any

import numpy as np

import vectorized

from ..grading.cases import Network, Recipe, network
from ..grading.exercises import BY_FUNCTION, Case, case

M = 30  # examples, in place of the course's 5,000
RIGHT, ONE_ABOVE = 23, 4  # predictions that equal their label, or are 1 higher
Z3, A3 = 2, 3  # positions in the chain of stages z2, a2, z3, a3
# Numbers in code that come from the 5,000 examples, and what they are with M.
SIZES = {5000 * n: M * n for n in (1, 2, 10, 400, 401)}
SIZES |= {4999: M - 1, 5001: M + 1}


def mostly_right(net: Network) -> Network:
    """Choose examples so that the accuracy is a fingerprint too, both when it
    is right and when the labels are off by one."""
    K = len(net.thetas[-1])
    pool = np.random.default_rng(0).uniform(-1.5, 1.5, (40 * K, net.X.shape[1]))
    p, wanted = vectorized.predict(net.thetas, pool), net.y.copy()
    wrong = np.flatnonzero(net.y < K - 2)[: len(wanted) - RIGHT]
    wanted[wrong] += np.where(np.arange(len(wrong)) < ONE_ABOVE, 1, 2)
    rows = []
    for label in wanted:
        row = np.argmax(p == label)
        rows.append(row)
        p[row] = 0  # so that this example is not chosen again
    return net._replace(X=pool[rows].round(4))


def other_weights(net: Network) -> Network:
    """A function that is given weights must use those, and not the file's."""
    net = mostly_right(net)
    return net._replace(thetas=[theta * 1.0003 for theta in net.thetas])


# The numbers that loadmat gives, and those that are passed to a function.
FILES = Recipe((400, 25, 10), M, decimals=4, change=mostly_right)
ARGUMENTS = replace(FILES, change=other_weights)


def case_for(role: str, recipe: Recipe) -> Case:
    return case(BY_FUNCTION[role], "vectorized", recipe)


def load_mat(
    *args: Any, squeeze_me: bool = False, **options: Any
) -> dict[str, Any]:
    """Stands in for scipy's loadmat, whatever file it is asked for."""
    thetas, X, y = network(FILES)
    labels = (y if squeeze_me else y[:, None]).astype(np.uint8)
    found = {"X": X, "y": labels, "Theta1": thetas[0], "Theta2": thetas[1]}
    return {name: array.copy() for name, array in found.items()}
