"""The names of the exercises. questions.py has what each one is asked."""

from .. import ENGINES

ORDER = {
    "forward": [
        "sigmoid",
        "weighted_input",
        "hypothesis",
        "predict",
        "accuracy",
    ],
    "learning": [
        "target",
        "loss",
        "penalty",
        "cost",
        "hidden_errors",
        "gradients",
    ],
}
# Smaller steps, and what each leads to. Only a rubric can give them points.
STEPS = {
    "target": ("cost", "gradients"),
    "loss": ("cost",),
    "penalty": ("cost",),
    "hidden_errors": ("gradients",),
}
PARTS = {part: [f for f in ORDER[part] if f not in STEPS] for part in ORDER}
FUNCTIONS = [function for part in PARTS.values() for function in part]


def exercises(part: str = "all", steps: bool = False) -> list[str]:
    """Names like scalar.sigmoid, in the order to do them."""
    parts = ORDER if steps else PARTS
    chosen = parts.values() if part == "all" else [parts[part]]
    return [f"{e}.{f}" for each in chosen for e in ENGINES for f in each]
