"""Check the mean of the squared gradients, as Adam and RMSprop keep it."""

import numpy as np

from vectorized.forward_propagation import Array

from .events import Event, effects
from .evidence import Fault
from .gradients import EXACT, solved
from .steps import Part, Step
from .training import Training

BETAS = 0.8, 0.9, 0.95, 0.98, 0.99, 0.999
ROOTS = "sqrt", "pow"
ENOUGH = 6  # entries, so that three factors do not fit them by luck


def check_adam(training: Training, part: Part) -> None:
    size = part.of(training.run).size
    works = [update_in(step, part) for step in training.steps[:2]]
    squares = [[e for e in work if is_square(e, size)] for work in works]
    if len(works) < 2 or not all(squares) or size < ENOUGH:
        return
    later = [effects(own, work) for own, work in zip(squares, works)]
    s1, s2 = (own[0].result for own in squares)
    for event in later[0]:
        if event.name == "div" and shares(event.inputs[-1], s1) is not None:
            lines = later[0][::-1]
            raise Fault("update", part.layer + 1, "root-missing", lines)
    roots = [[e for e in own if e.name in ROOTS] for own in later]
    if all(roots) and has_two_betas(s1, s2, *(r[0].inputs[0] for r in roots)):
        lines = [event for event in later[0] if event.time < roots[0][0].time]
        raise Fault("update", part.layer + 1, "betas-mixed", lines[::-1])


def update_in(step: Step, part: Part) -> list[Event]:
    """The work that follows the step's last product, which is the gradient."""
    work = step.work(step.results(part))
    products = [event for event in work if event.name in ("dot", "outer")]
    return effects(products[-1:], work)


def is_square(event: Event, size: int) -> bool:
    is_sized = event.name in ("pow", "mul") and event.result.size == size
    return is_sized and np.allclose(event.result, event.inputs[0] ** 2, atol=0)


def shares(value: Array, *squares: Array) -> Array | None:
    """How much of each square is in the value, if it holds only those and ε."""
    if value.size != squares[0].size or not np.ptp(value):
        return None
    first, *others = squares
    factors, rest = solved(value, first, [*others, np.ones_like(first)])
    return factors[:-1] if rest < EXACT**2 * np.linalg.norm(value) else None


def has_two_betas(s1: Array, s2: Array, v1: Array, v2: Array) -> bool:
    """v is what goes under the root, in the steps whose squares are s.

    Adam first multiplies by 1 - β and then divides by it, so the two cancel.
    """
    first, second = shares(v1, s1), shares(v2, s1, s2)
    if first is None or second is None:
        return False
    own = 1 - second[0] / second[1]
    others = [1 - beta for beta in BETAS if not np.isclose(1 - beta, own)]
    slips = [x for other in others for x in (own / other, other / own)]
    is_rmsprop = np.isclose(first[0], own, 1e-5)  # it does not divide
    return not is_rmsprop and bool(np.isclose(first[0], slips, 1e-5).any())
