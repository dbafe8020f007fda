"""The names of the exercises. cases.py has what each one is asked."""

import scalar

from .. import ENGINES

FORWARD = ["sigmoid", "weighted_input", "hypothesis", "predict", "accuracy"]
LEARNING = ["target", "loss", "penalty", "cost", "hidden_errors", "gradients"]
ORDER, IN_ORDER = {"forward": FORWARD, "learning": LEARNING}, FORWARD + LEARNING
# Smaller steps, and what each leads to. Only a rubric can give them points.
STEPS = {
    "target": ("cost", "gradients"),
    "loss": ("cost",),
    "penalty": ("cost",),
    "hidden_errors": ("gradients",),
}
PARTS = {part: [f for f in ORDER[part] if f not in STEPS] for part in ORDER}
FUNCTIONS = [function for function in IN_ORDER if function not in STEPS]


def exercises(part: str = "all", steps: bool = False) -> list[str]:
    """Names like scalar.sigmoid, in the order to do them."""
    parts = ORDER if steps else PARTS
    chosen = parts.values() if part == "all" else [parts[part]]
    return [f"{e}.{f}" for each in chosen for e in ENGINES for f in each]


def parameters(function: str) -> tuple[str, ...]:
    """An exercise has the same parameters as the engines' function."""
    code = getattr(scalar, function).__code__
    return tuple(code.co_varnames[: code.co_argcount])
