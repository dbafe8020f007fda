"""Build the workbook, and use it from disk as a learner does.

The first build downloads its parts, and each page takes seconds to start. So
these tests run only on request:

    FORWARDPROP_WORKBOOK=1 pytest -n 0 tests/test_workbook_page.py
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import browsers
import pytest
from conftest import ENGINES, HERE, PLAIN, RIGHT, answers

from forwardprop.grading.exercises import exercises
from forwardprop.learner.starters import hints

if not os.environ.get("FORWARDPROP_WORKBOOK"):
    WHY = "slow, and needs npm and the network: set FORWARDPROP_WORKBOOK=1"
    pytest.skip(WHY, allow_module_level=True)

PATIENCE = 180_000  # ms, for a busy machine
SIGMOID = "def sigmoid(z):\n    return 1 / (1 + math.exp(-z))"
LAB = """title = "Lab <b>3</b>"
allow = ["tqdm"]
[points]
"vectorized.predict" = 2.5
"vectorized.accuracy" = 1
"""


def forwardprop(*argv):
    command = [sys.executable, "-m", "forwardprop", *map(str, argv)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("练习 books") / "workbook.html"
    forwardprop("workbook", "--out", path, "--lang", "en")
    return path


def editor(name):
    return f'textarea[aria-label="{name}"]'


def card(exercise, part):
    return f'[id="{exercise}"] {part}'


def wait_for_editors(page):
    script = "document.querySelector('textarea') != null"
    page.wait_for_function(script, timeout=PATIENCE)


def wait_for_checks(page):
    script = "document.body.dataset.checking == 'false'"
    page.wait_for_function(script, timeout=PATIENCE)


def write(page, name, code):
    script = """([selector, code]) => {
        const box = document.querySelector(selector);
        box.value = code;
        box.dispatchEvent(new Event("input"));
    }"""
    page.evaluate(script, [editor(name), code])


def check(page, exercise, code):
    write(page, exercise, code)
    page.click(card(exercise, ".check"))
    wait_for_checks(page)
    return page.inner_text(card(exercise, ".result"))


def texts(page, selector):
    script = "s => [...document.querySelectorAll(s)].map(e => e.textContent)"
    return [text.strip() for text in page.evaluate(script, selector)]


def statuses(page):
    return page.evaluate("""Object.fromEntries(
        [...document.querySelectorAll(".exercise")]
        .map(card => [card.id, card.dataset.status]))""")


def load(page, name, code):
    Path(name).write_bytes(code if isinstance(code, bytes) else code.encode())
    page.evaluate("document.querySelector('#notice > button').click()")
    page.set_input_files("#load", str(Path(name).absolute()))
    page.wait_for_function("!document.querySelector('#notice').hidden")
    wait_for_checks(page)
    return page.inner_text("#notice")


def download(page, engine):
    with page.expect_download() as started:
        page.get_by_role("button", name=f"Download my_{engine}.py").click()
    assert started.value.suggested_filename == f"my_{engine}.py"
    return started.value.path().read_text("utf-8")


@pytest.fixture(scope="class", params=browsers.NAMES)
def page(request, book):
    with browsers.page_in(request.param) as page:
        page.goto(book.as_uri())
        wait_for_checks(page)
        yield page


@pytest.mark.browsers
class TestInEachBrowser:
    def test_a_finding_is_named_and_its_line_is_marked(self, page):
        assert page.inner_text("#score") == "Score: 0/100"
        wrong = "def sigmoid(z):\n    e = np.exp(z)\n    return 1 / (1 + e)"
        said = check(page, "vectorized.sigmoid", wrong)
        assert "sigmoid-sign" in said
        marked = texts(page, ".marked")
        assert marked and all(line in wrong for line in marked)
        right = wrong.replace("exp(z)", "exp(-z)")
        assert "Passed" in check(page, "vectorized.sigmoid", right)
        assert texts(page, ".marked") == []
        assert page.inner_text("#score") == "Score: 7/100"
        write(page, "vectorized.sigmoid", wrong)
        assert statuses(page)["vectorized.sigmoid"] == "changed"

    def test_an_untouched_stub_gives_way_to_an_import(self, page):
        top = "import numpy as np\nfrom scipy.special import expit as sigmoid"
        page.click(card("vectorized.sigmoid", ".start-again"))
        write(page, "my_vectorized.py", top)
        page.click(card("vectorized.sigmoid", ".check"))
        wait_for_checks(page)
        assert statuses(page)["vectorized.sigmoid"] == "passed"

    def test_code_and_prints_stay_text(self, page):
        tag = "</script><img src=x onerror=document.title=1>"
        code = SIGMOID.replace(":\n", f':\n    print("{tag}")\n')
        said = check(page, "scalar.sigmoid", code)
        assert "Passed" in said and tag in said
        assert "0.5" in check(
            page, "scalar.sigmoid", f"{SIGMOID}\nprint(sigmoid(0))"
        )
        code = f'def sigmoid(z):\n    raise ValueError("{tag}")'
        assert tag in check(page, "scalar.sigmoid", code)
        assert texts(page, "img") == []

    @pytest.mark.parametrize(
        "body, mistake",
        [
            ("while True: pass", "timeout"),
            ("while True: print('again and again')", "timeout"),
            ("while True: sum(range(10**6))", "timeout"),  # few turns, but slow
            ("return [0.0] * 300_000_000", "memory"),
            ("open('notes.txt', 'w')", "forbidden-action"),
        ],
    )
    def test_a_runaway_costs_only_itself(self, page, body, mistake):
        write(page, "scalar.sigmoid", SIGMOID)
        code = f"def accuracy(p, y):\n    {body}"
        assert mistake in check(page, "scalar.accuracy", code)
        assert statuses(page)["scalar.sigmoid"] == "passed"
        assert page.input_value(editor("scalar.accuracy")) == code
        page.click(card("scalar.accuracy", ".start-again"))
        wait_for_checks(page)

    def test_the_keyboard_is_enough(self, page):
        def focus():
            return page.evaluate("document.activeElement.ariaLabel")

        write(page, "scalar.sigmoid", "")
        page.focus(editor("my_scalar.py"))
        page.keyboard.press("Tab")  # passing through changes nothing
        assert focus() == "scalar.sigmoid"
        assert page.input_value(editor("my_scalar.py")) == "import math"
        page.keyboard.type("def sigmoid(z):")
        page.keyboard.press("Enter")
        page.keyboard.press("Backspace")
        page.keyboard.press("Tab")
        page.keyboard.type("return 1 / (1 + math.exp(-z))")
        assert page.input_value(editor("scalar.sigmoid")) == SIGMOID
        page.keyboard.press("Control+Enter")
        wait_for_checks(page)
        assert statuses(page)["scalar.sigmoid"] == "passed"
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        assert focus() == "Check scalar.sigmoid"

    def test_part_1_opens_the_race_and_work_survives_a_reload(self, page):
        assert page.evaluate("document.querySelector('#race').disabled")
        for engine in ENGINES:
            load(page, f"my_{engine} (1).py", PLAIN[engine])
        page.reload()
        wait_for_checks(page)
        assert page.inner_text("#score") == "Score: 100/100"
        page.click("#race")
        script = "document.querySelector('#laps canvas, #laps pre') != null"
        page.wait_for_function(script, timeout=PATIENCE)
        said = page.inner_text("#laps")
        loops, matrices = re.findall(r"([\d.]+)% right", said)
        assert loops == matrices and float(loops) > 95
        assert "times as fast" in said

    def test_another_tab_gets_the_work_and_gives_its_own(self, page):
        if not hasattr(page, "driver"):
            pytest.skip("Chromium has fuller tests of tabs, below")
        first, address = (
            page.driver.current_window_handle,
            page.driver.current_url,
        )
        write(page, "scalar.cost", "# from one")
        page.driver.switch_to.new_window("tab")
        page.goto(address)
        wait_for_editors(page)
        assert page.input_value(editor("scalar.cost")) == "# from one"
        write(page, "scalar.cost", "# from two")
        page.driver.close()
        page.driver.switch_to.window(first)
        script = "s => document.querySelector(s).value == '# from two'"
        page.wait_for_function(script, arg=editor("scalar.cost"))

    @pytest.mark.parametrize("width", [600, 820, 1280])
    def test_nothing_is_wider_than_the_screen(self, page, width):
        page.set_viewport_size({"width": width, "height": 720})
        script = (
            "e => (e = document.documentElement).scrollWidth - e.clientWidth"
        )
        assert page.evaluate(script) == 0

    def test_a_line_that_is_stuck_in_compiled_code_is_skipped(self, page):
        """This comes last, because WebKit's old worker stays busy."""
        said = check(page, "scalar.sigmoid", f"sum(range(10**15))\n{SIGMOID}")
        assert "Passed" in said and "skipped" in said


