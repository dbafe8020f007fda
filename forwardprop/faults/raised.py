"""Work out which stage a line was doing when it raised an error."""

import numpy as np

from ..grading import method
from ..grading.method import Stage, Values
from ..running.outcome import Call
from ..running.tracing import MAX_LENGTH
from .evidence import among, pool_of


def attempted(call: Call, to_do: list[Stage], made: Values) -> Stage | None:
    """The first stage that could start from the variables on that line.

    `made` has the inputs, and the values that the code is known to have made.
    """
    pool = pool_of([], *call.variables)

    def on_line(name: str) -> bool:
        value = np.asarray(made.get(name, 0))
        if name == "y":
            return value.ravel()[:MAX_LENGTH].tolist() in call.variables
        if value.ndim < 2 or (value % 1 == 0).all():
            return False
        corner = value[:MAX_LENGTH, :MAX_LENGTH]
        return bool(among(corner, pool).all(axis=0).any())

    has_weights = any(
        on_line(f"theta{l + 1}") for l in range(len(made.get("thetas", [])))
    )
    has_lambda = bool(made.get("lam")) and [made["lam"]] in call.variables
    # The targets are tried last.
    for stage in sorted(to_do, key=lambda s: s.rule is method.TARGET):
        if stage.rule is method.SUM:
            fits = all(map(on_line, stage.uses[:2]))
        elif stage.rule is method.SEND_BACK:
            fits = on_line(stage.uses[1]) and has_weights and not has_lambda
        elif stage.rule is method.GRADIENT:
            fits = on_line(stage.uses[0])
        elif stage.rule in (method.WINNER, method.LOSS, method.ERROR):
            # With weights beside h, the line may want a layer too many.
            fits = on_line(stage.uses[0]) and not has_weights
        else:
            fits = on_line(stage.uses[0])
        if fits:
            return stage
    return None
