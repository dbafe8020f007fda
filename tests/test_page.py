"""The lesson page, as a file and in headless Chromium."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import XNOR, network, save_network
from playwright.sync_api import sync_playwright
from scipy.io import savemat

import scalar
from forwardprop.comparison import ladder
from forwardprop.files import load
from forwardprop.lesson.command import page as render

QUIET = ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(autouse=True)
def short_sweep(monkeypatch):
    monkeypatch.setattr(ladder, "BATCHES", (1, 2))
    monkeypatch.setattr(ladder, "WIDTHS", (3, 4))


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, digits):
    path = tmp_path_factory.mktemp("page") / "lesson.html"
    path.write_text(render(digits), "utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    names = [
        os.environ.get("CHROMIUM", "chromium"),
        "chromium-browser",
        "google-chrome",
    ]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("no browser: install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, lesson):
    trouble = []

    def visit(**options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda r: r.url.startswith("http") and trouble.append(r)
        )
        page.goto(lesson.as_uri())
        return page

    yield visit
    assert not trouble


def test_the_page_is_small_and_whole(lesson):
    html = lesson.read_text("utf-8")
    assert lesson.stat().st_size < 3_000_000
    assert not re.search(r'(src|href)="(?!data:|#)|url\((?!data:)', html)
    assert (
        html.count('class="twins"') == 15 and html.count('class="panel"') == 6
    )
    assert "97.68%" in html and "$`" not in html and "\\frac" not in html


def test_a_users_network_and_hostile_text():
    savemat("xnor.mat", XNOR)
    name = "<img src=x onerror=alert(1)>{{7*7}}"
    html = render(replace(load("xnor.mat"), sources=(name, name), notes=[name]))
    assert "<img" not in html and html.count("&lt;img src=x") == 3
    assert 'id="weights"' not in html and "100.00%" in html


@pytest.mark.parametrize("layers", [[100, 300, 300, 50], [3] * 30, [1, 1]])
def test_large_and_odd_networks_without_labels(layers):
    thetas, X, _ = network(layers, 30)
    html = render(load(save_network("f.mat", thetas, X, None)))
    assert len(html.encode()) < 3_000_000
    assert "<img" not in html and 'id="confusion"' not in html


def test_only_an_earlier_lesson_is_replaced_unasked(run):
    savemat("xnor.mat", XNOR)
    for _ in range(2):
        assert run("lesson", "--data", "xnor.mat").status == 0
    Path("lesson.html").write_text("my notes")
    assert (
        run("lesson").status == 2
        and Path("lesson.html").read_text() == "my notes"
    )


def test_picking_and_stepping_in_the_tiny_network(visit):
    page = visit()
    page.get_by_role("button", name="Layer 2, unit 2", exact=True).press(
        "Enter"
    )
    assert page.locator(".edge.lit").count() == 4
    row = page.locator("[aria-label=Theta] .lit").all_inner_texts()
    assert row == ["−0.3", "0.8", "0.5", "−0.4"]
    assert "total = −1.2" in page.inner_text("output")
    page.keyboard.press("ArrowRight")
    for total, pair in ("0.2", ["0.2", "1"]), ("−0.15", ["−0.7", "0.5"]):
        assert page.inner_text("output").endswith(f"total = {total}")
        assert page.locator(".matrix .now").all_inner_texts() == pair
        page.click("text=Next term")
    assert page.locator(".loop:visible .due:visible").count() == 6


def test_picking_a_misclassified_digit_and_a_unit(visit, digits):
    page = visit()
    page.get_by_role("button", name="misclassified").first.press("Space")
    shown = page.locator(".example:visible")
    assert "✗" in shown.inner_text()
    i = int(re.search(r"Example (\d+)", shown.inner_text())[1]) - 1
    z, a = scalar.forward(
        [t.tolist() for t in digits.thetas], digits.X[i].tolist()
    )
    assert np.argmax(a[3]) + 1 != digits.y[i]
    values = [
        float(t.split()[1]) for t in shown.locator("button").all_inner_texts()
    ]
    assert values == pytest.approx(a[2] + a[3], abs=0.005)
    shown.locator("[data-pick='2-7']").press("Enter")
    assert repr(z[2][6]) in shown.locator("pre:visible").inner_text()
    style = "e => getComputedStyle(e).backgroundImage"
    assert "image/png" in shown.locator(".w2-7:visible").evaluate(style)


@pytest.mark.parametrize(
    "width, scheme, dark", [(320, "dark", True), (1280, "light", False)]
)
def test_it_fits_the_screen_in_both_schemes(visit, width, scheme, dark):
    page = visit(viewport={"width": width, "height": 700}, color_scheme=scheme)
    for _ in range(2):  # the first layer's product, then the output's
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click("text=◀ Back")
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", colour)[0]) < 100) == dark


def test_it_reads_without_javascript(visit):
    page = visit(java_script_enabled=False)
    assert page.locator(".loop:visible").count() == 4
    assert page.locator(".example:visible pre:visible").count() == 1
    assert page.locator("math[display=block]:visible").count() >= 15
    assert not page.locator("text=Next term").is_visible()
