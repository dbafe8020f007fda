"""What the equations need from their inputs. You can skip this file.

Without these checks, numpy would often broadcast and give a wrong number.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def need_a_column_per_input(theta: NDArray[Any], a: NDArray[Any]) -> None:
    if a.ndim != 2:
        raise ValueError("one example still needs two dimensions, as in X[:1]")
    if theta.shape[1] != len(a) + 1:
        raise ValueError("theta needs a column per input, plus the bias")


def need_no_nan(z: NDArray[Any]) -> None:
    if np.isnan(z).any():
        raise ValueError("an output is NaN: check the weights and X")


def need_a_label_per_prediction(p: NDArray[Any], y: NDArray[Any]) -> None:
    if np.size(p) != np.size(y):
        raise ValueError("p and y need one label per example each")


def need_known_labels(y: NDArray[Any], K: int) -> None:
    if not np.isin(y, range(1, K + 1) if K > 1 else [0, 1]).all():
        raise ValueError("labels are 1..K, or 0 and 1 for a single output")


def need_a_label_per_example(X: NDArray[Any], y: NDArray[Any]) -> None:
    if np.size(y) != len(X):
        raise ValueError("y needs one label per row of X")


def need_a_gradient_per_weight(
    thetas: list[NDArray[Any]], grads: list[NDArray[Any]]
) -> None:
    theta_shapes = [np.shape(theta) for theta in thetas]
    grad_shapes = [np.shape(grad) for grad in grads]
    if theta_shapes != grad_shapes:
        raise ValueError("each theta needs a gradient of its own shape")
