"""The lesson's text, and its page as a file."""

import doctest
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from conftest import XNOR, network, save_network
from scipy.io import savemat
from threadpoolctl import threadpool_limits

import scalar
import vectorized
from forwardprop.comparison import ladder
from forwardprop.files import load
from forwardprop.lesson import render, stepper, text
from forwardprop.lesson.explain import trace
from forwardprop.lesson.images import Images

LESSON = text.LESSON.read_text("utf-8")
DRAWINGS = Path(render.__file__).with_name("drawings")


@pytest.fixture(autouse=True)
def no_timing(monkeypatch):
    """The times do not matter here, and measuring them is slow."""
    monkeypatch.setattr(ladder, "BATCHES", ())
    monkeypatch.setattr(ladder, "WIDTHS", ())
    monkeypatch.setattr(ladder, "warm_median", lambda *_: 1e-3)


def words(html):
    html = re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub("<.*?>", " ", html)).split())


def test_the_excerpts_are_fresh():
    assert text.refreshed(LESSON) == LESSON, "python -m forwardprop.lesson.text"


def test_each_equation_sits_on_its_code():
    pairs = re.findall(r"\\qquad \((\d+)\)\n```\n\n<!-- code: (\w+)", LESSON)
    assert pairs == [(str(n), f) for n, f in enumerate(scalar.__all__, 1)]


def test_the_python_sessions_give_what_they_show():
    session = "\n".join(re.findall("```pycon\n(.*?)```", LESSON, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(session, {}, "lesson", None, 0)
    with threadpool_limits(1):
        result = doctest.DocTestRunner().run(test, clear_globs=False)
    assert result.attempted > 90 and not result.failed
    assert [test.globs["Theta1"], test.globs["Theta2"]] == trace.SMALL_THETAS
    assert test.globs["x"] == trace.SMALL_X


@pytest.mark.parametrize("name", ["short-chain", "long-chain", "errors"])
def test_a_drawings_factors_are_the_engines(name):
    numbers = stepper.starting_numbers()
    h = numbers["a-3-1"]
    true = {round(n, 4) for n in [*numbers.values(), h * (1 - h), -1 / h]}
    svg = (DRAWINGS / f"{name}.svg").read_text("utf-8").replace("−", "-")
    factors = set(map(float, re.findall(r"× (-?[\d.]+)", svg)))
    assert len(factors) >= 4 and factors <= true


def test_the_plot_is_of_the_sigmoid():
    svg = (DRAWINGS / "sigmoid.svg").read_text("utf-8")
    x, y = np.array(re.findall(r"([\d.]+),([\d.]+)", svg), float).T
    z, a = np.interp(x, [47, 383], [-6, 6]), (170 - y) / 140  # by its axes
    assert len(z) > 40 and a == pytest.approx(vectorized.sigmoid(z), abs=1e-3)


def test_the_cost_with_the_biases_in_the_penalty(shared):
    course = load(weights=shared / "course" / "ex3weights.mat")
    losses = vectorized.cost(course.thetas, course.X, course.y, 0)
    everything = sum(np.sum(theta**2) for theta in course.thetas)
    assert f"{losses + everything / (2 * 5000):.6f} where" in LESSON


def test_a_users_page_has_figures_and_no_lesson(run):
    savemat("xnor.mat", XNOR)
    assert run("lesson", "--data", "xnor.mat").status == 0
    page = words(Path("lesson.html").read_text("utf-8"))
    assert "Your 2-2-1 network" in page and "100.00% of 4 examples" in page
    assert not re.search("93.43|pixel|digit|MNIST|Part 1|400", page)


def test_a_users_text_stays_text():
    name = "<img src=x onerror=alert(1)>{{7*7}}"
    problem = replace(
        load(save_network("f.mat", *network([4, 5, 3], 30))),
        classes=["Iris setosa", "Iris virginica", name],
        sources=(name, name),
        notes=[name],
    )
    html = render.own_page(problem)
    assert "<img" not in html and f"Data: {name}. Weights: " in words(html)
    assert f"Predicted Iris setosa Iris virginica {name} True" in words(html)
    assert re.search(r"Iris setosa 0\.\d\d Iris virginica 0\.\d\d", words(html))


def test_outputs_show_their_labels_when_zero_is_first(digits):
    few = digits.spread(10)
    thetas = [few.thetas[0], np.roll(few.thetas[1], 1, axis=0)]
    html = render.own_page(
        load(save_network("f.mat", thetas, few.X, few.y % 10), zero="first")
    )
    lit = re.findall(r'aria-pressed="true"[^>]*><b>(\w+)</b>', html)
    assert lit == list("0123456789")


def test_pictures_of_a_wide_layer_are_counted_truly(digits):
    thetas, _, _ = network([400, 60, 20, 10], 1)
    problem = replace(digits.spread(3), thetas=thetas)
    page = words(render.own_page(problem))
    assert "the first 40 of the 60 units" in page and "each unit" not in page
    assert "Its 20 weights" in page and "Its 60 weights" not in page


@pytest.mark.parametrize("shape", [(20, 20), (400,)], ids=["stack", "course"])
def test_images_are_drawn_upright(digits, shape):
    few = digits.spread(20)
    upright = few.X.reshape(-1, 20, 20).transpose(0, 2, 1)
    X = upright if len(shape) == 2 else few.X
    np.savez("f", X=X, Theta1=np.ones((2, 401)))
    problem = load("f.npz")
    assert (Images.of(problem).square(problem.X[7]) == upright[7]).all()


@pytest.mark.parametrize(
    "layers",
    [[100, 300, 300, 50], [3] * 30, [1, 1]],
    ids=["wide", "deep", "smallest"],
)
def test_large_and_odd_networks_without_labels(layers):
    thetas, X, _ = network(layers, 10)
    html = render.own_page(load(save_network("f.mat", thetas, X, None)))
    assert len(html.encode()) < 3_000_000
    assert "<img" not in html and 'id="confusion"' not in html
    assert ("Layers 9 to 29 are not shown" in html) == (len(layers) == 30)


def test_only_an_earlier_page_is_replaced_without_force(run):
    savemat("xnor.mat", XNOR)
    for _ in range(2):
        assert run("lesson", "--data", "xnor.mat").status == 0
    Path("lesson.html").write_text("my notes")
    assert run("lesson").status == 2
    assert Path("lesson.html").read_text() == "my notes"


@pytest.mark.parametrize("flags", [[], ["--open"]], ids=["plain", "open"])
def test_it_never_waits_for_typing(run, monkeypatch, flags):
    """A notebook gives `!forwardprop lesson` a terminal that nobody is at."""
    started = []
    for stream in sys.stdin, sys.stdout:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda *_: pytest.fail("it asked"))
    savemat("xnor.mat", XNOR)
    monkeypatch.setattr(
        subprocess, "Popen", lambda _, **options: started.append(options)
    )
    assert run("lesson", "--data", "xnor.mat", *flags).status == 0
    assert [s["stdin"] for s in started] == [subprocess.DEVNULL] * len(flags)
