"""forwardprop diagnose, on model-written and model-labelled programs."""

import gc
import json
import socket
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import HERE
from downloads import notebook, saved

from forwardprop import ROOT
from forwardprop.diagnose import report
from forwardprop.diagnose.command import diagnose
from forwardprop.diagnose.project import collect
from forwardprop.diagnose.watcher import Watcher
from forwardprop.running.imports import PLOTTING

PROGRAMS = HERE / "programs"
CASES = json.loads((PROGRAMS / "expected.json").read_text("utf-8"))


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
        evidence = Watcher(project.sources, project.imports).diagnose("own.py")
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


@pytest.fixture(autouse=True)
def undo_surroundings(monkeypatch):
    """A watched program gets its own arguments, and no plotting libraries."""
    monkeypatch.setattr("sys.argv", ["pytest"])
    for name in PLOTTING:
        monkeypatch.setitem(sys.modules, name, None)
    gc.freeze()  # or each run searches all of pytest's objects for garbage
    yield
    gc.unfreeze()


NAMED = {
    "ReLU's slope is left out": "derivative-missing",
    "one number serves as every bias's gradient": "bias-gradient-summed",
    "the step goes uphill": "step-uphill",
    "all weights start at 0, so the hidden units never learn": "same-start",
    "the slope takes z, and is given a": "derivative-of-activation",
    "the slope takes an output, and is given z": "derivative-of-z",
    "softmax divides by the sum over all examples": "softmax-axis",
    "the weights change before the error goes back through them": (
        "weights-changed-early"
    ),
}


@pytest.mark.parametrize("case", CASES, ids=[c["note"] for c in CASES])
def test_programs_of_every_kind(case):
    code = program(case["file"])
    found = Diagnosed(changed(code, case.get("old", ""), case.get("new", "")))
    assert found.verdict == case["verdict"]
    if "lines" in case:
        assert set(found.lines) & set(case["lines"]) and len(found.lines) <= 6
    if case["note"] in NAMED:
        assert found.mistakes == [NAMED[case["note"]]]
    assert ("Remark" in found.text) == ("remark" in case["note"])
    assert ("train.csv" in found.text) == ("absent" in case["note"])


