import os
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import network, save_network
from sklearn.datasets import make_circles
from sklearn.neural_network import MLPClassifier

import vectorized
from forwardprop import ROOT
from forwardprop.comparison import timing


def test_the_default_run(run):
    result = run("compare")
    assert result.status == 0
    top = "\n".join(result.out.splitlines()[:8])
    assert re.search(r"scalar +97.68% .* m?s +1x", top)
    assert re.search(r"vectorized +97.68% .* m?s +[\d,]+x", top)
    assert "training set" in result.text and "The engines agree" in result.out
    assert max(map(len, result.out.splitlines())) <= 80
    assert "z(2) 5,000" in result.text and "dJ/dTheta1 50 " in result.text
    assert "Rows with 50 examples cover a sample" in result.text


def test_low_accuracy_gets_advice(run, digits):
    p = digits.spread(30)
    X = p.X.reshape(-1, 20, 20).transpose(0, 2, 1).reshape(-1, 400)
    result = run("compare", "--data", save_network("t.mat", p.thetas, X, p.y))
    assert result.status == 0 and "Transposing each image" in result.text


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["ReLU", "tanh"])
def test_weights_for_another_activation_get_advice(run, name):
    X, y = make_circles(300, noise=0.05, factor=0.6, random_state=0)
    model = MLPClassifier(8, name.lower(), solver="lbfgs", random_state=0)
    model.fit(X, y)
    thetas = [np.c_[b, W.T] for b, W in zip(model.intercepts_, model.coefs_)]
    result = run("compare", "--data", save_network("n.mat", thetas, X, y))
    assert result.status == 0
    assert f"With {name} they get about {model.score(X, y):.0%}" in result.text


def test_the_courses_weights_give_the_courses_accuracy(run, shared):
    weights = shared / "course" / "ex3weights.mat"
    result = run("compare", "--weights", weights, "--json").json
    assert result["accuracy"] == {"scalar": 0.9752, "vectorized": 0.9752}
    assert result["cost"]["scalar"] == pytest.approx(0.2876291651613189, 1e-12)
    assert result["agree"] and "probably" not in str(result["notes"])


def test_json_and_a_limit_spread_over_the_classes(run, digits):
    result = run(
        "compare", "--limit", 250, "--lambda", 2, "--gradients", "--json"
    ).json
    assert (result["agree"], result["examples"]) == (True, 250)
    assert result["layers"] == [400, 25, 10]
    covered = {row["name"]: row["examples"] for row in result["gaps"]}
    assert (covered["dJ/dTheta2"], covered["h"]) == (250, 50)
    some = digits.spread(250)
    assert np.bincount(some.y)[1:].tolist() == [25] * 10
    whole = some.thetas, some.X, some.y, 2  # the run adds these up in blocks
    for engine in "scalar", "vectorized":
        assert result["cost"][engine] == pytest.approx(
            vectorized.cost(*whole), 1e-12
        )
        top = vectorized.gradients(*whole)[0][:4, 0]
        assert result["first_gradients"][engine] == pytest.approx(top, 1e-9)
        assert result["seconds"][engine] > 0


def test_digits_with_weights_a_million_times_larger(run, digits):
    p = digits.spread(10)
    path = save_network("big.mat", [t * 1e6 for t in p.thetas], p.X, p.y)
    assert run("compare", "--data", path, "--gradients").status == 0


def test_the_ladder_checks_its_methods(run, monkeypatch):
    monkeypatch.setattr(timing, "BATCHES", (1, 2))
    monkeypatch.setattr(timing, "WIDTHS", (3, 4))
    monkeypatch.setattr(timing, "warm_median", lambda work, budget: 1e-3)
    result = run("compare", "--limit", 2, "--ladder")
    assert result.status == 0 and "Multiply-adds/s" in result.out
    assert "BLAS" in result.out and max(map(len, result.out.splitlines())) <= 80
    right = timing.dot_per_unit
    monkeypatch.setattr(timing, "dot_per_unit", lambda *a: right(*a) + 1e-9)
    result = run("compare", "--limit", 2, "--ladder", "--json")
    assert result.status == 1
    assert result.json["ladder"]["disagreeing"] == ["dot product per unit"]


def test_data_without_labels_still_gets_agreement(run):
    thetas, X, _ = network([3, 4, 2], 5)
    path = save_network("bare.mat", thetas, X, None)
    result = run("compare", "--data", path, "--json").json
    assert result["agree"] and result["accuracy"]["scalar"] is None
    assert "no labels" in run("compare", "--data", path).out
    assert run("compare", "--data", path, "--gradients").status == 2


@pytest.mark.parametrize(
    "argv", ["--limit 0", "--lambda nan", "--lambda -1", "--data nowhere.mat"]
)
def test_bad_input_exits_with_2(run, argv):
    result = run("compare", *argv.split())
    assert (result.status, result.out) == (2, "")
    assert argv.split()[1] in result.err


def test_a_cp1252_pipe():
    path = save_network("数字.mat", *network([3, 2], 4))
    out = subprocess.check_output(
        [sys.executable, ROOT / "compare.py", "--data", path],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert b"\\u6570" in out and b"The engines agree" in out


def test_help_imports_nothing_heavy():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "forwardprop",
        "--help",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "compare" in result.stdout and "numpy" not in result.stderr
