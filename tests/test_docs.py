"""The docs' code and numbers are the real ones."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import network
from scipy.io import loadmat
from sklearn.neural_network import MLPClassifier

import scalar
import vectorized
from forwardprop import ROOT
from forwardprop.files import load
from forwardprop.lesson import text

PAGES = [
    ROOT / "README.md",
    ROOT / "README.zh.md",
    ROOT / "CHANGELOG.md",
    ROOT / "data/README.md",
    *ROOT.glob("docs/*.md"),
]
README = PAGES[0].read_text("utf-8")


def anchors_in(page):
    headings = re.findall("(?m)^#+ (.*)", page.read_text("utf-8").lower())
    return [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_readmes_code_and_figures(digits):
    for engine, block in zip((scalar, vectorized), blocks(README, "python")):
        source = text.excerpt(engine.weighted_input)
        assert all(line in source for line in block.splitlines()[1:])
    p = digits
    assert f"{vectorized.accuracy(p.predictions(), p.y):.2%}" in README
    assert f"{vectorized.cost(p.thetas, p.X, p.y, 0):.9g}" in README


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")
    )
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_in(target), (file, anchor)


@pytest.mark.filterwarnings("ignore")
def test_the_export_recipes():
    page = (ROOT / "docs/files.md").read_text("utf-8")
    _, from_sklearn, from_arrays = blocks(page, "python")
    thetas, X, y = network([5, 6, 4], 40)
    np.savez("data", X=X, y=y - 1)
    model = MLPClassifier(6, "logistic", solver="lbfgs", random_state=0)
    exec(from_sklearn, {"model": model.fit(X, y - 1)})
    problem = load("data.npz", weights="weights.npz")
    assert (problem.predictions() - 1 == model.predict(X)).all()
    assert problem.classes == [0, 1, 2, 3]

    Path("weights.npz").unlink()
    exec(from_arrays, {"layers": [(t[:, 1:], t[:, 0]) for t in thetas]})
    np.testing.assert_equal(
        load("data.npz", weights="weights.npz").thetas, thetas
    )


@pytest.mark.parametrize("name", ["walkthrough.md", "walkthrough.zh.md"])
def test_the_walkthrough_page_makes_the_courses_data_file(name, digits):
    page = (ROOT / "docs" / name).read_text("utf-8")
    exec(blocks(page, "python")[0], {})
    data = loadmat("neural_network_dataset.mat")
    assert (data["X"].shape, data["y"].shape) == ((5000, 400), (5000, 1))
    assert data["X"].sum() == pytest.approx(262678.26015968)
    p = vectorized.predict(digits.thetas, data["X"])
    assert f"{np.mean(p == data['y'].ravel()):.2%}" in page


def test_the_readmes_symptoms(shared):
    p = load(weights=shared / "course" / "ex3weights.mat")
    biases = sum(np.sum(theta[:, 0] ** 2) for theta in p.thetas) / (
        2 * len(p.X)
    )
    cost = vectorized.cost(p.thetas, p.X, p.y, 1)
    assert f"{cost + biases:.6f}, where {cost:.6f} is expected" in README
    twice = vectorized.sigmoid(vectorized.hypothesis(p.thetas, p.X))
    assert f"between {twice.min():.1f} and {twice.max():.2f}" in README