IN_A_LOOP = [
    "A2 - np.eye(3)[labels].T",
    "A2.copy()\n    for i in range(m): dZ2[labels[i], i] -= 1",
]
# (the program, its edits, the verdict)
VARIANTS = {
    "momentum": (
        "columns.py",
        ["for step", "v = dict.fromkeys(net, 0)\nfor step"]
        + ["        net[name] = net[name] - 0.3 * found[name]"]
        + [
            "        v[name] = .9 * v[name] - found[name]; net[name] += v[name]"
        ],
        "right",
    ),
    "dropout": (
        "flat.py",
        ["out = g(middle.", "kept = np.random.rand(4, 5) < .7; out = g(($)."]
        + ["+= middle.T", "+= ($).T", "$", "middle * kept"]
        + ["g_slope(middle)", "g_slope(middle) * kept"],
        "right",
    ),
    "np-matrix": (
        "layers.py",
        ["(n_in, n_out))", "(n_in, n_out)).view(np.matrix)"]
        + ["blame * (1 - self.y**2)", "np.multiply(blame, 1 - self.y.A**2)"]
        + ["np.zeros(n_out)", "np.zeros((1, n_out))"]
        + ["np.mean((value - T) ** 2)", "value"],
        "right",
    ),
    "a-loop-stops-short": (
        "lists.py",
        ["3):\n            for k", "2):\n            for k"],
        "wrong",
    ),
    "biases-are-trained-in-vain": (
        "lists.py",
        ["total = unit[-1]", "total = 0"],
        "not-run",
    ),
    "adam-is-never-stored": ("softmax.py", ["weights[n] -=", "w ="], "not-run"),
    "accuracy-counts-the-misses": (
        "softmax.py",
        ["print(np.mean(A2.argmax(axis=0) == labels))", "print(accuracy())"]
        + ["def forward", "def accuracy():\n    $\ndef forward"]
        + ["$", "return np.mean(A2.argmax(axis=0) != labels)"],
        "wrong",
    ),
    "squared-error-is-not-squared": (
        "layers.py",
        ["print(np.mean((value - T) ** 2))", "print(mse(value - T))"]
        + ["class Full", "def mse(miss): return np.mean(miss * 2)\nclass Full"]
        + ["    blame = 2 *", "    mse(value - T)\n    blame = 2 *"],
        "wrong",
    ),
    "one-label-at-a-time": ("softmax.py", IN_A_LOOP, "right"),
    "the-label-is-added": ("softmax.py", [*IN_A_LOOP, "-= 1", "+= 1"], "wrong"),
    "every-example-gets-every-label": (
        "softmax.py",
        ["A2 - np.eye(3)[labels].T", "A2.copy(); dZ2[labels] -= 1"],
        "wrong",
    ),
    "relu-starts-at-zero": (
        "softmax.py",
        ["mean, square =", "weights[:2] = np.zeros((6, 4)), np.zeros((6, 1))$"]
        + ["$", "\nmean, square ="],
        "wrong",
    ),
    "uphill-with-adam": ("softmax.py", ["[n] -=", "[n] +="], "wrong"),
    "one-unit-has-no-slope": (
        "lists.py",
        [" * (1 - h[j])", " * (1 - h[0])"],
        "wrong",
    ),
    "flat-meets-column-after-training": (
        "columns.py",
        ["(out > 0.5) == Y", "(out > 0.5).ravel() == Y.T"],
        "wrong",
    ),
    "no-activation": ("forward_only.py", ["= g(z)", "= z"], "not-run"),
    "python-2": ("flat.py", ["print(out)", "print out"], "not-run"),
    "removed-from-numpy": ("flat.py", ["[0]])", "[0]], np.float)"], "right"),
    "unknown-activation": ("layers.py", ["np.tanh", "np.sin"], "not-run"),
    "momentum-grows-in-two-steps": (
        "flat.py",
        ["for _ in range(60000)", "v = 0\nfor _ in range(3)", "first += inp"]
        + ["v = 1.5 * v + inp", "print(out)", "    first += v"],
        "not-run",
    ),
    "update-is-lost": ("flat.py", ["first +=", "other ="], "wrong"),
    "update-goes-to-another-name": (
        "flat.py",
        ["first +=", "other = first +"],
        "wrong",
    ),
    "crash-after-training": (
        "flat.py",
        ["print(out)", "print(out.shap)"],
        "wrong",
    ),
    "needs-all-its-steps": (
        "flat.py",
        [
            "60000):",
            "60000):\n    if _ == 999: late = 1",
            "print(out)",
            "print(late)",
        ],
        "not-run",
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants(name):
    file, edits, verdict = VARIANTS[name]
    found = Diagnosed(changed(program(file), *edits))
    assert found.verdict == verdict
    assert ("np.float" in found.text) == (name == "removed-from-numpy")


def test_a_loop_that_skips_a_layer():
    skipping = "range(len(kept), 1, -1)"
    code = changed(
        program("columns.py"),
        *["range(len(kept), 0, -1)", skipping],
        *["in net:", "in found:"],
    )
    found = Diagnosed(code)
    assert found.mistakes == ["loop-bound"] and skipping in found.blamed
    keeps = "for name in net:", "for n in net: net[n] = net[n]\n    $"
    short = "$", "for name in [*found][:2]:"
    assert (
        short[1]
        in Diagnosed(changed(program("columns.py"), *keeps, *short)).blamed
    )
    frozen = "name in net:", "name in net:\n        if '1' in name: continue"
    assert Diagnosed(changed(program("columns.py"), *frozen)).verdict != "wrong"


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
CLIPPED = "p -= 0.1 * g", "p -= 0.1 * np.clip(g, -0.01, 0.01)"
MOMENTUM = "p -= 0.1 * g", "old[n] = 0.9 * old[n] + g\n        p -= old[n] / 9"
ADAGRAD = "0.1 * g", "0.1 * g / np.sqrt(g**2 + 1)"
PREDICTS = [
    "0.1 * g\n",
    """0.1 * g
def predict(X):
    z = np.tanh(X @ W + b) @ V + c
    return 1 / (1 + np.exp(-z)) > 0.5
predict(X)
""",
]
ADAM = [
    "p -= 0.1 * g",
    """old[n] = 0.999 * old[n] + (1 - 0.999) * g**2
        mean = old[n] / (1 - 0.999 ** (turn + 1))
        p -= 0.01 * g / (np.sqrt(mean) + 1e-8)""",
]
AGAIN = "back * slope(a)", "back * slope(np.tanh(X @ W + b))"
# The last edit of each is the fault.
HIDDEN_FAULTS = {
    "behind-a-clip": [*CLIPPED, "1 - a**2", "1 - a"],
    "sign-in-momentum": [*MOMENTUM, "old[n] + g", "old[n] - g"],
    "two-layers-share-a-negative-slope": [
        *["1 / (1 + np.exp(-(a @ V + c)))", "np.tanh(a @ V + c)"],
        *["h * (1 - h)", "slope(h)", "1 - a**2", "a**2 - 1"],
    ],
    "a-sigmoid-falls-beside-a-cross-entropy": [
        *["d = miss * h * (1 - h)", "d = miss", "    miss =", "    $"],
        *["$", "y * np.log(h) + (1 - y) * np.log(1 - h)\n    miss ="],
        *["np.exp(-(a", "np.exp((a"],
    ],
    "another-name-is-set": ["back = d @", "miss = d @", "back", "mess"]
    + ["miss = d @", "miss = 1 * d @"],
    "a-name-is-listed-twice": ["[W, b, V, c])", "parts())", "old = [", "$"]
    + ["$", "def parts(): return W, b, V, c\nold = [", "b, V, c", "b, W, c"],
    "more-outputs-than-targets": ["randn(3, 5)", "randn(5, 5)"]
    + ["randn(12, 3)", "randn(12, 5)", "a @ V + c", "a @ W + c"],
    "another-attribute-is-set": ["old = [", "$\nold = [", "0.1 *", "S.rate1 *"]
    + ["$", "class S: pass\nS = S()\nS.rate1 = 0.1", "1 = 0.1", "2 = 0.1"],
    "slope-is-a-right-value": ["return 1 - a**2", "return a"],
    "error-is-not-used": ["X.T @ e", "X.T @ back"],
    "error-is-passed-on": ["e = back * slope(a)", "f = back\n    e = f"]
    + ["d @ V.T", "np.dot(d, V.T)"],
    "lone-bias-from-the-miss": ["d.sum(", "miss.sum("],
    "mask-on-its-own-line": ["e = back * slope(a)", "mask = a > 0\n    $"]
    + ["$", "back[mask] = 0; e = back"],
    "total-is-never-reset": ["g = found[n]", "g = old[n] = old[n] + found[n]"],
    "penalty-has-the-wrong-sign": [
        *ADAGRAD,
        "g = found[n]",
        "g = found[n] - p / 9",
    ],
    "returned-in-another-order": ["return a, 1 /", "return z, 1 /"],
    "never-stored": ["p -= 0.1 * g", "p = p - 0.1 * g"],
    "the-caller-drops-the-new-weights": [
        *["old = [", "def stepped(p, g): return p - 0.1 * g\nold = ["],
        *["p -= 0.1 * g", "stepped(p, g)  # here"],
    ],
    "a-threshold-of-0-in-a-loop": [
        *["0.1 * g\n", "0.1 * g\ndef predict(h): return $\npredict(&)"],
        *["(&)", "(forward(X)[1])"],
        *["$", "[h[i] > 0 for i in range(12)]"],
    ],
    "behind-an-idle-clip": [
        *["= h - y", "= (1 - y) / (1 - q) - y / q", "    miss =", "    $"],
        *["$", "q = np.clip(h, 1e-9, 1 - 1e-9)\n    miss ="],
        *["h * (1 - h)", "h * (2 - h)"],
    ],
    "a-flat-gradient-meets-a-column": [
        *["np.zeros(5)", "np.zeros((5, 1))", "X @ W + b", "X @ W + b.T"],
        *["p -= 0.1 * g", "new[n] = p - 0.1 * g\n    W, b, V, c = new"],
        *["old = [", "new = [", "e.sum(axis=0)", "e.sum(0)"],
    ],
    "every-prediction-is-1": [
        *["0.1 * g\n", "0.1 * g\ndef predict(): return $\npredict()"],
        *["$", "forward(X)[1] > 0"],
    ],
    "a-later-network-has-the-fault": [
        *["a = np.tanh(z)", "a = np.tanh(z) if kind == 'tanh' else relu(z)"],
        *["old = [", "def relu(z): return np.maximum(z, 0)\nold = ["],
        *[
            "for turn in range(500):",
            "for kind in ['tanh'] * 3 + ['relu']:\n  $",
        ],
        *["$", "W = np.random.randn(3, 5)\n  for turn in range(500):"],
        *["1 - a**2", "1 - a * a"],
    ],
    "the-caller-swaps-the-arguments": [
        *["old = [", "def misses(h, y): return h - y\nold = ["],
        *["= h - y", "= misses(y, h)"],
    ],
    "a-clip-hides-outputs-above-1": [
        *["    miss =", "    y * np.log(np.clip(h, 0, 1 - 1e-9))\n    miss ="],
        *["1 / (1 + np.exp(", "(1 / 1 + np.exp("],
    ],
    "predicts-with-no-activation": [
        *PREDICTS,
        "np.tanh(X @ W + b)",
        "(X @ W + b)",
    ],
    "predicts-with-no-bias": [*PREDICTS, "tanh(X @ W + b)", "tanh(X @ W)"],
    "predicts-on-a-fine-grid": [
        *[*PREDICTS, "predict(X)\n", "predict(np.c_[$, $, $])\n"],
        *["$", "np.meshgrid(*[np.arange(400.0)] * 2)[0].ravel() / 400"],
        *["> 0.5", "> 0"],
    ],
    "the-activation-is-not-that-of-the-slope": ["np.tanh(z)", "z.clip(0)"],
    "flat-targets": ["X[:, :1] * X[:, 1:2]", "X[:, 0] * X[:, 1]"],
    "a-root-of-the-gradient": [*ADAGRAD, "g**2 + 1", "g / 9 + 1e-8"],
    "a-log-of-tanh": [
        *["    miss =", "    y * np.log(h)\n    miss ="],
        *["1 / (1 + np.exp(-(a @ V + c)))", "np.tanh(a @ V + c)"],
    ],
    "the-weights-for-their-gradient": ["a.T @ d,", "V,", "0.1 * g", "0.2 * g"],
    "a-step-divides-by-0": ["0.1 * g", "0.1 * g / (1 - 0.9**turn)"],
    "the-bias-for-its-gradient": ["e.sum(axis=0)", "b", "0.1 * g", "0.2 * g"],
    "one-bias-serves-two-layers": ["X @ W + b", "X @ W + c"],
    "a-sum-over-the-other-axis": ["e.sum(axis=0)", "e.sum(axis=1)"],
    "a-result-is-thrown-away": ["a = np.tanh(z)", "a = z\n    np.tanh(z)"]
    + ["    np.tanh(z)", "    np.tanh(z) # lost"],
    "a-slope-of-z-made-again": [*AGAIN, "1 - a**2", "1 - a"],
    "a-square-gradient-is-transposed": [
        *["(12, 3)", "(12, 5)", "(3, 5)", "(5, 5)", "X.T @ e", "e.T @ X"]
    ],
    "adam-with-no-root": [*ADAM, "np.sqrt(mean)", "(mean)"],
    "adam-with-no-root-in-one-step": [
        *ADAM,
        "500",
        "2",
        "np.sqrt(mean)",
        "(mean)",
    ],
    "adam-with-another-share": [*ADAM, "(1 - 0.999) *", "(1 - 0.9) *"],
    "adam-with-another-correction": [*ADAM, "0.999 **", "0.9 **"],
    "a-gradient-is-replaced": [
        "g = found[n]",
        "g = found[n]\n        g = p / 9",
    ]
    + ["g = p / 9", "g = p / 99"],
    "a-limit-for-z": [
        *PREDICTS,
        *["1 / (1 + np.exp(-z)) > 0.5", "z > 0.5"],
    ],
    "a-caller-gives-the-wrong-error": [
        *["    e = back * slope(a)", "    e = hidden(d, a)", "old = ["],
        "def hidden(d, a):\n    return d @ V.T * slope(a)\nold = [",
        *["    e = hidden(d, a)", "    e = hidden(h, a)"],
    ],
    "a-slope-behind-np-vectorize": [
        *[
            "old = [",
            "slope = np.vectorize(slope)\nold = [",
            "1 - a**2",
            "1 - a",
        ]
    ],
    "a-line-picks-other-weights": [
        *["old = [", "U = np.random.randn(5, 1)\nold = [", "    back = d @ V"],
        *["    above = V\n    back = d @ above", "above = V", "above = U"],
    ],
    "the-owner-of-a-method-has-the-wrong-shape": [
        *["X.T @ e", "S.x.dot(e)", "old = [", "class S: pass\n$\nold = ["],
        *["$", "S.x = X * 1"],
    ],
    "the-ones-are-added-in-vain": [
        *["old = [", "def ones(a): return np.c_[a[:, :1] * 0 + 1, a]\nold = ["],
        *[
            "randn(5, 1)",
            "randn(6, 1)",
            "tanh(z)\n",
            "tanh(z)\n    ones(a) # a\n",
        ],
        *["ones(a) # a", "ones(a)  # lost"],
    ],
    "bias-is-subtracted": ["W + b", "W - b"],
    "bias-is-trained-but-unused": ["z = X @ W + b", "z = X @ W"],
}


@pytest.mark.parametrize("name", HIDDEN_FAULTS)
def test_the_faulty_line_is_among_the_lines(name):
    found = Diagnosed(changed(SMALL, *HIDDEN_FAULTS[name]))
    assert found.verdict == "wrong"
    assert HIDDEN_FAULTS[name][-1] in found.blamed


OTHER_METHODS = {
    "adam": ADAM,
    "adam-that-counts-from-5": [*ADAM, "turn + 1", "turn + 5"],
    "adam-with-another-root": [*ADAM, "np.sqrt(", "np.vectorize(np.sqrt)("],
    "a-look-at-the-hidden-layer": ["    miss =", "    a.argmax(1)\n    miss ="],
    "a-check-of-the-outputs": [
        *[*PREDICTS, "    return 1 / (1 + np.exp(-z)) > 0.5"],
        "    h = 1 / (1 + np.exp(-z))\n    assert (h >= 0).all()",
    ],
    "scipy-checks-a-gradient": [
        "old = [",
        """from scipy.optimize import check_grad
float(check_grad(np.sum, np.ones_like, np.ones(2)))
old = [""",
    ],
    "adam-that-counts-from-2": [*ADAM, "turn + 1", "turn + 2"],
    "rmsprop": [
        *[*ADAM, "0.999", "0.9"],
        *["np.sqrt(mean) + 1e-8", "(old[n] + 1e-8) ** 0.5"],
    ],
    "minus-y-plus-h": [
        *["1 / (1 + np.exp(-(a @ V + c)))", "a @ V + c", "h - y", "-y + h"],
        *["miss * h * (1 - h)", "miss"],
    ],
    "the-hidden-layer-is-made-again": [
        *[*AGAIN, "a.T @ d", "np.tanh(X @ W + b).T @ d"]
    ],
    "leaky-relu-with-dropout": [
        *["np.tanh(z)", "np.where(z > 0, z, z / 100) * kept"],
        *["1 - a**2", "np.where(a > 0, 1, 0.01) * kept", "    a, h = f"],
        "    kept = (np.random.rand(12, 5) < 0.7) / 0.7\n    a, h = f",
    ],
    "nesterov": [*MOMENTUM, "old[n] / 9", "(g + 0.9 * old[n]) / 9"],
    "falling-rate": ["0.1 * g", "g / (10 + turn)"],
    "decay": ["0.1 * g", "0.1 * (g + p / 100)"],
    "adagrad-with-a-penalty": [
        *ADAGRAD,
        "g = found[n]",
        "g = found[n] + p / 9",
    ],
    "entropy-in-two-steps": ["= h - y", "= (1 - y) / (1 - h) - y / h"],
    "soft-targets": ["y = 1.0 *", "y = 0.1 + 0.8 *", "= h - y", "= $"]
    + ["$", "(1 - y) / (1 - h) - y / h"],
    "one-hidden-unit": ["5", "1"],
    "tests-before-it-goes-back": [
        "    miss =",
        "    forward(X[:4])\n    miss =",
    ],
    "shuffled-together": [
        "    a, h =",
        "    k = np.random.permutation(12); X, y = X[k], y[k]\n    a, h =",
    ],
    "shuffled-in-place-with-one-seed": [
        "    a, h =",
        "    for x in X, y: np.random.default_rng(turn).shuffle(x)\n    a, h =",
    ],
    "shuffled-before-the-split": [
        *["old = [", "np.random.shuffle(D := np.c_[X, y])\n$\nold = ["],
        *["$", "X, y = D[:, :3], D[:, 3:]"],
    ],
    "labels-are-shuffled-in-a-loop": [
        *["    a, h =", "    k = np.random.permutation(12)\n    $\n    a, h ="],
        *["$", "X, y = X[k], np.array([y[i] for i in k])"],
    ],
    "labels-are-shuffled-by-take": [
        *["    a, h =", "    k = np.random.permutation(12)\n    $\n    a, h ="],
        *["$", "X, y = X[k], np.take(y, k, axis=0)"],
    ],
    "picks-from-an-array-of-pairs": [
        *["old = [", "np.array($, object)[np.array([3, 1, 2, 7])]\nold = ["],
        *["$", "[(x, t, 0) for x, t in zip(X, y)]"],
    ],
    "elu-behind-np-vectorize": [
        *["old = [", "k = 1.0\nf = np.vectorize(lambda z: $)\nold = ["],
        *["$", "z if z > 0 else k * (np.exp(z) - 1)", "np.tanh(z)", "f(z)"],
        *["1 - a**2", "np.where(a > 0, 1, a + 1)"],
    ],
    "divides-before-the-root": [*ADAM, "/ (np.sqrt(mean) + 1e-8)", "* $"]
    + ["$", "np.sqrt(1 / (mean + 1e-8))"],
    "the-inputs-are-one-hot": [
        *["np.random.randn(12, 3)", "np.eye(3)[np.array([2, 0, 0, 1] * 3)]"],
        *["X[:, :1] * X[:, 1:2]", "X[:, :1]"],
    ],
    "shows-some-examples": ["old = [", "X[np.random.choice(12, 6)]\nold = ["],
    "stores-into-an-array-with-no-axes": [
        "old = [",
        "for x in np.nditer(b, op_flags=['readwrite']): x[...] = 0\nold = [",
    ],
    "plot-settings": ["old = [", "from pylab import rcParams\nold = ["],
    "predicts-with-another-last-step": [
        "0.1 * g\n",
        "0.1 * g\nprint(np.tanh(np.tanh(X @ W + b) @ V + c))\n",
    ],
    "predicts": PREDICTS,
    "a-threshold-is-taken-away": [
        *["X @ W + b", "(X @ W).astype(float)", "tanh(z)", "tanh(z - b)"],
        *["e.sum(", "-e.sum("],
    ],
    "counts-hits-after-a-long-loop": [
        "0.1 * g\n",
        """0.1 * g
rows = np.repeat(X, 200, axis=0)
guesses = [forward(x)[1] for x in rows]
print([guesses[i] for i in range(len(rows))])
""",
    ],
    "opens-a-window": ["old = [", "import tkinter; tkinter.Tk()\nold = ["],
    "shuffles-pairs-as-old-numpy-did": [
        "old = [",
        "np.random.permutation([*zip(X, y)])\nold = [",
    ],
    "an-option-named-args": ["old = [", "dict(args=1, function=2)\nold = ["],
}


@pytest.mark.parametrize("name", OTHER_METHODS)
def test_other_right_methods(name):
    assert Diagnosed(changed(SMALL, *OTHER_METHODS[name])).verdict == "right"


UNPROVED = {
    "the-biases-gradients-are-dropped": ["0.1 * g", "0.1 * g * (n % 2 == 0)"],
    "errors-are-clipped-in-place": [
        *["    back =", "    np.clip(d, -0.02, 0.02, out=d)\n    back ="]
    ],
    "only-the-biases-decay": ["0.1 * g", "0.1 * (g + p * (n == 1))"],
    "momentum-turns-round": [
        "p -= 0.1 * g",
        "old[n] = old[n] / 9 - g if turn else g\n        p -= old[n] / 9",
    ],
    "weighted-classes": ["= h - y", "= (h - y) * (1 + 2 * y)"],
    "weighted-entropy": ["= h - y", "= -(3 * y / h - (1 - y) / (1 - h))"],
    "one-step-for-each-rate": [
        *["turn in range(500)", "rate in 0.1, 0.3, 1"],
        *["p -= 0.1 * g", "print(p - rate * g)"],
    ],
    "steps-are-gathered-in-a-copy": [
        *["range(500):", "range(12):\n    k = [turn]", "h - y", "h - y[k]"],
        *["= forward(X)", "= forward(X[k])", "X.T @", "X[k].T @"],
        *["0, 0, 0, 0", "W, b, V, c", "p -= ", "old[n] = old[n] - "],
    ],
    "a-new-pass-before-each-layers-update": [
        *[
            "    for n, p in enumerate([W, b, V, c]):",
            "    for n in [turn % 2]:",
        ],
        *["g = found[n]", "[W, V][n][...] -= 0.1 * found[2 * n]"],
        *["p -= 0.1 * g", "[b, c][n][...] -= 0.1 * found[2 * n + 1]"],
    ],
    "only-the-biases-move-after-each-pass": [
        *["0, 0, 0, 0", "np.zeros((3, 5)), 0, np.zeros((5, 1)), 0"],
        *["p -= 0.1 * g", "if n % 2: p -= 0.1 * g\n        else: old[n] += g"],
    ],
    "noisy-update": ["0.1 * g", "0.1 * g + np.random.randn(*g.shape) / 99"],
    "predicts-with-no-activation": [
        "0.1 * g\n",
        "0.1 * g\nprint(1 / (1 + np.exp(-((X @ W + b) @ V + c))))\n",
    ],
    "predicts-the-other-class": [*PREDICTS, "> 0.5", "< 0.5"],
    "predicts-two-things": [*PREDICTS, "> 0.5", "< 0.5, z"],
    "a-softmax-only-in-the-loss": [
        *["1 / (1 + np.exp(-(a @ V + c)))", "a @ V + c", " * h * (1 - h)", ""],
        *[
            "    d = m",
            "    y * np.log(np.exp(h) / np.exp(h).sum())\n    d = m",
        ],
    ],
    "predicts-with-the-other-bias": [*PREDICTS, "W + b) @", "W + c) @"],
    "predicts-with-a-negative-bias": [*PREDICTS, "W + b) @", "W - b) @"],
    "trains-only-if-asked": [
        *["for turn in range(500):", "print(forward(X))\nwhile input():"]
    ],
    "predicts-z": [*PREDICTS, "1 / (1 + np.exp(-z)) > 0.5", "z"],
    "only-the-labels-are-shuffled": [
        *["    a, h =", "    np.random.shuffle(y)\n    a, h ="]
    ],
    "sorted-labels-stay-in-place": [
        *["(12, 3)", "(99, 3)", "old = [", "y = np.sort(y, axis=0)\nold = ["],
        *["    a, h =", "    k = np.random.randint(99, size=32)\n    a, h ="],
        *["= forward(X)", "= forward(X[k])", "X.T @", "X[k].T @"],
        *["h - y", "h - y[:32]"],
    ],
    "the-update-never-runs": [
        *["old = [", "lr = 0.1\nold = [", "range(500)", "range(1)"],
        *["p -= 0.1 * g", "if turn: p += lr * g"],
    ],
    "a-line-of-the-data-is-no-number": [
        *["old = [", "np.dot(X, W), int('version 1')\nold = ["],
        *["for turn in range(500)", "for turn in range(int('version 1'))"],
    ],
    "each-is-shuffled-alone-before-the-loop": [
        *["(12, 3)", "(40, 3)", "old = [", "$\nold = ["],
        *["$", "np.random.shuffle(X); np.random.shuffle(y)"],
    ],
    "a-loss-with-no-log": ["    d = m", "    loss = np.sum(y * h)\n    d = m"],
    "weights-are-typed": [
        "np.random.randn(3, 5)",
        "np.array(input().split(), float)",
    ],
}


@pytest.mark.parametrize("name", UNPROVED)
def test_what_is_not_proved_gets_no_verdict(name):
    assert Diagnosed(SMALL).verdict == "right"
    assert Diagnosed(changed(SMALL, *UNPROVED[name])).verdict == "not-run"


def before_each_step(line):
    return ["    a, h =", f"    {line}\n    a, h ="]


BATCH = ["= forward(X)", "= forward(X[k])", "X.T @", "X[k].T @"]
SOFTMAX = [
    *["y = 1.0 * (X[:, :1] * X[:, 1:2] > 0)", "y = np.zeros((12, 3))\n$"],
    *["$", "for i in range(12): y[i, i % 3] = 1"],
    *[
        "(5, 1), np.zeros(1)",
        "(5, 3), np.zeros(3)",
        "miss * h * (1 - h)",
        "miss",
    ],
    "a, 1 / (1 + np.exp(-(a @ V + c)))",
    "a, (h := np.exp(a @ V + c)) / h.sum(axis=1, keepdims=True)",
]
# The mistake, a part of its line, and the changes to SMALL.
NAMED_FAULTS = {
    "only-the-inputs-are-picked": (
        *("labels-left", "y = y[:]"),
        before_each_step("X = X[np.random.permutation(12)]\n    y = y[:]"),
    ),
    "only-the-inputs-are-shuffled-in-place": (
        *("labels-left", "shuffle(X)"),
        before_each_step("np.random.shuffle(X)"),
    ),
    "sorted-labels-stay-in-place": (
        *("labels-left", "permutation"),
        ["old = [", "y.sort(axis=0); X = np.random.permutation(X)\nold = ["],
    ),
    "a-batch-gets-the-first-labels": (
        *("labels-left", "y[:8]"),
        [*before_each_step("k = np.random.randint(12, size=8)"), *BATCH]
        + ["miss = h - y", "t = y[:8]\n    miss = h - t"],
    ),
    "the-mean-is-squared": (
        *("squared-last", "** 2"),
        ["old = [", "def loss(miss): return np.mean(miss) ** 2\nold = ["]
        + ["    d = miss", "    loss(miss)\n    d = miss"],
    ),
    "the-sum-is-squared": (
        *("squared-last", "** 2"),
        ["    d = m", "    cost = miss.sum() ** 2\n    d = m"],
    ),
    "zeros-and-a-typed-rate": (
        *("same-start", "np.zeros((3, 5))"),
        ["np.random.randn(3, 5)", "np.zeros((3, 5))"]
        + ["np.random.randn(5, 1)", "np.zeros((5, 1)) + 0.5"]
        + ["old = [", "rate = float(input()) / 30\nold = [", "0.1 *", "rate *"],
    ),
    "times-the-bias": ("bias-multiplied", "* b", ["X @ W + b", "X @ W * b"]),
    "a-whole-column-is-set": (
        *("too-many-ones", "y[:, i % 3]"),
        [*SOFTMAX, "y[i, i % 3]", "y[:, i % 3]"] + ["range(12)", "range(2)"],
    ),
}


@pytest.mark.parametrize("name", NAMED_FAULTS)
def test_a_fault_around_the_network_is_named(name):
    mistake, line, changes = NAMED_FAULTS[name]
    found = Diagnosed(changed(SMALL, *changes))
    assert mistake in found.mistakes and line in found.blamed


STILL_RIGHT = {
    "one-hot-targets": SOFTMAX,
    "targets-are-made-from-the-shuffled-inputs": before_each_step(
        "X = X[np.random.permutation(12)]; y = 1.0 * (X[:, :1] > 0)"
    ),
    "noise-is-added-after-the-shuffle": before_each_step(
        "np.random.shuffle(X); y = X[:, :1] / 9 + np.random.rand(12, 1) / 2"
    ),
    "equal-inputs-have-different-targets": [
        *["old = [", "X[6:] = X[:6]; y[6:] = 1 - y[:6]\nold = ["],
        *before_each_step("k = np.random.choice(12, 10)"),
        *[*BATCH, "h - y", "h - y[k]"],
    ],
    "some-labels-are-flipped-after-the-shuffle": [
        *["(12, 3)", "(40, 3)", "old = [", "k = np.random.permutation(40)\n$"],
        *["$", "X, y = X[k], y[k]; y[::10] = 1 - y[::10]\nold = ["],
    ],
    "each-draw-has-its-own-limit": before_each_step(
        "i, j = np.random.randint([2, 12]); 'ab'[i]"
    ),
    "the-labels-are-random": [
        *["old = [", "y = np.random.permutation(y)\nold = ["]
    ],
    "an-example-is-drawn-from-a-list": [
        *["old = [", "import random; rows = [*np.c_[X, y]]\nold = ["],
        *before_each_step("r = random.choice(rows); X, y = r[None, :3], r[3:]"),
    ],
    "the-weights-are-typed-one-by-one": [
        "old = [",
        "for p in W, V:\n    p[:] = float(input())\nold = [",
    ],
    "pandas-gave-a-number": [
        "old = [",
        "import pandas as pd; float(pd.Series([1.5]))\nold = [",
    ],
    "it-climbs-the-log-likelihood": [
        *["= h - y", "= y - h", "miss * h * (1 - h)", "miss", "p -=", "p +="],
        *["    back =", "    cost = np.sum($)\n    back ="],
        *["$", "y * np.log(h) + (1 - y) * np.log(1 - h)"],
    ],
    "minus-x-times-w": ["np.exp(-(a @ V + c))", "np.exp(-a @ V - c)"],
    "minus-in-dot": ["np.exp(-(a @ V + c))", "np.exp(np.dot(-a, V) - c)"],
    "minus-the-bias-first": ["np.exp(-(a @ V + c))", "np.exp(-c - a @ V)"],
    "minus-one-times": ["np.exp(-(a @ V + c))", "np.exp(-1 * a @ V - c)"],
    "each-pass-joins-w-and-b": [
        *["X @ W + b", "np.c_[X, np.ones(12)] @ np.vstack([W, b])"]
    ],
    "the-smallest-distance-wins": [
        *[*SOFTMAX, "    miss =", "    guess = (1 - h).argmin(1)\n    miss ="]
    ],
    "a-large-epsilon": [
        *[*SOFTMAX, "    miss =", "    loss = $\n    miss ="],
        *["$", "-np.sum(y * np.log(h + 0.001))"],
    ],
    "y-plus-h-times-minus-one": [
        *["old = [", "minus = -1\nold = [", "= h - y", "= y + h * minus"],
        *["p -=", "p +="],
    ],
    "plots-are-optional-inside-an-if": [
        *["old = [", "if True:\n    try: import matplotlib as m\n$"],
        *["$", "    except ImportError: pass\nm.use('Agg')\nold = ["],
    ],
    "old-names-from-past": [
        *["old = [", "from past.builtins import xrange\nold = ["],
        *["range(500)", "xrange(500)"],
    ],
    "a-value-is-handed-on-very-often": [
        *["old = [", "for _ in range(1500): b = b\nold = ["]
    ],
    "an-old-name-for-infinity": ["range(500)", "range(min(500, np.Infinity))"],
    "a-leak-of-one-half": [
        *["np.tanh(z)", "np.maximum(z, z / 2)"],
        *["1 - a**2", "np.where(a > 0, 1, 0.5)"],
    ],
}


@pytest.mark.parametrize("name", STILL_RIGHT)
def test_what_only_looks_like_a_fault_is_right(name):
    assert Diagnosed(changed(SMALL, *STILL_RIGHT[name])).verdict == "right"


@pytest.mark.parametrize("module", ["tkinter", "not_handed_in"])
def test_a_star_may_bring_any_name(module):
    found = Diagnosed(f"from {module} import *\nsize = WIDTH + Window()")
    assert found.verdict == "not-run" and f"module {module}" in found.text
    assert Diagnosed("from math import *\nsize = WIDTH").verdict == "wrong"


def test_an_import_that_is_never_used_excuses_no_crash():
    found = Diagnosed("from turtle import left\nprint(len(3))")
    assert found.verdict == "wrong"
    found = Diagnosed("from settings import SIZE\nprint([0] * SIZE)")
    assert found.verdict == "not-run" and "module settings" in found.text


def test_kaggles_first_cell_hides_no_crash():
    start = "import os\nfor _ in os.walk('/kaggle/input'): pass\n"
    Path("a.py").write_text(start + "print(weights)")
    assert diagnose(collect(Path("a.py")))["verdict"] == "wrong"


def test_a_backslash_in_an_f_string_is_no_fault():
    code = "a = 'x'\nprint(f'a{'\\n'.join(a)}')"
    assert Diagnosed(code).verdict == "not-run"


def test_a_new_pass_for_each_weight_is_not_judged_half_done():
    found = Diagnosed("""import numpy as np
X, w = np.random.randn(50, 900), np.random.randn(900) / 30
y = 1.0 * (X[:, 0] > 0)
for turn in range(9):
    slopes = np.zeros(900)
    for j in range(900):
        slopes[j] = (1 / (1 + np.exp(-(X @ w))) - y) @ X[:, j]
    w = w - slopes / 500
""")
    assert found.verdict != "wrong"


def test_one_over_h_is_no_sigmoid_without_brackets():
    chain = "d = ((1 - y) * (1 / (1 - h)) - y * (1 / h))"
    code = changed(SMALL, "    miss = h - y\n", "", "d = miss", chain)
    assert Diagnosed(code).verdict != "wrong"


def test_one_unit_may_add_the_negative_of_its_target():
    found = Diagnosed("""import numpy as np
X, w = np.random.randn(4, 2), np.random.randn(2)
for turn in range(99):
    for x, y in zip(X, np.sign(X[:, 0])):
        h = np.tanh(np.dot(w, x))
        w = w - 0.1 * ((-y + h) * (1 - h * h)) * x
""")
    assert found.verdict != "wrong"


def test_an_array_may_be_given_by_its_parameters_name():
    code = changed(SMALL, "np.tanh(z)", "np.copy(a=np.tanh(z))")
    assert Diagnosed(code).verdict == "right"
    missing = Diagnosed(changed(code, "back * slope(a)", "back"))
    assert missing.mistakes == ["derivative-missing"]


def test_scores_may_be_compared_before_the_softmax():
    found = Diagnosed("""import numpy as np
a = np.tanh(np.random.randn(6, 2) @ np.random.randn(2, 4))
z = a @ np.random.randn(4, 3)
h = np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)
print(np.abs(z - np.random.randn(6, 3)).sum())
""")
    assert found.verdict != "wrong"


def test_a_notebook_for_octave_has_no_syntax_error(run):
    cell = {"cell_type": "code", "source": "y = X(:, 1) .^ 2;"}
    kernel = {"kernelspec": {"language": "octave"}}
    Path("a.ipynb").write_text(
        json.dumps({"cells": [cell], "metadata": kernel})
    )
    result = run("diagnose", "a.ipynb")
    assert result.status == 2 and "notebook for octave" in result.text
    cell["source"] = SMALL  # the kernel's name can be out of date
    Path("a.ipynb").write_text(
        json.dumps({"cells": [cell], "metadata": kernel})
    )
    assert run("diagnose", "a.ipynb").status == 0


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


def test_layers_may_be_the_rows_of_one_table():
    found = Diagnosed(IN_A_TABLE)
    assert found.verdict == "right"
    assert "3-3-3-3 network" in found.entries["<script>"]["conventions"][0]


def test_an_update_of_single_numbers_that_never_runs_is_noticed():
    update = "for j in range(3, 3):\n    W[2][j][0] -= lr * units[3][j]\n"
    found = Diagnosed(IN_A_TABLE + update)
    assert found.verdict == "not-run" and "never reached" in found.text


def test_a_softmax_may_keep_a_running_total():
    found = Diagnosed("""import numpy as np
a = np.tanh(np.array([0.3, -0.8]) @ np.random.randn(2, 4))
z = a @ np.random.randn(4, 3)
total, powers = 0, []
for v in z:
    powers.append(np.exp(v))
    total += np.exp(v)
h = [power / total for power in powers]
""")
    assert "tanh, softmax" in found.entries["<script>"]["conventions"][0]


def test_adam_on_one_example_of_zeros_is_no_further_layer():
    adam = """old[n] = beta * old[n] + (1 - beta) * np.array(g)
        p -= 0.1 * old[n] / np.sqrt(g**2 + 1)"""
    code = changed(
        SMALL,
        *["np.random.randn(12, 3)", "np.zeros((1, 3))", "p -= 0.1 * g", adam],
        *["1.0 * (X[:, :1] * X[:, 1:2] > 0)", "np.zeros((1, 1))"],
        *["miss * h * (1 - h)", "np.array(miss)"],
        *[
            "old = [0, 0, 0, 0]",
            "beta, old = 0.9, [0 * W, 0 * b, 0 * V, 0 * c]",
        ],
    )
    assert Diagnosed(code).verdict != "wrong"


def test_biases_that_are_added_one_by_one_are_not_called_a_wrong_shape():
    found = Diagnosed("""import numpy as np
a = np.array([0.3, -0.8])
for W in np.random.randn(2, 3), np.random.randn(3, 2):
    sums, biases = np.dot(a, W), np.random.randn(3)
    a = [np.tanh(sums[j] + biases[j]) for j in range(len(sums))]
""")
    assert found.verdict != "wrong"


def test_a_slip_after_training_is_not_put_on_the_gradient():
    code = changed(SMALL, "range(500)", "range(3)")
    found = Diagnosed(f"{code}print(np.tanh(X @ W) @ V + c)")
    assert not found.findings and "has no bias" in found.text


def test_a_crash_shows_the_line_that_shaped_its_array_and_nothing_else():
    found = Diagnosed(changed(SMALL, "e.sum(axis=0)", "e.sum(axis=1)"))
    assert found.mistakes == ["exception"] and "e.sum(axis=1)" in found.text
    assert "not run" not in found.text


def test_a_crash_in_a_layer_shows_the_line_that_chose_the_layer():
    found = Diagnosed(changed(program("layers.py"), "reversed(stack)", "stack"))
    assert found.mistakes == ["exception"] and 40 in found.lines


def test_a_local_name_that_is_read_too_early_after_a_shortened_loop():
    late = "def report():\n    print(total)\n    total = 1\nreport()"
    assert Diagnosed(SMALL + late).mistakes == ["exception"]
    last = "    for turn in range(500):\n        forward(X)\n"
    last += "        if turn == 499: total = 1\n    print(total)"
    code = SMALL + changed(late, "    print(total)", last)
    assert Diagnosed(code).verdict != "wrong"


def test_a_forgotten_self_after_a_shortened_loop():
    late = "class S: pass\nS.limit = 0.5\nprint(h > limit)"
    assert Diagnosed(SMALL + late).mistakes == ["exception"]


def test_a_fault_of_the_kit_is_not_put_on_the_program(monkeypatch):
    monkeypatch.setenv("FORWARDPROP_STRICT", "")
    monkeypatch.setattr(Watcher, "play", lambda *args, **named: 1 / 0)
    found = Diagnosed(SMALL)
    assert found.verdict == "not-run" and "fault in the kit" in found.text


def test_an_f_string_from_a_newer_python_is_no_fault():
    assert Diagnosed(SMALL + 'print(f"{"loss":<9}")').verdict != "wrong"


def test_a_module_may_import_a_name_from_its_package():
    Path("net").mkdir()
    Path("net/__init__.py").write_text("RATE = 0.1")
    code = changed(SMALL, "0.1 * g", "RATE * g")
    Path("net/training.py").write_text(f"from . import RATE\n{code}")
    Path("own.py").write_text("import net.training")
    project = collect(Path("own.py"))
    evidence = Watcher(project.sources, project.imports).diagnose("own.py")
    assert report.verdict(evidence) == "right" and not evidence.remarks


def test_a_package_may_import_its_own_modules():
    Path("net").mkdir()
    Path("net/__init__.py").write_text("from . import rates")
    Path("net/rates.py").write_text("RATE = 0.1")
    found = Diagnosed("import net\nprint(net.rates.RATE)\n1 / 0")
    assert found.lines == [3]  # so the import did not stop it


def test_a_network_in_a_module_that_is_not_found():
    found = Diagnosed("from nets import Net\nNet(2, 3).train()")
    assert found.verdict == "not-run" and "the module nets" in found.text


def test_a_message_calls_a_helper_by_its_files_name():
    Path("tools.py").write_text("def slope(a): return 1 - a**2")
    found = Diagnosed("import tools\ntools.slop(1)")
    assert "module 'tools.py' has no attribute 'slop'" in found.text


def test_the_argmax_of_a_pooling_step_is_no_prediction():
    pools = "forward(X)[1].reshape(2, 18).T.argmax(axis=1)"
    code = changed(SMALL, "(5, 1), np.zeros(1)", "(5, 3), np.zeros(3)")
    code = changed(code, "X[:, :1] * X[:, 1:2]", "X")
    assert Diagnosed(code + pools).verdict == "right"


def test_a_name_that_is_listed_twice_is_no_suspect_for_a_named_slope():
    code = changed(SMALL, " * slope(a)", "") + "sizes = W, b, b"
    assert "sizes" not in Diagnosed(code).blamed


def test_a_crash_counts_if_typing_only_comes_after_it():
    code = changed(SMALL, "d @ V.T", "d @ V") + "name = input()"
    assert Diagnosed(code).mistakes == ["exception"]


def test_a_mean_for_the_weights_but_not_the_biases_gets_a_remark():
    assert "Remark" not in Diagnosed(SMALL).text
    found = Diagnosed(changed(SMALL, "X.T @ e", "X.T @ e / 12"))
    assert found.verdict == "right" and "a factor of 12" in found.text


def test_an_import_that_fails_gives_pythons_reason():
    found = Diagnosed(f"from math import sigmoid\n{SMALL}")
    assert "cannot import name 'sigmoid'" in found.text


@pytest.mark.parametrize("folder", ["/kaggle/input/", "C:\\Users\\me\\"])
def test_a_file_from_another_machine_is_read_beside_the_program(folder):
    line = f"np.loadtxt({folder + 'rows.txt'!r})"
    code = changed(SMALL, "np.random.randn(12, 3)", line)
    assert Diagnosed(code).verdict == "not-run"
    np.savetxt("rows.txt", np.random.default_rng(0).normal(size=(12, 3)))
    found = Diagnosed(code)
    assert found.verdict == "right" and "rows.txt beside" in found.text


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


def test_the_line_that_puts_the_ones_last_on_all_5000_examples():
    apart = "a1 = np.insert(X, 400, 1, axis=1)\n        z2 = a1 @"
    found = Diagnosed(
        changed(READER, "z2 = np.insert(X, 0, 1, axis=1) @", apart)
    )
    assert found.mistakes == ["bias-last"] and "a1 = np" in found.blamed


def test_the_last_unit_may_stand_for_the_label_0():
    code = """import numpy as np
X, y = np.random.randn(60, 3), np.arange(60) % 10
z = np.tanh(X @ np.random.randn(3, 8) + 0.2) @ np.random.randn(8, 10)
h = 1 / (1 + np.exp(-(z + np.array([0] * 9 + [-9]))))
print(np.mean(np.roll(h, 1, axis=1).argmax(axis=1) == y))
"""
    assert Diagnosed(code).verdict == "right"


def test_the_courses_targets_have_a_single_1():
    more = "t = np.zeros((len(y), 10))\nfor i, k in enumerate(y.ravel()):\n"
    more += "    t[i:, k - 1] = 1\nprint(h - t)\n"
    assert Diagnosed(READER + more).mistakes == ["too-many-ones"]
    assert Diagnosed(READER + more.replace("i:,", "i,")).verdict == "right"


def test_both_faults_of_the_ten_percent_script():
    assert Diagnosed(READER).verdict == "right"
    twice = "self.squash(z3)", "self.squash(self.squash(z3))"
    found = Diagnosed(changed(READER, *twice, "y.ravel()", "y"))
    assert found.mistakes == ["sigmoid-twice", "label-broadcast"]
    assert [f["line"] for f in found.findings] == [14, 19]
    assert "y.ravel()" in found.text
    verdicts = {name: e["verdict"] for name, e in found.entries.items()}
    assert verdicts == {"squash": "right", "read": "wrong", "<script>": "wrong"}


SLIPS = {
    "unpack": ("z2, z3, h = r", "z2, h = r", "exception", "<script>", 17),
    "key": ('["Theta2"]', '["theta2"]', "exception", "<script>", 6),
    "no-brackets": ("= Reader()", "= Reader", "exception", "<script>", 16),
    "smart-quotes": (
        '"accuracy"',
        "“accuracy”",
        "syntax-error",
        "<script>",
        19,
    ),
    "wide-comma": ("z2, z3, h\n", "z2，z3, h\n", "syntax-error", "read", 15),
    "offset": (") + 1", ")", "label-offset", "<script>", 18),
    "argmin": ("argmax", "argmin", "smallest-output", "<script>", 18),
    "max": (
        "argmax(h, axis=1) + 1",
        "max(h, axis=1)",
        "max-for-argmax",
        "<script>",
        18,
    ),
    "hidden": ("argmax(h,", "argmax(z2,", "wrong-input", "<script>", 18),
    "crash-by-an-axis": (
        "(h, axis",
        "(h, 0, axis",
        "exception",
        "<script>",
        18,
    ),
    "no-axis": ("h, axis=1", "h", "argmax-axis", "<script>", 18),
    "zeros": ("(X, 0, 1,", "(X, 0, 0,", "bias-missing", "read", 12),
    "last": ("(z2), 0, 1,", "(z2), 25, 1,", "bias-last", "read", 13),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_in_the_script_has_its_line(name):
    old, new, mistake, function, line = SLIPS[name]
    found = Diagnosed(changed(READER, old, new))
    first = found.entries[function]["findings"][0]
    assert (found.verdict, first["mistake"]) == ("wrong", mistake)
    assert line in first["lines"] and "Fake" not in found.text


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
CONVENTIONS = {
    "as-it-is": [],
    "fortran-order": ['"C"', '"F"'],
    "labels-from-0": ["y - 1", "y", "axis=1) + 1", "axis=1)"],
    "label-column": ["y - 1", "y[:, 0] - 1"],
    "one-hot": ["np.eye(classes)[y - 1]", "y"],
    "caller-adds-ones": ["ones(X)", "X"],
    "two-gradients": ['np.r_[G1.ravel("C"), G2.ravel("C")]', "[G1, G2]"],
    "lambda-written-in": [", lam):", "):\n    lam = 3"],
    "no-penalty": ["    cut,", "    lam = 0\n    cut,"],
    "size-written-in": ["len(X)\n", "5000\n"],
    "no-log-of-zero": ["log(h)", "log(h + 1e-5)"],
    "returns-both-in-a-list": ["return J,", "return [J,", '"C")]', '"C")]]'],
    "returns-a-list": ['G2.ravel("C")]', 'G2.ravel("C")].tolist()'],
    "each-example-goes-forward-again": [
        "    d3 = h - Y",
        "    ones(X) @ T1.T\n    d3 = np.vstack([f(x) for x in X]) - Y",
        "    a1 = ",
        "    f = lambda x: sigmoid(ones(sigmoid($ @ T1.T)) @ T2.T)\n    a1 = ",
        *["$", "ones(x[None])"],
    ],
    "works-out-z-again": [
        "(d3 @ T2 * a2 * (1 - a2))[:, 1:]",
        "(d3 @ T2)[:, 1:] * sigmoid(z := a1 @ T1.T) * sigmoid(-z)",
    ],
    "size-counts-the-bias": ["n_inputs + 1", "n_inputs"],
    "other-names": ["(Theta1, Theta2, X)", "(q, p, X)", "Theta1", "p"]
    + ["Theta2", "q"],
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_course_functions_in_any_convention_are_right(name):
    found = Diagnosed(changed(COST, *CONVENTIONS[name]))
    verdicts = [found.entries[f]["verdict"] for f in ("predict", "cost")]
    assert (found.verdict, verdicts) == ("right", ["right", "right"])


ONE_BY_ONE = """import numpy as np
def cost(Theta1, Theta2, X, y):
    total = 0
    for x, label in zip(X, y):
        a = 1 / (1 + np.exp(-Theta1 @ np.insert(x, 0, 1)))
        h = 1 / (1 + np.exp(-Theta2 @ np.insert(a, 0, 1)))[:, None]
        t = np.eye(10)[label - 1].T
        total += -t * np.log(h) - (1 - t) * np.log(1 - h)
    return np.sum(total) / len(X)
"""


def test_a_cost_may_need_a_column_of_labels_and_add_up_at_the_end():
    assert Diagnosed(ONE_BY_ONE).entries["cost"]["verdict"] == "right"
    assert Diagnosed(changed(ONE_BY_ONE, ") - (1", ") + (1")).verdict == "wrong"


def test_a_function_that_zeroes_its_callers_weights_is_not_called_right():
    found = Diagnosed(changed(COST, "    G2[:,", "    T2[:, 0] = 0; G2[:,"))
    assert found.verdict == "not-run" and ".copy()" in found.text


def test_a_penalty_is_found_behind_a_list():
    edits = "G2[:, 1:] += lam / m", "G2[:, 1:] += lam"
    found = Diagnosed(changed(COST, *CONVENTIONS["returns-a-list"], *edits))
    assert edits[1] in found.blamed


def test_a_crash_behind_a_right_hidden_layer_is_the_functions_own():
    found = Diagnosed(changed(COST, "@ Theta2.T", "@ Theta2"))
    assert found.verdict == "wrong" and found.mistakes == ["exception"]
    # With no biases at all, it may want other thetas than ours.
    plain = "sigmoid(ones(sigmoid(ones(X) @", "sigmoid((sigmoid((X) @"
    assert Diagnosed(changed(COST, *plain)).verdict == "not-run"


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("d3.T @ a2", "d3 @ a2", "wrong"),
        ("d3 = h - Y", "d3 = d3 - Y", "wrong"),
        ("[y - 1]", "[y.values - 1]", "not-run"),
        ("a1 @ T1.T", "a1 @ T1", "not-run"),
    ],
    ids=["behind-the-targets", "unset", "before-the-targets", "at-the-start"],
)
def test_a_course_function_that_crashes_is_never_passed_over(old, new, verdict):
    code = changed(COST, old, new, "T1", "Theta1", "T2", "Theta2")
    found = Diagnosed(code)
    assert (found.verdict, found.entries["cost"]["verdict"]) == (verdict,) * 2


def test_a_sigmoid_gradient_with_other_numbers_is_not_passed_over():
    slope = "def sigmoidGradient(z): return sigmoid(z) * (1 - z)"
    assert Diagnosed(COST + slope).verdict == "not-run"


def test_a_loop_over_examples_adds_up_and_may_work_out_z_again():
    loop = """    G1 = G2 = 0
    for x, t in zip(a1, Y):
        a = np.r_[1, sigmoid(T1 @ x)]
        d = sigmoid(T2 @ a) - t
        G2 += np.outer(d, a) / m
        G1 += np.outer(d @ T2[:, 1:] * a[1:] * sigmoid(-(T1 @ x)), x) / m
"""
    start, end = COST.index("    d3 ="), COST.index("    G1[:,")
    code = COST[:start] + loop + COST[end:]
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "G2 += np", "G2 = np"))
    assert found.mistakes == ["examples-lost"] and "G2 = np" in found.blamed


