"""The kit's digits: the course's 20 x 20 images, rebuilt from MNIST's."""

import numpy as np

from vectorized.forward_propagation import Array

from .. import ROOT

IMAGES = ROOT / "data" / "digits" / "mnist_5k.npz"
WEIGHTS = ROOT / "data" / "digits" / "weights.mat"


def course_digits() -> tuple[Array, Array]:
    """The course's X (5000, 400) and y (5000,), where 10 is the digit 0."""
    with np.load(IMAGES) as file:
        X, digits = shrink(file["images"], 255), file["digits"].astype(int)
    return X, np.where(digits == 0, 10, digits)


def as_rows(X: Array, n: int) -> Array:
    """An example per row, from a single example or a stack of images too."""
    one_image = X.shape == (28, 28) and n in (400, 784)
    if one_image or (X.shape in [(n,), (n, 1)] and n != 1):
        return X.reshape(1, -1)
    if X.ndim == 3 and X.shape[0] == X.shape[1] == 28 != X.shape[2]:
        X = np.moveaxis(X, 2, 0)  # MATLAB stacks images along the last axis
    return X.reshape(len(X), -1)


def white_of(X: Array) -> int | None:
    """The grey level of white, if the rows could be MNIST's 28 x 28 images."""
    if X.shape[1] != 784 or X.min() < 0 or X.max() > 255:
        return None
    return 255 if X.max() > 1 else 1


def shrink(images: Array, white: float) -> Array:
    """28 x 28 grey levels, row by row -> 20 x 20, column by column."""
    W = resampling_matrix()
    X = np.empty((len(images), 400))
    for start in range(0, len(images), 1000):
        block = images[start : start + 1000].reshape(-1, 28, 28)
        small = W @ (block.astype(float) / white) @ W.T
        X[start : start + 1000] = small.transpose(0, 2, 1).reshape(-1, 400)
    return X


def resampling_matrix() -> Array:
    """W (20, 28): how much each old pixel counts in each new one."""
    centres = 1.4 * (np.arange(20) + 0.5) - 0.5
    pixels = np.arange(-3, 31)  # the kernel reaches 2.8 pixels to each side
    d = np.abs(centres[:, None] - pixels) / 1.4
    near = 1.5 * d**3 - 2.5 * d**2 + 1  # Keys' cubic, a = −0.5
    far = -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2
    weights = np.select([d <= 1, d < 2], [near, far])
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ np.eye(28)[pixels.clip(0, 27)]  # outside counts as edge
