"""Everything around the two engines. docs/maintaining.md has the map."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENGINES = ["scalar", "vectorized"]


class InputError(Exception):
    """Bad input. The message names the cause and the way out."""
