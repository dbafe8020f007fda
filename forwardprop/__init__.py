"""Everything around the two engines. docs/maintaining.md has the map."""

import os
import sys

# `python -m` and notebooks look for modules in the current folder first. There,
# a learner's vectorized.py or numpy.py would take the place of the real one.
if not os.path.isdir("forwardprop"):  # in the kit's own folder, that is right
    sys.path.sort(key=lambda place: os.path.abspath(place) == os.getcwd())

from pathlib import Path

__version__ = "0.3.0"

ROOT = Path(__file__).resolve().parent.parent
ENGINES = ["scalar", "vectorized"]
# Python searches for garbage after this many new objects. Its own, much smaller
# number slows the import of numpy, and makes a check pause.
GARBAGE = 100_000


class InputError(Exception):
    """Bad input. The message names the cause and the way out."""
