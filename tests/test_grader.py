"""Marks: right work never loses them, and wrong work never passes."""

import ast
import copy
import json
import subprocess
import sys

import pytest
from conftest import ENGINES, PLAIN, RIGHT, WRONG_SIGN
from marking import edited, lost, mark, mark_all

from forwardprop import ROOT, InputError
from forwardprop.faults.paths import right_value
from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.grading.matching import same
from forwardprop.grading.questions import EXERCISES, case
from forwardprop.messages import render
from forwardprop.running import source

both = pytest.mark.parametrize("engine", ENGINES)
STYLES = [(engine, style) for engine in ENGINES for style in RIGHT[engine]]


@pytest.mark.parametrize("engine, style", STYLES)
def test_a_right_answer_loses_nothing(engine, style):
    assert lost(mark_all(engine, RIGHT[engine][style])) == {}


@pytest.mark.parametrize("call", ["@keep\n{}", "{}\nkeep(logistic)"])
def test_a_function_that_is_kept_in_a_table_is_found(call):
    logistic = "def logistic(z): return 1 / (1 + math.exp(-z))"
    code = (
        "import math\nfrom builtins import sum\nTABLE = {}\n"
        "def keep(f): TABLE[f.__name__] = f\n"
        f"{call.format(logistic)}\n"
        "def sigmoid(z): return sum([TABLE['logistic'](z)])"
    )
    assert mark("scalar.sigmoid", code).status == "passed"


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.function)
def test_the_right_rules_give_the_engines_result(exercise):
    each = case(exercise, "vectorized", exercise.typical).but(lam=0.0)
    values, (chain, ends) = dict(each.values), exercise.stages(3)
    for stage in chain + ends:
        values[stage.makes] = right_value(stage, values)
    results = [values[end.makes] for end in ends]
    assert same(results if len(ends) > 1 else results[0], each.expected)


def test_the_core_needs_no_process_and_no_pytest():
    code = (
        "import sys\n"
        "sys.modules.update(psutil=None, pytest=None, subprocess=None)\n"
        "import forwardprop.grading.marking, forwardprop.grading.rubric\n"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
    )


OUTSIDE = {
    "jupyter": "%matplotlib inline\n!pip install numpy",
    "raises": "print(1 / 0)\ninput()\nraise SystemExit",
    "loadmat": "from scipy.io import loadmat\n"
    "X = loadmat('d.mat')['X']\nprint(X.shape)",
    "endless": "while True:\n    sigmoid(0.5)",
    "replaces-a-function": "cost = 0.29\nsigmoid = sigmoid(0.0)\ndel predict",
    "replaces-a-builtin": "len = range = max = sum = 3",
    "prose": "I don't understand this part (yet",
    "open-quotes": 'notes = """never closed',
    "indented": "def helper():\n    return 1\n  print(helper())",
    "broken-helper": "def helper(z)\n    return z",
    "unused-import-beside": "import math, matplotlib.pyplot as plt",
    "unused-import-in-try": "try:\n from pylab import plot\n import math\n"
    "except ImportError:\n pass",
    "return-outside": "return 5",
}


@both
@pytest.mark.parametrize("name", OUTSIDE)
def test_code_outside_the_functions_costs_nothing(engine, name):
    halves = PLAIN[engine].split("def cost")
    middle = f"{halves[0]}{OUTSIDE[name]}\n\ndef cost{halves[1]}"
    assert lost(mark_all(engine, f"{middle}\n{OUTSIDE[name]}\n")) == {}


NEEDED = {
    "constant": "BASE = math.e",
    "chain": "one = 1\nBASE = math.exp(one)",
    "filled": "parts = []\nparts.append(math.e)\nBASE = parts[0]",
    "global": "def setup():\n    global BASE\n    BASE = math.e\nsetup()",
    "try": "try:\n    BASE = math.ee\nexcept Exception:\n    BASE = math.e",
    "indented-import": " from math import e as BASE",
    "import-with-a-bad-comment": "from math import e as BASE // Euler",
    "after-an-error": "oops(\nBASE = [\n1,\nmath.e,\n][1]",
}


@pytest.mark.parametrize("name", NEEDED)
def test_what_a_function_needs_is_run(name):
    code = f"import math\n{NEEDED[name]}\n"
    code += "def sigmoid(z): return 1 / (1 + BASE**-z)"
    assert mark("scalar.sigmoid", code).status == "passed"


