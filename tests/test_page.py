"""The lesson page in a browser. See browsers.py for Firefox and WebKit."""

import base64
import io
import re
import shutil
import subprocess
from pathlib import Path

import browsers
import drawing
import numpy as np
import pytest
from conftest import network
from PIL import Image

import scalar
import vectorized
from forwardprop.comparison import timing
from forwardprop.files.digits import shrink
from forwardprop.lesson import figures, render, stepper
from forwardprop.lesson.stepper import SMALL_THETAS, SMALL_X

PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
SLOTS = "slots => slots.map(s => [s.dataset.name, s.textContent])"
# At each step: the figure's height, and how much of its width is hidden.
EVERY_STEP = """() => {
  const stepper = document.querySelector("#backward .stepper");
  return [...stepper.querySelectorAll("[data-step]")].map(() => {
    stepper.querySelector("[data-move='1']").click();
    const view = stepper.querySelector(".current");
    return [stepper.offsetHeight, view.scrollWidth - view.clientWidth];
  });
}"""


@pytest.fixture(scope="module")
def lesson(tmp_path_factory, digits):
    path = tmp_path_factory.mktemp("page") / "lesson.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timing, "BATCHES", (1, 2))
        patch.setattr(timing, "WIDTHS", (3, 4))
        patch.setattr(figures, "WORK", 30_000)  # 3 examples load quickly
        path.write_text(render.lesson_page(digits), "utf-8")
    return path


@pytest.fixture(scope="module")
def visit(lesson):
    trouble = []

    def visit(**options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda r: r.url.startswith("http") and trouble.append(r)
        )
        page.goto(lesson.as_uri())
        return page

    with browsers.chromium() as browser:
        yield visit
    assert not trouble


@pytest.fixture(scope="module")
def page(visit):
    return visit()


@pytest.fixture(scope="module")
def phone(visit):
    return visit(**PHONE, color_scheme="dark")


@pytest.fixture
def figure(page):
    """The figure of Part 2, as it is when the page opens."""
    figure = page.locator("#backward .live")
    figure.locator("[data-reset], button[data-phase=errors]").evaluate_all(
        "buttons => buttons.forEach(button => button.click())"
    )
    return figure


def assert_shows(figure, thetas, x, y):
    """Every number in the figure is the scalar engine's, to the last place."""
    slots = figure.locator("[data-name]").evaluate_all(SLOTS)
    true = stepper.named_numbers(thetas, x, y)
    assert {name for name, _ in slots} == set(true) - {"alpha"}
    for name, text in slots:
        shown = float(text.replace("−", "-"))
        assert shown == pytest.approx(true[name], abs=5.1e-5, rel=5.1e-5), name


def lit_now(figure, part):
    slots = figure.locator(f"{part} [data-name].now:visible")
    return [text for _, text in slots.evaluate_all(SLOTS)]


def is_on_screen(element):
    return element.evaluate(
        """e => { const box = e.getBoundingClientRect();
                  return box.top >= -1 && box.bottom <= innerHeight + 1; }"""
    )


