"""The mistakes that people make. Each is a wrong rule for one stage.

A wrong rule takes the same values as the right one in method.py. It applies
to one layer at a time, and is tried together with the mistakes of other
stages. Where two give the same numbers, the first is named.
"""

from ...grading import method
from . import backward, cost, forward

WRONG = {
    method.SUM: forward.SUM,
    method.SIGMOID: forward.SIGMOID,
    method.OUTPUTS: forward.OUTPUTS,
    method.WINNER: forward.WINNER,
    method.SHARE: forward.SHARE,
    method.TARGET: cost.TARGET,
    method.LOSS: cost.LOSS,
    method.MEAN_LOSS: cost.MEAN_LOSS,
    method.PENALTY: cost.PENALTY,
    method.DECAY: cost.DECAY,
    method.ERROR: backward.ERROR,
    method.SEND_BACK: backward.SEND_BACK,
    method.SLOPE: backward.SLOPE,
    method.GRADIENT: backward.GRADIENT,
}