@both
@pytest.mark.parametrize(
    "old, new",
    [
        ("def hypothesis(thetas, X):", "def hypothesis(thetas, X)"),
        (
            "def hypothesis(thetas, X):",
            "def hypothesis(thetas, X):\n    a = (1",
        ),
        (
            "def hypothesis(thetas, X):",
            'def hypothesis(thetas, X):\n    """Oops',
        ),
        ("def hypothesis(thetas, X):", "def hypothesis(thetas, X):\n    break"),
    ],
    ids=["colon", "bracket", "docstring", "break"],
)
def test_a_syntax_error_costs_its_own_function(engine, old, new):
    results = mark_all(engine, edited(PLAIN[engine], old, new))
    assert lost(results) == {"hypothesis": "syntax-error"}
    start = PLAIN[engine][: PLAIN[engine].index(old)].count("\n") + 1
    assert results["hypothesis"].findings[0].line in (start, start + 1)


def test_a_broken_helper_is_shown_to_the_function_that_calls_it():
    code = "def e(z)\n    return 1\ndef sigmoid(z):\n    return e(z)"
    [finding] = mark("scalar.sigmoid", code).findings
    assert (finding.mistake, finding.line) == ("syntax-error", 1)


@both
@pytest.mark.parametrize("body", ["# to do", "raise NotImplementedError"])
@pytest.mark.parametrize("function", ["weighted_input", "gradients"])
def test_an_unwritten_function_costs_only_itself(engine, function, body):
    results = mark_all(
        engine, f"{PLAIN[engine]}\ndef {function}(*a):\n    {body}\n"
    )
    assert lost(results) == {function: None}
    assert results[function].status == "not-started"


def test_a_print_before_not_implemented_is_shown():
    code = (
        "def sigmoid(z):\n    print('z is', z)\n    raise NotImplementedError"
    )
    assert "z is 2.0" in render.message(mark("scalar.sigmoid", code))


def test_printing_an_array_is_no_loop():
    code = edited(
        PLAIN["vectorized"],
        "    a = X.T\n",
        "    a = X.T\n    print(X, thetas)\n",
    )
    assert lost(mark_all("vectorized", code)) == {}


def test_later_functions_may_lean_on_an_earlier_quirk():
    quirk = """
right = weighted_input
def weighted_input(theta, a):
    return sigmoid(right(theta, a))
def hypothesis(thetas, X):
    a = X.T
    for theta in thetas:
        a = weighted_input(theta, a)
    return a.T
"""
    assert list(lost(mark_all("vectorized", PLAIN["vectorized"] + quirk))) == [
        "weighted_input"
    ]


HARMLESS = {
    "textbook": ("scalar", "1 / (1 + math.exp(-z))", True),
    "nan-for-huge-z": ("vectorized", "np.exp(z) / (1 + np.exp(z))", True),
    "clipped-z": (
        "vectorized",
        "1 / (1 + np.exp(-np.clip(z, -20, 20)))",
        False,
    ),
    "clipped-h": ("scalar", "max(1e-7, 0.5 + math.tanh(z / 2) / 2)", False),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_an_overflow_or_a_clip_costs_nothing(name):
    engine, formula, overflows = HARMLESS[name]
    code = f"{PLAIN[engine]}\ndef sigmoid(z):\n    return {formula}"
    result = mark(f"{engine}.sigmoid", code)
    assert (result.status, result.overflows) == ("passed", overflows)


# Each is right on ordinary numbers: (exercise, old, new).
RARELY_WRONG = {
    "drops-zeros": (
        "scalar.weighted_input",
        "a = [1] + a\n",
        "a = [1] + [v for v in a if v]\n",
    ),
    "index-of-input": (
        "scalar.weighted_input",
        "[j][k] * a[k]",
        "[j][a.index(a[k])] * a[k]",
    ),
    "index-of-weight": (
        "scalar.weighted_input",
        "* a[k]",
        "* a[theta[j].index(theta[j][k])]",
    ),
    "stops-at-zero-weight": (
        "scalar.weighted_input",
        "            total += theta[j][k] * a[k]",
        "            if not theta[j][k]:\n                break\n"
        "            total += theta[j][k] * a[k]",
    ),
    "one-if-missing": (
        "scalar.weighted_input",
        "a = [1] + a\n",
        "a = a if a[0] == 1 else [1] + a\n",
    ),
    "index-of-example": (
        "scalar.gradients",
        "if y[i] == j + 1 else 0\n            delta",
        "if y[X.index(X[i])] == j + 1 else 0\n            delta",
    ),
    "first-above-half": (
        "scalar.predict",
        "h.index(max(h))",
        "h.index(max(h)) * (max(h) > 0.5)",
    ),
    "wrong-end": (
        "scalar.sigmoid",
        "    return 1 / (1 +",
        "    if abs(z) > 30:\n        return 1.0\n    return 1 / (1 +",
    ),
    "wrong-end-on-overflow": (
        "scalar.sigmoid",
        "    return 1 / (1 +",
        "    if z < -709:\n        return 1.0\n    return 1 / (1 +",
    ),
    "integers": (
        "vectorized.sigmoid",
        "    return 1 / (1 + np.exp(-z))",
        "    a = np.zeros_like(z)\n"
        "    a[...] = 1 / (1 + np.exp(-z))\n    return a",
    ),
    "scales-pixels": (
        "vectorized.hypothesis",
        "    a = X.T\n",
        "    a = X.T / (255 if X.max() > 9 else 1)\n",
    ),
}


@pytest.mark.parametrize("name", RARELY_WRONG)
def test_work_that_is_wrong_on_special_numbers_fails(name):
    exercise, old, new = RARELY_WRONG[name]
    result = mark(exercise, edited(PLAIN[exercise.split(".")[0]], old, new))
    assert result.status == "failed" and result.findings[0].step


SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
}
SWAPS |= {ast.MatMult: ast.Mult, ast.Pow: ast.Mult}


