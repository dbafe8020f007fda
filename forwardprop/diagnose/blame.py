"""Name the mistake in a wrong training step, and find its lines.

The suspects are the events between the forward pass and the wrong result,
less those that also went into a right one.
"""

import numpy as np

from .curves import wrong_slopes
from .events import MOVES, Array, Event, causes, effects, is_multiple, values
from .evidence import Doubt, Fault
from .gradients import Method, errors
from .network import BESIDE_ONES, Pass
from .steps import Part, Step
from .training import Proof, Training

# Code that uses one of these may be doing something unusual on purpose.
UNUSUAL = "clip", "sign", "abs", "absolute", "sqrt", "round", "norm", "std"


def wrong_errors(
    step: Step, run: Pass, l: int, method: Method
) -> list[tuple[str, Array]]:
    """Each known mistake, with the error that it gives in layer l."""
    layer, (backs, deltas) = run.layers[l], errors(run, method)
    slopes = wrong_slopes(layer.z, layer.g, backs[l])
    found = [(name, backs[l] * slope * layer.g.kept) for name, slope in slopes]
    if layer is not run.layers[-1] and (new := step.update(Part(l + 1, False))):
        sent = (backs if method.plain else deltas)[l + 1]
        back = (sent @ new[0].T)[:, layer.units]
        found.append(("weights-changed-early", back * layer.g.slope(layer.z)))
    return found


def mistake_in(
    training: Training, part: Part, method: Method, gap: float
) -> str | None:
    """The known mistake that gives their steps with less than this gap."""
    wrong = {
        run: wrong_errors(step, run, part.layer, method)
        for step in training.steps
        for run in step.runs
    }
    if len(wrong) == 1 and wrong[training.run][0][1].size == 1:
        return None  # any slope fits one number
    for n, (name, _) in enumerate(wrong[training.run]):
        G = training.gradients(part, lambda _, run: wrong[run][n][1])  # noqa: B023
        if (proof := training.proof(part, G)) and proof.fit.gap < gap:
            return name
    return None


def holding(events: list[Event], wanted: Array) -> list[Event]:
    """The events that give a multiple of it, perhaps beside a bias unit."""
    found = [
        e for e, x in values(events, wanted.size) if is_multiple(x, wanted)
    ]
    if wanted.size == 1:
        sizes = np.abs(wanted) * [1, 2]
        found = [
            e for e, x in values(events, 1) if np.isclose(abs(x), sizes).any()
        ]
    m, units = wanted.shape
    for event, x in values(events, m * (units + 1)):
        for wide in x.reshape(m, -1), x.reshape(-1, m).T:
            if any(is_multiple(wide[:, part], wanted) for part in BESIDE_ONES):
                found.append(event)
    return found


def suspects_for(
    training: Training, part: Part, right: list[Proof]
) -> list[Event]:
    step = training.first
    work = step.work(step.results(part))
    cleared = {event for proof in right for event in proof.events}
    return [event for event in work if event not in cleared] or work


