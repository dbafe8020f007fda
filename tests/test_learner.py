"""A learner's pytest and `check`, in a folder of exercises."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ENGINES, HERE, PLAIN, WRONG_SIGN

from forwardprop import files
from forwardprop.grading.rubric import Rubric
from forwardprop.learner import on_digits, start
from forwardprop.learner.starters import ipynb

PYTEST = [sys.executable, "-m", "pytest"]
ALL = Rubric.of_part("all")


def write(texts):
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")


def set_only(*names, allow=()):
    points = "".join(f'"{name}" = 2.5\n' for name in names)
    write({"rubric.toml": f"allow = {json.dumps(allow)}\n[points]\n{points}"})


def solve(**extra):
    write({f"my_{e}.py": PLAIN[e] + extra.get(e, "") for e in ENGINES})


@pytest.fixture(autouse=True)
def folder(scratch):
    """As `start` makes it, but without the data, which is slow to write."""
    write(start.pytest_files("all") | start.answer_files(ALL, notebook=False))


def run_pytest(*options, encoding="cp1252", command=PYTEST):
    result = subprocess.run(
        [*command, *options],
        capture_output=True,
        encoding=encoding,
        env=os.environ | {"PYTHONIOENCODING": encoding},
    )
    assert "Traceback" not in result.stdout + result.stderr
    assert len(result.stdout.splitlines()) <= 44
    return result.returncode, result.stdout + result.stderr


def test_a_blank_scores_0_and_says_where_to_begin():
    status, out = run_pytest()
    assert status == 1 and "Score: 0/100" in out and "FAILED" not in out
    assert out.count("not started") == 22
    assert "Next: write sigmoid in my_scalar.py." in out


def test_a_mistake_is_explained_and_own_tests_do_not_hide_it():
    solve(scalar=WRONG_SIGN.replace("    return", "    print('Θ')\n    return"))
    Path("my_scalar.py").rename("My_Scalar.py")
    write({"test_broken.py": "print(oops)"})
    write({"test_mine.py": "import my_vectorized\ndef test(): pass"})
    status, out = run_pytest()
    assert status == 1 and "Score: 93/100" in out and "14 passed" in out
    assert "wrong sign" in out and "\\u0398" in out
    assert "test_broken.py" in out and "oops" in out


def test_k_takes_a_files_name_and_a_path_gets_advice():
    solve()
    status, out = run_pytest("-k", "my_scalar")
    assert status == 0 and "7 passed" in out and "Score" not in out
    write({"my_scalar.ipynb": ipynb([])})
    status, out = run_pytest("my_scalar.ipynb", "my_scalar.py")
    assert status and "That picks no exercise" in out


def test_a_pytest_without_the_kit_says_so():
    command = [sys.executable, "-IS", "conftest.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and "activate its environment" in result.stderr


def test_a_scratch_file_called_forwardprop_is_named():
    write({"forwardprop.py": "1 / 0"})
    status, out = run_pytest()
    assert status and "Your file forwardprop.py has the same name" in out


def as_released(part):
    """Learners' folders hold these files, so they must not be updated."""
    for path in (HERE / "files" / "released-folder").iterdir():
        write({path.stem: path.read_text("utf-8").replace("{part}", part)})


def test_scratch_files_and_own_helpers_cost_a_released_folder_nothing():
    as_released("all")
    solve(scalar="\ndef penalty(thetas):\n    return 'my own meaning'")
    write({f"{name}.py": "1 / 0" for name in [*ENGINES, "numpy"]})
    status, out = run_pytest()
    assert status == 0 and "Score: 100/100" in out and "14 passed in" in out
    assert "Your file vectorized.py is not graded" in out
    assert "Your file numpy.py has the same name" in out
    write({f"{name}.py": "1 / 0" for name in ["random", "math", "json"]})
    check = [sys.executable, "-m", "forwardprop", "check"]
    status, out = run_pytest(command=check)
    assert status == 0 and "Your file random.py has the same name" in out


WRONG_STEP = "\ndef target(y, K):\n    return [j == y for j in range(K)]"


def test_steps_without_points_change_neither_the_score_nor_the_status(run):
    solve(scalar=WRONG_STEP)
    for status, out in run_pytest(), run("check")[:2]:
        assert status == 0 and "Score: 100/100" in out
        assert "--- scalar.target" in out and "Next" not in out
    status, out = run_pytest("-k", "scalar.target")
    assert status == 1 and "Next: fix target" in out


