"""What `start` hands out, and the hints."""

import doctest
import re
from importlib import import_module
from inspect import signature
from pathlib import Path

import nbformat
import numpy as np
import pytest
from conftest import ENGINES, PLAIN
from scipy.io import loadmat

from forwardprop import messages
from forwardprop.grading.rubric import Rubric
from forwardprop.learner import starters
from forwardprop.learner.folder import is_blank
from forwardprop.running.source import Source, read

both = pytest.mark.parametrize("engine", ENGINES)
ALL = Rubric.of_part("all")
CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.fixture(params=messages.languages())
def language(request, scratch):
    messages.use(request.param)
    return request.param


def test_each_stub_has_the_engines_signature_formulas_and_result(language):
    stubs = starters.stubs(ALL)
    assert len(stubs) == 22 and sum(stub.optional for stub in stubs) == 8
    for stub in stubs:
        engine, function = stub.exercise.split(".")
        module, names = import_module(engine), {}
        right = getattr(module, function)
        exec(stub.code, names)
        assert [*signature(names[function]).parameters] == [
            *signature(right).parameters
        ]
        docs = "\n".join(getattr(module, f).__doc__ for f in module.__all__)
        if language == "en":
            assert right.__doc__.splitlines()[0] in stub.equations
            assert all(equation in docs for equation in stub.equations)
        else:
            assert not re.search(r"\b(the|from|then|if|where)\b", stub.code)
        for text in stub.code, *starters.hints(stub.exercise)[:2]:
            assert bool(CHINESE.search(text)) == (language == "zh")
        *before, last = doctest.DocTestParser().get_examples(
            names[function].__doc__
        )
        names = {"np": np, function: right}
        exec("".join(example.source for example in before), names)
        got = np.round(eval(last.source, names), 3)
        np.testing.assert_array_equal(got, eval(last.want))


@both
def test_a_notebook_is_valid_and_holds_the_scripts_functions(engine, language):
    book = nbformat.reads(starters.notebook(engine, ALL), nbformat.NO_CONVERT)
    nbformat.validate(book)
    cells = [cell.source for cell in book.cells]
    found = [(a, b) for a, b in zip(cells, cells[1:]) if a.startswith("def ")]
    script = starters.script(engine, ALL)
    functions = re.findall(r"(?m)^def (\w+)", script)
    for function, (code, below) in zip(functions, found, strict=True):
        assert code.startswith(f"def {function}(") and code in script
        assert below == f'check("{engine}.{function}")'


@both
def test_a_starter_is_blank_until_a_function_is_begun(engine):
    script = starters.script(engine, ALL)
    assert is_blank(Source("my.py", script))
    assert is_blank(read("my.ipynb", starters.notebook(engine, ALL).encode()))
    for begun in [
        script.replace("raise NotImplementedError\n", "g = 1 / (1 + z)\n", 1),
        script.replace("raise NotImplementedError\n", "g = (1 +\n", 1),
        script + "sigmoid = lambda z: 1",
        script + "from mine import sigmoid",
        script + "from mine import *",
    ]:
        assert not is_blank(Source("my.py", begun))


def test_start_writes_the_courses_files_and_keeps_work(run, digits):
    assert run("start", "mine", "--part", "forward").status == 0
    data = loadmat("mine/neural_network_dataset.mat")
    assert (data["X"] == digits.X).all()
    assert (data["y"].shape, data["y"].dtype) == ((5000, 1), "uint8")
    script = Path("mine/my_scalar.py")
    last = re.findall(r"(?m)^def (\w+)", script.read_text("utf-8"))[-1]
    assert last == "accuracy"
    script.write_text(PLAIN["scalar"], "utf-8")
    again = run("start", "mine", "--notebook")
    assert "kept your README.md" in again.out
    assert "wrote my_scalar.ipynb" in again.out
    assert "already sets other exercises" in again.text
    assert script.read_text("utf-8") == PLAIN["scalar"]


