"""Read users' data and weights. docs/files.md gives the formats and rules.

The work has three steps, and no step goes back to an earlier one:

read      formats: a file becomes variables, an array or a table
select    weights, examples: which parts are the Thetas, X and y
validate  loading, labels: do they fit together?
"""

from .loading import from_options, load
from .problem import Problem

__all__ = ["Problem", "from_options", "load"]
