"""The equations as matrices, all examples at once. Its twin is `scalar`.

Read forward_propagation.py, then cost_function.py and backpropagation.py.
checks.py has no equations. It only gives clear errors for wrong inputs.
"""

from .backpropagation import (
    descent_step,
    errors,
    gradients,
    hidden_errors,
    sigmoid_slope,
)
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
    "hidden_errors",
    "errors",
    "gradients",
    "descent_step",
]