def test_the_page_is_whole(lesson):
    html = lesson.read_text("utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)|url\((?!data:|#)', html)
    assert html.count('class="twins"') == 16 and "97.68%" in html
    assert html.index('class="drawing"') < html.index("overflow, so")


def test_no_latex_survives_and_no_equation_needs_a_font(lesson):
    html = lesson.read_text("utf-8")
    equations = re.findall("<math.*?</math>", html, re.DOTALL)
    assert len(equations) > 100 and "$`" not in html
    assert [e for e in equations if "\\" in e or "&#x0005C;" in e] == []
    assert "<mi>&#x00398;" not in html  # few fonts have an italic theta
    assert "<mtable" in html and not re.search("5B;</mo><mtable", html)


# The 3-3-1 network


def test_a_picked_unit_starts_at_its_first_term(page):
    figure = page.locator("#forward .live")
    figure.locator(".node[data-unit='2-2']").press("Enter")
    for k, pair, total in (
        (0, ["−0.3", "1"], "−0.3"),
        (1, ["0.8", "0.5"], "0.1"),
    ):
        status = figure.locator("output").inner_text()
        assert status == f"layer 2, j = 2, k = {k}: total = {total}"
        assert lit_now(figure, ".product") == pair
        assert lit_now(figure, ".edge") == pair[:1]
        figure.get_by_text("Next term").click()


def test_arrow_keys_step_but_leave_shortcuts_and_boxes_alone(figure):
    first = figure.locator("output").inner_text()
    figure.locator("[name=a-1-1]").press("ArrowLeft")
    button = figure.get_by_text("Next term")
    button.dispatch_event("keydown", {"key": "ArrowLeft", "altKey": True})
    assert figure.locator("output").inner_text() == first
    button.press("ArrowLeft")  # back into the forward pass
    assert figure.locator("output").inner_text().endswith("total = 0.7343")


def test_an_error_lights_the_same_term_in_all_three_views(figure):
    figure.locator(".node[data-unit='2-2']").click()
    term = ["−0.8", "−0.3243"]
    assert lit_now(figure, ".product") == term
    assert lit_now(figure, ".loop .now") == [*term, "0.2594"]
    assert sorted(lit_now(figure, ".diagram")) == sorted(term)


@pytest.mark.parametrize("scale", [1, 30], ids=["ordinary", "saturated"])
def test_the_scripts_arithmetic_is_the_engines(page, scale):
    for seed in range(6):
        thetas, X, y = network([3, 3, 1], 1, seed, scale)
        lists, x = [theta.tolist() for theta in thetas], X[0].tolist()
        true = stepper.named_numbers(lists, x, int(y[0]))
        given = {n: true[n] for n in true if re.match("theta|a-1|t$|alpha", n)}
        found = page.evaluate("given => namedNumbers(given)", given)
        assert found == pytest.approx(true, rel=1e-12, abs=1e-14)
        [_, grad] = vectorized.gradients(thetas, X, y, 0)
        assert found["grad-2-1-3"] == pytest.approx(grad[0, 3], abs=1e-12)


def test_edits_reach_every_number_and_reset_undoes_them(figure):
    figure.get_by_label("Input 2").fill("1,5")
    figure.get_by_label("Weight 3 of hidden unit 1").fill(" −100 ")
    figure.get_by_label("The bias of the output unit").press("ArrowUp")
    figure.get_by_label("Label").press("ArrowUp")
    thetas = [[[0.1, 0.4, -0.6, -100], *SMALL_THETAS[0][1:]]]
    thetas.append([[-0.4, 1.2, -0.8, 0.6]])
    assert_shows(figure, thetas, [0.5, 1.5, 2], 0)
    figure.get_by_text("Reset", exact=True).press("Enter")
    assert_shows(figure, SMALL_THETAS, SMALL_X, 1)
    assert figure.get_by_label("Input 2").input_value() == "−1"


def test_steps_of_descent_are_the_engines_and_are_plotted(figure):
    thetas = [np.array(theta) for theta in SMALL_THETAS]
    for _ in range(3):
        figure.get_by_role("button", name="Take a step").click()
        grads = vectorized.gradients(thetas, np.array([SMALL_X]), [1], 0)
        thetas = [theta - 0.5 * grad for theta, grad in zip(thetas, grads)]
    assert_shows(figure, [theta.tolist() for theta in thetas], SMALL_X, 1)
    points = figure.locator("polyline").get_attribute("points").split()
    downwards = np.diff(np.array(points[1::2], float))
    assert len(downwards) == 3 and (downwards > 0).all()


# The digits


def test_picking_a_wrong_prediction_and_a_unit(page, digits):
    page.locator("[aria-label$='predicted wrongly']").first.press("Space")
    shown = page.locator(".example:not([hidden])")
    i = int(re.search(r"Example (\d+)", shown.inner_text())[1]) - 1
    lists = [theta.tolist() for theta in digits.thetas]
    z, a = scalar.forward(lists, digits.X[i].tolist())
    assert np.argmax(a[3]) + 1 != digits.y[i] and "✗" in shown.inner_text()
    tiles = [t.split() for t in shown.locator("button").all_inner_texts()]
    assert [name for name, _ in tiles[25:]] == list("1234567890")
    values = [float(value) for _, value in tiles]
    assert values == pytest.approx(a[2] + a[3], abs=0.005)
    shown.locator("[data-pick='2-7']").press("Enter")
    assert repr(z[2][6]) in shown.locator("pre:visible").inner_text()


def test_the_pad_follows_mnists_recipe_and_the_engine(page, digits):
    seven = [np.array([[0.8, 0.05], [0.9, 0.05], [0.84, 0.2]])]
    assert drawing.draw(page, seven) == "7"
    [stroke] = drawing.on_screen(page, seven)
    drawing.draw(page, seven)
    image = np.array(page.evaluate("s => centred(fitted([s]))", stroke))
    for ink in image.sum(axis=0), image.sum(axis=1):
        assert abs(ink @ np.arange(28) / ink.sum() - 14) <= 0.5
    assert np.count_nonzero(image.sum(axis=1)) == 20

    X = shrink(image[None], 1)
    _, a = vectorized.forward(digits.thetas, X.T)
    tiles = page.locator("#pad [data-l] span").all_inner_texts()
    assert list(map(float, tiles)) == pytest.approx(
        np.r_[a[2], a[3]].ravel(), abs=0.011
    )
    url = page.locator(".seen").evaluate("canvas => canvas.toDataURL()")
    seen = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))
    upright = X.reshape(20, 20, order="F").clip(0, 1)
    assert np.array(seen.convert("L")) / 255 == pytest.approx(upright, abs=0.03)