@pytest.fixture
def context():
    with browsers.chromium() as browser:
        yield browser.new_context(offline=True)


def opened(context, path):
    page = context.new_page()
    page.goto(path.as_uri())
    wait_for_editors(page)
    return page


def test_the_page_is_one_file_with_the_agreed_controls(context, book):
    assert book.stat().st_size < 20_000_000
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    page = opened(context, book)
    wait_for_checks(page)
    assert {url.split(":")[0] for url in asked[1:]} <= {"blob", "data"}
    for name in exercises(steps=True):
        assert page.get_by_role("textbox", name=name).count() == 1
        assert page.get_by_role("button", name=f"Check {name}").count() == 1
        assert len(texts(page, card(name, "details"))) == len(hints(name)) == 3
        assert texts(page, card(name, ".equations p"))
    licences = page.text_content("footer")
    for owner in "Mozilla", "Python Software Foundation", "NumPy", "MNIST":
        assert owner in licences


def test_a_function_that_is_stuck_in_compiled_code_is_stopped(context, book):
    page = opened(context, book)
    write(page, "scalar.accuracy", "def accuracy(p, y): sum(range(10**15))")
    assert "Passed" in check(page, "scalar.sigmoid", SIGMOID)
    assert texts(page, card("scalar.accuracy", ".mistake")) == ["timeout"]


