"""Read users' data and weights. docs/files.md gives the formats and rules.

`formats` and `table` read a file. `columns` and `loading` select the Thetas, X
and y. `labels` and `loading` check that they fit together.
"""

from .loading import from_options, load
from .problem import Problem

__all__ = ["Problem", "from_options", "load"]
