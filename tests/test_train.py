"""The shipped digits and weights, and the command that makes weights."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import HERE, XNOR
from scipy.io import loadmat, savemat
from sklearn import datasets

from forwardprop.files import load
from forwardprop.files.digits import IMAGES
from forwardprop.messages import say
from forwardprop.training.fitting import train


def accuracy(problem):
    return np.mean(problem.predictions() == problem.y)


def test_the_digits_are_the_courses(digits):
    assert digits.X.shape == (5000, 400)
    assert digits.X.min() == pytest.approx(-0.1319632301985248, abs=1e-14)
    assert digits.X.max() == pytest.approx(1.127688299158888, abs=1e-14)
    assert digits.X.sum() == pytest.approx(262678.26015968, abs=1e-7)
    assert digits.y.tolist() == np.repeat([10, *range(1, 10)], 500).tolist()


def test_the_stated_held_out_accuracy(digits, shared):
    held_out = accuracy(load(shared / "course" / "t10k-images-idx3-ubyte.gz"))
    assert held_out >= 0.93
    assert f"{held_out:.2%}" in say("compare.our-weights")


def test_the_recipe_for_the_shipped_weights(run, digits):
    """Its first steps: lambda 3, and the digit 0 last, as 10."""
    assert run("train", "--out", "w.mat", "--iterations", 3).status == 0
    rng = np.random.default_rng(0)
    plain = train([400, 25, 10], digits.X, digits.y, 3, 3, rng)
    trained = load(weights="w.mat")
    for found, expected in zip(trained.thetas, plain, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-9)
    assert trained.classes == digits.classes == [*range(1, 11)]
    assert accuracy(digits) >= 0.975


def test_any_layers_a_seed_and_a_held_out_share(run):
    argv = "train --layers 400-8-6-10 --iterations 3 --holdout 0.2".split()  # noqa: SIM905
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        out = run(*argv, "--out", name, "--seed", seed).out
    assert "4,000 training" in out and "1,000 held-out" in out
    a, b, c = (load(weights=name) for name in "abc")
    assert a.layers == [400, 8, 6, 10]
    assert (a.thetas[0] == b.thetas[0]).all() and (
        a.thetas[0] != c.thetas[0]
    ).any()


def test_a_held_out_accuracy_is_not_flattered(run):
    rows = "0.1,a\n0.2,a\n0.3,a\n" * 3 + "0.9,b\n"
    Path("x.csv").write_text(f"x,label\n{rows}")
    out = run("train", "--data", "x.csv", "--out", "w", "--holdout", 0.1).out
    assert re.findall(r"would score (\S+)%", out) == ["88.89", "100.00"]
    assert "the same inputs as 1 of the held-out" in out


@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_learn_xor(run, seed):
    Path("x.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    run("train", "--data", "x.csv", "--seed", seed, "--out", "w.mat")
    problem = load("x.csv", weights="w.mat")
    assert problem.layers == [2, 25, 1] and accuracy(problem) == 1


def spirals(rng):
    k = np.arange(400) % 2
    t = np.sqrt(rng.uniform(0.02, 1, 400)) * 4 * np.pi
    return t * np.array([np.cos(t + k * np.pi), np.sin(t + k * np.pi)]), k


def moons(rng):
    X, y = datasets.make_moons(200, noise=0.1, random_state=0)
    return X.T, y


def waves(rng):
    found = loadmat(HERE / "files" / "more-tables" / "waves.mat")
    return found["X"].T, found["y"]


@pytest.mark.parametrize("shape", [spirals, moons, waves])
def test_the_defaults_fit_separable_data(run, shape):
    columns, y = shape(np.random.default_rng(0))
    np.savez("d", X=columns.T, y=y)
    out = run("train", "--data", "d.npz", "--out", "w", "--holdout", 0.2).out
    seen, held = map(float, re.findall(r"examples: (\S+)%", out))
    assert seen >= 98 and held >= 95


def test_noise_gets_no_weaker_lambda(run):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    np.savez("d", X=X, y=X[:, 0] + rng.normal(size=300) > 0)
    assert "(lambda 1)" in run("train", "--data", "d.npz", "--out", "w").text


@pytest.mark.parametrize(
    "x, y",
    [
        ("x_{}", "y_{}"),
        ("X{}", "y{}"),
        ("{}_set_x", "{}_set_y"),
        ("{}_images", "{}_labels"),
    ],
)
def test_training_and_test_pairs(run, x, y):
    X, labels, pairs = XNOR["X"], XNOR["y"], {}
    for part, m in ("test", 3), ("train", 4):
        pairs |= {x.format(part): X[:m], y.format(part): labels[:m]}
    np.savez("d", **pairs)
    text = run("train", "--data", "d.npz", "--out", "w").text
    assert f"are {x.format('train')}, and" in text and "4 training" in text
    problem = load("d.npz", weights="w")
    assert len(problem.y) == 3 and y.format("test") in problem.notes[0]


def pixels(return_X_y):
    X, y = datasets.load_digits(return_X_y=return_X_y)
    return (X[:400] * 255 / 16).round(), y[:400]


@pytest.mark.parametrize(
    "dataset", [datasets.load_iris, datasets.load_wine, pixels]
)
def test_the_defaults_learn_data_of_any_scale(run, dataset):
    X, y = dataset(return_X_y=True)
    new = np.arange(len(y)) % 4 == 0
    np.savetxt("old.csv", np.c_[X, y][~new], delimiter=",")
    np.savetxt("new.csv", np.c_[X, y][new], delimiter=",")
    run("train", "--data", "old.csv", "--out", "w.mat")
    problem = load("new.csv", weights="w.mat")
    assert (X[new] == problem.X).all() and accuracy(problem) > 0.92


def test_mnist_with_zeros_trains_weights_for_the_courses_tens(run):
    with np.load(IMAGES) as file:
        np.savez("d", X=file["images"][::25], y=file["digits"][::25])
    run("train", "--data", "d.npz", "--out", "w.mat", "--iterations", 30)
    assert accuracy(load(weights="w.mat")) > 0.7


def test_an_npz_is_an_npz(run):
    Path("x.csv").write_text("a,kind\n.1,no\n.2,no\n.8,yes\n.9,yes\n")
    run("train", "--data", "x.csv", "--out", "w.NPZ")
    with np.load("w.NPZ") as file:
        assert file["Theta1"].shape == (25, 2)
        assert file["output_classes"].tolist() == ["no", "yes"]
        assert file["input_names"].tolist() == ["a"]


@pytest.mark.skipif(not shutil.which("octave"), reason="needs Octave")
def test_octave_opens_the_weights_and_keeps_their_record(run):
    text = "größe %,kind\n.1,ash\n.2,ash\n.8,chêne\n.9,chêne\n"
    Path("x.csv").write_text(text, "utf-8")
    run("train", "--data", "x.csv", "--out", "w.mat")
    script = (
        "load w.mat; save text.mat; save -v7 v7.mat;"
        "g = @(z) 1 ./ (1 + exp(-z));"
        "h = g(Theta2 * [1; g(Theta1 * [1; 0.1])]);"
        "disp(output_classes(1 + (h >= 0.5), :))"
    )
    argv = ["octave", "--quiet", "--eval", script]
    assert subprocess.check_output(argv, text=True).strip() == "ash"
    for name in "text.mat", "v7.mat":
        assert load("x.csv", weights=name).classes == ["ash", "chêne"]


def test_a_folder_that_cannot_be_written_is_found_first(run, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "mkdir", refuse)
    result = run("train", "--data", "not read.csv", "--out", "w.mat")
    assert result.status == 2 and "cannot be written" in result.err


def test_a_file_is_replaced_only_on_request(run):
    Path("w.mat").write_text("mine")
    argv = "train", "--iterations", 1, "--out", "w.mat"
    assert "--force" in run(*argv).err and Path("w.mat").read_text() == "mine"
    assert run(*argv, "--force").status == 0 and "Theta2" in loadmat("w.mat")


@pytest.mark.parametrize(
    "argv, words",
    [
        ("--layers 300-10", "must start with 400"),
        ("--layers 400-5", "must end with 10"),
        ("--layers 400-99999-10", "smaller --layers"),
        ("--layers 400-999999999", "smaller --layers"),
        ("--layers 400-0-10", "such as 400-25-10"),
        ("--data bare.mat", "no labels"),
        ("--out no/w.mat", "no folder"),
        ("--out w.csv", ".mat or .npz"),
        ("--label-column 2", "is for a table"),
    ],
)
def test_refusals(run, argv, words):
    savemat("bare.mat", {"X": XNOR["X"]})
    result = run("train", "--out", "w.mat", *argv.split())
    assert (
        result.status == 2
        and words in result.err
        and not Path("w.mat").exists()
    )


def test_the_data_file_is_never_replaced(run):
    savemat("both.mat", XNOR)
    result = run(
        "train", "--data", "both.mat", "--out", "./both.mat", "--force"
    )
    assert result.status == 2 and "X" in loadmat("both.mat")