def wrong_gradient(
    training: Training,
    part: Part,
    method: Method,
    proofs: dict[Part, Proof | None],
    mistake: str | None,
) -> Exception:
    run, l = training.run, part.layer
    layer, is_output = run.layers[l], l + 1 == len(run.layers)
    work = suspects_for(training, part, [*filter(None, proofs.values())])
    changes = training.changes(part)
    backs, deltas = errors(run, method)
    if part.is_bias and layer.b.size > 1:
        totals = [e for e in work if e.name in ("sum", "mean")]
        totals = [e for e in totals if e.result.size == 1 < len(deltas[l])]
        if totals and totals[0].inputs[0].size == deltas[l].size:
            return Fault("gradient", l + 1, "bias-gradient-summed", totals[:1])
    if not work:
        name = "no-gradient" if changes is None else "unchanged"
        return Doubt(name, layer.first)

    # The error is done with once it has been multiplied by the layer's inputs.
    products = [
        event
        for event in work
        if event.result.size == layer.W.size and event.name in ("dot", "outer")
        if layer.W.size not in (layer.z.size, layer.z.size + len(layer.z))
        or any(is_multiple(x, layer.a) for x in event.inputs)
    ]
    update = set(effects(products, work))
    before = [event for event in work if event not in update]
    if not mistake and (
        odd := [e for e in before if is_unusual(e, training.first.runs[0])]
    ):
        return Doubt("gradient", odd[0])
    has_error = holding(before, deltas[l])
    done = set(causes(has_error, training.first.runs[0].start))
    rest = [event for event in before if event not in done]
    changed = [
        e for e, _ in values(rest, deltas[l].size) if e.name not in MOVES
    ]
    other = proofs.get(Part(l, not part.is_bias))
    is_sure = (
        other and not np.isnan(other.fit.rate) or has_error and not changed
    )
    if is_sure and not mistake:
        suspects = [event for event in work if event not in done] or work
        return Fault("gradient", l + 1, None, ranked(suspects) + has_error[-1:])

    right = holding(before, backs[l]) + holding(before, layer.g.slope(layer.z))
    done = set(causes(right, run.start))
    in_forward = {event.mark for event in run.right}
    before = [event for event in before if event.mark not in in_forward]
    if len(training.first.runs) > 1:  # each line does the same in every pass
        before = [e for e in before if e.time > run.start] or before
    suspects = ranked([e for e in before if e not in {*done, *products}])
    if mistake == "weights-changed-early":
        new = training.first.results(Part(l + 1, False))
        suspects = [event.maker for event in new] + suspects[:1]
    elif mistake in (None, "derivative-missing"):
        right = ranked(right[::-1], hands_on=True)
        suspects = right + suspects if mistake else suspects + right
        suspects += products
    suspects = suspects or work
    marks = [event.mark for event in suspects]
    # A function may be right, and be handed the wrong value.
    shared = set.intersection(*({*event.stack} for event in suspects))
    marks += [m for e in suspects for m in e.stack[-2:] if m not in shared]
    if mistake in ("derivative-of-z", "derivative-of-activation"):
        marks += suspects[0].stack[-2:]
    if layer.g.name == "linear":  # the slope may be right, and g left out
        marks += [event.mark for event in (*layer.path, layer.last)]
    step = "output-error" if is_output else "hidden-error"
    return Fault(step, l + 2, mistake, marks)


def ranked(events: list[Event], hands_on: bool = False) -> list[Event]:
    """Lines that compute come first. But for a step that is left out, a
    function that only `hands_on` a value is the likeliest place."""
    busy = {event.mark.function for event in events if event.name not in MOVES}

    def rank(event: Event) -> int:
        if hands_on and event.name == "keep":
            return 1 if event.mark.function in busy else -1
        return int(event.name in MOVES)

    return sorted(events, key=rank)


def is_unusual(event: Event, run: Pass) -> bool:
    """Or is it a product with other data, such as a weight for each class?"""
    start, last = run.start, run.layers[-1]
    return event.name in UNUSUAL or any(
        event.name == "mul" and x.size in (len(last.z), last.z.size)
        for x, sources in zip(event.inputs, event.sources)
        if np.ptp(x) and all(each.summed < start for each in sources)
        if not np.isin(x, (0, 1)).all() and not np.isin(x, last.W).all()
    )


def may_hold_sign(event: Event) -> bool:
    has_factor = event.name == "mul" and min(x.size for x in event.inputs) == 1
    return has_factor or event.name in ("add", "sub", "neg", "div", "abs")


def wrong_update(
    training: Training, part: Part, proofs: dict[Part, Proof], mistake: str
) -> Fault:
    """A sign or a term can be lost anywhere between the outputs and here."""
    right = [each for each in proofs.values() if each.fit.rate < 0]
    work = suspects_for(training, part, right)
    if mistake == "step-uphill":
        work = [event for event in work if may_hold_sign(event)] or work
    suspects = ranked(work[::-1])
    updates = {e.maker.mark for p in proofs for e in training.first.results(p)}
    if mistake == "step-uphill" and not right and len(updates) > 1:
        # One cause is likelier than one in each update.
        suspects = [e for e in work if e.name == "sub"][:1] + suspects
    layer = training.run.layers[part.layer]
    if part.is_bias and layer.last.name == "sub":
        suspects.insert(0, layer.last)
    return Fault("update", part.layer + 1, mistake, suspects)
