import os
import subprocess
import sys

import numpy as np
import pytest
from conftest import network, save_network
from hypothesis import given
from hypothesis import strategies as st

import scalar
import vectorized
from forwardprop import ROOT
from forwardprop.comparison import ladder
from forwardprop.comparison.agreement import Agreement, tied
from forwardprop.comparison.runs import run_scalar, run_vectorized
from forwardprop.files import Problem


def test_the_default_run(run):
    result = run("compare")
    assert result.status == 0
    assert result.out.count("97.68%") == 2
    assert "training set" in result.text and "The engines agree" in result.out
    assert max(map(len, result.out.splitlines())) <= 80


def test_json_and_a_limit_spread_over_the_classes(run, digits):
    result = run(
        "compare", "--limit", 500, "--lambda", 2, "--gradients", "--json"
    ).json
    assert (result["agree"], result["examples"]) == (True, 500)
    assert result["layers"] == [400, 25, 10]
    some = digits.spread(500)
    assert np.bincount(some.y)[1:].tolist() == [50] * 10
    whole = some.thetas, some.X, some.y, 2  # the run adds these up in blocks
    for engine in "scalar", "vectorized":
        assert result["cost"][engine] == pytest.approx(
            vectorized.cost(*whole), 1e-12
        )
        top = vectorized.gradients(*whole)[0][:4, 0]
        assert result["first_gradients"][engine] == pytest.approx(top, 1e-9)
        assert result["seconds"][engine] > 0


@given(
    layers=st.lists(st.integers(1, 30), min_size=2, max_size=5),
    m=st.integers(1, 12),
    scale=st.sampled_from([0, 1e-200, 1e-6, 1, 30, 700, 1e6, 1e30]),
    seed=st.integers(0, 99),
)
def test_no_false_alarm(layers, m, scale, seed):
    thetas, X, y = network(layers, m, seed, scale)
    problem = Problem(thetas, X, y, np.arange(m) + 1, [], ("", ""), [])
    agreement = Agreement(problem, 1.0, True)
    loops, _ = run_scalar(problem, 1.0, True)
    agreement.check(problem, loops, run_vectorized(problem, 1.0, True))
    agreement.finish()
    assert agreement.first_fault is None


def test_digits_with_weights_a_million_times_larger(run, digits):
    p = digits.spread(200)
    path = save_network("big.mat", [t * 1e6 for t in p.thetas], p.X, p.y)
    assert run("compare", "--data", path, "--gradients").status == 0


def plant(monkeypatch, engine, name, fault):
    right = getattr(engine, name)
    for module in engine, sys.modules[right.__module__]:
        monkeypatch.setattr(module, name, lambda *args: fault(right, *args))


def nudged(rows):
    def fault(right, theta, a):
        theta = [list(row) for row in theta]
        theta[6][0] += 1e-9 * (len(theta) == rows)
        return right(theta if isinstance(a, list) else np.array(theta), a)

    return fault


@pytest.mark.filterwarnings("ignore:invalid value")  # the planted NaN
@pytest.mark.parametrize("engine", [scalar, vectorized])
@pytest.mark.parametrize(
    "name, fault, words",
    [
        ("weighted_input", nudged(25), "z(2) at layer 2, unit 7, example 126"),
        ("weighted_input", nudged(10), "z(3) at layer 3, unit 7, example 126"),
        ("sigmoid", lambda g, z: g(g(z)), "a(2) at layer 2, unit 1"),
        ("sigmoid", lambda g, z: g(z) * np.nan, "a(2)"),
        (
            "hypothesis",
            lambda h, *a: vectorized.sigmoid(np.array(h(*a))),
            "h at",
        ),
        ("hypothesis", lambda h, *a: h(*a)[1:], "the shape of h"),
        (
            "predict",
            lambda p, *a: np.array(p(*a)) - 1,
            "prediction for example 126",
        ),
        ("accuracy", lambda f, *a: f(*a) / 10, "accuracy"),
        ("penalty", lambda f, thetas: f(thetas[:1]), "cost"),
        ("cost", lambda f, *a: f(*a) + 1e-9, "cost"),
        (
            "sigmoid_slope",
            lambda f, a: f(a) * (1 + 1e-7),
            "dJ/dTheta1 at layer 1",
        ),
    ],
)
def test_a_planted_fault_is_caught(
    run, monkeypatch, engine, name, fault, words
):
    plant(monkeypatch, engine, name, fault)
    result = run(
        "compare", "--limit", 20, "--lambda", 1, "--gradients", "--json"
    )
    assert (result.status, result.json["agree"]) == (1, False)
    assert words in result.json["disagreement"]


def test_a_tie_is_reported_and_is_no_fault(run, monkeypatch):
    theta = np.array([[0.1, 0.2], [0.3, 0.0], [-5, 0]])  # 0.1 + 0.2 is not 0.3
    path = save_network("tie.mat", [theta], [[1.0]], [1])
    plant(monkeypatch, vectorized, "predict", lambda p, *a: p(*a) + 1)
    result = run("compare", "--data", path, "--zero", "last")
    assert result.status == 0 and "differ by a tie" in result.text
    monkeypatch.setattr(vectorized, "predict", lambda *a: np.array([3]))
    assert "DISAGREE" in run("compare", "--data", path).out


def test_a_lone_output_ties_only_at_zero():
    bound = np.array([1e-15])
    assert tied(0, 1, np.array([1e-16]), bound)
    assert not tied(0, 1, np.array([1e-14]), bound)


def test_the_ladder_checks_its_rungs(run, monkeypatch):
    monkeypatch.setattr(ladder, "BATCHES", (1, 2))
    monkeypatch.setattr(ladder, "WIDTHS", (3, 4))
    result = run("compare", "--limit", 10, "--ladder")
    assert result.status == 0 and "Multiply-adds/s" in result.out
    assert "BLAS" in result.out and max(map(len, result.out.splitlines())) <= 80
    right = ladder.dot_per_unit
    monkeypatch.setattr(ladder, "dot_per_unit", lambda *a: right(*a) + 1e-9)
    result = run("compare", "--limit", 10, "--ladder", "--json")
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
