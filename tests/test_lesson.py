"""The lesson's text, and its page as a file."""

import base64
import doctest
import io
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from conftest import XNOR, network, save_network
from markdown_it import MarkdownIt
from PIL import Image
from scipy.io import savemat
from threadpoolctl import threadpool_limits

import scalar
import vectorized
from forwardprop import messages
from forwardprop.comparison import timing
from forwardprop.files import load
from forwardprop.lesson import render, stepper, text

LESSON = text.LESSON.read_text("utf-8")
DRAWINGS = Path(render.__file__).with_name("drawings")
OTHER_LANGUAGES = [name for name in messages.languages() if name != "en"]


@pytest.fixture(autouse=True)
def no_timing(monkeypatch):
    """The times do not matter here, and measuring them is slow."""
    monkeypatch.setattr(timing, "BATCHES", ())
    monkeypatch.setattr(timing, "WIDTHS", ())
    monkeypatch.setattr(timing, "warm_median", lambda *_, budget: 1e-3)


def words(html):
    html = re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def test_the_excerpts_are_fresh():
    assert text.refreshed(LESSON) == LESSON, "python -m forwardprop.lesson.text"


def test_each_equation_sits_on_its_code():
    pairs = re.findall(r"\\qquad \((\d+)\)\n```\n\n<!-- code: (\w+)", LESSON)
    assert [int(number) for number, _ in pairs] == list(range(1, 17))
    for number, name in pairs:
        assert getattr(scalar, name).__doc__.startswith(f"({number})")


