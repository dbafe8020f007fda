"""Read users' data and weights. docs/files.md gives the formats and rules.

read      formats, matlab, octave, table: a file becomes arrays or a table
select    weights, examples, columns: which parts are the Thetas, X and y
validate  labels, loading: do they fit together?
"""

from .loading import from_options, load
from .problem import Problem

__all__ = ["Problem", "from_options", "load"]
