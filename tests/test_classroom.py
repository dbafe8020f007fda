"""`grade` and the Gradescope bundle, with the real grader."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from conftest import HERE, PLAIN, WRONG_SIGN
from downloads import as_folder, as_zip, csv_rows, notebook

from forwardprop import __version__
from forwardprop.grading.grader import Grader
from forwardprop.grading.rubric import Rubric
from forwardprop.learner.starters import script

S, V = PLAIN["scalar"], PLAIN["vectorized"]
RUBRIC = """title = "Lab 3"
allow = ["tqdm"]
[points]
"scalar.sigmoid" = 2
"scalar.accuracy" = 0.5
"""
POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def students(out="out"):
    results = json.loads(Path(out, "results.json").read_text())
    return {student["name"]: student for student in results["students"]}


def with_rubric(run, *argv):
    Path("rubric.toml").write_text(RUBRIC)
    return run(*argv, "--rubric", "rubric.toml")


def test_a_class_is_marked_and_summed_up(run):
    trap = f"open({os.path.abspath('ran')!r}, 'w')"
    path = as_folder(
        {
            "李雷/my_scalar.py": S,
            "李雷/my_vectorised.ipynb": notebook(V),
            "李雷/conftest.py": trap,
            "=1+1;@A1/My_Scalar.py": S + WRONG_SIGN,
            "scan/answers.pdf": "",
            "roster.txt": "",
        }
    )
    (path / "empty").mkdir()
    result = run("grade", path, "--out", "out")
    assert result.status == 0 and not Path("ran").exists()
    grades = Path("out/grades.csv").read_bytes()
    assert grades.startswith(b"\xef\xbb\xbf")
    assert {row["name"]: row["score"] for row in csv_rows(grades)} == {
        "李雷": "100",
        "'=1+1;'@A1": "43",
        "scan": "",
        "empty": "0",
    }
    assert not Path("out/canvas.csv").exists()

    results = json.loads(Path("out/results.json").read_text())
    assert results["version"] == __version__
    assert results["mistakes"] == {"sigmoid-sign": 1}
    wrong = students()["=1+1;@A1"]
    assert (wrong["id"], wrong["max_score"], wrong["review"]) == (None, 100, [])
    assert wrong["exercises"]["scalar.sigmoid"]["mistake"] == "sigmoid-sign"
    digest = hashlib.sha256((S + WRONG_SIGN).encode()).hexdigest()
    assert wrong["files"] == {"=1+1;@A1/My_Scalar.py": digest}
    assert "Score: 43/100" in Path("out", wrong["feedback"]).read_text("utf-8")

    assert result.out.startswith("Needs review")
    assert "scalar.sigmoid 1 1 1 1" in result.text  # one of each status
    assert "1 Step: the activation 1 Mistake: wrong sign" in result.text
    assert "roster.txt" in result.text
    assert Path("out/summary.txt").read_text("utf-8") in result.out

    assert run("grade", path, "--out", "out").status == 2
    assert Path("out/grades.csv").read_bytes() == grades


def types_in(value, path=()):
    """The type of each value in some JSON, with the keys that lead to it."""
    yield path, type(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from types_in(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:  # the items of all lists with one name are alike
            yield from types_in(inner, (path[-1], "item"))


def test_results_keep_the_keys_and_types_of_the_first_release(run):
    """Version 0.1 wrote released-results.json for this same class."""
    files = {
        "ann/my_scalar.py": S + WRONG_SIGN,
        "lee_LATE_11_900_my_scalar.py": S + "\nprint(undefined)\n",
        "scan/answers.pdf": "",
        "roster.txt": "",
    }
    run("grade", as_zip(files), "--out", "out")
    old = json.loads((HERE / "files" / "released-results.json").read_bytes())
    new = json.loads(Path("out/results.json").read_bytes())
    assert set(types_in(old)) - set(types_in(new)) == set()


def test_only_the_instructors_rubric_counts(run):
    path = as_zip(
        {
            "lee_11_900_my_scalar.py": S + WRONG_SIGN,
            "lee_11_901_rubric.toml": '[points]\n"scalar.cost" = 99',
        }
    )
    with_rubric(run, "grade", path, "--out", "out")
    lee = students()["lee"]
    assert (lee["score"], lee["max_score"]) == (0.5, 2.5)
    assert list(lee["exercises"]) == ["scalar.sigmoid", "scalar.accuracy"]


def test_a_fault_of_ours_stops_nobody_else(run, monkeypatch):
    def fail_for_ann(grader, exercise, grade=Grader.grade):
        result = grade(grader, exercise)
        return result if result.status == "passed" else 1 / 0

    monkeypatch.setattr(Grader, "grade", fail_for_ann)
    monkeypatch.setenv("FORWARDPROP_STRICT", "")
    path = as_zip({"ann/my_scalar.py": S + WRONG_SIGN, "bo/my_scalar.py": S})
    with_rubric(run, "grade", path, "--out", "out")
    assert "fault in the kit" in students()["ann"]["review"][0]
    assert students()["bo"]["score"] == 2.5 and not students()["bo"]["review"]


def test_chinese_changes_no_header_and_no_cell_that_scripts_read(run):
    path = as_zip({"li_11_900_my_scalar.py": S + WRONG_SIGN})
    for lang in "en", "zh":
        with_rubric(run, "grade", path, "--out", lang, "--lang", lang)
    for name in "grades.csv", "canvas.csv":
        assert Path("en", name).read_bytes() == Path("zh", name).read_bytes()
    feedback = Path("zh", students("zh")["li"]["feedback"]).read_text("utf-8")
    assert "得分：0.5/2.5" in feedback


def test_helpers_count_and_unreadable_work_goes_to_review(run):
    uses = S + "\nimport tqdm, mine\ndef sigmoid(z):\n    return mine.g(z)\n"
    helper = "import math\ndef g(z):\n    return 1 / (1 + math.exp(-z))"
    path = as_zip(
        {
            "whole/my_scalar.py": uses,
            "whole/mine.py": helper,
            "rules/my_scalar.py": uses,
            "rules/mine.py": helper.replace("math", "numpy"),
            "forgot/my_scalar.py": uses,
            "octave/my_scalar.py": "function g = sigmoid(z)\nend",
            "starter/my_scalar.py": script("scalar", Rubric.of_part("all")),
        }
    )
    with_rubric(run, "grade", path, "--out", "out")
    grades = csv_rows(Path("out/grades.csv").read_bytes())
    assert {row["name"]: row["score"] for row in grades} == {
        "whole": "2.5",
        "rules": "0.5",
        "forgot": "",
        "octave": "",
        "starter": "0",
    }
    assert "module mine" in students()["forgot"]["review"][0]


def test_a_part_that_nobody_started_is_pointed_out(run):
    path = as_zip({"ann/my_scalar.py": S.split("def cost")[0]})
    text = run("grade", path, "--out", "out").text
    assert "Nobody started vectorized.sigmoid;" in text
    assert "scalar.cost; scalar.gradients;" in text


def test_options_that_cannot_work_are_refused(run):
    path = as_zip({"ann/my_scalar.py": S})
    Path("absent.toml").write_text(RUBRIC.replace("tqdm", "absent_module"))
    for words, options in {
        "not installed": ["--rubric", "absent.toml"],
        "only one": ["--rubric", "absent.toml", "--part", "forward"],
        "needs --gradebook": ["--column", "A"],
        "cannot be made": ["--out", "class.zip/out"],
    }.items():
        result = run("grade", path, "--out", "out", *options)
        assert result.status == 2 and words in result.text


def test_marks_do_not_depend_on_the_load(run):
    slow = "\nimport time\ndef accuracy(p, y):\n    time.sleep(60)\n"
    sources = [S, S + WRONG_SIGN, S + slow]
    path = as_folder({f"{i}/my_scalar.py": sources[i % 3] for i in range(6)})
    for jobs in 1, 6:
        with_rubric(run, "grade", path, "--out", jobs, "--jobs", jobs)
    assert students("1") == students("6")
    assert [s["score"] for s in students("1").values()] == [2.5, 0.5, 2] * 2


@POSIX_ONLY
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_a_stopped_run_leaves_no_child_and_no_folder(name):
    endless = "def sigmoid(z):\n    return sum(range(10**14))"
    path = as_folder({f"{i}/my_scalar.py": endless for i in range(30)})
    Path("temp").mkdir()
    process = psutil.Popen(
        [sys.executable, "-m", "forwardprop", "grade", path, "--out", "a/out"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": os.path.abspath("temp")},
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.default_int_handler
        ),
    )
    while not (children := process.children()):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(getattr(signal, name))
    assert b"Traceback" not in process.communicate()[1]
    while any(map(is_alive, children)):
        time.sleep(0.05)
    assert sorted(os.listdir()) == ["class", "temp"] and not os.listdir("temp")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@POSIX_ONLY
def test_gradescope_gives_the_same_marks_and_feedback(run):
    """This Python stands in for the one that setup.sh installs."""
    with_rubric(run, "gradescope", "--out", "bundle.zip", "--lang", "zh")
    with zipfile.ZipFile("bundle.zip") as bundle:
        bundle.extractall("autograder/source")
        for name in "setup.sh", "run_autograder":
            assert bundle.getinfo(name).external_attr >> 16 & 0o111
        needed = bundle.read("requirements.txt").decode().split()
    assert "tqdm" in needed and any("numpy" in line for line in needed)
    subprocess.run(["bash", "-n", "autograder/source/setup.sh"], check=True)
    python = f'#!/bin/sh\nexec "{sys.executable}" "$@"'
    as_folder({"python": python}, "autograder/source/venv/bin")
    os.chmod("autograder/source/venv/bin/python", 0o755)
    shutil.copy("autograder/source/run_autograder", "autograder")
    work = {"hw/jo_my_scalar.py": S + WRONG_SIGN}
    as_folder(work, "autograder/submission")
    english = os.environ | {"FORWARDPROP_LANG": "en"}
    subprocess.run(
        ["bash", "autograder/run_autograder"], check=True, env=english
    )

    results = json.loads(Path("autograder/results/results.json").read_text())
    with_rubric(run, "grade", "autograder/submission", "--out", "out")
    [student] = students().values()
    assert results["score"] == student["score"] == 0.5
    assert [
        (test["name"], test["score"], test["max_score"], test["status"])
        for test in results["tests"]
    ] == [
        ("scalar.sigmoid", 0, 2, "failed"),
        ("scalar.accuracy", 0.5, 0.5, "passed"),
    ]
    message = student["exercises"]["scalar.sigmoid"]["message"]
    assert message and results["tests"][0]["output"] == message
    assert "已将 hw/jo_my_scalar.py" in results["output"]
