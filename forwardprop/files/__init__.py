"""Read users' data and weights. docs/files.md gives the formats and rules.

Read: `formats` turns a file into arrays or a table.
Select: `weights` takes the Thetas, and `examples` and `columns` take X and y.
Validate: `labels` and `loading` check that they fit one another.
"""

from .loading import from_options, load
from .problem import Problem

__all__ = ["Problem", "from_options", "load"]
