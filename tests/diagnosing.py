"""What the tests of diagnose share. The programs are model-written and
model-labelled."""

import gc
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import HERE

from forwardprop.diagnose import report
from forwardprop.diagnose.project import collect
from forwardprop.diagnose.watcher import Watcher
from forwardprop.running.imports import PLOTTING

PROGRAMS = HERE / "programs"


def program(name):
    Path("points.csv").write_bytes((PROGRAMS / "points.csv").read_bytes())
    return (PROGRAMS / f"{name}.txt").read_text("utf-8")


def changed(code, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert old in code, old
        code = code.replace(old, new)
    return code


class Diagnosed:
    """It runs in this process, with no guard, so the code must be harmless."""

    def __init__(self, code):
        Path("own.py").write_text(code, "utf-8")
        project = collect(Path("own.py"))
        with own_surroundings():
            watcher = Watcher(project.sources, project.imports)
            evidence = watcher.diagnose("own.py")
        self.verdict = report.verdict(evidence)
        self.entries = {e["name"]: e for e in report.entries(evidence)}
        self.findings = [
            f for entry in self.entries.values() for f in entry["findings"]
        ]
        self.mistakes = [finding["mistake"] for finding in self.findings]
        lines = code.split("\n")
        self.lines = [n for f in self.findings for n in f["lines"]]
        self.blamed = "\n".join(lines[n - 1] for n in self.lines)
        messages = (entry["message"] for entry in self.entries.values())
        self.text = " ".join(" ".join(messages).split())


@contextmanager
def own_surroundings():
    """A watched program gets its own arguments, and no plotting libraries."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", ["pytest"])
        for name in PLOTTING:
            patch.setitem(sys.modules, name, None)
        gc.freeze()  # or each run searches all of pytest's objects for garbage
        yield
        gc.unfreeze()


SMALL = """import numpy as np
X = np.random.randn(12, 3)
y = 1.0 * (X[:, :1] * X[:, 1:2] > 0)
W, b = np.random.randn(3, 5), np.zeros(5)
V, c = np.random.randn(5, 1), np.zeros(1)
def forward(X):
    z = X @ W + b
    a = np.tanh(z)
    return a, 1 / (1 + np.exp(-(a @ V + c)))
def slope(a):
    return 1 - a**2
old = [0, 0, 0, 0]
for turn in range(500):
    a, h = forward(X)
    miss = h - y
    d = miss * h * (1 - h)
    back = d @ V.T
    e = back * slope(a)
    found = [X.T @ e, e.sum(axis=0), a.T @ d, d.sum(axis=0)]
    for n, p in enumerate([W, b, V, c]):
        g = found[n]
        p -= 0.1 * g
"""


IN_A_TABLE = """import math
import numpy as np
x, rate = np.array([0.3, -0.8, 0.5]), 0.1
W, units, sums = np.random.randn(3, 3, 3), np.zeros((4, 3)), np.zeros((4, 3))
units[0] = x
for l in range(3):
    for j in range(3):
        sums[l][j] = np.dot(units[l], W[l][j])
        units[l + 1][j] = math.tanh(sums[l][j])
"""


READER = """import numpy as np
import matplotlib.pyplot as plt
from scipy.io import loadmat
digits, trained = loadmat("my_digits.mat"), loadmat("my_weights.mat")
X, y = digits["X"], digits["y"]
first, second = trained["Theta1"], trained["Theta2"]
plt.imshow(X[4999].reshape(20, 20))
class Reader:
    def squash(self, v):
        return 1 / (1 + np.exp(-v))
    def read(self, X, theta1, theta2):
        z2 = np.insert(X, 0, 1, axis=1) @ theta1.T
        z3 = np.insert(self.squash(z2), 0, 1, axis=1) @ theta2.T
        h = self.squash(z3)
        return z2, z3, h
reader = Reader()
z2, z3, h = reader.read(X, first, second)
guesses = np.argmax(h, axis=1) + 1
print("accuracy", np.mean(guesses == y.ravel()))
"""


COST = """import numpy as np
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def ones(A):
    return np.c_[np.ones(len(A)), A]
def predict(Theta1, Theta2, X):
    h = sigmoid(ones(sigmoid(ones(X) @ Theta1.T)) @ Theta2.T)
    return h.argmax(axis=1) + 1
def cost(nn_params, n_inputs, hidden_size, classes, X, y, lam):
    cut, m = hidden_size * (n_inputs + 1), len(X)
    T1 = nn_params[:cut].reshape((hidden_size, n_inputs + 1), order="C")
    T2 = nn_params[cut:].reshape((classes, hidden_size + 1), order="C")
    Y = np.eye(classes)[y - 1]
    a1 = ones(X)
    a2 = ones(sigmoid(a1 @ T1.T))
    h = sigmoid(a2 @ T2.T)
    J = -np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h)) / m
    J += lam / (2 * m) * (np.sum(T1[:, 1:] ** 2) + np.sum(T2[:, 1:] ** 2))
    d3 = h - Y
    d2 = (d3 @ T2 * a2 * (1 - a2))[:, 1:]
    G1, G2 = d2.T @ a1 / m, d3.T @ a2 / m
    G1[:, 1:] += lam / m * T1[:, 1:]
    G2[:, 1:] += lam / m * T2[:, 1:]
    return J, np.r_[G1.ravel("C"), G2.ravel("C")]
"""


LAYERS_ALONE = """import numpy as np
first = np.random.randn(5, 4) @ np.random.randn(4, 3) + np.arange(3) * -1.0
print(first @ np.random.randn(3, 2) + np.ones(2))
"""


THRESHOLDS = """import numpy as np
W, V = np.random.randn(4, 3), np.random.randn(3, 1)
S, T = np.random.randn(3), np.random.randn(1)
X, Y = np.random.randn(30, 4), np.random.randn(30, 1)
for epoch in range(999):
    for x, y in zip(X, Y):
        z = x @ W - S
        a = 1 / (1 + np.exp(-1 * z))
        out = a @ V
        out = out - T
        miss = out - y
        d = (V @ miss) * a * (1 - a)
        rate = 0.1
        V, T = V - np.outer(a, rate * miss), T + rate * miss
        W, S = W - 0.1 * np.outer(x, d), S + 0.1 * d
"""


TOTALS = """import numpy as np
X, Y = np.random.randn(9, 3), np.random.randn(9, 4)
W, V = np.random.randn(3, 4), np.random.randn(4, 4)
b, c, total = np.zeros(4), np.zeros(4), np.zeros((4, 4))
def reset():
    total[:] = 0
def gradients(a, miss):
    d = miss @ V.T * (1 - a**2)
    return X.T @ d, d.sum(axis=0), a.T @ miss, miss.sum(axis=0)
for step in range(999):
    a = np.tanh(X @ W + b)
    miss = a @ V + c - Y
    dW, db, dV, dc = gradients(a, miss)
    reset()
    total += dV
    W, V = W - 0.01 * dW, V - 0.01 * total
    b, c = b - 0.01 * db, c - 0.01 * dc
"""
