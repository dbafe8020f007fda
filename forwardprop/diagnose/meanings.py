"""Work out what each parameter of a function could hold."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations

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
    "layers": ".*layers|.*sizes|.*dims|architecture|structure|topology",
    "h": "h|hx|a3|h_?theta|hyp(othesis)?|y_?hat",  # the network's outputs
    "theta1": f"{THETA}(1|one)",
    "theta2": f"{THETA}(2|two)",
    "weights": r"\*.*|.*(theta|weight|param).*|w|t",
    "X": f"{BEFORE}x+s?{AFTER}|(input|feature|image|sample|example)s?",
    "y": f"{BEFORE}y+[sk]?{AFTER}|labels?|targets?",
}
# A parameter with another name may hold any of these that are still missing.
GUESSES = ["X", "theta1", "theta2", "weights", "y", "lam", "layers", "flag"]
SIZES = ["n", "s", "K"]  # these are guessed only in this order
MAX_GUESSES = 4


@cache
def meaning_of(name: str) -> str | None:
    for meaning, pattern in MEANINGS.items():
        if re.fullmatch(pattern, name.lower()):
            return meaning
    return None


def assignments(
    required: list[str], optional: list[str]
) -> Iterator[dict[str, str]]:
    """Each way to give the parameters a meaning.

    A parameter with a default value keeps it, unless its name is known.
    """
    known: dict[str, str] = {}
    for name in required + optional:
        if (meaning := meaning_of(name)) and meaning not in known.values():
            known[name] = meaning
    if "theta1" in known.values() and "theta2" not in known.values():
        known = {
            k: v for k, v in known.items() if v not in ("theta1", "weights")
        }
    unknown = [name for name in required if name not in known]
    if len(unknown) > MAX_GUESSES:
        return
    free = [m for m in GUESSES + SIZES if m not in known.values()]
    for guess in permutations(free, len(unknown)):
        held = {*known.values(), *guess}
        weights = held & {"theta1", "theta2", "weights"}
        whole = weights in (set(), {"weights"}, {"theta1", "theta2"})
        sizes = [m for m in guess if m in SIZES]
        if whole and sizes == sorted(sizes, key=SIZES.index):
            yield known | dict(zip(unknown, guess))