def test_a_step_comes_next_until_its_exercise_passes(run):
    write({f"my_{e}.py": PLAIN[e].split("def cost")[0] for e in ENGINES})
    result = run("check")
    assert result.status == 1 and "Score: 71/100" in result.out
    assert "Next: write target in my_scalar.py" in result.out


def test_a_rubric_can_give_a_step_points_even_in_a_released_folder():
    as_released("all")
    set_only("scalar.target", "scalar.cost")
    solve(scalar=WRONG_STEP)
    status, out = run_pytest()
    assert status == 1 and "Score: 2.5/5 points" in out
    assert "1 failed, 1 passed in" in out


def test_a_chinese_folder_stays_chinese_unless_told_otherwise(run, monkeypatch):
    def afresh(*argv):
        monkeypatch.setenv("FORWARDPROP_LANG", "")
        return run(*argv).out

    afresh("start", "我的 练习", "--lang", "zh")
    assert "得分：0/100" in afresh("check", "我的 练习")
    monkeypatch.chdir("我的 练习")
    assert "model-translated" in Path("README.md").read_text("utf-8")
    assert "提示 1" in afresh("hint", "loss")
    assert "Hint 1" in afresh("hint", "loss", "--lang", "en")
    assert "Score: 0/100" in afresh("check", "--lang", "en")
    monkeypatch.setenv("FORWARDPROP_LANG", "")
    status, out = run_pytest(encoding="gbk")
    assert status == 1 and "下一步：编写 my_scalar.py 中的 sigmoid。" in out


def test_a_released_folder_with_one_part_is_graded():
    as_released("forward")
    write({f"my_{e}.py": PLAIN[e].split("def cost")[0] for e in ENGINES})
    status, out = run_pytest()
    assert status == 0 and "Score: 100/100" in out and "10 passed" in out
    assert "check --digits" in out


def test_pytest_follows_the_rubric_and_reads_a_notebook():
    set_only("scalar.sigmoid", "scalar.accuracy", allow=["colorsys"])
    right = """import colorsys, math
def sigmoid(z):
    return colorsys.ONE_THIRD * 3 / (1 + math.exp(-z))"""
    wrong = "def accuracy(p, y):\n    n = len(y)\n    return n / 0"
    cells = [("code", WRONG_SIGN), ("markdown", "Text"), ("code", right)]
    write({"my_scalar.ipynb": ipynb([*cells, ("code", wrong)])})
    status, out = run_pytest()
    assert status == 1 and "Score: 2.5/5 points" in out
    assert "1 failed, 1 passed in" in out
    assert "my_scalar.ipynb, cell 4, line 3" in out and "text cells" in out


def test_a_damaged_rubric_is_a_plain_error(run):
    write({"rubric.toml": "[points"})
    for status, out in run_pytest(), run("check")[::2]:
        assert status == 2 and "is not a rubric" in out


def test_a_print_in_a_function_that_is_not_started_is_shown(run):
    set_only("scalar.sigmoid", "scalar.accuracy")
    begun = (
        "def accuracy(p, y):\n    print('Hi')\n    raise NotImplementedError"
    )
    write({"my_scalar.py": WRONG_SIGN + begun})
    out = run("check").out
    assert "wrong sign" in out and "You printed:\n    Hi\n" in out


RIGHT = "import math\ndef sigmoid(z):\n    return 1 / (1 + math.exp(-z))\n"
BLANK = start.answer_files(ALL, notebook=False)["my_scalar.py"]


@pytest.mark.parametrize(
    "script, cell, score, used, in_doubt",
    [
        (BLANK, RIGHT, 2.5, "my_scalar.ipynb", False),
        (RIGHT, BLANK, 2.5, "my_scalar.py", False),
        (WRONG_SIGN, RIGHT, 0, "my_scalar.py", True),
    ],
    ids=["work in the notebook", "work in the script", "work in both"],
)
def test_check_and_grade_choose_the_same_file(
    run, script, cell, score, used, in_doubt
):
    set_only("scalar.sigmoid")
    Path("class/ann").mkdir(parents=True)
    for at in "", "class/ann/":
        write({f"{at}my_scalar.py": script})
        write({f"{at}my_scalar.ipynb": ipynb([("code", cell)])})
    result = run("check")
    assert f"Score: {score}/2.5 points" in result.out
    assert (f"Only {used} was graded" in result.text) == in_doubt
    ann = graded(run)
    assert (ann["score"], bool(ann["review"])) == (score, in_doubt)


def graded(run):
    run("grade", "class", "--out", "marks", "--rubric", "rubric.toml")
    [ann] = json.loads(Path("marks/results.json").read_bytes())["students"]
    return ann


