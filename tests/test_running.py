"""Files and notebooks are run as Python and IPython run them."""

import json
import subprocess
import sys

import pytest
from conftest import PLAIN, WRONG_SIGN
from marking import edited, lost, mark, mark_all, mark_guarded

from forwardprop import InputError
from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.learner.folder import helpers_in
from forwardprop.messages import render
from forwardprop.running import source, statements
from forwardprop.running.source import Source

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + math.exp(-z))\n"
STUB = "def sigmoid(z):\n    raise NotImplementedError\n"


def notebook(*cells):
    """A cell that starts with "text:" is a text cell."""
    cells = [
        {
            "cell_type": "markdown" if cell.startswith("text:") else "code",
            "source": cell.removeprefix("text:").splitlines(True),
        }
        for cell in cells
    ]
    return source.read("my.ipynb", json.dumps({"cells": cells}).encode())


OUTSIDE = {
    "jupyter": "%matplotlib inline\n!pip install numpy",
    "raises": "print(1 / 0)\ninput()\nraise SystemExit",
    "loadmat": "from scipy.io import loadmat\n"
    "X = loadmat('d.mat')['X']\nprint(X.shape)",
    "endless": "while True:\n    pass",
    "replaces-a-function": "sigmoid = sigmoid(0.0)\nweighted_input = 3",
    "compares-with-ours": "if __name__ == '__main__':\n"
    "    from scalar import sigmoid",
    "replaces-a-builtin": "len = range = max = sum = 3",
    "prose": "I don't understand this part (yet",
    "open-quotes": 'notes = """never closed',
    "indented": "def helper():\n    return 1\n  print(helper())",
    "broken-helper": "def helper(z)\n    return z",
    "unused-import-beside": "import math, matplotlib.pyplot as plt",
    "missing-star": "from public_tests import *\nsigmoid_test(sigmoid)",
    "error-without-words": "class E(Exception):\n"
    "    def __str__(self): return 1 / 0\nraise E",
    "return-outside": "return 5",
}


@pytest.mark.parametrize("name", OUTSIDE)
def test_code_outside_the_functions_costs_nothing(name):
    before, after = PLAIN["scalar"].split("def hypothesis")
    code = (
        f"{before}{OUTSIDE[name]}\n\ndef hypothesis{after}\n{OUTSIDE[name]}\n"
    )
    assert mark("scalar.weighted_input", code).status == "passed"
    assert mark("scalar.sigmoid", code).status == "passed"


@pytest.mark.parametrize("line", ["x = (", "1.5 2.5 3", "1,", "  1, 2"])
def test_a_long_paste_hides_no_function(line):
    code = f"{line}\n" * 5000 + f"import math\n{SIGMOID}"
    assert mark("scalar.sigmoid", code).status == "passed"


def test_plots_do_nothing_and_only_the_first_cause_gets_a_note():
    code = f"""import math, pandas, matplotlib.pyplot as plt
{SIGMOID}
figure, axes = plt.subplots()
axes[0].plot([sigmoid(z) for z in range(9)])
table = pandas.read_csv('digits.csv')
print(table.shape)"""
    overflow, note = render.notes(mark("scalar.sigmoid", code))
    assert "line 7 was skipped" in note and "pandas" in note


SETS_BASE = {
    "chain": "one = 1\nBASE = math.exp(one)",
    "alias": "parts = []\nsame = parts\nsame.append(math.e)\nBASE = parts[0]",
    "global": "def setup():\n    global BASE\n    BASE = math.e\nsetup()",
    "try": "try:\n    BASE = math.ee\nexcept Exception:\n    BASE = math.e",
    "optional-import": "try:\n    from numpy import e as BASE\n"
    "except ImportError:\n    BASE = math.e",
    "import-after-one-that-fails": "try:\n    import pandas\n"
    "    from math import e as BASE\nexcept ImportError:\n    print('oh')",
    "suppress": "import contextlib\nBASE = math.e\n"
    "with contextlib.suppress(ImportError): from numpy import e as BASE",
    "main-guard": "if __name__ == '__main__':\n    from math import e as BASE",
    "before-a-runaway": "if True:\n    BASE = math.e\n    while True: pass",
    "del": "abs = None\ndel abs\nBASE = abs(math.e)",
    "indented-import": " from math import e as BASE",
    "import-with-a-bad-comment": "from math import e as BASE // Euler",
    "after-an-error": "oops(\nBASE = [\n1,\nmath.e,\n][1]",
    "class-with-a-bad-method": "class A:\n    def bad(self)\n        pass\n"
    "    def e(self):\n        return 2\nBASE = math.e",
    "singledispatch": "import functools\n@functools.singledispatch\n"
    "def f(x): return 0\n@f.register\ndef _(x: float): return x\n"
    "BASE = f(math.e)",
    "warnings": "import warnings\nwarnings.simplefilter('error')\n"
    "BASE = math.e",
}


@pytest.mark.parametrize("name", SETS_BASE)
def test_every_line_runs(name):
    code = f"import math\n{SETS_BASE[name]}\n"
    code += "def sigmoid(z): return 1 / (1 + BASE**-z)"
    assert mark("scalar.sigmoid", code).status == "passed"


