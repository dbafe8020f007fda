"""Check the mean of the squared gradients, as Adam and RMSprop keep it."""

import numpy as np

from vectorized.forward_propagation import Array

from .events import Event, effects
from .evidence import Fault
from .gradients import EXACT, solved
from .steps import Part, Step
from .training import Training

ROOTS = "sqrt", "pow"
ENOUGH = 6  # entries, so that three factors do not fit them by luck


def check_adam(training: Training, part: Part) -> None:
    size = part.of(training.run).size
    works = [update_in(step, part) for step in training.steps[:2]]
    squares = [[e for e in work if is_square(e, size)] for work in works]
    if len(works) < 2 or not all(squares) or size < ENOUGH:
        return
    later = [effects(own, work) for own, work in zip(squares, works)]
    roots = [[event for event in own if event.name in ROOTS] for own in later]
    if not roots[0] and any(event.name == "div" for event in later[0]):
        raise Fault("update", part.layer + 1, "root-missing", later[0][::-1])
    if all(roots) and roots[0][0].result.size == size:
        s1, s2 = (own[0].result for own in squares)
        v1, v2 = (own[0].inputs[0] for own in roots)
        if has_two_betas(s1, s2, v1, v2):
            lines = [e for e in later[0] if e.time < roots[0][0].time]
            raise Fault("update", part.layer + 1, "betas-mixed", lines[::-1])


def update_in(step: Step, part: Part) -> list[Event]:
    """The work that follows the step's last product, which is the gradient."""
    work = step.work(step.results(part))
    products = [event for event in work if event.name in ("dot", "outer")]
    return effects(products[-1:], work)


def is_square(event: Event, size: int) -> bool:
    is_sized = event.name in ("pow", "mul") and event.result.size == size
    return is_sized and np.allclose(event.result, event.inputs[0] ** 2, atol=0)


def has_two_betas(s1: Array, s2: Array, v1: Array, v2: Array) -> bool:
    """v is what goes under the root, in the steps whose squares are s."""
    ones = np.ones_like(s1)  # for an ε, or a start that is not 0
    (share, _), rest = solved(v1, s1, [ones])
    (old, new, _), more = solved(v2, s1, [s2, ones])
    beta = old / new
    if (
        not rest + more < EXACT**2 * np.linalg.norm(v2)
        or not 0 < beta < 0.99999
    ):
        return False
    # The first square counts 1 - β. Adam divides that by 1 - β^t.
    usual = [1 - beta, *((1 - beta) / (1 - beta**t) for t in (1, 2, 3))]
    return not np.isclose(share, usual, 0.02).any()
