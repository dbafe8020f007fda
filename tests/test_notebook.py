"""`check` and `hint` in a real Jupyter kernel."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from conftest import HERE, WRONG_SIGN
from nbclient import NotebookClient

from forwardprop import messages, notebook
from forwardprop.grading.rubric import Rubric
from forwardprop.learner import starters

CHECK = 'check("scalar.sigmoid")'
RIGHT = "def sigmoid(z):\n    return 1 / (1 + math.exp(-z))"

# Run in this order, after the blank notebook. Only the last cell of each shows.
SESSION = {
    "begun": [
        "def sigmoid(z):\n  print(z)\n  raise NotImplementedError",
        CHECK,
    ],
    "wrong": [WRONG_SIGN.strip(), CHECK],
    "syntax error": [RIGHT.replace(":", ""), CHECK],
    "fixed": ["%%time\n" + RIGHT, "%pwd", CHECK],
    "other syntax errors": [
        'math = None\nx = """',
        "if x:\n    math = None\n  y = 2",
        '"""',
        CHECK,
    ],
    "helper": [
        "%%writefile mine.py\nimport colorsys\nONE = 3 * colorsys.ONE_THIRD",
        "from mine import ONE\n" + RIGHT.replace("1 /", "ONE /"),
        'check("scalar")',
    ],
    "names": [
        'check(sigmoid); check("scalar.sigmod"); check("scalar.predict")'
    ],
    "step": [
        "def penalty(thetas):\n    return sum(\n"
        "        w * w for t in thetas for row in t for w in row[1:])",
        'check("scalar.penalty")',
    ],
    "hint": ['hint("scalar.sigmoid", 2)'],
    "watch": [f'!"{sys.executable}" -m forwardprop check --watch folder'],
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """A notebook from 0.2.0, and the last cell of each SESSION entry."""
    place = tmp_path_factory.mktemp("notebook")
    (place / "vectorized.py").write_text("1 / 0")  # a learner's scratch file
    (place / "folder").mkdir()
    (place / "folder" / "test_exercises.py").touch()
    book = nbformat.read(HERE / "files" / "released-notebook.ipynb.txt", 4)
    cells = {"blank": list(book.cells)}
    for name, sources in SESSION.items():
        book.cells += map(nbformat.v4.new_code_cell, sources)
        cells[name] = book.cells[-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(place / "ipython"))
        NotebookClient(book, timeout=120, allow_errors=True).execute(cwd=place)
    return cells


def shown(cell):
    assert {output.output_type for output in cell.outputs} <= {"stream"}
    return "".join(output.text for output in cell.outputs)


def test_a_blank_notebook_runs_and_carries_its_rubric(session):
    text = "".join(shown(c) for c in session["blank"] if c.cell_type == "code")
    assert "scalar.cost: not started (0/8 points)" in text
    assert "Score for this notebook: 0/10 points" in text


def test_a_print_in_a_function_that_is_not_started_is_shown(session):
    assert "You printed:\n    2.0\n" in shown(session["begun"])


def test_check_shows_what_pytest_would_at_the_cells_own_number(session, run):
    number = session["wrong"].execution_count - 1
    live = shown(session["wrong"])
    assert "FAILED sigmoid-sign" in live
    cells = [{"cell_type": "code", "source": ""}] * (number - 1)
    cells.append({"cell_type": "code", "source": WRONG_SIGN.strip()})
    Path("my_scalar.ipynb").write_text(json.dumps({"cells": cells}))
    Path("test_exercises.py").touch()
    finding = run("check").out.split("-\n")[-1].split("\n\n")[0]
    assert "my_scalar.ipynb" in finding and f"cell {number}, line 2" in finding
    assert finding.replace("my_scalar.ipynb", "this notebook") in live


def test_a_syntax_error_counts_until_its_function_is_fixed(session):
    assert "FAILED syntax-error" in shown(session["syntax error"])
    assert shown(session["fixed"]).startswith("scalar.sigmoid: passed (2/2")
    assert "skipped" not in shown(session["fixed"])


def test_other_cells_that_never_ran_change_nothing(session):
    assert shown(session["other syntax errors"]) == shown(session["fixed"])


def test_a_helper_module_and_an_allowed_module_can_be_used(session):
    assert "Score for this notebook: 2/10 points" in shown(session["helper"])


def test_a_wrong_name_gets_words_and_no_traceback(session):
    text = shown(session["names"])
    assert "in quotes" in text and "no exercise scalar.sigmod" in text
    assert "scalar.predict is not in your assignment" in text


def test_a_step_is_graded_and_has_no_points(session):
    assert shown(session["step"]) == "scalar.penalty: passed\n"


def test_a_new_notebook_carries_its_language_and_its_rubric(monkeypatch):
    messages.use("zh")
    lab = Rubric("Lab", ("colorsys",), {"vectorized.cost": 2.5})
    book = nbformat.reads(starters.notebook("vectorized", lab), 4)
    messages.use("")
    monkeypatch.setenv("IPYTHONDIR", str(Path("ipython").absolute()))
    NotebookClient(book, timeout=120).execute()
    text = "".join(shown(c) for c in book.cells if c.cell_type == "code")
    assert "vectorized.loss：未开始" in text and "得分：0/2.5 分" in text
    assert "注意" not in text


def test_hints_are_in_the_notebook(session):
    text = shown(session["hint"])
    assert "Hint 2 of 3" in text and 'hint("scalar.sigmoid", 3)' in text


def test_watch_does_not_keep_a_cell_waiting(session):
    assert "grades only once" in shown(session["watch"])


def test_outside_a_notebook_check_says_what_to_run(capsys):
    notebook.check("scalar.sigmoid")
    assert "run: pytest" in capsys.readouterr().out