def test_a_finger_draws_in_two_strokes_and_does_not_scroll(phone):
    path, rng = drawing.STROKES["tuning"]["4"][0], np.random.default_rng(0)
    strokes = drawing.strokes_of(phone, path, "medium", rng)
    strokes = drawing.on_screen(phone, strokes)
    assert phone.inner_text("#pad output") == "Draw a digit."
    top, screen = (
        phone.evaluate("scrollY"),
        phone.context.new_cdp_session(phone),
    )

    def touch(kind, *points):
        fingers = [{"x": x, "y": y} for x, y in points]
        event = {"type": kind, "touchPoints": fingers}
        screen.send("Input.dispatchTouchEvent", event)

    for first, *rest in strokes:
        touch("touchStart", first)
        for point in rest:
            touch("touchMove", point)
        touch("touchEnd")
    assert phone.inner_text("#pad output") == "Answer: 4"
    assert phone.evaluate("scrollY") == top


# Phones, paper and no JavaScript


def test_on_a_phone_a_tapped_units_sum_is_on_the_screen(phone):
    example = phone.locator(".example").first
    unit = example.locator("[data-pick='2-1']")
    unit.scroll_into_view_if_needed()
    for _ in range(5):  # Chromium can drop a tap that comes just after a scroll
        if unit.get_attribute("aria-pressed") != "true":
            unit.tap()
            phone.wait_for_timeout(200)
    assert unit.get_attribute("aria-pressed") == "true"
    assert is_on_screen(example.locator("[data-sum]:visible"))


@pytest.mark.parametrize("width, height", [(740, 360), (320, 568)])
def test_on_a_phone_every_step_fits_with_its_buttons(phone, width, height):
    phone.set_viewport_size({"width": width, "height": height})
    sizes = phone.evaluate(EVERY_STEP)
    assert len(sizes) == 42
    assert all(tall <= height and hidden == 0 for tall, hidden in sizes)


@pytest.mark.parametrize("font", ["serif", "monospace"])
def test_nothing_is_wider_than_a_phone_in_any_font(phone, font):
    style = phone.add_style_tag(
        content=f"* {{ font-family: {font} !important; letter-spacing: .03em }}"
        "main { overflow: visible }"
    )
    width = phone.evaluate("document.documentElement.scrollWidth")
    sideways = phone.locator(".code pre").evaluate_all(
        "blocks => blocks.filter(b => b.scrollWidth > b.clientWidth).length"
    )
    style.evaluate("style => style.remove()")
    assert (width, sideways) == (320, 0)