NOTEBOOKS = {
    "first-line-is-indented": [f" import math\n{SIGMOID}"],
    "time-cell": ["%%time\nimport math", f"\n\n%%capture\n{SIGMOID}"],
    "time-line": ["%time import math", SIGMOID],
    "inside-a-function": [
        "import math",
        "def sigmoid(z):\n    !echo hello\n    e = %time math.exp(-z)\n"
        "    %time print(e)\n    return 1 / (1 + e)",
    ],
    "prompts": [
        ">>> import math\n>>> def sigmoid(z):\n"
        "...     return 1 / (1 + math.exp(-z))"
    ],
    "cells-that-do-not-run": [
        f"import math\n{SIGMOID}",
        f"%%script false\n{STUB}",
        f"%%markdown\n{STUB}",
        f"%%writefile old.py\n{STUB}",
    ],
    "writefile-then-import": [
        f"%%writefile tools.py\nimport math\n{SIGMOID}",
        "from tools import sigmoid",
    ],
    "writefile-adds": [
        "%%writefile a.py\nimport math",
        f"%%writefile -a a.py\n{SIGMOID}",
        "%run -i a",
    ],
    "writefile-in-a-folder": [
        f"%%writefile lib/a.py\nimport math\n{SIGMOID}",
        "from lib.a import sigmoid as g\nfrom a import sigmoid\nsigmoid = g",
    ],
    "writefile-then-run": [
        f"%%writefile a.py\nimport math\n{SIGMOID}",
        "%run a.py",
    ],
    "open-quotes": ['x = """', "import math\n" + SIGMOID, '"""'],
    "indented-cell": ["  import math\n  x = 1", SIGMOID],
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_notebook_syntax_means_what_it_does_in_ipython(name):
    assert mark("scalar.sigmoid", notebook(*NOTEBOOKS[name])).status == "passed"


def test_a_bare_pip_line_is_no_syntax_error():
    assert not notebook("pip install torch torchvision").text.strip()


def test_pylab_gives_numpy_and_plots():
    book = notebook(
        "%pylab inline",
        "def sigmoid(z): return max(1, 0) / (1 + exp(-np.array(z)))\nplot([1])",
    )
    result = mark("vectorized.sigmoid", book)
    assert (result.status, result.skipped) == ("passed", [])


def test_a_notebook_gives_cell_and_line_and_the_last_definition_wins():
    book = notebook("text:# Title", PLAIN["scalar"], "\n%%time" + WRONG_SIGN)
    [finding] = render.as_json(mark("scalar.sigmoid", book))["findings"]
    assert (finding["cell"], finding["line"]) == (3, 4)


UNSTARTED = {
    "empty": [STUB],
    "raise-left-in": ["def sigmoid(z):\n e = 2**z\n raise NotImplementedError"],
    "calls-unwritten": [
        "def e(z): raise NotImplementedError\ndef sigmoid(z): return e(z)"
    ],
    "only-text": [STUB.replace(":\n", ':\n    """g\n    return z"""\n')],
    "stub-below": [SIGMOID, STUB],
    "text-cell": [STUB, f"text:```python\n{SIGMOID}```"],
    "misspelled": [STUB, SIGMOID.replace("sigmoid", "Sigmoid")],
    "indented": ["def main():\n    def sigmoid(z): return z"],
    "not-defined": ["x = 1"],
}


@pytest.mark.parametrize("reason", UNSTARTED)
def test_not_started_has_its_reason(reason):
    result = mark("scalar.sigmoid", notebook(*UNSTARTED[reason]))
    assert (result.status, result.reason) == ("not-started", reason)
    assert result.why in " ".join(render.message(result).split())


@pytest.mark.parametrize(
    "start", ["", ":\n    a = (1", ':\n    """Oops', ":\n    break"]
)
def test_a_syntax_error_costs_its_own_function(start):
    plain, header = PLAIN["vectorized"], "def hypothesis(thetas, X)"
    results = mark_all(
        "vectorized", edited(plain, f"{header}:", header + start)
    )
    assert lost(results) == {"hypothesis": "syntax-error"}
    line = plain[: plain.index(header)].count("\n") + 1
    assert results["hypothesis"].findings[0].line in (line, line + 1)


@pytest.mark.parametrize(
    "body",
    [
        "    g = z\nreturn g",
        "    raise NotImplementedError\nreturn z",
        "    g = z\n    break",
        "    g = z\n    from math import *",
        "    g = z\n    return max(a=1, a=2)",
    ],
)
def test_an_error_that_only_the_compiler_finds_is_a_syntax_error(body):
    code = f"def sigmoid(z):\n{body}\ndef accuracy(p, y): return 0"
    results = mark_guarded("scalar", code)
    [finding] = results["sigmoid"].findings
    assert (finding.mistake, finding.line) == ("syntax-error", 3)
    assert results["accuracy"].mistake != "syntax-error"


@pytest.mark.parametrize(
    "first, second",
    [("import maths", "math.exp"), ("import numpy", "np.exp")],
)
def test_a_missing_module_points_to_the_import_that_is_not_used(first, second):
    code = f"{first}\ndef sigmoid(z):\n    return 1 / (1 + {second}(-z))"
    assert mark("vectorized.sigmoid", code).findings[0].lines == [1, 3]


@pytest.mark.parametrize("file", ["__init__", "tools"])
@pytest.mark.parametrize(
    "line",
    [
        "from .act import sigmoid",
        "from .act import *",
        "from . import act; sigmoid = act.sigmoid",
    ],
)
def test_a_package_may_import_its_own_parts(file, line, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "act.py").write_text(f"import math\n{SIGMOID}")
    (tmp_path / "lib" / f"{file}.py").write_text(line)
    module = f"lib.{file}".removesuffix(".__init__")
    answer = Source("my_scalar.py", f"from {module} import sigmoid")
    helpers = helpers_in(tmp_path, [answer])
    assert mark("scalar.sigmoid", answer, helpers=helpers).status == "passed"


def test_a_function_may_display_a_value():
    code = "import math\nfrom IPython.display import display\n"
    code += SIGMOID.replace("return", "display(z); return")
    assert mark("scalar.sigmoid", code).status == "passed"


def test_a_broken_helper_is_shown_to_the_function_that_calls_it():
    code = "def e(z)\n    return 1\ndef sigmoid(z):\n    return e(z)"
    [finding] = mark("scalar.sigmoid", code).findings
    assert (finding.mistake, finding.line) == ("syntax-error", 1)


def test_a_forbidden_import_costs_only_its_users():
    for uses in "from numpy import *", "from numpy import exp2":
        code = f"{PLAIN['scalar']}\n{uses}\n"
        code += "def sigmoid(z: ndarray): return exp2(z)"
        assert lost(mark_all("scalar", code)) == {"sigmoid": "forbidden-import"}
    for names in "*", ", ".join(FUNCTIONS):
        results = mark_all("scalar", f"from scalar import {names}")
        assert lost(results) == dict.fromkeys(FUNCTIONS, "forbidden-import")


def test_a_helper_module_follows_the_same_rules():
    code = "from tools import sigmoid\nimport tools\n"
    code += "def accuracy(p, y): return tools.share(p, y)"
    tools = f"import math, numpy\nwhile True: pass\n{SIGMOID}"
    tools += "def share(p, y): return numpy.mean(numpy.equal(p, y))"
    helpers = {"tools": Source("tools.py", tools)}
    results = mark_all("scalar", code, helpers=helpers)
    assert results["sigmoid"].status == "passed"
    [finding] = render.as_json(results["accuracy"])["findings"]
    assert (finding["file"], finding["line"]) == ("tools.py", 5)
    assert finding["mistake"] == "forbidden-import"


@pytest.mark.parametrize(
    "first_line, encoding, name",
    [
        ("# 神经网络", "utf-8-sig", "底数"),
        ("# 神经网络", "gbk", "base"),
        ("# -*- coding: gbk -*- 神经网络", "gbk", "base"),
        ("# coding: gbk", "gbk", "底数"),
        ("# coding: no-such-thing", "utf-8", "底数"),
    ],
)
def test_windows_files_in_chinese(first_line, encoding, name):
    text = f"{first_line}\r\nimport math\r\n{name} = math.e\r\n"
    text += f"def sigmoid(z): return 1 / (1 + {name}**-z)\r\n"
    file = source.read("my_scalar.py", text.encode(encoding))
    assert mark("scalar.sigmoid", file).status == "passed"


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


def test_what_a_file_defines_and_imports():
    code = f"import a.b as c, d\n{STUB}def cost(x)\n  from .e import f\ng = abs"
    file = Source("a.py", code + "\nloss = 3")
    defined = [(d.name, d.begun) for d in statements.definitions(file)]
    assert defined == [("sigmoid", False), ("cost", True), ("g", True)]
    assert statements.imported(file) == {"a.b", "d", "e", "e.f"}


def test_marking_in_one_process_needs_only_numpy():
    script = """import sys
absent = "psutil pytest subprocess scipy IPython".split()
sys.modules.update(dict.fromkeys(absent))
from forwardprop.grading.grader import Grader, Runner, Source
file = Source("a.py", "from scipy.special import expit as sigmoid")
grader = Grader({"vectorized": file}, make_runner=Runner)
assert grader.grade("vectorized.sigmoid").status == "passed"
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("decorator", ["", "@dataclass\n"])
def test_a_syntax_error_in_a_class_is_shown_where_it_is(decorator):
    code = f"""import math
from dataclasses import dataclass
{decorator}class Unit:
    def g(self, z):
        def e():
            return math.exp(-z)
        return 1 / (1 + e()）
def sigmoid(z):
    return Unit().g(z)
"""
    result = mark("scalar.sigmoid", code)
    assert result.mistake == "syntax-error"
    assert result.findings[0].line == 7 + bool(decorator)


def test_children_can_be_started_before_numpy_is_loaded():
    script = (
        "import sys, forwardprop.learner.check; print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [
        b"False"
    ]
