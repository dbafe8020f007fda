"""Check that each example keeps its target when the examples are shuffled."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from .events import causes
from .evidence import Doubt, Fault
from .network import Pass
from .outputs import find_outputs
from .shuffles import MOVED, Mixing, Shuffles, is_in_loop
from .steps import Step

ENOUGH = 16  # passes to compare, and examples that seldom all have one class
LEAST_BATCH = 4  # examples that come one at a time are mixed in such groups

Pair = tuple[bytes, bytes]  # an example's inputs, and its target
Pairs = list[Pair]


def mixing_for(runs: list[Pass], shuffles: Shuffles) -> Mixing:
    """The last shuffles before the first step. Mixing an earlier one too would
    give a batch other examples."""
    second = next((r for r in runs if not r.has_weights_of(runs[0])), None)
    if not second:
        return {}
    early = [s for s, time in shuffles.seen.items() if time < second.start]
    size = max(len(second.layers[0].a), LEAST_BATCH)
    return dict.fromkeys([*filter(is_in_loop, early)] or early, size)


def pairs_in(run: Pass) -> Pairs:
    """The numbers are rounded, because scaling the examples in another order
    changes their last digits."""
    if run.targets is None:
        return []
    both = (x[:MOVED].astype("f4") for x in (run.layers[0].a, run.targets))
    return [(a.tobytes(), t.tobytes()) for a, t in zip(*both)]


def first_pairs(runs: list[Pass]) -> dict[object, Pairs]:
    """The first examples that go through each place in the code."""
    found: dict[object, list[Pairs]] = defaultdict(list)
    for run in runs:
        own = found[run.stack]
        if len(own) < ENOUGH and sum(map(len, own)) < MOVED:
            with suppress(Fault):  # the judge reports that
                if run.targets is None:
                    find_outputs(run)
            own.append(pairs_in(run))
    return {stack: sum(own, []) for stack, own in found.items()}


def targets_of(pairs: Iterable[Pair]) -> dict[bytes, set[bytes]]:
    """Equal inputs may come with different targets."""
    found = defaultdict(set)
    for inputs, target in pairs:
        found[inputs].add(target)
    return found


def check_shuffled(
    before: Pairs, runs: list[Pass], run: Pass, shuffles: Shuffles
) -> None:
    """`run` is the first trained pass of the second run. `before` has the
    pairs that went through the same place in the first run."""
    now = first_pairs([each for each in runs if each.stack == run.stack])
    both = list(zip(before, now[run.stack]))
    if all(first[0] == second[0] for first, second in both):
        return  # the inputs have not moved
    size = max(len(run.layers[0].a), LEAST_BATCH)
    changed, proved = [], 0
    for start in range(0, len(both), size):  # a later batch has a new shuffle
        batches = [*zip(*both[start : start + size])]
        old, new = map(targets_of, batches)
        found = [old[a].isdisjoint(new[a]) for a in old.keys() & new.keys()]
        changed += found
        # In another batch, equal inputs could be another example's.
        old_inputs, new_inputs = (sorted(a for a, _ in x) for x in batches)
        proved += sum(found) if old_inputs == new_inputs else 0
    targets = {target for pairs in both for _, target in pairs}
    targets_stay = all(first[1] == second[1] for first, second in both)
    # Among a few examples that repeat, equal inputs can meet by chance.
    may_be_luck = size == LEAST_BATCH and len(dict(before)) < len(before)
    if proved > 2 and targets_stay and not may_be_luck:
        raise Fault("target", None, "labels-left", suspects(run, shuffles))
    # Noise may be put on the labels later, but it does not change so many.
    if sum(changed) > max(2, len(changed) / 3) and run.has_classes:
        raise Doubt("pairs", run.layers[0].first)
    if len(targets) == 1 and len(both) >= ENOUGH:  # as sorted labels would be
        raise Doubt("one-target", run.layers[0].first)


def suspects(run: Pass, shuffles: Shuffles) -> list[object]:
    """The shuffles, and what has picked the targets and the inputs since."""
    mixed = {s: t for s, t in shuffles.seen.items() if s in shuffles.to_mix}
    since, end = min(mixed.values(), default=0), run.layers[-1].last.time
    given = [p for e in run.after[:100] for p in e.parents if p.summed < 0]
    size = len(run.layers[0].a)
    labels = [e for e in given if size in e.result.shape or e.time > end]
    picks = [
        event
        for side in (labels, run.layers[0].inputs.sources)
        for event in causes(side, since)
        if event.name in ("pick", "keep")
    ]
    return [*picks, *(stack[-1] for stack in shuffles.to_mix)]


def check_classes(steps: list[Step]) -> None:
    """Does an example that comes again have the same class as before?"""
    classes: dict[bytes, bytes] = {}
    agreements = []
    for run in (run for step in steps for run in step.runs):
        pairs = pairs_in(run)
        # Data with equal rows may give them different classes.
        if not run.has_classes or len(dict(pairs)) < max(len(pairs), 4):
            return
        agreements += [classes[a] == t for a, t in pairs if a in classes]
        classes.update(pairs)
    if agreements.count(False) > max(1, len(agreements) / 5):
        raise Doubt("pairs", steps[0].runs[0].layers[0].first)