def test_two_tabs_share_their_work_and_closing_them_loses_none(context, book):
    one, two = opened(context, book), opened(context, book)
    one.fill(editor("scalar.sigmoid"), "# from one")
    two.fill(editor("scalar.cost"), "# from two")
    script = "s => document.querySelector(s).value.startsWith('# from')"
    two.wait_for_function(script, arg=editor("scalar.sigmoid"))
    one.wait_for_function(script, arg=editor("scalar.cost"))
    assert texts(one, "#versions pre") == []
    one.close()
    two.close()
    again = opened(context, book)
    assert again.input_value(editor("scalar.sigmoid")) == "# from one"
    assert again.input_value(editor("scalar.cost")) == "# from two"


def test_when_two_tabs_change_one_editor_at_once_both_texts_stay(context, book):
    one = opened(context, book)
    # This tab does not hear of the other's change before it makes its own.
    context.add_init_script("""setInterval = () => {};
      for (const type of ["storage", "focus"])
        addEventListener(type, e => e.stopImmediatePropagation())""")
    two = opened(context, book)
    write(one, "scalar.sigmoid", "# from one")
    write(two, "scalar.sigmoid", "# from two")
    one.wait_for_selector("#versions details")
    kept = texts(one, "#versions pre")
    kept.append(one.input_value(editor("scalar.sigmoid")))
    assert set(kept) == {"# from one", "# from two"}


@pytest.mark.parametrize(
    "refusal",
    [
        "Object.defineProperty(window, 'localStorage', {get() { throw 0 }})",
        "Storage.prototype.setItem = () => { throw 0 }",
    ],
)
def test_refused_storage_is_announced(context, book, refusal):
    context.add_init_script(refusal)
    page = opened(context, book)
    assert "will not store" in page.get_by_role("alert").inner_text()
    assert not page.is_visible("#saved")
    page.fill(editor("scalar.sigmoid"), SIGMOID)
    assert SIGMOID in download(page, "scalar")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"


def test_loading_over_work_can_be_undone_even_later(context, book):
    page = opened(context, book)
    page.fill(editor("scalar.sigmoid"), "# mine")
    for name, content in [
        ("notes.py", b"x = 1"),
        ("my_scalar.ipynb", b"{}"),
        ("my_scalar.py", b""),
        ("my_scalar.py", "x = 1  # 循环".encode("gbk")),
        ("my_scalar.py", b"#" * 600_000),
    ]:
        assert "was not loaded" in load(page, name, content)
    assert page.input_value(editor("scalar.sigmoid")) == "# mine"
    from_notepad = "\ufeff" + SIGMOID.replace("\n", "\r\n")
    assert "Earlier versions" in load(page, "MY_SCALAR.PY", from_notepad)
    page = opened(context, book)
    assert page.input_value(editor("scalar.sigmoid")) == SIGMOID
    page.click("#versions summary")
    page.get_by_role("button", name="Bring this version back").click()
    assert page.input_value(editor("scalar.sigmoid")) == "# mine"
    assert SIGMOID in texts(page, "#versions pre")[0]


