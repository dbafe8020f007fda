"""What the equations need from their inputs. You can skip this file.

Without these checks, a loop would often stop early and give a wrong number.
"""

from collections.abc import Sequence, Sized
from math import isnan

Rows = Sequence[Sized]


def need_a_column_per_input(theta: Rows, a: Sized) -> None:
    if isinstance(a, int | float):
        raise ValueError("one example still needs a list around it, as in [x]")
    if any(len(row) != len(a) + 1 for row in theta):
        raise ValueError("theta needs a column per input, plus the bias")


def need_no_nan(z: list[float]) -> None:
    if any(isnan(z_j) for z_j in z):
        raise ValueError("an output is NaN: check the weights and X")


def need_a_label_per_prediction(p: list[int], y: list[int]) -> None:
    if len(p) != len(y):
        raise ValueError("p and y need one label per example each")
    if any(isinstance(label, Sized) for label in [*p, *y]):
        raise ValueError("p and y must be flat lists, such as [3, 1, 2]")


def need_known_labels(y: int, K: int) -> None:
    if y not in (range(1, K + 1) if K > 1 else [0, 1]):
        raise ValueError("labels are 1..K, or 0 and 1 for a single output")


def need_a_label_per_example(X: Rows, y: list[int]) -> None:
    if len(y) != len(X):
        raise ValueError("y needs one label per row of X")


def need_a_gradient_per_weight(
    thetas: Sequence[Rows], grads: Sequence[Rows]
) -> None:
    theta_sizes = [[len(row) for row in theta] for theta in thetas]
    grad_sizes = [[len(row) for row in grad] for grad in grads]
    if theta_sizes != grad_sizes:
        raise ValueError("each theta needs a gradient of its own shape")
