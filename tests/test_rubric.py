from pathlib import Path
from types import SimpleNamespace

import pytest

from forwardprop import InputError
from forwardprop.grading.exercises import exercises
from forwardprop.grading.rubric import Rubric

PASSED = SimpleNamespace(status="passed")
FAILED = SimpleNamespace(status="failed")
ONE = '[points]\n"scalar.cost" = '


def read(text, encoding="utf-8"):
    Path("rubric.toml").write_text(text, encoding=encoding)
    return Rubric.read(Path("rubric.toml"))


@pytest.mark.parametrize(
    "points",
    [
        '[points]\n"vectorized.hypothesis" = 8\n"vectorized.sigmoid" = 2.0',
        "[points]\nvectorized.hypothesis = 8\nVectorised.Sigmoid = 2",
        "[points.vectorized]\nhypothesis = 8\nsigmoid = 2",
    ],
    ids=["quoted", "unquoted", "a table"],
)
def test_a_rubric_sets_exercises_in_the_kits_order(points):
    rubric = read('title = "Lab 3"\nallow = ["tqdm"]\n' + points, "utf-8-sig")
    assert (rubric.title, rubric.allow) == ("Lab 3", ("tqdm",))
    assert list(rubric.points) == [
        "vectorized.sigmoid",
        "vectorized.hypothesis",
    ]
    results = dict.fromkeys(exercises(), PASSED)
    results["vectorized.sigmoid"] = FAILED
    assert f"{rubric.score(results)}/{rubric.max_score}" == "8/10"


def test_fractions_of_a_point_add_up_as_people_write_them():
    rubric = read(ONE + '0.1\n"scalar.sigmoid" = 0.2')
    assert rubric.max_score == 0.3


def test_without_a_rubric_the_score_is_a_whole_percentage():
    rubric = Rubric.of_part("all")
    scores = [
        rubric.score(dict.fromkeys(exercises()[:n], PASSED))
        for n in (0, 1, 7, 13, 14)
    ]
    assert scores == [0, 7, 50, 93, 100] and str(rubric.max_score) == "100"


REFUSED = {
    "line 1": "title = Lab 3",
    "needs a line": 'title = "Lab 3"',
    "not a setting": '"scalar.cost" = 1',
    "must be text": "title = 3\n" + ONE + "1",
    "list of modules": 'allow = "tqdm"\n' + ONE + "1",
    "must come before": ONE + '1\nallow = ["tqdm"]',
    "not an exercise": "[points]\nsigmoid = 1",
    "listed twice": ONE + "1\nscalar.cost = 2",
    "must be a number": ONE + "nan",
    "without quotes": ONE + '"2"',
    "worth any points": ONE + "0",
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_bad_rubric_is_refused_with_the_cause(words):
    with pytest.raises(InputError, match=words):
        read(REFUSED[words])


def test_steps_are_offered_but_have_points_only_from_a_rubric():
    assert len(Rubric.of_part("all").points) == len(exercises()) == 14
    rubric = read(ONE + '2\n"vectorized.penalty" = 1')
    assert rubric.max_score == 3
    assert rubric.offered == [
        "scalar.target",
        "scalar.loss",
        "scalar.penalty",
        "scalar.cost",
        "vectorized.penalty",
    ]