ONE_STEP = """import math
x1, x2, t = 0.3, 0.8, 1
u1, u2, u3, u4, v1, v2 = 0.1, -0.2, 0.7, 0.4, 0.5, -0.6
def g(z): return 1 / (1 + math.exp(-z))
a1 = g(x1 * u1 + x2 * u2)
a2 = g(x1 * u3 + x2 * u4)
h = g(a1 * v1 + a2 * v2)
d = (h - t) * h * (1 - h)
d1 = d * v1 * a1 * (1 - a1)
d2 = d * v2 * a2 * (1 - a2)
print(v1 - 0.9 * d * a1, v2 - 0.9 * d * a2)
print(u1 - 0.9 * d1 * x1, u2 - 0.9 * d1 * x2)
print(u3 - 0.9 * d2 * x1, u4 - 0.9 * d2 * x2)
"""


def test_one_step_with_a_name_for_each_weight():
    assert Diagnosed(ONE_STEP).verdict == "right"
    forward = ONE_STEP[: ONE_STEP.index("d = ")]
    loss = "print(1 / 2 * (t - h) ** 2 + 1 / 2 * (0 - h) ** 2)"
    assert Diagnosed(forward + loss).verdict == "right"
    assert 10 in Diagnosed(changed(ONE_STEP, "d * v2", "d * v1")).lines


