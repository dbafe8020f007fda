"""The grader, on answers written without sight of its table of mistakes."""

import doctest
import re
from importlib import import_module

import numpy as np
import pytest
from conftest import ENGINES, PLAIN, RIGHT, WRONG_SIGN, answers

from forwardprop.grading.cases import GRADED, case
from forwardprop.grading.causes import CAUSES
from forwardprop.grading.exercises import FUNCTIONS, STARTER
from forwardprop.grading.grader import Grader, decode
from forwardprop.grading.matching import same
from forwardprop.grading.mistakes import WRONG
from forwardprop.grading.model import Model

WRITTEN = [(e, a) for e in ENGINES for a in answers(f"wrong_{e}")["answer"]]
both = pytest.mark.parametrize("engine", ENGINES)


def grade(engine, source):
    with Grader({engine: source}) as grader:
        return {f: grader.grade(f"{engine}.{f}") for f in FUNCTIONS}


def lost(engine, source):
    results = grade(engine, source).items()
    return {f: r.mistake for f, r in results if r.status != "passed"}


@pytest.mark.parametrize(
    "engine, style", [(e, s) for e in ENGINES for s in RIGHT[e]]
)
def test_a_right_answer_loses_nothing(engine, style):
    assert lost(engine, RIGHT[engine][style]) == {}


@pytest.mark.parametrize(
    "engine, answer", WRITTEN, ids=[f"{e}: {a['what']}" for e, a in WRITTEN]
)
def test_a_mistake_is_named_truly_and_costs_once(engine, answer):
    found = lost(engine, f"{PLAIN[engine]}\n{answer['code']}")
    assert list(found) == [answer["exercise"]]
    names = (
        [answer["mistake"]]
        if answer["mistake"]
        else [None, "exception", "wrong-shape"]
    )
    assert found[answer["exercise"]] in names


def test_every_mistake_has_a_cause_and_a_written_example():
    table = {mistake for mistake, _ in WRONG}
    assert table <= set(CAUSES) and table <= {a["mistake"] for _, a in WRITTEN}


@both
def test_the_model_is_right_until_a_step_is_swapped(engine):
    for function in FUNCTIONS:
        for recipe in GRADED:
            each = case(engine, function, recipe)
            assert same(each.run(Model()), each.expected)


@both
def test_a_blank_is_not_started(engine):
    for source in (STARTER / f"my_{engine}.py").read_text("utf-8"), "":
        assert {r.status for r in grade(engine, source).values()} == {
            "not-started"
        }


@both
def test_the_starters_formulas_and_examples_are_the_engines(engine):
    text, right = (
        (STARTER / f"my_{engine}.py").read_text("utf-8"),
        import_module(engine),
    )
    formulas = {
        getattr(right, f).__doc__.splitlines()[0] for f in right.__all__
    }
    assert len(found := set(re.findall(r"\(\d+\)  .*", text))) == 14
    assert found <= formulas
    names = {"np": np, **vars(right)}
    for example in doctest.DocTestParser().get_examples(
        text.replace('"""', "\n")
    ):
        if example.want:
            got = eval(example.source, names)
            np.testing.assert_array_equal(np.round(got, 3), eval(example.want))
        else:
            exec(example.source, names)


@both
def test_skipping_an_exercise_costs_only_that_one(engine):
    skip = "\ndef weighted_input(theta, a):\n    raise NotImplementedError\n"
    assert lost(engine, PLAIN[engine] + skip) == {"weighted_input": None}


def test_later_functions_may_lean_on_an_earlier_quirk():
    quirk = """
right = weighted_input
def weighted_input(theta, a):
    return sigmoid(right(theta, a))
def hypothesis(thetas, X):
    a = X.T
    for theta in thetas:
        a = weighted_input(theta, a)
    return a.T
"""
    found = lost("vectorized", PLAIN["vectorized"] + quirk)
    assert list(found) == ["weighted_input"]


def test_a_message_gives_cause_equation_example_line_and_prints():
    code = "def sigmoid(z):\n    print('\\x1b[2Jhere\\n' * 99)\n    return zz\n"
    message = grade("scalar", code)["sigmoid"].message
    parts = [
        "error",
        "Equation (1)",
        "z   ",
        "NameError",
        "0.880797",
        "line 3",
        "here",
    ]
    places = [message.index(part) for part in parts]
    assert places == sorted(places) and len(message.splitlines()) < 20
    assert "forwardprop" not in message and "\x1b" not in message


def test_an_unknown_mistake_shows_the_first_difference():
    code = "\ndef weighted_input(theta, a):\n    return [7.0] * len(theta)\n"
    result = grade("scalar", code)["weighted_input"]
    assert result.mistake is None and "entry [0] is 7" in result.message


@both
def test_overflow_gets_a_note_and_costs_nothing(engine):
    result = grade(engine, PLAIN[engine])["sigmoid"]
    assert result.status == "passed" and "overflow" in result.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_windows_files_with_chinese_comments(encoding):
    text = f"# 神经网络\n{PLAIN['scalar']}{WRONG_SIGN}".replace("\n", "\r\n")
    assert lost("scalar", decode(text.encode(encoding))) == {
        "sigmoid": "sigmoid-sign"
    }


def test_an_experiment_that_raises_costs_nothing():
    results = grade(
        "scalar", "print(1 / 0)\n" + PLAIN["scalar"] + "\ninput()\n"
    )
    assert {r.status for r in results.values()} == {"passed"}
    assert "Line 1" in results["predict"].notes[0]


@both
def test_an_experiment_that_replaces_its_function_costs_nothing(engine):
    source = f"{PLAIN[engine]}\nsigmoid = sigmoid(0.0)"
    results = grade(engine, source)
    assert {r.status for r in results.values()} == {"passed"}
    [note] = results["predict"].notes
    assert f"Line {len(source.splitlines())} " in note and "sigmoid" in note
