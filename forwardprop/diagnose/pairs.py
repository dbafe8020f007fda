"""Check that each example keeps its target when the examples are shuffled."""

from collections import Counter, defaultdict
from contextlib import suppress

from .events import causes
from .evidence import Doubt, Fault
from .network import Pass
from .outputs import find_outputs
from .shuffles import Shuffles
from .steps import Step

MOST_PASSES, MOST_EXAMPLES = 16, 64  # of one loop are compared

Pair = tuple[bytes, bytes]  # an example's inputs, and its target


def pairs_in(run: Pass, most: int) -> list[Pair]:
    """Another order of the examples changes the last digits of their mean."""
    assert run.targets is not None
    both = (x[:most].astype("f4") for x in (run.layers[0].a, run.targets))
    return [(a.tobytes(), t.tobytes()) for a, t in zip(*both)]


def first_pairs(runs: list[Pass]) -> dict[object, list[Pair]]:
    """The first examples that go through each place in the code."""
    found: dict[object, list[Pair]] = defaultdict(list)
    passes: Counter[object] = Counter()
    for run in runs:
        passes[run.stack] += 1
        room = MOST_EXAMPLES - len(found[run.stack])
        if room and passes[run.stack] <= MOST_PASSES:
            with suppress(Fault):  # the judge reports that
                if run.targets is None:
                    find_outputs(run)
            if run.targets is not None:
                found[run.stack] += pairs_in(run, room)
    return found


def is_mixed_up(old: list[Pair], new: list[Pair]) -> bool:
    """Are the same inputs, in another order, paired differently with the same
    targets? Equal inputs with different targets cannot make this true."""
    for n in range(2, min(len(old), len(new)) + 1):
        (old_a, old_t), (new_a, new_t) = zip(*old[:n]), zip(*new[:n])
        is_same = [*map(sorted, (old_a, old_t))] == [
            *map(sorted, (new_a, new_t))
        ]
        if is_same and old_a != new_a and sorted(old[:n]) != sorted(new[:n]):
            return True
    return False


def check_shuffled(
    before: dict[object, list[Pair]], runs: list[Pass], shuffles: Shuffles
) -> None:
    """`before` has the pairs of the first run, and `runs` are of the second."""
    for stack, pairs in first_pairs(runs).items():
        old = before.get(stack, [])
        run = next(each for each in runs if each.stack == stack)
        if is_mixed_up(old, pairs):
            raise Fault("target", None, "labels-left", suspects(run, shuffles))
        # Sorted labels that stay in place are all alike, and so show nothing.
        is_alike = len({target for _, target in pairs}) == 1
        if (
            is_alike
            and len(old) == len(pairs) == MOST_EXAMPLES
            and old != pairs
        ):
            raise Doubt("one-target", run.layers[0].first)


def suspects(run: Pass, shuffles: Shuffles) -> list[object]:
    """The shuffles, and what has picked the targets and the inputs since."""
    mixed = {s: t for s, t in shuffles.seen.items() if s in shuffles.to_mix}
    since, end = min(mixed.values()), run.layers[-1].last.time
    given = [p for e in run.after[:100] for p in e.parents if p.summed < 0]
    size = len(run.layers[0].a)
    labels = [e for e in given if size in e.result.shape or e.time > end]
    picks = [
        event
        for side in (labels, run.layers[0].inputs.sources)
        for event in causes(side, since)
        if event.name in ("pick", "keep")
    ]
    return [*picks, *(stack[-1] for stack in mixed)]


def check_classes(steps: list[Step]) -> None:
    """Does an example that comes again have the same class as before?"""
    classes: dict[bytes, bytes] = {}
    agreements = []
    for run in (run for step in steps for run in step.runs):
        if run.targets is None or (run.targets % 1).any():
            return
        pairs = pairs_in(run, 2000)
        # Data with equal rows may give them different classes.
        if len(dict(pairs)) < max(len(pairs), 4):
            return
        agreements += [classes[a] == t for a, t in pairs if a in classes]
        classes.update(pairs)
    if agreements.count(False) > max(1, len(agreements) / 5):
        raise Doubt("pairs", steps[0].runs[0].layers[0].first)