def test_a_target_that_equals_a_weight_is_no_update():
    same = "0.3, 0.8, 1", "0.3, 0.8, 0.5", "(h - t)", "-(t - h)"
    assert Diagnosed(changed(ONE_STEP, *same)).verdict == "right"


def test_a_wrong_slope_in_one_step_with_one_output():
    twice = "h * (1 - h)", "(g(h) * (1 - g(h)))"
    found = Diagnosed(changed(ONE_STEP, *twice))
    assert found.mistakes == ["derivative-of-activation"] and 8 in found.lines


def test_a_call_with_a_keyword_on_its_line_is_not_blamed_again():
    whole = "return z2, z3, h", "return self.squash(h)"
    whole += "z2, z3, h = reader.read(X, first, second)\n", ""
    whole += "argmax(h,", "argmax(reader.read(X, first, second),"
    assert Diagnosed(changed(READER, *whole)).mistakes == ["sigmoid-twice"]


@pytest.mark.parametrize("bar", ["trange(9999)", "tqdm(range(9999), 'steps')"])
def test_a_progress_bar_has_its_methods(bar):
    loop = f"from tqdm import tqdm, trange\nbar = {bar}\nfor _ in bar:"
    edit = "for _ in range(60000):", f"{loop}\n    bar.set_description('on')"
    assert Diagnosed(changed(program("flat.py"), *edit)).verdict == "right"


