"""Arguments for the functions of the 2011 course, which often nothing calls."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from typing import Any

import numpy as np

from vectorized.forward_propagation import Array

EXAMPLES, SOME_EXAMPLES, FEW_EXAMPLES, K = 5000, 230, 30, 10
LAMBDA = 0.7
# Two seeds, to catch code that uses a global in place of its argument.
IN_FILES, IN_CALLS = 0, 1
SIZE = "(size|units|num|dim|nodes|count|shape|layers?)"
COUNT = "(n|num|no|number)_?(of_?)?"
NO_WEIGHTS = "(?!.*(theta|weight))"
THETA = r"\w*(the?t\w*|w|weights?|t|th)_?"
BEFORE, AFTER = "(.*_|my)?", "(_.*|train|data|mat|vec)?"
# What a parameter holds, by its name in lower case. The first match counts.
MEANINGS = {
    "lam": ".*(lam|lmb|lmd|lbd|λ).*|l|reg.*|learning_?rate",
    "m": f"m|{COUNT}(examples|samples)",
    "s": f"{NO_WEIGHTS}.*(hid.*{SIZE}|{COUNT}hid.*)|l2_?size",
    "n": f"{NO_WEIGHTS}.*(inp.*{SIZE}|{COUNT}(inp|feat).*)|l1_?size",
    "K": f"k|classes|{COUNT}(label|class|out).*|.*(label|class|out).*{SIZE}",
    "layers": ".*layers|.*sizes|.*dims|architecture|structure|topology|layout",
    "theta1": f"{THETA}(1|one)(_.*)?",
    "theta2": f"{THETA}(2|two)(_.*)?",
    "weights": ".*(theta|weight|param).*|w|t",
    "X": f"{BEFORE}x+s?{AFTER}|(input|feature|image|sample|example)s?",
    "y": f"{BEFORE}y+[sk]?{AFTER}|labels?|targets?",
}
GUESSES = "X", "theta1", "theta2", "weights", "y", "lam", "n", "s", "K"
MAX_GUESSES = 4
WEIGHTS = {"theta1", "theta2", "weights"}


@cache
def course_arrays(seed: int) -> dict[str, Array]:
    random = np.random.default_rng(seed)
    thetas = random.normal(0, 0.1, (25, 401)), random.normal(0, 0.4, (K, 26))
    for theta in thetas:
        theta[:, 0] = random.uniform(-1.5, 1.5, len(theta))
    X = random.uniform(-1, 1, (EXAMPLES, 400))
    y = (np.arange(EXAMPLES) % K + 1).astype(np.uint8)[:, None]
    return {"X": X, "y": y, "Theta1": thetas[0], "Theta2": thetas[1]}


def course_data(m: int, squeezed: bool) -> dict[str, Array]:
    arrays = dict(course_arrays(IN_FILES))
    arrays |= {name: arrays[name][:m] for name in ("X", "y")}
    return {
        n: (x.squeeze() if squeezed else x).copy() for n, x in arrays.items()
    }


def meaning_of(name: str) -> str | None:
    fits = (m for m in MEANINGS if re.fullmatch(MEANINGS[m], name.lower()))
    return next(fits, None)


def meanings(names: list[str], required: list[str]) -> Iterator[dict[str, str]]:
    """Each way to give the parameters a meaning."""
    known: dict[str, str] = {}
    for name in names:
        if (meaning := meaning_of(name)) and meaning not in known.values():
            known[name] = meaning
    unknown = [name for name in required if name not in known]
    free = [meaning for meaning in GUESSES if meaning not in known.values()]
    if len(unknown) > MAX_GUESSES:
        return
    for guess in permutations(free, len(unknown)):
        held = {*known.values(), *guess}
        weights = held & WEIGHTS
        is_whole = weights in (set(), {"weights"}, {"theta1", "theta2"})
        in_order = "".join(each for each in guess if each in "nsK") in "nsK"
        if is_whole and in_order and (weights or "X" in held):
            yield known | dict(zip(unknown, guess))


def arguments(
    meant: dict[str, str], m: int, matrices: bool
) -> Iterator[dict[str, Any]]:
    """The parameters' values, in each of the forms that people use."""
    X, y, *thetas = course_arrays(IN_CALLS).values()
    X, y = X[:m], y[:m].astype(int)
    ones, one_hot = np.c_[np.ones(m), X], np.eye(K)[y.ravel() - 1]
    forms: dict[str, list[Any]] = {
        "weights": [np.concatenate(thetas, axis=None), thetas],
        "X": [X, ones, X.T, ones.T, ones.ravel(), X[0], ones[0]],
        "y": [y.ravel(), y, y.ravel() - 1, y - 1, one_hot, one_hot.T],
        "theta1": [thetas[0]],
        "theta2": [thetas[1]],
        "layers": [[400, 25, K]],
        "n": [400, 401],  # some count the bias unit
    }
    forms |= {k: [v] for k, v in dict(lam=LAMBDA, m=m, s=25, K=K).items()}
    choices = product(*(enumerate(forms[each]) for each in meant.values()))
    # Those that are nearest to the course's own forms come first.
    in_order = sorted(choices, key=lambda choice: sum(n for n, _ in choice))
    for kind in (np.array, np.matrix)[: 1 + matrices]:
        for choice in in_order:
            yield dict(zip(meant, copied([form for _, form in choice], kind)))


def copied(value: Any, kind: Any) -> Any:
    if isinstance(value, list):
        return [copied(part, kind) for part in value]
    return kind(value) if isinstance(value, np.ndarray) else value


def fewer(value: Any) -> Any:
    """A global of the script, as it would be with only a few examples."""
    counts = EXAMPLES, SOME_EXAMPLES
    if isinstance(value, np.ndarray) and value.ndim and len(value) in counts:
        return value[:FEW_EXAMPLES]
    return FEW_EXAMPLES if type(value) is int and value in counts else value
