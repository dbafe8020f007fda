"""Read users' data and weights. docs/files.md gives the formats and rules.

`loading` runs the steps. `formats` reads a file. `weights` and `examples` take
the Thetas, X and y from it, with `columns` for a table. `classes` matches the
labels to the output units. Any step may raise a question from `questions`.
"""

from .loading import from_options, load
from .problem import Problem

__all__ = ["Problem", "from_options", "load"]