ONE_HOT = "np.eye(3)[labels].T"
AS_COLUMN = "T = np.zeros((m, 3)); T[np.arange(m), labels[:, None]] = 1"
NAMED_SLIPS = {
    "labels-as-targets": ("softmax.py", ONE_HOT, "labels"),
    "too-many-ones": (
        *("softmax.py", "dZ2 = A2", f"{AS_COLUMN}\n    dZ2 = A2"),
        *(ONE_HOT, "T.T"),
    ),
    "update-weights": (
        *("columns.py", "= net[name] - 0.3"),
        '= (net[name] if name != "b1" else 0) - 0.3',
    ),
}


@pytest.mark.parametrize("mistake", NAMED_SLIPS)
def test_a_slip_in_the_targets_or_in_a_biases_update(mistake):
    file, *edits = NAMED_SLIPS[mistake]
    found = Diagnosed(changed(program(file), *edits))
    assert found.mistakes == [mistake] and edits[-1] in found.blamed


def test_softmax_over_the_wrong_axis_with_one_example():
    code = """import numpy as np
a = np.tanh(np.random.randn(5, 4) @ np.random.randn(4, 1))
e = np.exp(np.random.randn(3, 5) @ a)
h = e / e.sum(axis=1, keepdims=True)
print(-np.sum(np.eye(3)[:, :1] * np.log(h)))
"""
    assert Diagnosed(code).mistakes == ["softmax-axis"]
    assert Diagnosed(changed(code, "axis=1", "axis=0")).verdict == "right"


def test_adam_with_two_classes():
    two = "(3, 6), (3, 1)", "(2, 6), (2, 1)", "eye(3)[labels]"
    code = changed(program("softmax.py"), *two, "eye(2)[labels % 2]")
    code = changed(code, "mean, square =", "weights[3] *= 0\nmean, square =")
    for steps in "3", "4":
        assert Diagnosed(changed(code, "5001", steps)).verdict == "right"


def test_a_clip_that_removes_every_negative_gradient_is_not_right():
    edit = "found[name]\n", "np.clip(found[name], 0, 5)\n"
    assert Diagnosed(changed(program("columns.py"), *edit)).verdict != "right"


def test_the_courses_place_for_the_bias_is_not_asked_of_other_programs():
    code = """import math
def unit(weights, inputs):
    return 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, inputs))))
def feed_forward(network, inputs):
    for layer in network:
        inputs = [unit(weights, inputs + [1]) for weights in layer]
    return inputs
"""
    assert Diagnosed(changed(code, "network", "weight_list")).verdict != "wrong"


COURSE_FAULTS = {
    "max-for-argmax": ("argmax", "max"),
    "bias-missing": ("sigmoid(ones(X) @", "sigmoid(np.c_[0 * X[:, 0], X] @"),
    "sigmoid-sign": ("exp(-z)", "exp(z)"),
    "label-offset": ("axis=1) + 1", "axis=1) - 1"),
    "unrolled-order": ('G1.ravel("C")', 'G1.ravel("F")'),
    "bias-regularised": ("T1[:, 1:] ** 2", "T1**2"),
    "penalty-layer-missing": ("G1[:, 1:] += lam", "G1[:, 1:] += 0"),
    "penalty-factor": ("lam / (2 * m)", "lam / 2 * m"),
    "mean-factor": ("np.sum(Y * np", "m * np.mean(Y * np"),
    "cost-sign": ("J = -np", "J = np"),
    "derivative-missing": ("T2 * a2 * (1 - a2))", "T2)"),
    "derivative-at-output": ("h - Y", "(h - Y) * h * (1 - h)"),
    None: ("(1 - a2)", "(2 - a2)"),
}


@pytest.mark.parametrize("mistake", COURSE_FAULTS)
def test_a_fault_in_a_course_function_that_nothing_calls(mistake):
    old, new = COURSE_FAULTS[mistake]
    found = Diagnosed(changed(COST, old, new))
    assert set(found.mistakes) == {mistake} and new in found.blamed


def test_a_function_with_no_weighted_sum_gets_no_huge_arguments(run):
    """5,000 labels against an unrolled X would fill the memory."""
    hits = "def hits(y, guess): return np.mean(y == (guess > 0.5))  # 5000"
    Path("own.py").write_text(COST + hits)
    assert run("diagnose", "own.py").status == 0


def test_a_right_cost_that_is_changed_afterwards():
    found = Diagnosed(changed(COST, "    d3 = h", "    J = J**2\n    d3 = h"))
    assert "J = J**2" in found.blamed


def test_a_wrong_factor_in_the_penalty_of_one_layer():
    found = Diagnosed(changed(COST, "G1[:, 1:] += lam / m", "G1[:, 1:] += lam"))
    assert found.mistakes == ["penalty-factor"] and "G1[" in found.blamed


def test_labels_from_1_are_given_to_code_that_counts_from_0():
    code = changed(COST, "np.eye(classes)[y - 1]", "np.arange(classes) == y")
    code += """from scipy.io import loadmat
data = loadmat("ex4data1.mat")
cost(np.random.randn(10285) / 9, 400, 25, 10, data["X"], data["y"], 1)"""
    found = Diagnosed(code)
    assert found.mistakes == ["label-offset"] and "arange" in found.blamed


TRAINS = """from scipy.io import loadmat
from scipy.optimize import minimize
data = loadmat("ex4data1.mat")
X, y, start = data["X"], data["y"].ravel(), np.random.randn(10285) / 9
w = minimize(cost, start, (400, 25, 10, X, y, 1), jac=True).x
best = predict(w[:10025].reshape(25, 401), w[10025:].reshape(10, 26), X)
print(sum(1 for guess, label in zip(best, y) if guess == label))
"""
SCRIPT_FAULTS = {
    "step-uphill": ("d3 = h - Y", "d3 = Y - h", "+= lam / m", "-= lam / m"),
    "label-offset": ("h.argmax(axis=1) + 1", "h.argmax(axis=1) + 0"),
    "exception": ("[y - 1]", "[y + 0]"),
}


@pytest.mark.parametrize("mistake", SCRIPT_FAULTS)
def test_a_fault_that_only_the_courses_script_shows(mistake):
    found = Diagnosed(changed(COST + TRAINS, *SCRIPT_FAULTS[mistake]))
    assert mistake in found.mistakes
    assert SCRIPT_FAULTS[mistake][1] in found.blamed


def test_a_script_that_predicts_with_the_weights_that_it_started_from():
    assert Diagnosed(COST + TRAINS).verdict == "right"
    found = Diagnosed(changed(COST + TRAINS, "best =", "w = start\nbest ="))
    assert found.verdict == "not-run" and "before the training" in found.text


def test_an_optimiser_may_start_again_for_each_lambda():
    again = "for lam in 0, 1: minimize(cost, start, (400, 25, 10, X, y, lam))"
    assert Diagnosed(COST + TRAINS + again).verdict == "right"


def test_a_crash_before_any_loop_is_cut_is_the_programs_own():
    code = changed(SMALL, "old = [", "y[:, 1]\nold = [")
    assert "y[:, 1]" in Diagnosed(code).blamed


def test_an_accuracy_is_not_blamed_for_labels_of_our_choice():
    code = """def hits(Theta1, Theta2, X, y):
    return len(np.nonzero(predict(Theta1, Theta2, X) == y)[0]) // 1000"""
    assert not Diagnosed(COST + code).findings


def test_a_penalty_that_is_added_weight_by_weight():
    loop = """for j in range(25):
        for k in range(1, 401):
            G1[j][k] += lam / m * T1[j][k]"""
    code = changed(COST, "G1[:, 1:] += lam / m * T1[:, 1:]", loop)
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "lam / m * T1[j]", "lam * T1[j]"))
    assert found.mistakes == ["penalty-factor"] and "T1[j]" in found.blamed


def test_loops_are_followed_whole_after_a_matrix_product():
    loops = """
def layer(T, a):
    a, out = np.insert(a, 0, 1), np.zeros(len(T))
    for j in range(len(T)):
        z = 0
        for k in range(len(a)):
            z += T[j, k] * a[k]
        out[j] = reader.squash(reader.squash(z))
    return out
layer(second, layer(first, X[0]))"""
    found = Diagnosed(changed(READER, "X[4999]", "X[9]") + loops)
    assert found.mistakes == ["sigmoid-twice"]


def test_a_running_mean_of_one_bias_is_no_further_layer():
    code = """import numpy as np
W, b = np.random.randn(4, 2), np.zeros(4)
V, c = np.random.randn(1, 4), np.ones(1)
beta, mean = 0.9, np.zeros(1)
for x in np.random.randn(50, 2):
    a = np.tanh(W @ x + b)
    h = V @ a + c
    d = h - x[:1] ** 2
    e = V.T @ d * (1 - a**2)
    mean = beta * mean + (1 - beta) * d
    W, b = W - np.outer(e, x) / 99, b - e / 99
    V, c = V - np.outer(d, a) / 99, c - mean / 99
"""
    found = Diagnosed(code)
    assert not found.findings and "none of the activations" not in found.text


def test_an_array_in_a_format_for_numbers_is_only_outdated():
    found = Diagnosed(READER + 'print("%d" % guesses[:1])')
    assert found.verdict == "right"


def test_a_loop_around_a_penalty_is_a_suspect():
    loops = """j = 0
    while j < 9:
        for k in range(1, 26):
            J += lam / (2 * m) * T2[j, k] ** 2
        j += 1
    d3 ="""
    code = changed(COST, " + np.sum(T2[:, 1:] ** 2)", "", "d3 =", loops)
    assert "while j < 9" in Diagnosed(code).blamed


def test_only_the_courses_own_weights_need_a_sigmoid():
    code = changed(READER, "self.squash(z2)", "np.tanh(z2)")
    assert Diagnosed(code).verdict == "not-run"
    own = changed(code, 'trained["Theta1"]', "np.random.randn(25, 401) / 9")
    assert "trained with" not in Diagnosed(own).text


def test_a_name_that_a_plotting_library_may_give_is_no_fault():
    code = f"from pylab import *\n{SMALL}clabel(1)"
    assert Diagnosed(code).verdict == "right"
    assert Diagnosed(f"{SMALL}clabel(1)").verdict == "wrong"


def test_a_module_in_a_folder_with_no_init_file():
    Path("parts").mkdir()
    Path("parts/curves.py").write_text("def slope(a): return 1 - a**2")
    code = changed(SMALL, "* slope(a)", "* curves.slope(a)")
    assert Diagnosed(f"from parts import curves\n{code}").verdict == "right"


def test_a_long_table_is_read_whole_if_its_start_leaves_no_training():
    np.savetxt("long.csv", np.random.default_rng(0).normal(size=(30_000, 3)))
    reads = "X = np.loadtxt('long.csv')[2000:2012]"
    code = changed(SMALL, "X = np.random.randn(12, 3)", reads)
    code = changed(code, "range(500)", "range(len(X))")
    code += "forward(np.ones((2, 3)))"
    found = Diagnosed(changed(code, "1 - a**2", "1 - a"))
    assert found.verdict == "wrong"