def test_start_with_a_rubric_hands_out_what_is_set_and_its_steps(run):
    text = '[points]\n"vectorized.sigmoid" = 2\n"vectorized.gradients" = 7'
    text += '\n"vectorized.target" = 1'
    Path("lab.toml").write_text(text)
    result = run("start", "a", "--rubric", "lab.toml")
    assert "other exercises" not in result.text
    assert Path("a/rubric.toml").read_text() == text
    assert not Path("a/my_scalar.py").exists()
    script = Path("a/my_vectorized.py").read_text("utf-8")
    functions = re.findall(r"(?m)^def (\w+)", script)
    assert functions == ["sigmoid", "target", "hidden_errors", "gradients"]
    assert script.count("It has no points") == 1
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


def test_hints_come_one_at_a_time_and_fit_a_simple_console(run, language):
    for exercise in ALL.offered:
        second = run("hint", exercise, 2).out
        assert "___" not in second and f"hint {exercise} 3" in second
        third = run("hint", exercise, 3).out
        assert b"___" in third.encode("gbk" if language == "zh" else "ascii")
    assert run("hint", "My_Vectorised.cost") == run("hint", "vectorized.cost")
    assert "scalar.sigmoid" in run("hint", "sigmod").err


# What goes into each gap of the last hint, in order.
GAPS = """
scalar.sigmoid: 1; -z; 1
scalar.weighted_input: 1; len(theta); 0; len(inputs); theta[j][k]; inputs[k]
scalar.hypothesis: x; sigmoid(z); theta; a; a
scalar.predict: hypothesis(thetas, X); max(h); position + 1
scalar.accuracy: len(y); p[i] == y[i]; right / len(y)
scalar.target: 1; K + 1; j == y
scalar.loss: sigmoid(z[j]); h; (1 - t[j]); 1 - h; -total
scalar.penalty: 1; row[k] ** 2
scalar.cost: z; label; K; m; lam / 2 / m
scalar.hidden_errors: k + 1; next_delta[j]; a[k] * (1 - a[k])
scalar.gradients: sigmoid(z); a[-1][j] - t[j]; delta[j]; inputs[k]; \
thetas[l]; a[l]; 1; lam / m * theta[j][k]
vectorized.sigmoid: 1; -z; 1
vectorized.weighted_input: a.shape[1]; ones; a; theta; inputs
vectorized.hypothesis: X.T; sigmoid; theta; a; a.T
vectorized.predict: hypothesis(thetas, X); 1; positions + 1
vectorized.accuracy: y; p == labels
vectorized.target: 1; K + 1; classes; y
vectorized.loss: sigmoid(z); h; (1 - t); 1 - h; 0
vectorized.penalty: :; 1:; weights**2
vectorized.cost: z; y; K; m; lam / 2 / m
vectorized.hidden_errors: :; 1:; weights.T; a * (1 - a)
vectorized.gradients: sigmoid(weighted_input(theta, a[-1])); a[-1]; \
np.ones((1, m)); delta; inputs.T; lam / m * thetas[l][:, 1:]; thetas[l]; a[l]
"""


def test_the_last_hints_with_their_gaps_filled_pass_everything(run):
    gaps = dict(line.split(": ", 1) for line in GAPS.strip().splitlines())
    files = {engine: starters.script(engine, ALL) for engine in ENGINES}
    for stub in starters.stubs(ALL):
        engine = stub.exercise.split(".")[0]
        code = starters.hints(stub.exercise)[2].replace("___", "%s")
        code %= tuple(gaps[stub.exercise].split("; "))
        blank = "    raise NotImplementedError"
        files[engine] = files[engine].replace(blank, code, 1)
    for engine, script in files.items():
        Path(f"my_{engine}.py").write_text(script, "utf-8")
    Path("test_exercises.py").write_text("STEPS = True")
    result = run("check")
    assert result.status == 0 and "Score: 100/100" in result.out
    assert result.out.count("passed *") == 8 and "All passed." in result.out
