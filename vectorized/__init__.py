"""The equations as matrices, all examples at once. Its twin is `scalar`.

Read forward_propagation.py first: it is complete without the other two.
"""

from .backpropagation import errors, gradients, sigmoid_slope
from .cost_function import cost, log_sigmoid, loss, penalty, target
from .forward_propagation import (
    accuracy,
    activation,
    forward,
    hypothesis,
    predict,
    sigmoid,
    weighted_input,
)

__all__ = [
    "sigmoid",
    "weighted_input",
    "activation",
    "forward",
    "hypothesis",
    "predict",
    "accuracy",
    "target",
    "log_sigmoid",
    "loss",
    "penalty",
    "cost",
    "sigmoid_slope",
    "errors",
    "gradients",
]
