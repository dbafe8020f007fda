"""What every command does alike at the terminal: errors, text, progress."""

import atexit
import gc
import os
import re
import signal
import sys
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

from . import GARBAGE, InputError
from .messages import say, say_first

WIDTH = 79
# Chinese has no spaces. Its lines may break after any character, but a mark
# such as a comma or a bracket stays with the character that it belongs to.
WORD = re.compile(
    r"\s*[（《“]*(?:[^\s“\u2e80-\uffef]+|\S)[，。、；：？！）》”]*"
)


def run(command: Callable[[], int]) -> int:
    """Run a command, turning what users can cause into an exit status."""
    gc.set_threshold(GARBAGE)
    atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    for name in "SIGTERM", "SIGHUP", "SIGBREAK":  # a kill, or a closed terminal
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        status = command()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("\n" + say("console.stopped"), file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader of a pipe has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        message = str(error)
    except OSError as error:  # we have our own words for the usual causes
        keys = f"console.{type(error).__name__}", "console.OSError"
        file = error.filename or say("console.a-file")
        message = say_first(*keys, file=file, reason=error.strerror)
    print(printable(say("console.error", message=message)), file=sys.stderr)
    return 2


def width(text: str) -> int:
    """How many columns it takes on a screen. A Chinese character takes two."""
    shown = [c for c in text if unicodedata.category(c) != "Mn"]  # not accents
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown)


def wrap(text: str, indent: str = "", columns: int = WIDTH) -> str:
    """A paragraph that fits the screen, with paths and flags left whole."""
    lines: list[str] = []
    text = re.sub("(?<=[。？！]) ", "", text)  # no space between sentences
    for word in WORD.findall(re.sub("[\t\n]", " ", printable(text))):
        if lines and width(lines[-1] + word) <= columns:
            lines[-1] += word
        else:
            lines.append(indent + word.lstrip())
    return "\n".join(lines)


def table(rows: Sequence[Sequence[str]], numbers: bool = False) -> str:
    """Rows of equal length, in columns.

    A table of `numbers` has its first row underlined, and all its columns but
    the first are lined up on the right.
    """
    sizes = [max(map(width, column)) for column in zip(*rows)]
    if numbers:
        rows = [rows[0], ["-" * size for size in sizes], *rows[1:]]
    lines = []
    for row in rows:
        cells: list[str] = []
        for cell, size in zip(row, sizes):
            space = " " * (size - width(cell))
            cells.append(space + cell if numbers and cells else cell + space)
        lines.append(printable("  ".join(cells)).rstrip())
    return "\n".join(lines)


def printable(text: str) -> str:
    """Users' text, minus the control codes that a terminal would obey."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def ascii_formula(formula: str) -> str:
    """A docstring's formula, spelled so that any console can show it."""
    names = {"Θ": "Theta", "Σ": "sum", "δ": "delta", "λ": "lam", "∂": "d"}
    signs = {"ᵀ": ".T", "−": "-", "′": "'", "≥": ">=", "⊙": "*", "²": "^2"}
    formula = re.sub("[ᵢⱼₖₗ₀]+", r"_\g<0>", formula.replace("⁻ᶻ", "^(-z)"))
    formula = formula.translate(str.maketrans({**names, **signs}))
    return "".join(  # Chinese commas and brackets keep their full width
        c if width(c) == 2 else unicodedata.normalize("NFKC", c)
        for c in formula
    )


def progress(total: int, what: str, unit: str) -> Any:
    """A bar on standard error, with the time left. Quick jobs show none."""
    from tqdm import tqdm

    return tqdm(
        total=total,
        desc=what,
        unit=unit,
        bar_format="{l_bar}{bar}| " + say("console.progress"),
        ascii=True,
        ncols=WIDTH,
        leave=False,
        delay=0.5,
        mininterval=0.2 if sys.stderr.isatty() else 2,
    )
