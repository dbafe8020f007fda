"""forwardprop diagnose, on model-written code in the styles that people use."""

import json
import socket
from dataclasses import astuple
from pathlib import Path

import pytest
from conftest import HERE
from marking import edited

from forwardprop import ROOT
from forwardprop.diagnose.diagnosis import Diagnosis
from forwardprop.diagnose.project import collect

SCRIPT = (HERE / "files" / "script.py.txt").read_text("utf-8")
START = """import numpy as np
import scipy.io
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def ones(A):
    return np.c_[np.ones(len(A)), A]
"""
LOAD = """data, weights = scipy.io.loadmat("a.mat"), scipy.io.loadmat("b.mat")
X, y = data["X"], data["y"]
Theta1, Theta2 = weights["Theta1"], weights["Theta2"]
"""
PREDICT = """def predict(Theta1, Theta2, X):
    h = sigmoid(ones(sigmoid(ones(X) @ Theta1.T)) @ Theta2.T)
    return h.argmax(axis=1) + 1
"""
COST = """def nnCostFunction(params, inputs, hidden, classes, X, y, lam):
    cut, m = hidden * (inputs + 1), len(X)
    T1 = params[:cut].reshape((hidden, inputs + 1), order="C")
    T2 = params[cut:].reshape((classes, hidden + 1), order="C")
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
    return J, np.r_[G1.ravel('C'), G2.ravel('C')]
"""
COST = COST.replace(
    "inputs, hidden, classes,", "n_in, hidden_size, num_labels,"
)
COST = COST.replace(
    "    cut,",
    "    inputs, hidden, classes = n_in, hidden_size, num_labels\n    cut,",
)


def diagnose(code):
    """The entries by name. It runs unguarded, so the code must be harmless."""
    Path("own.py").write_text(code, "utf-8")
    project = collect(Path("own.py"))
    sources = {name: astuple(s) for name, s in project.sources.items()}
    entries = Diagnosis(sources, project.imports, []).diagnose("own.py")
    return {entry["name"]: entry for entry in entries}


def kinds(entry):
    return [
        (finding["step"], finding["mistake"]) for finding in entry["findings"]
    ]


def changed(code, *pairs):
    for old, new in pairs:
        assert old in code, old
        code = code.replace(old, new)
    return code


