"""Read users' data and weights. docs/files.md lists the formats and rules.

problem = load(data="ex3data1.mat", weights="ex3weights.mat")
vectorized.predict(problem.thetas, problem.X)
"""

from .problem import Problem, load, load_examples

__all__ = ["Problem", "load", "load_examples"]