def test_the_python_sessions_give_what_they_show():
    session = "\n".join(re.findall("```pycon\n(.*?)```", LESSON, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(session, {}, "lesson", None, 0)
    with threadpool_limits(1):
        result = doctest.DocTestRunner().run(test, clear_globs=False)
    assert result.attempted > 90 and not result.failed
    assert [test.globs["Theta1"], test.globs["Theta2"]] == stepper.SMALL_THETAS
    assert test.globs["x"] == stepper.SMALL_X


@pytest.mark.parametrize("name", ["short-chain", "long-chain", "errors"])
def test_a_drawings_factors_are_the_engines(name):
    numbers = stepper.named_numbers()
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
    assert "this is accuracy on the training data" in page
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
    page = words(render.own_page(problem, "columns"))
    assert "the first 40 of the 60 units" in page and "each unit" not in page
    assert "Its 20 weights" in page and "Its 60 weights" not in page


def first_picture(run, X, *flags):
    """The page's picture of X[0], from 0 to 1, and what the command said."""
    np.savez("f", X=X, Theta1=np.ones((2, X[0].size + 1)))
    result = run("lesson", "--data", "f.npz", *flags)
    html = Path("lesson.html").read_text("utf-8")
    found = re.search('<img src="data:image/png;base64,(.*?)"', html)
    if not found:
        return None, result.text
    picture = Image.open(io.BytesIO(base64.b64decode(found[1])))
    return np.array(picture) / 255, result.text


@pytest.mark.parametrize("kind", ["stack", "rows", "columns", "standardised"])
def test_images_are_drawn_upright_and_bright(run, digits, kind):
    X = digits.spread(20).X
    upright = X.reshape(-1, 20, 20).transpose(0, 2, 1)
    scaled = (X - X.mean(0)) / (digits.X.std(0) + 1e-9)
    scaled[5, 7] = 70  # a pixel that is nearly always blank
    given, *flags = {
        "stack": [upright],
        "rows": [upright.reshape(-1, 400), "--images", "rows"],
        "columns": [X, "--images", "columns"],
        "standardised": [scaled, "--images", "columns"],
    }[kind]
    picture, _ = first_picture(run, given, *flags)
    ink, blank = picture[upright[0] > 0.6], picture[upright[0] < 0.1]
    assert ink.mean() > 0.7 and ink.mean() - blank.mean() > 0.45


def test_a_row_of_numbers_is_not_drawn_unless_the_user_says_so(run):
    series = np.sin(np.arange(20)[:, None] + np.arange(144) / 2)
    picture, said = first_picture(run, series)
    assert picture is None and "12 x 12 pixels?" in said
    assert "--images rows" in Path("lesson.html").read_text("utf-8")
    picture, said = first_picture(run, series, "--images", "none")
    assert picture is None and "--images" not in said
    _, said = first_picture(run, series[:, :99], "--images", "rows")
    assert "99 inputs do not make a square" in said


def test_the_courses_digits_are_known_in_any_file(run, digits):
    np.savez("f", X=digits.X[::-1].astype("float32"))
    theirs = run("explain", "--data", "f.npz", "--example", 5000).out
    ours = run("explain", "--example", 1).out
    ours, theirs = (
        re.sub(r"[^ \n]", "#", out.split("\n\n")[1]) for out in (ours, theirs)
    )
    assert ours == theirs and ours.count("#") > 100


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


# The lesson's page, in each language


@pytest.fixture(scope="module")
def pages(digits):
    """Each language's page, made when a test first asks for it."""
    made = {}

    def page(language):
        if language not in made:
            messages.use(language)
            made[language] = render.lesson_page(digits.spread(100))
        return made[language]

    return page


def test_the_page_explains_what_it_shows(pages):
    assert len(pages("en").encode()) < 3_000_000
    page = words(pages("en"))
    assert "forwardprop lesson" not in page and "forwardprop lesson" in LESSON
    assert "Accuracy on the training data:" in page
    for mark, explained in {
        "10 (the digit 0)": "so the digit 0 has the last one",
        "✗": "A cross (",
    }.items():
        assert page.index(explained) < page.index(mark)
    for explained in "The × marks a", "10× means", '"× 0.7858" means':
        assert explained in page


def english_prose():
    """Each paragraph, heading, cell and label of a drawing that has words."""
    source = re.sub(r"(?s)<!-- not on the page -->.*?\n\n", "", LESSON)
    found = []
    for token in MarkdownIt().enable("table").parse(source):
        if drawing := re.fullmatch(r"!\[(.*)\]\((.*)\)", token.content):
            svg = (text.LESSON.parent / drawing[2]).read_text("utf-8")
            found += [drawing[1], *re.findall(">([^<>]+)</text>", svg)]
        elif token.type == "inline":
            found.append(token.content)
    return {p for p in found if re.search("[a-z]{2}", re.sub("`.*?`", "", p))}


def figures_in(prose):
    return set(re.findall(r"\d+(?:[.,]\d+)*", prose))


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_a_translation_has_every_paragraph_formula_and_number(language):
    english, prose = english_prose(), text.prose_in(language)
    openings = [" ".join(paragraph.split()[:6]) for paragraph in english]
    assert sorted(openings) == sorted(prose)
    messages.use(language)
    for paragraph in english:
        both = paragraph, text.translated(paragraph)
        ours, theirs = (set(re.findall("`.*?`", one)) for one in both)
        assert ours == theirs, both
        assert figures_in(both[0]) <= figures_in(both[1]), both


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_only_the_words_differ_between_languages(pages, language):
    english, other = pages("en"), pages(language)
    for part in (
        r'<div class="equation">.*?</span></div>',
        r'<figure class="code">.*?</figure>',
        r'<\w+ [^<>]*\bid="[\w-]+"',
        r"<(p|li|td|svg|figure)\b(?! class=.aside)",
    ):
        found = re.findall(part, english, re.DOTALL)
        assert len(found) > 20 and re.findall(part, other, re.DOTALL) == found
    ids = re.findall(r'<h[23] id="(.+?)">', other)
    assert re.findall('href="#(.*?)"', other) == ids and len(set(ids)) > 25


def test_the_chinese_page_has_no_english_sentence(pages):
    html = pages("zh")
    assert '<html lang="zh-CN">' in html and "由模型从英文翻译" in html
    html = re.sub(
        r'(?s)<(math|code|figure class="code").*?</(\1|figure)>', "", html
    )
    labels = re.findall('(?:aria-label|alt|data-step)="(.*?)"', html, re.DOTALL)
    page = words(html) + " | ".join(labels)
    page = re.sub("（.*?）", "", page)  # the English beside a term
    assert set(re.findall(r"\b[a-z]{2,} [a-z]{2,}\b", page)) == {
        "scalar vectorized"
    }
    assert "**" not in page and "$" not in page


def test_a_users_page_is_in_chinese_too(run):
    save_network("f.mat", *network([64, 50, *[3] * 8, 1], 30))
    result = run("lesson", "--data", "f.mat", "--lang", "zh")
    page = words(Path("lesson.html").read_text("utf-8"))
    assert "训练集上的准确率" in page and "8 x 8 像素" in result.out
    page = re.sub("scalar vectorized|--[a-z]+", "", page)
    page = re.sub("（.*?）", "", page)  # the English beside a term
    assert not re.findall(r"\b[a-z]{2,} [a-z]{2,}\b", page)
