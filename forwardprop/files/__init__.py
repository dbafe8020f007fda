"""Read users' data and weights. docs/files.md lists the formats and rules.

problem = load(data="ex3data1.mat", weights="ex3weights.mat")
vectorized.predict(problem.thetas, problem.X)
"""

from .loading import load
from .problem import Problem

__all__ = ["Problem", "load"]