def mutants(function):
    """The function with one operator swapped, or one number made larger."""
    for number, node in enumerate(ast.walk(function)):
        is_number = isinstance(node, ast.Constant) and type(node.value) is int
        if is_number or type(getattr(node, "op", None)) in SWAPS:
            mutant = copy.deepcopy(function)
            twin = list(ast.walk(mutant))[number]
            if is_number:
                twin.value += 1
            else:
                twin.op = SWAPS[type(twin.op)]()
            yield ast.unparse(mutant)


@both
def test_no_mutant_of_a_right_answer_passes(engine):
    tried = 0
    for function in ast.parse(PLAIN[engine]).body[1:]:
        for mutant in mutants(function):
            result = mark(
                f"{engine}.{function.name}", f"{PLAIN[engine]}\n{mutant}"
            )
            assert result.status == "failed", mutant
            tried += 1
    assert tried > 50


def test_a_forbidden_import_costs_only_its_users():
    assert (
        lost(mark_all("scalar", "import numpy as np\n" + PLAIN["scalar"])) == {}
    )
    for uses in "from numpy import *", "from numpy import exp2":
        code = f"{PLAIN['scalar']}\n{uses}\n"
        code += "def sigmoid(z: ndarray): return exp2(z)"
        assert lost(mark_all("scalar", code)) == {"sigmoid": "forbidden-import"}
    for line in (
        "from scalar import *",
        f"from scalar import {', '.join(FUNCTIONS)}",
    ):
        assert (
            list(lost(mark_all("scalar", line)).values())
            == ["forbidden-import"] * 7
        )


def test_a_helper_module_follows_the_same_rules():
    code = "from tools import squash\nimport tools\nsigmoid = squash\n"
    code += "def accuracy(p, y): return tools.share(p, y)"
    tools = "import math, numpy\nwhile True: pass\n"
    tools += "def squash(z): return 1 / (1 + math.exp(-z))\n"
    tools += "def share(p, y): return numpy.mean(numpy.equal(p, y))"
    results = mark_all(
        "scalar", code, helpers={"tools": source.Source("tools.py", tools)}
    )
    assert results["sigmoid"].status == "passed"
    assert render.as_json(results["accuracy"])["findings"] == [
        {
            "step": None,
            "layer": None,
            "line": 4,
            "lines": [4],
            "mistake": "forbidden-import",
            "file": "tools.py",
        }
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_windows_files_with_chinese_comments(encoding):
    text = f"# 神经网络\n{PLAIN['scalar']}{WRONG_SIGN}".replace("\n", "\r\n")
    file = source.read("my_scalar.py", text.encode(encoding))
    assert lost(mark_all("scalar", file)) == {"sigmoid": "sigmoid-sign"}


def test_a_notebook_gives_cell_and_line_and_the_last_definition_wins():
    cells = [
        ("markdown", "# Title"),
        ("code", PLAIN["scalar"]),
        ("code", WRONG_SIGN),
    ]
    book = {
        "cells": [
            {"cell_type": k, "source": s.splitlines(True)} for k, s in cells
        ]
    }
    file = source.read("my_scalar.ipynb", json.dumps(book).encode())
    assert render.as_json(mark_all("scalar", file)["sigmoid"])["findings"] == [
        {
            "step": "activation",
            "layer": None,
            "line": 3,
            "lines": [3],
            "mistake": "sigmoid-sign",
            "cell": 3,
        }
    ]


@pytest.mark.parametrize(
    "name, data, words",
    [
        ("a.py", "x = 1".encode("utf-16"), "UTF-8"),
        ("a.ipynb", b"<html>", "Jupyter"),
    ],
    ids=["utf-16", "web-page"],
)
def test_a_file_that_cannot_be_read_says_what_to_do(name, data, words):
    with pytest.raises(InputError, match=words):
        source.read(name, data)