def test_a_notebook_with_a_helper_in_a_sibling_folder(run):
    Path("tools").mkdir(), Path("work").mkdir()
    helper, _, rest = program("flat.py").partition("inputs =")
    Path("tools/curves.py").write_text(helper)
    rest = changed("inputs =" + rest, " * g_slope(middle)", "")
    cells = ["%matplotlib inline\nfrom curves import *", rest]
    book = [{"cell_type": "code", "source": cell} for cell in cells]
    Path("work/a.ipynb").write_text(json.dumps({"cells": book}))
    result = run("diagnose", "work", "--json")
    (entry,) = [e for e in result.json["functions"] if e["findings"]]
    assert (result.status, result.json["verdict"]) == (1, "wrong")
    assert entry["findings"] == [
        {
            "step": "hidden-error",
            "layer": 2,
            "line": 10,
            "lines": [10, 12],
            "mistake": "derivative-missing",
            "cell": 2,
        }
    ]


def test_a_program_reads_its_data_and_does_no_harm(run, tmp_path):
    pytest.importorskip("pandas")
    Path("keep.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        code = changed(
            program("softmax.py"),
            'np.loadtxt("points.csv", delimiter=",", skiprows=1)',
            'pd.read_csv("points.csv"); table.plot(); table = np.array(table)',
            "import numpy as np",
            "import numpy as np, pandas as pd, os, urllib.request  # 神经网络",
        )
        code += f"""input("Press Enter")
np.savetxt("new.txt", X)
open("keep.txt", "w").write("lost")
os.remove("keep.txt")
urllib.request.urlopen("http://127.0.0.1:{port}/submit")
"""
        Path("own.py").write_bytes(f"# coding: gbk\n{code}".encode("gbk"))
        result = run("diagnose", "own.py")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert result.status == 0 and "4-6-3 network" in result.text
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["keep.txt", "own.py", "points.csv"]
    assert Path("keep.txt").read_text() == "mine"


def test_a_network_that_nothing_calls_gets_the_lines_to_add(run):
    code = program("one_at_a_time.py").partition("if __name__")[0]
    Path("own.py").write_text(code)
    result = run("diagnose", "own.py", "--json")
    assert (result.status, result.json["verdict"]) == (2, "not-run")
    assert "net = Net(sizes=...)" in result.json["notes"][0]
    assert "net.learn(batch=..., rate=...)" in result.json["notes"][0]


@pytest.mark.parametrize(
    "name, words",
    [
        ("none.py", "none.py"),
        ("a.m", "is not Python"),
        ("a.py", "No network was found"),
        ("empty", "no .py file"),
    ],
)
def test_bad_input_gets_a_plain_message(run, name, words):
    Path("empty").mkdir()
    Path("a.m").write_text("1;"), Path("a.py").write_text("print(1)")
    result = run("diagnose", name)
    assert result.status == 2 and words in result.text


def test_the_page_shows_real_output(run):
    code = changed(program("softmax.py"), " * (Z1 > 0)", "")
    Path("digits.py").write_text(code)
    page = (ROOT / "docs" / "diagnose.md").read_text("utf-8")
    shown = page.split("$ forwardprop diagnose digits.py\n")[1].split("```")[0]
    assert run("diagnose", "digits.py").out == shown


def test_two_layers_may_be_typed_with_the_same_numbers():
    found = Diagnosed("""import numpy as np
first = np.array([[0.2, -0.4, 0.7], [0.9, 0.3, -0.5]])
second = np.array([[0.2, 0.9], [-0.4, 0.3], [0.7, -0.5]])
print(np.tanh(np.tanh(np.array([0.6, -1.1]) @ first) @ second))
""")
    assert found.verdict == "right"


NUMBERS = """import random
def start():
    return random.uniform(0.1, 0.6)
p, q, b = start(), start(), start()
r, s, c = start(), start(), start()
u, v, d = start(), start(), start()
data = [(0.4, 1.3, 1), (-0.8, 0.2, -1), (1.6, -0.7, 1), (0.3, 1.2, -1)]
for turn in range(30000):
    x, y, wanted = data[turn % 4]
    left = max(0, p * x + q * y + b)
    right = max(0, r * x + s * y + c)
    out = u * left + v * right + d
    miss = 0.02 * (out - wanted)
    to_left, to_right = miss * u * (left > 0), miss * v * (right > 0)
    u, v, d = u - miss * left, v - miss * right, d - miss
    p, q, b = p - to_left * x, q - to_left * y, b - to_left
    r, s, c = r - to_right * x, s - to_right * y, c - to_right
"""


def test_a_loop_with_an_if_for_its_relu_is_ended_early():
    relu = "def relu(z):\n    return z if z > 0 else 0\n"
    check = "if turn == 200: open('went-on')"
    code = changed(NUMBERS, "max(0, ", "relu(") + f"    {check}"
    found = Diagnosed(relu + code)
    assert found.verdict == "right" and "went-on" not in found.text


def test_the_sum_may_be_negated_in_two_parts():
    code = """import numpy as np
X, W, b, V = (np.random.randn(*n) for n in [(5, 4), (4, 3), (3,), (3, 2)])
print(1 / (1 + np.exp(-X.dot(W) - b)) @ V + np.ones(2))
"""
    assert Diagnosed(code).verdict == "right"
    assert Diagnosed(changed(code, "(1 +", "(1 -")).verdict == "wrong"


def test_a_gradient_that_never_reaches_its_update():
    own = "for name in net:", "found['b1'] = zero\n    for name in net:"
    own += "net = make", "zero = np.zeros((6, 1))\nnet = make"
    found = Diagnosed(changed(program("columns.py"), *own))
    assert found.mistakes == ["gradient-lost"]


LAYERS_ALONE = """import numpy as np
first = np.random.randn(5, 4) @ np.random.randn(4, 3) + np.arange(3) * -1.0
print(first @ np.random.randn(3, 2) + np.ones(2))
"""


def test_sums_that_are_multiplied_by_zeros_are_no_dropout():
    zeros = "+ np.arange(3) * -1.0", "* np.zeros(3)", " + np.ones(2)", ""
    found = Diagnosed(changed(LAYERS_ALONE, *zeros))
    assert "none of the activations" in found.text


def test_a_bias_is_replaced_by_its_step_behind_a_slope_with_a_power():
    code = changed(program("layers.py"), "self.b -=", "self.b =")
    code = changed(code, "Full(7, 1)]", "Full(7, 1), Tanh()]")
    assert Diagnosed(code).mistakes == ["update-weights"]


def test_layers_need_no_activation_if_the_program_has_none():
    assert Diagnosed(LAYERS_ALONE).verdict == "right"
    unused = "def relu(z):\n    return np.maximum(z, 0)\n"
    assert Diagnosed(LAYERS_ALONE + unused).verdict == "not-run"


HINGE = """import numpy as np
X, W, V = (np.random.randn(*shape) for shape in [(20, 3), (3, 4), (4, 1)])
for step in range(999):
    x = X[[step % 20]]
    y = np.sign(x[:, :1])
    a = np.tanh(x @ W)
    d = -y * (1 - y * (a @ V) > 0)
    W, V = W - 0.01 * x.T @ (d @ V.T * (1 - a**2)), V - 0.01 * a.T @ d
"""
RECURRENT = """import numpy as np
U, W, V = (np.random.randn(*shape) for shape in [(4, 3), (4, 4), (2, 4)])
xs, ts = np.random.randn(3, 3), np.random.randn(3, 2)
for step in range(999):
    h, misses = [np.zeros(4)] * 4, [0] * 3
    for t in range(3):
        h[t] = np.tanh(U @ xs[t] + W @ h[t - 1])
        misses[t] = V @ h[t] - ts[t]
    dU, dW, dV, d = 0, 0, 0, np.zeros(4)
    for t in 2, 1, 0:
        d = (V.T @ misses[t] + W.T @ d) * (1 - h[t] ** 2)
        dU, dW = dU + np.outer(d, xs[t]), dW + np.outer(d, h[t - 1])
        dV = dV + np.outer(misses[t], h[t])
    U, W, V = U - 0.01 * dU, W - 0.01 * dW, V - 0.01 * dV
"""
ONLY_ERRORS = """import numpy as np
def g(z): return 1 / (1 + np.exp(-z))
W, V, x = np.random.randn(2, 2), np.random.randn(1, 2), np.random.randn(2, 1)
a = g(z := W @ x)
h = g(V @ a)
d = (np.ones((1, 1)) * 0.3 - h) * h * (1 - h)
print(d, V.T @ d * g(z) * (1 - g(z)))
"""


@pytest.mark.parametrize(
    "code",
    [HINGE, RECURRENT, ONLY_ERRORS],
    ids=["hinge", "recurrent", "errors"],
)
def test_right_work_of_another_kind_is_not_accused(code):
    found = Diagnosed(code)
    assert found.verdict == "not-run"
    assert ("recurrent" in found.text) == (code is RECURRENT)


@pytest.mark.parametrize(
    "line",
    ["import time; time.clock()", 'print(f"{\nlen(X)}")'],
    ids=["older", "newer"],
)
def test_code_for_another_python_is_not_accused(line):
    code = changed(SMALL, "y = 1.0", f"{line}\ny = 1.0")
    assert Diagnosed(code).verdict != "wrong"


@pytest.mark.parametrize(
    "start",
    [
        "np.loadtxt('pointer.txt')",
        "np.array(__import__('glob').glob('pictures/*')).shape[1]",
        "np.loadtxt(__import__('sys').argv[1])",
        "int(\n    input('How many?'))",
    ],
)
def test_a_crash_for_want_of_data_is_not_the_programs(start):
    Path("pointer.txt").write_text("version https://git-lfs.github.com/spec/v1")
    code = changed(SMALL, "np.random.randn(12, 3)", start)
    assert Diagnosed(code).verdict == "not-run"


def test_a_crash_in_a_library_is_never_passed_as_right():
    crash = "import pandas\npandas.DataFrame(X, columns=['a', 'b'])\ny = 1.0"
    assert Diagnosed(changed(SMALL, "y = 1.0", crash)).verdict == "not-run"


def test_weights_that_nesterov_looks_ahead_from_are_not_dropped():
    ahead = "ahead = {n: net[n] + 0.9 * v[n] for n in net}"
    ahead += "\n    out, kept = run(ahead"
    step = "v[name] = 0.9 * v[name] - 0.3 * found[name]"
    step += "; net[name] = net[name] + v[name]"
    edits = "for step", "v = dict.fromkeys(net, 0)\nfor step"
    edits += "out, kept = run(net", ahead, "= slopes(net", "= slopes(ahead"
    edits += "net[name] = net[name] - 0.3 * found[name]", step
    assert Diagnosed(changed(program("columns.py"), *edits)).verdict != "wrong"


def test_a_notebook_may_have_been_run_in_another_order(run):
    cells = [SMALL.replace("np.random.randn(12, 3)", "examples()")]
    cells.append("def examples():\n    return np.random.randn(12, 3)")
    Path("own.ipynb").write_text(notebook(*cells))
    result = run("diagnose", "own.ipynb")
    assert result.status == 2 and "only a later cell defines" in result.text


def test_the_targets_may_be_taken_away_on_the_line_of_the_last_sum():
    code = """import numpy as np
X, y = np.random.randn(20, 3), np.random.randn(20, 2)
W, V, c = np.random.randn(3, 4), np.random.randn(4, 2), np.zeros(2)
for step in range(999):
    a = np.tanh(X @ W)
    miss = a @ V + c - y
    W = W - 0.01 * X.T @ (miss @ V.T * (1 - a**2))
    V, c = V - 0.01 * a.T @ miss, c - 0.01 * miss.sum(axis=0)
"""
    assert Diagnosed(code).verdict == "right"
    assert 7 in Diagnosed(changed(code, "a**2", "a")).lines


def test_the_terms_of_a_sum_may_have_their_own_lines():
    apart = "out = u * left\n    out += v * right\n    out += d"
    code = changed(NUMBERS, "out = u * left + v * right + d", apart)
    assert Diagnosed(code).verdict == "right"
    scaled = changed(NUMBERS, "data = ", "c, d = c * p, d * p\ndata = ")
    assert Diagnosed(scaled).verdict == "right"


def test_a_missing_import_blames_no_line_that_sets_another_name():
    code = "x = np.ones(3)\ntraining_inputs = 1\ntraining_inputs = 2"
    assert Diagnosed(code).lines == [1]


def test_relu_may_be_pythons_own_max():
    assert Diagnosed(NUMBERS).verdict == "right"
    slip = changed(NUMBERS, "to_right * y", "to_right * x")
    assert "to_right * x" in Diagnosed(slip).blamed


@pytest.mark.parametrize(
    "ending",
    [
        "if len(seen) < 60000: raise ValueError('Give me the same length.')",
        "import argparse; argparse.ArgumentParser(version=1)",
    ],
    ids=["lengths-differ-after-a-cut", "a-class-has-lost-an-option"],
)
def test_a_crash_that_may_not_be_the_programs_is_no_fault(ending):
    counted = "seen = []\n" + changed(
        program("flat.py"), "60000):", "60000):\n    seen.append(1)"
    )
    assert Diagnosed(f"{counted}\n{ending}").verdict != "wrong"


def test_a_slope_of_z_that_nothing_calls_is_not_called_right():
    code = "Theta1 = 0\ndef sigmoidGradient(z):\n    return z * (1 - z)\n"
    assert "no such call was seen" in Diagnosed(code).text


def test_a_library_is_found_after_the_kits_folder_has_changed(run):
    """Python then lists that folder again, which the guard must allow."""
    stale = "import sys\nfor f in sys.path_importer_cache.values():"
    stale += "\n    if hasattr(f, '_path_mtime'): f._path_mtime = -1\n"
    Path("own.py").write_text(f"{stale}import h5py\n{SMALL}")
    assert "needs the file" not in run("diagnose", "own.py").text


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


