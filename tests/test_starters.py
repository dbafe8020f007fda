"""What `start` hands out, and the hints."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import nbformat
import numpy as np
import pytest
from conftest import ENGINES, PLAIN
from scipy.io import loadmat

from forwardprop.grading.exercises import FUNCTIONS, exercises
from forwardprop.grading.rubric import Rubric
from forwardprop.learner.answers import is_blank
from forwardprop.learner.starters import Starter
from forwardprop.messages import say
from forwardprop.running.source import Source, read

both = pytest.mark.parametrize("engine", ENGINES)
ALL = Rubric.of_part("all")


@both
def test_the_starters_formulas_and_examples_are_the_engines(engine):
    text, right = Starter(engine, ALL).as_script(), import_module(engine)
    functions = [getattr(right, name) for name in right.__all__]
    functions.append(right.backpropagation.hidden_errors)
    formulas = {function.__doc__.splitlines()[0] for function in functions}
    left_out = formulas - set(re.findall(r"\(\d+\)  .*", text))
    assert left_out == {right.log_sigmoid.__doc__}
    assert len(re.findall(r"\(\d+\)  .*", text)) == len(formulas) - 1
    examples = doctest.DocTestParser().get_examples(text.replace('"""', "\n"))
    assert sum(bool(example.want) for example in examples) == len(FUNCTIONS)
    names = {"np": np, **vars(right)}
    for example in examples:
        if example.want:
            got = eval(example.source, names)
            np.testing.assert_array_equal(np.round(got, 3), eval(example.want))
        else:
            exec(example.source, names)


@both
def test_a_notebook_is_valid_and_holds_the_scripts_functions(engine):
    starter = Starter(engine, ALL)
    notebook = nbformat.reads(starter.as_notebook(), nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    cells = [cell.source for cell in notebook.cells]
    found = [(a, b) for a, b in zip(cells, cells[1:]) if a.startswith("def ")]
    for function, (code, below) in zip(FUNCTIONS, found, strict=True):
        assert code.startswith(f"def {function}(")
        assert code in starter.as_script()
        assert below == f'check("{engine}.{function}")'


@both
def test_a_starter_is_blank_until_a_function_is_begun(engine):
    starter = Starter(engine, ALL)
    script = starter.as_script()
    assert is_blank(Source("my.py", script))
    assert is_blank(read("my.ipynb", starter.as_notebook().encode()))
    for begun in [
        script.replace("raise NotImplementedError\n", "g = 1 / (1 + z)\n", 1),
        script.replace("raise NotImplementedError\n", "g = (1 +\n", 1),
        script + "sigmoid = lambda z: 1",
        script + "from mine import sigmoid",
    ]:
        assert not is_blank(Source("my.py", begun))


def test_start_writes_the_courses_files_and_keeps_work(run, digits):
    assert run("start", "mine", "--part", "forward").status == 0
    data = loadmat("mine/neural_network_dataset.mat")
    assert (data["X"] == digits.X).all()
    assert (data["y"].shape, data["y"].dtype) == ((5000, 1), "uint8")
    script = Path("mine/my_scalar.py")
    assert "def accuracy" in script.read_text("utf-8")
    assert "def cost" not in script.read_text("utf-8")
    script.write_text(PLAIN["scalar"], "utf-8")
    again = run("start", "mine", "--notebook")
    assert "kept your README.md" in again.out
    assert "wrote my_scalar.ipynb" in again.out
    assert "already sets other exercises" in again.text
    assert script.read_text("utf-8") == PLAIN["scalar"]


def test_start_with_a_rubric_hands_out_only_what_is_set(run):
    text = '[points]\n"vectorized.sigmoid" = 2\n"vectorized.hypothesis" = 8'
    Path("lab.toml").write_text(text)
    assert (
        "other exercises" not in run("start", "a", "--rubric", "lab.toml").text
    )
    assert Path("a/rubric.toml").read_text() == text
    assert not Path("a/my_scalar.py").exists()
    script = Path("a/my_vectorized.py").read_text("utf-8")
    assert re.findall(r"def (\w+)", script) == ["sigmoid", "hypothesis"]
    assert "# You do not have to write weighted_input(theta, a)" in script
    assert "for 10 points" in Path("a/README.md").read_text("utf-8")


@pytest.mark.parametrize(
    "options, words",
    [
        (["--rubric", "missing.toml"], "missing.toml"),
        (["--rubric", "bad.toml"], "scalar.sigmod is not an exercise"),
        (["--rubric", "bad.toml", "--part", "forward"], "Give only one"),
    ],
    ids=["no such file", "no such exercise", "with --part"],
)
def test_start_with_a_bad_rubric_writes_nothing(run, options, words):
    Path("bad.toml").write_text('[points]\n"scalar.sigmod" = 1')
    result = run("start", "new", *options)
    assert result.status == 2 and words in result.text
    assert not Path("new").exists()


def test_hints_come_in_steps(run):
    for exercise in exercises():
        second = run("hint", exercise, 2).out
        assert "___" not in second and f"hint {exercise} 3" in second
        assert "___" in run("hint", exercise, 3).out
    assert (
        run("hint", "My_Vectorised.cost").out
        == run("hint", "vectorized.cost").out
    )
    assert "scalar.sigmoid" in run("hint", "sigmod").err


# What goes into each gap of the last hint, in order.
GAPS = """
scalar.sigmoid: 1; -z; 1
scalar.weighted_input: 1; len(theta); 0; len(inputs); theta[j][k]; inputs[k]
scalar.hypothesis: x; sigmoid(z); theta; a; a
scalar.predict: hypothesis(thetas, X); max(h); position + 1
scalar.accuracy: len(y); p[i] == y[i]; right / len(y)
scalar.cost: j + 1; H[i][j]; (1 - t); 1 - H[i][j]; w * w; 1; -1 / m; lam / 2 / m
scalar.gradients: sigmoid(z); j + 1; a[-1][j] - t[j]; delta[j]; inputs[k]; \
thetas[l][j][k]; delta[j]; inputs[k] * (1 - inputs[k]); 1; lam / m * theta[j][k]
vectorized.sigmoid: 1; -z; 1
vectorized.weighted_input: a.shape[1]; ones; a; theta; inputs
vectorized.hypothesis: X.T; sigmoid; theta; a; a.T
vectorized.predict: hypothesis(thetas, X); 1; positions + 1
vectorized.accuracy: y; p == labels
vectorized.cost: 1; K + 1; H; (1 - T); 1 - H; :; 1:; -1 / m; lam / 2 / m
vectorized.gradients: sigmoid(weighted_input(theta, a[-1])); 1; K + 1; \
a[-1] - T; np.ones((1, m)); delta; inputs.T; lam / m * thetas[l][:, 1:]; \
weights.T; a[l] * (1 - a[l])
"""


def test_the_last_hints_with_their_gaps_filled_score_100(run):
    gaps = dict(line.split(": ", 1) for line in GAPS.strip().splitlines())
    for engine in ENGINES:
        script = Starter(engine, ALL).as_script()
        for function in FUNCTIONS:
            name = f"{engine}.{function}"
            code = say(f"hint-code.{name}").replace("___", "%s")
            code %= tuple(gaps[name].split("; "))
            script = script.replace("    raise NotImplementedError", code, 1)
        Path(f"my_{engine}.py").write_text(script, "utf-8")
    Path("test_exercises.py").touch()
    assert "Score: 100/100" in run("check").out