@pytest.mark.parametrize(
    "module, score", [("math", 2.5), ("numpy", 0)], ids=["math", "numpy"]
)
def test_helper_modules_follow_the_same_rules_as_in_grade(run, module, score):
    set_only("scalar.sigmoid")
    for at in "", "class/ann/":
        Path(f"{at}mine").mkdir(parents=True)
        write({f"{at}my_scalar.py": "from code import sigmoid"})
        write({f"{at}code.py": "from mine.second import sigmoid"})
        write({f"{at}mine/second.py": RIGHT.replace("math", module)})
    assert f"Score: {score}/2.5 points" in run("check").out
    assert graded(run)["score"] == score


def test_a_helper_in_a_folder_on_the_path(run):
    set_only("scalar.sigmoid")
    answer = "import sys\nsys.path.append('./lib')\nfrom acts import sigmoid"
    for at in "", "class/ann/":
        Path(f"{at}lib").mkdir(parents=True)
        write({f"{at}my_scalar.py": answer, f"{at}lib/acts.py": RIGHT})
    assert run("check").status == 0 and graded(run)["score"] == 2.5


def test_a_file_that_cannot_be_read_costs_only_itself(run):
    set_only("scalar.sigmoid", "vectorized.sigmoid")
    solve()
    Path("my_scalar.py").write_text(RIGHT, "utf-16")
    result = run("check")
    assert result.status == 1 and "Score: 2.5/5 points" in result.out
    assert "Next: my_scalar.py is not plain text" in result.text
    write({"my_scalar.py": BLANK, "my_scalar.ipynb": '{"cells": ['})
    assert "Next: my_scalar.ipynb cannot be read" in run("check").text


def test_watch_grades_again_on_a_save():
    set_only("scalar.sigmoid")
    command = [sys.executable, "-m", "forwardprop", "check", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            scores = (line for line in watch.stdout if line.startswith("Score"))
            assert next(scores) == "Score: 0/2.5 points\n"
            write({"new": RIGHT})
            Path("new").replace("my_scalar.py")
            assert next(scores) == "Score: 2.5/2.5 points\n"
        finally:
            watch.terminate()


@pytest.fixture
def few_digits(monkeypatch, digits):
    """Ten of each, and two steps of training."""
    monkeypatch.setattr(files, "load", lambda: digits.spread(100))
    monkeypatch.setattr(on_digits, "TRAINING_STEPS", 2)


def test_digits_races_both_engines_once_part_1_passes(run, few_digits):
    set_only("scalar.predict", "vectorized.predict", "scalar.gradients")
    assert "Next is scalar.predict" in run("check", "--digits").err
    solve()
    result = run("check", "--digits")
    rows = re.findall(r"my_(\w+)\.py +(\d+)\.00%", result.out)
    assert [engine for engine, _ in rows] == ENGINES
    assert result.status == 0 and int(rows[0][1]) == int(rows[1][1]) > 90
    assert "your gradients in my_scalar.py" in result.text


def test_digits_trains_a_network_with_the_learners_gradients(run):
    set_only("vectorized.gradients")
    solve()
    result = run("check", "--digits")
    rows = re.findall(r"cost ([\d.]+) +accuracy +([\d.]+)%", result.out)
    costs, shares = zip(*(map(float, row) for row in rows))
    assert result.status == 0 and len(rows) == 11
    assert costs[0] > 3 and costs[-1] < 1
    assert shares[0] < 15 and shares[-1] > 85


@pytest.mark.parametrize(
    "function, on_real_digits, words",
    [
        ("predict", "result * 0 + 1", "not the same as the kit's"),
        ("predict", "result[1:]", "not the same as the kit's"),
        ("predict", "1 / 0", "ZeroDivisionError"),
        ("accuracy", "0.5", "not the same as the kit's"),
        ("gradients", "[2 * g for g in result]", "not the same as the kit's"),
    ],
    ids=["labels", "shape", "error", "accuracy", "gradients"],
)
def test_digits_says_when_the_result_is_not_the_kits(
    run, few_digits, function, on_real_digits, words
):
    set_only(*{"vectorized.predict", f"vectorized.{function}"})
    solve(
        vectorized=f"""
right = {function}
def {function}(*args):
    result = right(*args)
    return {on_real_digits} if len(args[1]) == 100 else result
"""
    )
    result = run("check", "--digits")
    assert result.status == 1 and words in result.text
    assert f"{function} in my_vectorized.py passed" in result.text