def test_a_threshold_is_no_target_because_it_is_trained():
    assert Diagnosed(THRESHOLDS).verdict == "right"
    slip = Diagnosed(changed(THRESHOLDS, "T + rate", "T - rate"))
    assert slip.mistakes == ["step-uphill"] and "T - rate" in slip.blamed


def test_a_rate_that_the_hidden_units_decide_is_no_wrong_slope():
    code = changed(THRESHOLDS, "rate = 0.1", "rate = 1 / (1 + sum(a**2))")
    assert "line 13 on, the step is not the gradient" in Diagnosed(code).text


def test_a_sum_of_waves_that_makes_the_data_is_no_layer():
    waves = "np.c_[[p * sin(t) + q * cos(t) for t in range(36)]].reshape(12, 3)"
    code = "from math import cos, sin\np, q = 0.4, 0.7\n"
    code += changed(SMALL, "np.random.randn(12, 3)", waves)
    assert Diagnosed(code).verdict == "right"
    assert "1 - a" in Diagnosed(changed(code, "1 - a**2", "1 - a")).blamed
    inputs = changed(
        NUMBERS, "    left =", "    x = math.sin(x + 1)\n    left ="
    )
    assert Diagnosed("import math\n" + inputs).verdict == "right"


def test_a_total_that_grows_is_no_changing_rate():
    edits = "out = out - T", "out = 1 / (1 + np.exp(-(out - T)))"
    edits += "miss = out - y", "miss = (out - y) * out * (1 - out)"
    edits += "zip(X, Y)", "[(X[0], np.zeros(1))]", "W - 0.1", "W - 0.5"
    edits += "S + 0.1", "S + 0.5", "rate = 0.1", "rate = 0.5", "-1 * z", "-z"
    code = changed(THRESHOLDS, *edits)
    assert Diagnosed(code).verdict == "right"
    grows = "d = (V @ miss) *", "back = back + V @ miss; d = back *"
    slip = Diagnosed("back = 0\n" + changed(code, *grows))
    assert slip.verdict == "wrong" and "back + V" in slip.blamed


def test_our_weights_may_not_switch_off_a_last_relu():
    code = """import numpy as np
X, y = np.random.rand(7, 3).round(), np.random.rand(7, 1)
W, V = np.random.randn(3, 4), np.random.randn(4, 1)
for step in range(999):
    a = np.maximum(X @ W, 0)
    out = np.maximum(a @ V, 0)
    d = (y - out) * (out > 0)
    W += 0.01 * X.T @ (d @ V.T * (a > 0))
    V += 0.01 * a.T @ d
"""
    assert Diagnosed(code).verdict == "right"


def test_below_a_right_output_layer_no_other_loss_is_meant():
    code = changed(SMALL, "back * slope(a)", "back * (miss > 0)")
    assert "miss > 0" in Diagnosed(code).blamed
    clip = "back * slope(a)", "back * slope(a); e[e > 0.01] = 0.01"
    assert Diagnosed(changed(SMALL, *clip)).verdict == "not-run"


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


def test_the_caller_may_take_the_gradients_in_the_wrong_order():
    assert Diagnosed(TOTALS).verdict == "right"
    assert 13 in Diagnosed(changed(TOTALS, "db, dV, dc", "dc, dV, db")).lines


def test_a_function_that_is_only_named_is_a_suspect():
    found = Diagnosed(changed(TOTALS, "    reset()", "    reset"))
    assert 14 in found.lines and "`reset` names a function" in found.text


@pytest.mark.parametrize(
    "later, verdict",
    [
        ("print(len(images))", "right"),
        ("def predict(): return images @ W\nprint(images)", "right"),
        ("def back(d): return d @ V.T\nback(images)", "not-run"),
        ("train(images)", "not-run"),
    ],
)
def test_a_network_behind_a_missing_file_is_not_called_right(later, verdict):
    trains = "def train(X): return forward(X)\nimages = np.load('absent.npy')\n"
    assert Diagnosed(SMALL + trains + later).verdict == verdict


BY_HAND = """x1, x2, w1, w2, w3, w4 = 0.3, 0.9, 0.5, 0.1, 0.9, 0.2
w5, w6, b1, b2, b3 = 0.8, 0.4, 0.1, 0.2, 0.3
left = max(0, x1 * w1 + x2 * w2 + b1)
right = max(0, x1 * w3 + x2 * w4 + b2)
print(left * w5 + right * w6 + b3)
"""


def test_a_unit_with_other_inputs_is_no_column_of_ones():
    assert Diagnosed(BY_HAND).verdict == "right"
    slip = Diagnosed(changed(BY_HAND, "x2 * w4", "x1 * w4"))
    assert "does not use the same inputs" in slip.text


def test_a_forward_pass_may_not_use_one_bias_twice():
    code = """import numpy as np
x, b1, b2 = np.random.randn(3), np.random.randn(3), np.random.randn(3)
W1, W2 = np.random.randn(3, 3), np.random.randn(3, 3)
print(np.tanh(x @ W1 + b1) @ W2 + b2)
"""
    assert Diagnosed(code).verdict == "right"
    assert "earlier layer" in Diagnosed(changed(code, "+ b2", "+ b1")).text


def test_a_module_of_ones_own_may_be_loaded_again(run):
    Path("net.py").write_text("def go():\n" + textwrap.indent(SMALL, "    "))
    code = "import importlib, net\nnet.go = 0\nimportlib.reload(net).go()"
    Path("own.py").write_text(code)
    result = run("diagnose", "own.py")
    assert result.status == 0 and "import" not in result.text


def test_a_bias_is_added_only_once():
    term = "total += unit[k] * inputs[k]"
    code = changed(program("lists.py"), term, f"{term} + unit[-1]")
    found = Diagnosed(code)
    assert found.mistakes == ["bias-repeated"] and term in found.blamed


def test_a_weight_may_be_updated_through_its_row():
    loops = "for j, k in np.ndindex(4, 4): V[j][k] -= 0.01 * total[j][k]"
    edits = "W, V = W - 0.01 * dW, V - 0.01 * total", "W = W - 0.01 * dW\n    $"
    code = changed(TOTALS, *edits, "$", loops)
    assert Diagnosed(code).verdict == "right"
    assert (
        "total[k][j]" in Diagnosed(changed(code, "l[j][k]", "l[k][j]")).blamed
    )


def test_what_only_older_libraries_allow_is_named():
    found = Diagnosed(SMALL + "float(np.ones((1, 1)))")
    assert found.entries["<script>"]["verdict"] == found.verdict == "right"
    is_refused = np.lib.NumpyVersion(np.__version__) >= "2.4.0"
    assert ("no longer allows `float(" in found.text) == is_refused
    old = "import pandas\npandas.Series([1]).append(2)\n"
    assert Diagnosed(old + SMALL).verdict != "wrong"


def test_a_forward_pass_alone_is_said_to_be_alone(run):
    for code, is_alone in (LAYERS_ALONE, True), (SMALL, False):
        Path("own.py").write_text(code)
        result = run("diagnose", "own.py")
        assert result.status == 0
        assert ("only the forward pass" in result.text) == is_alone


def test_an_import_may_start_at_the_top_of_the_project(run):
    folder = Path("top", "course", "week3")
    folder.mkdir(parents=True)
    (folder / "net.py").write_text(SMALL)
    (folder / "own.py").write_text("import course.week3.net")
    assert run("diagnose", folder / "own.py").status == 0


def test_another_activation_may_be_tried_on_trained_weights():
    guess = "np.argmax(W2 @ np.tanh(W1 @ X + b1) + b2, axis=0)"
    code = program("softmax.py") + f"W1, b1, W2, b2 = weights\n{guess}\n"
    assert Diagnosed(code).verdict == "not-run"


def test_an_amount_is_not_predicted_through_a_sigmoid():
    edits = (
        "1 / (1 + np.exp(-(a @ V + c)))",
        "a @ V + c",
        " * h * (1 - h)",
        " / 12",
    )
    code = changed(SMALL, *edits)
    assert Diagnosed(code + "print(forward(X)[1])").verdict == "right"
    squeezed = "print(1 / (1 + np.exp(-forward(X)[1])))"
    assert Diagnosed(code + squeezed).verdict == "not-run"


def test_an_epsilon_in_the_slope_of_a_cross_entropy():
    slope = "((1 - t) / (tiny + 1 - h) - t / (tiny + h))"
    edits = [
        "for turn in range(500)",
        "tiny = 1e-5\nfor x, t in zip(X[:, None], y[:, None])",
    ]
    edits += ["= forward(X)", "= forward(x)", "X.T @ e", "x.T @ e"]
    edits += ["    miss = h - y\n", "", "d = miss", f"d = {slope}"]
    assert Diagnosed(changed(SMALL, *edits)).verdict == "right"


def test_a_loss_may_stack_the_outputs_of_single_examples():
    outputs = "np.array([forward(x)[1] for x in X[:4]])"
    code = SMALL + f"loss = np.mean(np.square(y[:4] - {outputs}))"
    assert Diagnosed(code).verdict == "right"
    assert Diagnosed(changed(code, "y[:4]", "y[:4, 0]")).verdict != "right"


def test_a_root_may_turn_negative_only_in_the_second_step():
    found = Diagnosed(changed(program("softmax.py"), "0.999**t", "0.999 * t"))
    assert found.mistakes == ["negative-root"] and "0.999 * t" in found.blamed


def test_targets_that_a_sigmoid_cannot_reach_get_a_remark():
    found = Diagnosed(changed(SMALL, "y = 1.0 *", "y = 3.0 *"))
    assert found.verdict == "right" and "can never reach" in found.text
    assert "can never reach" not in Diagnosed(SMALL).text


def test_weights_that_were_changed_in_an_unknown_way_get_no_verdict():
    start = SMALL[: SMALL.index("old =")]
    code = start + "V = V + forward(X)[1].max()\nprint(forward(X[:3]))"
    code = changed(code, "forward(X)[1]", "np.tanh(X @ W + b)")
    assert Diagnosed(code).verdict == "not-run"


def test_a_value_is_followed_through_a_line_that_has_run_very_often():
    start = """def same(x):
    return x
one = abs(1.5)
for turn in range(2100): same(one)
"""
    edits = ["turn in range(500)", "x, t in zip(X[:, None], 2 * y.ravel() - 1)"]
    edits += ["= forward(X)", "= forward(x)", "X.T @ e", "x.T @ e"]
    edits += ["h - y", "h + same(-float(t))", "h * (1 - h)", "(1 - h**2)"]
    edits += ["1 / (1 + np.exp(-(a @ V + c)))", "np.tanh(a @ V + c)"]
    assert Diagnosed(start + changed(SMALL, *edits)).verdict == "right"


def test_an_epsilon_in_the_loss_is_not_blamed_for_the_softmax():
    code = """import numpy as np
def softmax(z):
    return np.exp(z) / np.sum(np.exp(z))
def loss(h, y, tiny=1e-7):
    return -np.sum(y * np.log(h + tiny))
X, W, V = (np.random.randn(*shape) for shape in [(6, 4), (4, 5), (5, 3)])
print(loss(softmax(np.tanh(X @ W) @ V), np.eye(3)[[0, 1, 2, 0, 1, 2]]))
"""
    assert Diagnosed(code).entries["softmax"]["verdict"] == "wrong"


NOT_THEIR_FAULT = {
    "from web import Base\nclass Mine(Base): pass\nMine(1)": "module web",
    "import sys\nif len(sys.argv) < 2:\n    raise ValueError('?')": "argument",
    "import pylab\nlines = pylab.plot(1) + pylab.plot(2)": "because it draws",
}


@pytest.mark.parametrize("code", NOT_THEIR_FAULT)
def test_a_stop_that_comes_from_how_the_program_is_run(code):
    found = Diagnosed(code)
    assert found.verdict == "not-run" and NOT_THEIR_FAULT[code] in found.text


@pytest.mark.parametrize("file", ["forwardprop.py", "src/nn/__init__.py"])
def test_a_programs_own_module_is_found_first(run, file):
    module = file.removesuffix(".py").split("/")[:2][-1]
    saved(f"mine/{file}", SMALL)
    saved("mine/own.py", f"import sys\nsys.path += ['src']\nimport {module}")
    saved("another/nn.py", "1 / 0")
    for path in "mine", "mine/own.py":
        assert run("diagnose", path).status == 0


def test_a_copy_of_the_kit_nearby_is_not_run(run):
    saved("kit/forwardprop/__init__.py", "1 / 0")
    own = saved("mine/own.py", f"import forwardprop\n{SMALL}")
    assert run("diagnose", own).status == 0


def test_a_folder_is_searched_first_only_if_a_path_names_it(run):
    saved("top/common/tools.py", SMALL)
    saved("top/week3/old/tools.py", "1 / 0")
    code = "import sys\nsys.path += ['../common']\nimport tools  # an old one"
    assert run("diagnose", saved("top/week3/own.py", code)).status == 0


def test_sums_that_a_bias_has_stretched_do_not_stop_the_check():
    code = """import numpy as np
w = np.random.randn(3, 1)
for n in 2, 8:
    print(np.random.randn(1, 3) @ w + np.ones(n))
"""
    assert Diagnosed(code + SMALL).verdict == "right"


def test_a_loss_with_the_log_of_the_targets():
    loss = """def log_loss(t, h):
    return np.mean(-t * np.log(h + 1e-9) - (1 - t) * np.log(1 - h + 1e-9))
print(log_loss(y, forward(X)[1]))"""
    code = changed(SMALL, " * h * (1 - h)", "") + loss
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "(y, forward(X)[1])", "(forward(X)[1], y)"))
    assert found.mistakes == ["cost-swapped"] and "print(log_" in found.blamed


def test_a_divergence_may_take_the_log_of_the_targets():
    loss = "loss = np.sum(y * np.log(y + 1e-9) - y * np.log2(forward(X)[1]))"
    assert Diagnosed(SMALL + loss).verdict != "wrong"


def test_a_later_root_outside_the_update_is_not_blamed_on_it():
    root = "    if turn: print(np.sqrt(-abs(miss).sum()))\n"
    assert Diagnosed(SMALL + root).verdict == "right"


