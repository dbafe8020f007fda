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
    squares, roots = [], []  # of the first two steps
    for step in training.steps[:2] if size >= ENOUGH else []:
        work = update_in(step, part)
        if not (own := [event for event in work if is_square(event, size)]):
            return
        squares.append(own[0].result)
        later = effects(own, work)
        roots += [event for event in later if event.name in ROOTS][:1]
        # Adadelta divides first, and takes the root of the result.
        divisions = [] if roots else [e for e in later if e.name == "div"]
        if any(shares(e.inputs[-1], *squares) is not None for e in divisions):
            raise Fault("update", part.layer + 1, "root-missing", later[::-1])
        if roots[1:] and has_two_betas(*squares, *(e.inputs[0] for e in roots)):
            lines = [event for event in later if event.time < roots[1].time]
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