# (the code, words about the convention that is found)
RIGHT = {
    "predict": (PREDICT, "count from 1"),
    "predict-from-0": (changed(PREDICT, (" + 1", "[:, None]")), "count from 0"),
    "predict-ten-as-0": (
        changed(PREDICT, ("h.argmax(axis=1) + 1", "(h.argmax(1) + 1) % 10")),
        "0 for the last",
    ),
    "other-names": (
        changed(
            PREDICT,
            ("Theta1, Theta2, X", "X, Theta2, Theta1"),
            ("Theta1", "p"),
            ("Theta2", "q"),
            ("X", "r"),
        ),
        "each row",
    ),
    "caller-adds-ones": (changed(PREDICT, ("ones(X)", "X")), "caller adds"),
    "one-example": (
        changed(PREDICT, ("ones(X)", "ones([list(X)])"), ("axis=1", "")),
        "one example",
    ),
    "list-of-thetas": (
        changed(
            PREDICT,
            ("Theta1, Theta2, X):", "thetas, X):\n    Theta1, Theta2 = thetas"),
        ),
        "matrices",
    ),
    "np-matrix": (
        changed(PREDICT, ("ones(X) @", "ones(X) *")) + "A = np.matrix(1)",
        "np.matrix",
    ),
    "global-weights": (
        LOAD + changed(PREDICT, ("Theta1, Theta2, X", "X")),
        "kept outside",
    ),
    "outputs-rolled": (
        changed(PREDICT, ("h.argmax(axis=1) + 1", "np.roll(h, 1, axis=1)")),
        "to the front",
    ),
    "size-counts-the-bias": (
        changed(COST, ("inputs + 1", "inputs"), ("ones(X)", "X")),
        "counts the bias",
    ),
    "sizes-with-other-names": (
        changed(COST, ("n_in", "u"), ("hidden_size", "v"), ("num_labels", "q")),
        "C order",
    ),
    "c-order": (COST, "C order"),
    "fortran-order": (
        changed(COST, ('"C"', '"F"'), ("'C'", "'F'")),
        "Fortran order",
    ),
    "labels-from-0": (changed(COST, ("y - 1", "y")), "labels from 0"),
    "label-column": (changed(COST, ("y - 1", "y[:, 0] - 1")), "y is a column"),
    "one-hot": (
        changed(COST, ("np.eye(classes)[y - 1]", "y")),
        "holds the targets",
    ),
    "two-gradients": (
        changed(COST, ("np.r_[G1.ravel('C'), G2.ravel('C')]", "[G1, G2]")),
        "C order",
    ),
    "lambda-written-in": (
        changed(COST, (", lam):", "):\n    lam = 3")),
        "C order",
    ),
    "sizes-written-in": (
        changed(COST, ("len(X)\n", "5000\n"), ("eye(classes)", "eye(10)")),
        "course's sizes",
    ),
    "no-log-of-zero": (
        changed(COST, ("log(h)", "log(h + 1e-5)"), ("1 - h)", "1 - h + 1e-5)")),
        "C order",
    ),
    "examples-written-in": (
        changed(PREDICT, ("ones(X)", "np.c_[np.ones(5000), X]")),
        "course's sizes",
    ),
    "classes-from-labels": (
        changed(COST, ("np.eye(classes)[y - 1]", "y[:, None] == np.unique(y)")),
        "every class",
    ),
    "no-gradient-yet": (
        changed(COST, ("return J, ", "grad = 0\n    return J, grad * ")),
        "only the cost",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_any_consistent_convention_is_right(name):
    code, words = RIGHT[name]
    sigmoid, entry = diagnose(START + code).values()
    assert (sigmoid["verdict"], entry["verdict"]) == ("right", "right")
    assert words in " ".join(entry["conventions"] + entry["remarks"])


def test_a_function_for_any_sizes_gets_no_remark():
    code = changed(PREDICT, ("predict", "outputs"), (".argmax(axis=1) + 1", ""))
    entry = diagnose(START + code)["outputs"]
    assert (entry["verdict"], entry["remarks"]) == ("right", [])


def test_the_kit_is_never_taken_for_the_learners_code():
    Path("forwardprop").mkdir()
    Path("forwardprop/method.py").write_text(START)
    Path("own.py").write_text("from forwardprop import method")
    assert list(collect(Path("own.py")).sources) == ["own.py"]


# (the code, old, new, the findings)
WRONG = {
    "bias-of-zeros": (
        PREDICT,
        "ones(X)",
        "np.c_[0 * X[:, 0], X]",
        [("weighted-input", "bias-missing")],
    ),
    "no-axis": (PREDICT, "axis=1", "", [("prediction", "argmax-axis")]),
    "max": (PREDICT, "argmax", "max", [("prediction", "max-for-argmax")]),
    "no-bias-columns": (
        COST,
        "G1.ravel('C'), G2.ravel('C')",
        "G1[:, 1:].ravel(), G2[:, 1:].ravel()",
        [("gradient", "bias-missing")],
    ),
    "argmin": (
        PREDICT,
        "argmax",
        "argmin",
        [("prediction", "smallest-output")],
    ),
    "mixed-orders": (
        COST,
        "G1.ravel('C')",
        "G1.ravel('F')",
        [("gradient", "transpose")],
    ),
    "bias-penalised": (
        COST,
        "T1[:, 1:] ** 2",
        "T1**2",
        [("penalty", "bias-regularised")],
    ),
    "no-slope": (
        COST,
        " * a2 * (1 - a2)",
        "",
        [("hidden-error", "derivative-missing")],
    ),
    "unknown-slope": (COST, "(1 - a2)", "(2 - a2)", [("hidden-error", None)]),
    "one-layer-unpenalised": (
        COST,
        "G1[:, 1:] += lam",
        "G1[:, 1:] += 0",
        [("penalty", "penalty-layer-missing")],
    ),
    "wipes-biases": (
        COST,
        "    return J,",
        "    T1[:, 0] = 0\n    return J,",
        [(None, "input-changed")],
    ),
    "shapes-do-not-fit": (
        COST,
        "d3 @ T2 *",
        "d3 @ T2.T *",
        [("hidden-error", "exception")],
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_has_its_step_and_its_line(name):
    code, old, new, expected = WRONG[name]
    code = START + edited(code, old, new)
    _, entry = diagnose(code).values()
    assert (entry["verdict"], kinds(entry)) == ("wrong", expected)
    assert entry["findings"][0]["line"] > entry["line"]


NOT_RUN = {
    "unwritten": (
        "    return h",
        "    raise NotImplementedError #",
        "not written",
    ),
    "print": ("    return h", "    print h\n    return h", "Python 2"),
    "xrange": ("    return h", "    xrange(3)\n    return h", "Python 2"),
    "np-float": (
        "    return h",
        "    np.float(3)\n    return h",
        "has removed",
    ),
    "star": ("ones(X) @", "ones(X) *", "your code makes none"),
    "no-return": ("    return h", "    h", "returns nothing"),
    "typo": ("h.argmax", "hh.argmax", "not defined"),
    "missing-helper": (
        "    h = sigmoid(",
        "    from mine import g\n    h = g(",
        "needs the module mine",
    ),
    "argument": ("X):", "X, mode):\n    mode['deep']", "pass for: mode"),
    "endless": (
        "    return h",
        "    while True: pass\n    return h",
        "did not finish",
    ),
}


@pytest.mark.parametrize("name", NOT_RUN)
def test_a_function_that_cannot_be_run_says_why(name, monkeypatch):
    monkeypatch.setattr("forwardprop.diagnose.calling.CALL_SECONDS", 0.2)
    old, new, words = NOT_RUN[name]
    entry = diagnose(START + edited(PREDICT, old, new))["predict"]
    assert entry["verdict"] == "not-run" and words in entry["reason"]


FORWARD = "h = sigmoid(ones(sigmoid(ones(X) @ Theta1.T)) @ Theta2.T)\n"
COUNT = """hits = 0
for i in range(5000):
    if p[i] == y[i]: hits += 1
print('%.2f' % (hits / len(y)))"""
SCRIPTS = {
    "right": ("print(np.mean(h.argmax(1) + 1 == y.ravel()))", []),
    "right-in-a-loop": ("p = h.argmax(1) + 1\n" + COUNT, []),
    "right-from-0": ("print(np.mean(h.argmax(1) == y.ravel() - 1))", []),
    "offset": ("print(np.mean(h.argmax(1) == y.ravel()))", ["label-offset"]),
    "offset-in-a-loop": ("p = h.argmax(1)\n" + COUNT, ["label-offset"]),
    "argmin": ("p = h.argmin(1) + 1", ["smallest-output"]),
    "pairs-of-labels": ("same = y == y.ravel()", []),
    "both": (
        "p = sigmoid(h).argmax(1) + 1\n(p == y).mean()",
        ["sigmoid-twice", "label-broadcast"],
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_scripts_own_lines_are_followed(name):
    lines, mistakes = SCRIPTS[name]
    entry = diagnose(START + LOAD + FORWARD + lines)["<script>"]
    assert entry["verdict"] == ("wrong" if mistakes else "right")
    assert [mistake for _, mistake in kinds(entry)] == mistakes


DOUBTS = {
    "divides-by-400": (
        FORWARD + "print(sum(h.argmax(1) + 1 == y.ravel()) / 400)",
        "was not found",
    ),
    "swaps-the-thetas": (
        PREDICT + "predict(Theta2, Theta1, X)",
        "call of predict",
    ),
    "scales-x": ("X = X / 255\n" + FORWARD, "could not be followed"),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_script_in_doubt_is_not_called_right(name):
    lines, words = DOUBTS[name]
    entry = diagnose(START + LOAD + lines)["<script>"]
    assert entry["verdict"] == "not-run" and words in entry["reason"]


def test_functions_with_another_job_are_not_called_wrong():
    code = """
def sigmoid_dz(z): return sigmoid(z) * (1 - sigmoid(z))
def misses(Theta1, Theta2, X, y): return np.sum(predict(Theta1, Theta2, X) != y)
def scores(Theta1, Theta2, X):
    return ones(sigmoid(ones(X) @ Theta1.T)) @ Theta2.T
def outputs(Theta1, Theta2, X): return sigmoid(scores(Theta1, Theta2, X))
"""
    verdicts = {
        n: e["verdict"] for n, e in diagnose(START + PREDICT + code).items()
    }
    assert verdicts == dict.fromkeys(["sigmoid", "predict", "outputs"], "right")


CLASS = """import numpy as np
from scipy.io import loadmat
class Net:
    def __init__(self, path):
        found = loadmat(path)
        self.layers = [found["Theta1"], found["Theta2"]]
    def squash(self, v):
        return 1 / (1 + np.exp(-v))
    def run(self, images):
        for layer in self.layers:
            images = self.squash(np.c_[np.ones(len(images)), images] @ layer.T)
        return self.squash(images)
    def score(self, images, labels):
        return np.mean(self.run(images).argmax(axis=1) + 1 == labels)
def main():
    digits = loadmat("digits.mat")
    show(digits["X"][4999])
    print(Net("weights.mat").score(digits["X"], digits["y"]))
if __name__ == "__main__":
    main()
"""


@pytest.mark.parametrize(
    "code, lines",
    [(SCRIPT, (20, 24)), (CLASS, (12, 14))],
    ids=["script", "class"],
)
def test_both_faults_of_the_ten_percent_script(code, lines):
    entries = diagnose(code)
    found = {
        (f["mistake"], f["line"])
        for e in entries.values()
        for f in e["findings"]
    }
    assert found == set(zip(["sigmoid-twice", "label-broadcast"], lines))
    assert entries["squash"]["verdict"] == "right"


def test_python_2_in_one_method_costs_only_that_method():
    code = edited(
        CLASS,
        "    def squash",
        "    def show(self):\n        print self\n    def squash",
    )
    assert kinds(diagnose(code)["run"]) == [("activation", "sigmoid-twice")]


def test_a_helper_that_leaves_the_mean_to_its_caller_is_not_wrong():
    code = changed(COST, ("nnCostFunction", "total"), ("len(X)\n", "1\n"))
    code += """def cost(params, X, y, lam):
    J, grad = total(params, 400, 25, 10, X, y, lam)
    return J / len(X), grad / len(X)"""
    entries = diagnose(START + code)
    assert {e["verdict"] for e in entries.values()} == {
        "right"
    } and "cost" in entries


def test_a_notebook_with_a_helper_in_a_sibling_folder(run):
    Path("ex2").mkdir(), Path("ex4").mkdir()
    Path("ex2/tools.py").write_text(START)
    cells = [
        "%matplotlib inline\nfrom tools import *",
        COST,
        edited(COST, "h - Y", "Y - h"),
    ]
    book = [{"cell_type": "code", "source": cell} for cell in cells]
    Path("ex4/work.ipynb").write_text(json.dumps({"cells": book}))
    for path, file in ("ex4/work.ipynb", "work.ipynb"), (".", "ex4/work.ipynb"):
        result = run("diagnose", path, "--json")
        _, entry = result.json["functions"]
        assert result.status == 1 and (entry["file"], entry["cell"]) == (
            file,
            3,
        )
        assert entry["findings"] == [
            {
                "step": "output-error",
                "layer": 3,
                "line": 12,
                "mistake": "cost-sign",
                "cell": 3,
            }
        ]


def test_top_level_code_does_no_harm(run, tmp_path):
    Path("keep.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        Path("own.py").write_text(f"""{START}{LOAD}{PREDICT}
import matplotlib.pyplot as plt, os, shutil, urllib.request, scipy.optimize
fig, ax = plt.subplots()
plt.show()
input("Press Enter")
urllib.request.urlopen("http://127.0.0.1:{port}/submit")
np.savetxt({str(tmp_path / "new.txt")!r}, X)
open({str(tmp_path / "keep.txt")!r}, "w")
os.remove({str(tmp_path / "keep.txt")!r})
scipy.optimize.minimize(np.sum, Theta1.ravel())
for epoch in range(10**9):
    predict(Theta1, Theta2, X)
exit()
print(np.mean(predict(Theta1, Theta2, X) == y.ravel()))
""")
        result = run("diagnose", "own.py")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert result.status == 0 and "0 wrong, 0 not run" in result.out
    assert sorted(p.name for p in tmp_path.iterdir()) == ["keep.txt", "own.py"]
    assert Path("keep.txt").read_text() == "mine"


def test_code_that_crashes_python_is_left_out(run):
    Path("own.py").write_text(f"{START}import os\nos._exit(3)\n{PREDICT}")
    assert "2 right, 0 wrong" in run("diagnose", "own.py").out


@pytest.mark.parametrize(
    "name, words",
    [
        ("none.py", "No such file"),
        ("a.m", "is not Python"),
        ("a.py", "no sigmoid"),
        ("empty", "no .py file"),
    ],
)
def test_bad_input_gets_a_plain_message(run, name, words):
    Path("empty").mkdir()
    Path("a.m").write_text("1;"), Path("a.py").write_text("print(1)")
    result = run("diagnose", name)
    assert result.status == 2 and (
        words in result.text or name == "none.py" and name in result.err
    )


def test_the_readme_shows_real_output(run):
    Path("ex3.py").write_text(SCRIPT)
    shown = (
        (ROOT / "README.md").read_text("utf-8").split("diagnose ex3.py\n")[1]
    )
    lines = shown.partition("```")[0].splitlines()
    out = run("diagnose", "ex3.py").out.splitlines()
    assert (
        len(lines) > 10 and [l for l in lines if l not in [*out, "..."]] == []
    )