def test_the_colours_follow_the_screen(page, phone):
    colour = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(colour) == "rgb(255, 255, 255)"
    assert int(re.search(r"\d+", phone.evaluate(colour))[0]) < 50


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_the_handout_is_the_lessons_whatever_the_reader_did(visit):
    page = visit()
    page.click("#forward button[data-phase=gradients]")
    page.fill("#forward [name=a-1-1]", "77.7777")
    page.click("[data-descend]")
    Path("lesson.pdf").write_bytes(page.pdf())

    def poppler(*command):
        return subprocess.check_output(command, encoding="utf-8")

    pages = poppler("pdftotext", "-layout", "lesson.pdf", "-").split("\f")
    pages = [" ".join(page.split()) for page in pages]

    def page_with(words):
        [number] = [n for n, page in enumerate(pages, 1) if words in page]
        return number

    listing = poppler("pdfimages", "-list", "lesson.pdf").splitlines()[2:]
    with_pictures = [int(line.split()[0]) for line in listing]
    assert with_pictures.count(page_with("What each unit of layer 2")) >= 25
    assert page_with("The forward pass of") == page_with("z=0.7343")
    assert page_with("The backward pass of") == page_with("δ=−0.3243")
    assert page_with("so g(z) = 0.6757") and page_with("hidden unit k = 3")
    assert page_with("gradients of layer 2, unit j = 3")
    assert page_with("−0.0655 × 2 −0.131")
    assert page_with("(s, n) @ (n, m) + (s, 1) -> (s, m)")
    assert not re.search("Next term|77.77", "".join(pages))

    poppler("pdftoppm", "-gray", "-r", "10", "lesson.pdf", "page")
    for file in sorted(Path().glob("page-*"))[:-1]:
        has_ink = np.array(Image.open(file)).min(axis=1) < 250
        assert np.flatnonzero(has_ink)[-1] > 0.6 * len(has_ink), file


def test_it_reads_without_javascript(visit):
    page = visit(java_script_enabled=False)
    assert page.locator(".loop:visible").count() == 12
    assert_shows(page.locator("#forward"), SMALL_THETAS, SMALL_X, 1)
    assert page.locator(".example:visible pre:visible").count() == 1
    assert page.locator("input:visible, canvas:visible").count() == 0


def test_the_chosen_digit_stands_out_from_its_black_picture(page):
    chosen = page.locator("[data-example][aria-pressed=true]")
    chosen.scroll_into_view_if_needed()
    box = chosen.bounding_box()
    edge = {"x": box["x"] - 8, "y": box["y"] + 20, "width": 12, "height": 1}
    picture = Image.open(io.BytesIO(page.screenshot(clip=edge)))
    red, _, blue = np.array(picture.convert("RGB"), int)[0].T
    assert np.sum(blue - red > 100) >= 3  # a ring of colour, 3 pixels wide


# In every browser


@pytest.fixture(scope="module", params=browsers.NAMES)
def any_page(request, lesson):
    if request.param == "chromium":
        yield request.getfixturevalue("page")
    else:
        with browsers.page_in(request.param) as page:
            page.goto(lesson.as_uri())
            yield page


@pytest.fixture
def fresh(any_page):
    any_page.set_viewport_size({"width": 1280, "height": 720})
    any_page.click("#backward [data-reset]")
    return any_page


def type_into(page, name, text):
    """As a reader does: over the old text, one key at a time."""
    page.press(f"#backward [name={name}]", "Control+a")
    page.keyboard.press("Backspace")
    page.keyboard.type(text)


def number_shown(page, name):
    return page.evaluate(
        "slot => document.querySelector(slot).textContent",
        f"#backward .live [data-name={name}]",
    )