def test_hidden_values_may_be_used_again():
    code = SMALL + "hidden, _ = forward(X)\nprint(hidden @ hidden.T)"
    assert Diagnosed(code).verdict == "right"


def test_a_bias_that_is_trained_example_by_example_and_never_used():
    code = """import numpy as np
X, y = np.random.randn(4, 3), np.random.randn(4, 2)
W, b, V = np.random.randn(3, 5), np.zeros(5), np.random.randn(5, 2)
for turn in range(99):
    dW, errors, dV = 0, [], 0
    for x, t in zip(X, y):
        a = np.tanh(x @ W + b)
        d = a @ V - t
        errors.append(V @ d * (1 - a**2))
        dW, dV = dW + np.outer(x, errors[-1]), dV + np.outer(a, d)
    W, b, V = W - 0.01 * dW, b - 0.01 * sum(errors), V - 0.01 * dV
"""
    assert Diagnosed(code).verdict == "right"
    assert Diagnosed(changed(code, " + b)", ")")).mistakes == ["bias-missing"]


def test_an_import_may_have_a_space_after_its_dot(run):
    saved("mine/net/__init__.py", "from . layers import forward")
    saved("mine/net/layers.py", SMALL)
    assert run("diagnose", saved("mine/own.py", "import net")).status == 0


GRADIENTS = "[X.T @ e, e.sum(axis=0), a.T @ d, d.sum(axis=0)]"
BY_NAME = "for n, p in enumerate([W, b, V, c]):\n        g = found[n]\n"
BY_NAME += "        p -= 0.1 * g"
NEW_ARRAYS = "W, b, V, c = (p - g / 9 for p, g in zip([W, b, V, c], found))"


@pytest.mark.parametrize(
    "old, new",
    [
        ("return 1 - a**2", "s = 1 - a**2"),
        (
            "return 1 - a**2",
            "if a.any():\n        1 - a**2\n    else: return 1",
        ),
        ("a = np.tanh(z)", "def g(z): out = np.tanh(z)\n    a = g(z)"),
    ],
    ids=["a-slope", "one-branch", "an-activation"],
)
def test_a_function_with_no_return_is_a_suspect_for_a_crash_on_none(old, new):
    logs = "def log(turn):\n    print(turn)\nlog(0)\nold = ["
    found = Diagnosed(changed(SMALL, old, new, "old = [", logs))
    assert found.mistakes == ["exception"]
    assert "1 - a**2" in found.blamed or "np.tanh(z)" in found.blamed
    assert found.text.count("without `return`, so it gives None") == 1
    assert "print(turn)" not in found.blamed


def test_a_crash_shows_the_work_behind_it_but_not_a_right_forward_pass():
    back = "def back(a, d, e):\n    dW = X.T @ e\n    dV = a.T @ d\n"
    back += "    return dV, e.sum(0), dW, d.sum(0)\nold = ["
    code = changed(SMALL, "old = [", back, GRADIENTS, "back_up(a, d, e)")
    found = Diagnosed(changed(code, "def back(", "def back_up("))
    assert found.mistakes == ["exception"] and "return dV, e" in found.blamed
    assert "X @ W + b" not in found.blamed


@pytest.mark.parametrize("slip", ["d.sum(axis=1, keepdims=True)", "d * 1"])
def test_a_step_must_not_give_each_example_its_own_bias(slip):
    code = changed(SMALL, BY_NAME, NEW_ARRAYS)
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "d.sum(axis=0)", slip))
    assert found.mistakes == ["bias-grown"] and slip in found.blamed


# The loss is printed after the first step, from a pass of its own.
REPORTS = """    if turn % 100 == 0:
        print(np.mean(1 / (1 + np.exp(-(np.tanh(X @ W + b) @ V + c)))))
"""


def test_a_pass_that_only_reports_hides_no_fault_in_the_training():
    code = changed(SMALL, BY_NAME, NEW_ARRAYS) + REPORTS
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "z = X @ W + b", "z = X @ W"))
    assert found.mistakes == ["bias-missing"] and "z = X @ W" in found.blamed
    dropped = NEW_ARRAYS + "\n    b = -found[1] / 9"
    assert "b = -found" in Diagnosed(changed(code, NEW_ARRAYS, dropped)).blamed


def test_a_bias_that_becomes_nan_is_reported():
    step = "0.1 * g / np.sqrt(-(g**2) if n == 3 else g**2)"
    found = Diagnosed(changed(SMALL, "0.1 * g", step))
    assert found.mistakes == ["negative-root"]


def test_a_total_that_gets_no_gradient_is_a_suspect():
    step = "old[n] = 0.9 * old[n] + (g if n != 2 else 0 * p)\n"
    step += "        p -= old[n] / 9"
    found = Diagnosed(changed(SMALL, "p -= 0.1 * g", step))
    assert found.verdict == "wrong" and "old[n] = 0.9" in found.blamed


def test_a_line_that_only_appends_an_error_is_a_suspect():
    kept = "errors = []\n    errors.append(back)\n    e, = errors"
    found = Diagnosed(changed(SMALL, "e = back * slope(a)", kept))
    assert found.mistakes == ["derivative-missing"]
    assert "errors.append(back)" in found.blamed


def test_a_softmax_that_takes_z_away_from_its_largest():
    found = Diagnosed(changed(program("softmax.py"), "exp(Z2)", "exp(-Z2)"))
    assert found.mistakes == ["softmax-sign"] and "exp(-Z2)" in found.blamed


def test_a_wrong_denominator_may_be_zero():
    edits = "np.tanh(z)", "1 / (1 - np.exp(-z))", "X @ W + b", "X @ W"
    code = changed(SMALL, *edits, "y = 1.0", "X[0] = 0\ny = 1.0")
    assert Diagnosed(code).mistakes == ["sigmoid-denominator"]


def test_an_order_that_older_numpy_took_as_a_number():
    same = "assert (W.flatten(1) == W.T.ravel()).all()\n"
    same += "assert (np.reshape(W.flatten(1), W.shape, 1) == W).all()\n"
    found = Diagnosed(changed(SMALL, "old = [", same + "old = ["))
    assert found.verdict == "right" and "flatten(..., 1)" in found.text


def test_a_loop_that_waits_for_a_key_leaves_a_forward_pass_whole():
    shows = "for i in range(999):\n    a, h = forward(X)\n    key = input()\n"
    code = SMALL[: SMALL.index("old =")] + "print(forward(X))\n"
    code += shows.replace("a, h = forward(X)", "shown = X[i % 12]")
    assert Diagnosed(code).verdict == "right"


def test_a_predict_with_no_return_meets_the_labels():
    shares = "np.mean(best == y)"
    code = COST + TRAINS[: TRAINS.index("print(")] + shares
    assert Diagnosed(code + "\nprint(y == None)").verdict == "right"
    found = Diagnosed(changed(code, "return h.argmax", "p = h.argmax"))
    assert found.mistakes == ["returns-none"] and "p = h.argm" in found.blamed


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("J += lam", "J = lam", "not-run"),
        (" + (1 - Y) * np.log(1 - h)", "", "wrong"),
        ("np.log(1 - h)", "np.log(1 - a2[:, 1:11] / 2)", "wrong"),
    ],
    ids=["only-the-penalty", "one-term", "a-log-of-another-layer"],
)
def test_right_gradients_do_not_clear_the_cost(old, new, verdict):
    found = Diagnosed(changed(COST, old, new) + TRAINS)
    assert found.verdict == found.entries["cost"]["verdict"] == verdict
    assert all(finding["step"] == "loss" for finding in found.findings)


def test_a_sigmoid_gradient_that_is_the_sigmoid_is_not_called_right():
    slope = "def sigmoidGradient(z): return sigmoid(z)"
    assert Diagnosed(COST + slope).verdict == "not-run"


def test_one_bias_that_the_update_leaves_out():
    code = changed(SMALL, "enumerate([W, b, V, c])", "[(0, W), (2, V), (3, c)]")
    found = Diagnosed(code)
    assert found.mistakes == ["update-missing"] and "(0, W)" in found.blamed


def test_new_biases_that_go_to_another_name():
    code = changed(
        SMALL, BY_NAME, NEW_ARRAYS, "W, b, V, c = (", "W, B, V, C = ("
    )
    found = Diagnosed(changed(code, ".sum(axis=0)", ".T @ np.ones(12)"))
    assert found.mistakes == ["not-stored"] and "W, B, V, C" in found.blamed


def test_a_stop_may_keep_a_second_training_in_its_block_from_running():
    start, loop = SMALL.split("for turn")
    code = f"{start}def train():\n{textwrap.indent('for turn' + loop, '  ')}"
    code += "if __name__ == '__main__':\n    train()\n    open('saved.txt')\n"
    assert Diagnosed(code).verdict == "right"
    assert Diagnosed(code + "    train()").verdict == "not-run"


def test_a_line_may_give_parts_of_different_sizes():
    parts = "[x * 2 for x in (d[:1], d[:5])]\n    back ="
    skips = "enumerate([W, b, V, c])", "[(0, W), (1, b), (3, c)]"
    assert Diagnosed(changed(SMALL, "back =", parts, *skips)).verdict != "right"


def test_a_failed_assert_on_shapes_is_the_programs_own():
    code = changed(SMALL, "p -= ", "assert g.shape == p.shape\n        p -= ")
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "e.sum(axis=0)", "e.sum()"))
    assert found.verdict == "wrong" and "g = found[n]" in found.blamed
    assert Diagnosed(SMALL + "assert h.max() > 2").verdict != "wrong"


def test_a_comprehensions_name_is_not_set_outside_it():
    late = "[k for k in range(3)]\nprint(k)"
    assert Diagnosed(SMALL + late).mistakes == ["exception"]


def test_a_slope_that_only_returns_the_output_is_a_suspect():
    same = "y = 0 * y[:1]\ndef same(out):\n    return out\nold = ["
    edits = "old = [", same, "h * (1 - h)", "same(h)"
    edits += "a, h = forward(X)", "x = X[turn % 12, None]; a, h = forward(x)"
    found = Diagnosed(changed(SMALL, *edits, "X.T @ e", "x.T @ e"))
    assert found.mistakes == ["activation-for-derivative"]
    assert "return out" in found.blamed


def test_a_loop_that_works_out_gradients_and_never_takes_a_step():
    edits = "500", "2", "forward(X)\n    m", "forward(X := X + 1)\n    m"
    code = changed(SMALL, *edits, "p -= 0.1 * g", "old[n] = 0.1 * g")
    assert Diagnosed(code).verdict == "not-run"


def test_bias_gradients_that_are_added_up_and_never_used():
    start = SMALL[: SMALL.index("old =")]
    loop = """for turn in range(500):
    G = [0, 0, 0]
    for x, t in zip(X[:4, None], y):
        a, h = forward(x)
        e = (h - t) @ V.T * slope(a)
        G = [G[0] + x.T @ e, G[1] + a.T @ (h - t), G[2] + e]
    W, V = W - G[0] / 9, V - G[1] / 9
"""
    assert Diagnosed(start + loop).verdict == "not-run"
    assert Diagnosed(start + changed(loop, "G[2] + e", "0")).verdict == "right"


def test_an_activation_alone_is_not_offered_as_a_network_to_call():
    Path("own.py").write_text(COST[: COST.index("def ones")])
    (note,) = diagnose(collect(Path("own.py")))["notes"]
    assert note.startswith("No network was found")


def test_a_relu_may_add_the_size_of_z_to_z():
    edits = "np.tanh(z)", "(z + np.abs(z)) / 2", "1 - a**2", "a > 0"
    assert Diagnosed(changed(SMALL, *edits)).verdict == "right"


def test_a_sigmoid_in_two_halves_may_meet_only_negative_sums():
    halves = """
def predict(X):
    z = np.tanh(X @ W + b) @ V + c
    return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))
c -= 5
print(predict(X))"""
    found = Diagnosed(SMALL + halves)
    assert found.verdict == "right" and "predict" in found.entries


FOUR_UPDATES = """W -= 0.1 * found[0]
    b -= 0.1 * found[1]
    V -= 0.1 * found[2]
    c -= 0.1 * found[3]"""


@pytest.mark.parametrize("name", "WbVc")
def test_an_update_that_is_missing_or_stands_behind_the_loop(name):
    (line,) = [x.strip() for x in FOUR_UPDATES.split("\n") if f"{name} -=" in x]
    code = changed(SMALL, BY_NAME, FOUR_UPDATES, line, "pass")
    found = Diagnosed(code)
    assert found.mistakes == ["update-missing"] and "-= 0.1" in found.blamed
    found = Diagnosed(code + line)
    assert found.findings[0]["line"] == code.count("\n") + 1


def test_a_frozen_layer_or_a_rare_update_is_no_missing_update():
    code = changed(SMALL, BY_NAME, FOUR_UPDATES)
    frozen = changed(code, "W -= 0.1", "0.1", "b -= 0.1", "0.1")
    assert Diagnosed(frozen).verdict == "not-run"
    rare = changed(code, "b -= 0.1", "if turn % 10 == 9: b -= 0.1")
    assert Diagnosed(rare).verdict == "not-run"


@pytest.mark.parametrize(
    "old, new",
    [
        ("range(len(kept), 0, -1)", "range(len(kept), 1, -1)"),
        ("range(len(kept), 0, -1)", "range(1, len(kept) + 1)"),
    ],
    ids=["ends-early", "runs-forwards"],
)
def test_a_loop_over_the_layers_is_a_suspect(old, new):
    found = Diagnosed(changed(program("columns.py"), old, new))
    assert found.verdict == "wrong" and new in found.blamed


def test_the_line_that_fills_a_dictionary_is_a_suspect_for_its_key():
    fills = "def fill(d):\n    box = {}\n    box['D'] = d\n    return box\n"
    edits = "old = [", fills + "old = [", "= d @", "= fill(d)['d'] @"
    assert "box['D'] = d" in Diagnosed(changed(SMALL, *edits)).blamed