def test_a_rubric_sets_the_exercises_and_has_work_of_its_own(context, book):
    Path("lab.toml").write_text(LAB)
    assert "tqdm" in forwardprop("workbook", "--rubric", "lab.toml")
    whole = opened(context, book)
    whole.fill(editor("vectorized.predict"), "# in the other workbook")
    page = opened(context, Path("workbook.html").absolute())
    assert page.inner_text("h1") == "Lab <b>3</b>"
    assert list(statuses(page)) == ["vectorized.predict", "vectorized.accuracy"]
    assert "other" not in page.input_value(editor("vectorized.predict"))
    code = "def predict(thetas, X):\n"
    code += "    return hypothesis(thetas, X).argmax(axis=1) + 1"
    assert "Passed" in check(page, "vectorized.predict", code)
    assert page.inner_text("#score") == "Score: 2.5/3.5 points"
    whole.reload()
    assert "other" in whole.input_value(editor("vectorized.predict"))


def test_part_1_in_chinese(context):
    forwardprop("workbook", "--part", "forward", "--lang", "zh")
    page = opened(context, Path("workbook.html").absolute())
    assert list(statuses(page)) == exercises("forward")
    said = check(page, "scalar.sigmoid", SIGMOID.replace("-z", "z"))
    assert "sigmoid-sign" in said
    page.evaluate("document.querySelector('footer [lang=en]').remove()")
    page.evaluate("for (e of document.querySelectorAll('details')) e.open = 1")
    english = r"\b(?:the|your|you|is|and|of|with|entry)\b"
    assert re.findall(f".*{english}.*", page.inner_text("body"), re.I) == []


def every_answer():
    """The project's whole set, as (engine, text)."""
    for engine in ENGINES:
        for style in RIGHT[engine], answers(f"restated_{engine}"):
            yield from ((engine, code) for code in style.values())
        for answer in answers(f"wrong_{engine}")["answer"]:
            yield engine, f"{PLAIN[engine]}\n{answer['code']}"
    for answer in [*answers("located").values(), *answers("slips").values()]:
        yield answer["exercise"].split(".")[0], answer["code"]
    samples = HERE / "answers" / "samples"
    for sample in json.loads((samples / "expected.json").read_text("utf-8")):
        code = (samples / f"{sample['file']}.txt").read_text("utf-8")
        yield sample["exercise"].split(".")[0], code


def test_grade_gives_every_downloaded_answer_the_marks_of_the_page(
    context, book
):
    page, on_page = opened(context, book), {}
    # Code that is fixed to the course's 5,000 examples is explained at that
    # size, and the page's clock can run out first. Only its marks are compared.
    slow_to_explain = set()
    share = int(os.environ.get("FORWARDPROP_WORKBOOK_EVERY", "1"))
    for number, (engine, code) in list(enumerate(every_answer()))[::share]:
        assert "was loaded" in load(page, f"my_{engine}.py", code)
        marks = statuses(page)
        if "= 5000" in code:
            slow_to_explain.add(f"s{number}")
        on_page[f"s{number}"] = {
            name: (marks[name], texts(page, card(name, ".mistake")))
            for name in exercises()
            if name.startswith(engine)
        }
        text = download(page, engine)
        lines = iter(text.split("\n"))  # each line is there, and in its order
        assert all(line in lines for line in code.split("\n") if line)
        for folder, content in ("downloaded", text), ("loaded", code):
            Path(folder, f"s{number}").mkdir(parents=True)
            Path(folder, f"s{number}", f"my_{engine}.py").write_text(content)
        load(page, f"my_{engine}.py", text)
        assert download(page, engine) == text

    differences, seen = [], Counter()
    for folder in "downloaded", "loaded":
        forwardprop("grade", folder, "--out", f"{folder}-marks")
        results = Path(f"{folder}-marks/results.json").read_text("utf-8")
        for student in json.loads(results)["students"]:
            for name, (status, shown) in on_page[student["name"]].items():
                graded = student["exercises"][name]
                seen[status] += 1
                named = graded["mistake"] in [None, *shown]
                named |= student["name"] in slow_to_explain
                if status != graded["status"] or not named:
                    where = folder, student["name"], name
                    differences.append((*where, status, shown, graded))
    assert differences == []
    assert seen.total() == 2 * 7 * len(on_page) and seen["failed"]