@pytest.mark.browsers
@pytest.mark.parametrize(
    "name, typed, said",
    [
        ("a-1-1", "150", "Input 1 is too large."),
        ("a-1-1", "-150", "Input 1 is too small."),
        ("a-1-1", "1/10", "Input 1 is not a number."),
        ("a-1-1", "1,2,3", "Input 1 is not a number."),
        ("a-1-1", "", "Input 1 is empty."),
        ("alpha", "1e999", "The learning rate is too large."),
        ("alpha", "-1", "The learning rate is too small."),
    ],
)
def test_no_part_of_a_refused_entry_is_used(fresh, name, typed, said):
    fresh.click("[data-descend]")
    type_into(fresh, name, typed)
    problem = fresh.inner_text("#backward .problem")
    assert problem.startswith(said) and problem.endswith("uses 0.5.")
    fresh.evaluate("document.querySelector('[data-descend]').click()")
    assert number_shown(fresh, "cost") == "0.2678"  # still one step
    type_into(fresh, name, "0.5")
    assert fresh.inner_text("#backward .problem") == ""
    fresh.click("[data-descend]")
    assert fresh.inner_text(".progress").startswith(
        "Step 2: J went from 0.2678"
    )


@pytest.mark.browsers
@pytest.mark.parametrize(
    "name, typed, keys, left",
    [
        ("a-1-1", "99.95", "Up Up Down", "99.9"),
        ("a-1-1", "-100", "Down Up", "−99.9"),
        ("alpha", "0.05", "Down Down Up", "0.1"),
        ("a-1-1", "150", "Up", "0.6"),
    ],
)
def test_arrow_keys_come_back_from_a_limit(fresh, name, typed, keys, left):
    type_into(fresh, name, typed)
    for key in keys.split():
        fresh.keyboard.press("Arrow" + key)
    assert fresh.input_value(f"#backward [name={name}]") == left
    assert fresh.inner_text("#backward .problem") == ""


@pytest.mark.browsers
def test_a_tiny_learning_rate_stays_as_it_was_typed(fresh):
    type_into(fresh, "alpha", "0.00001")
    fresh.click("[data-descend]")
    assert fresh.input_value("[name=alpha]") == "0.00001"
    assert "too small to see" in fresh.inner_text(".progress")
    assert "rounded to 4 decimals" in fresh.inner_text("#backward figcaption")


@pytest.mark.browsers
@pytest.mark.parametrize("width", [320, 740, 915])
def test_no_matrix_is_cut_off_after_descent(fresh, width):
    fresh.set_viewport_size({"width": width, "height": 568})
    type_into(fresh, "a-1-2", "-1.2345")
    fresh.click("[data-descend]")
    assert all(hidden <= 0 for _, hidden in fresh.evaluate(EVERY_STEP))
    assert fresh.evaluate(
        """[...document.querySelectorAll("[data-sum] pre, #backward input")]
          .every(box => box.scrollWidth <= box.clientWidth + 1)"""
    )


@pytest.mark.browsers
def test_the_diagrams_values_are_level_with_their_names(fresh):
    steps = fresh.evaluate(
        """[...document.querySelectorAll("#forward .live .going-forward")].map(
          text => text.getExtentOfChar(0).y
            - text.getExtentOfChar(text.getNumberOfChars() - 1).y)"""
    )
    assert steps == pytest.approx([0] * 4, abs=1)


@pytest.mark.browsers
def test_the_pad_undoes_a_stroke_and_a_clear(fresh):
    stem = np.array([[0.6, 0.2], [0.5, 0.5], [0.4, 0.8]])
    bar = np.array([[0.2, 0.2], [0.6, 0.2]])
    assert drawing.draw(fresh, [stem, bar]) == "7"
    fresh.click("#pad [data-clear]")
    for answer in "Answer: 7", "Answer: 1", "Draw a digit.":
        fresh.click("#pad [data-undo]")
        assert fresh.inner_text("#pad output") == answer


@pytest.mark.browsers
@pytest.mark.parametrize("width, height", [(568, 320), (667, 375), (915, 412)])
def test_the_pad_fits_a_phone_held_sideways(fresh, width, height):
    fresh.set_viewport_size({"width": width, "height": height})
    tall = fresh.evaluate("document.querySelector('.sheets').offsetHeight")
    assert 200 < tall <= height
