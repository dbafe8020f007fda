"""Whose each file is, and which files are marked. No grader runs here."""

import os
import sys
import unicodedata
from pathlib import Path

import pytest
from downloads import as_folder, as_zip, notebook, submissions, zipped
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forwardprop import ENGINES, InputError
from forwardprop.classroom import download, students
from forwardprop.grading.rubric import Rubric
from forwardprop.learner.starters import script

S, V = "my_scalar.py", "my_vectorized.py"
BLANK = script("scalar", Rubric.of_part("all"))
BEGUN = BLANK.replace("  raise NotImplementedError", "  g = z", 1)
WORK = "def sigmoid(z):\n    return z\ndef predict(t, X):\n    return X\n"
UUID = "0b5c1e52-3c1f-4e0a-9d57-1f2a3b4c5d6e"
MOODLE = "{}_assignsubmission_file".format
ATTEMPT = "Lab 3_{}_attempt_2026-10-0{}-09-30-00".format
JUNK = [f"{name}/{S}" for name in (".git", ".venv", ".history", "__MACOSX")]
JUNK += [".ipynb_checkpoints/my_scalar-checkpoint.py", ".new_tool/setup.py"]
JUNK += [f"._{S}", f"._7_{S}", f".#{S}", f".{S}.swp", ".DS_Store"]


def describe(row):
    """name#id=the text of its scalar answer, and ? if it needs review."""
    id = f"#{row.owner.id}" if row.owner.id else ""
    answer = row.answers.get("scalar")
    text = f"={answer.text.strip()}" if answer else ""
    return f"{row.name}{id}{text}{'?' if row.review else ''}"


def rows_of(*paths, **options):
    return [describe(row) for row in submissions(*paths, **options)]


def own_zips(*names):
    return {name: zipped({S: "z"}) for name in names}


LAYOUTS = {
    "one student": ({S: "a", "data/x.csv": ""}, ["class=a"]),
    "one student, by name": ({f"jo_{S}": "a"}, ["jo=a"]),
    "one student, with mixed names": ({S: "a", f"jo_{V}": "b"}, ["class=a"]),
    "a class of one": ({f"ann/hw/{S}": "a"}, ["ann=a"]),
    "a wrapper": (
        {f"x/y/ann/{S}": "a", f"x/y/bo/src/{S}": "b", "x/roster.csv": ""},
        ["ann=a", "bo=b"],
    ),
    "a wrapper with the starter beside it": (
        {S: BLANK, f"x/ann/{S}": "a", "x/bo/essay.pdf": ""},
        ["ann=a", "bo?"],
    ),
    "two students in one child": (
        {f"ann/{S}": "a", f"late/li/{S}": "b", f"late/li_wei/{S}": "b"},
        ["ann=a", "late/li=b?", "late/li_wei=b?"],
    ),
    "two students' files in one child": (
        {f"ann/{S}": "a", f"late/li_{S}": "b", f"late/wei_{S}": "b"},
        ["ann=a", "late/li=b?", "late/wei=b?"],
    ),
    "names at the end, and the same text": (
        {f"my_{e}_{n}.py": "a" for n in ("ann", "bo") for e in ENGINES},
        ["class/ann=a?", "class/bo=a?"],
    ),
    "names at the end, and different texts": (
        {f"my_scalar_{n}.py": n for n in ("ann", "bo")},
        ["class/ann=ann?", "class/bo=bo?"],
    ),
    "two names and the same text, one folder deeper": (
        {f"ann/{S}": "a", f"late/li_{S}": "b", "late/x/my_scalar_wei.py": "b"},
        ["ann=a", "late=b?", "late/x=b?"],
    ),
    "names that start with a dot": (
        {f"ann/{S}": "a", f". Raj/hw/{S}": "r", **own_zips(".li.zip")}
        | {f".wu_{f}": "w" for f in (S, V)},
        [". Raj=r", ".li=z", "ann=a", "wu=w"],
    ),
    "what tools leave behind": (
        {f"x/ann/{S}": "a", f"x/bo/{S}": "b"}
        | {p + name: "old" for p in ("", "x/", "x/ann/") for name in JUNK},
        ["ann=a", "bo=b"],
    ),
    "two assignments each": (
        {f"{n}/hw{i}/{S}": n for n in "ab" for i in "12"},
        ["a/hw1=a?", "a/hw2=a?", "b/hw1=b?", "b/hw2=b?"],
    ),
    "old and final": (
        {f"bo/{S}": "b", f"cy/old/{S}": "o", f"cy/final/{S}": "f"},
        ["bo=b", "cy/final=f?", "cy/old=o?"],
    ),
    "a folder and a zip of one name": (
        {f"ann/{S}": "a", **own_zips("ann.zip")},
        ["ann=a", "ann=z"],
    ),
    "loose files that name their authors": (
        {f"{n}_{f}": n for n in ("ann", "bo") for f in (S, V)}
        | {"cy.7z": "", "di.tar.gz": ""},
        ["ann=ann", "bo=bo", "cy?", "di?"],
    ),
    "a loose answer among folders": (
        {S: "x", f"ann/{S}": "a"},
        ["ann=a", "class=x?"],
    ),
    "another system": (
        {
            f"ann@example.edu_1_forward_7_{S}": "a",
            f"ann@example.edu_1_forward_8_{V}": "a",
        },
        ["ann@example.edu=a"],
    ),
    "Canvas": (
        {
            f"lee_11_900_{S}": "old",
            "lee_LATE_11_950_my_scalar-1.py": "new",
            f"lee_12_902_my_scalar-{UUID}.py": "b",
            "josé_13_text.html": "",
            **own_zips("wu_14_903_work.zip"),
        },
        ["josé#13?", "lee#11=new", "lee#12=b", "wu#14=z"],
    ),
    "Canvas groups": (
        {
            f"team_1_4711_9100_{S}": "a",
            f"team_2_LATE_4712_9101_{S}": "b",
            f"cs_229_4713_9102_{S}": "c",
            f"cs_229_4713_9103_{V}": "c",
        },
        ["cs_229#4713=c", "team_1#4711=a", "team_2#4712=b"],
    ),
    "Canvas groups that share a name": (
        {f"team_1_4711_9100_{S}": "a", f"team_1_4800_9200_{S}": "b"},
        ["team_1#4711=a", "team_1#4800=b"],
    ),
    "Canvas, and files named by student number": (
        {
            f"lee_11_900_2026001_{S}": "a",
            f"lee_11_901_2026001_{V}": "a",
            f"wu_4712_9101_2026002_{S}": "b",
        },
        ["lee#11=a", "wu#4712=b"],
    ),
    "Canvas, anonymous": (
        {f"LATE_anon_3xYz9_70_{S}": "a"},
        ["anon#3xYz9=a"],
    ),
    "Canvas, in a wrapper named like an upload": (
        {"cs_2026_101_all.zip": zipped({f"lee_1_2_{S}": "a"})},
        ["lee#1=a"],
    ),
    "Canvas, in sections": (
        {f"A/lee_1_2_{S}": "a", f"B/wu_3_4_{S}": "b"},
        ["lee#1=a", "wu#3=b"],
    ),
    "names that only look like Canvas's": (
        own_zips("ann/cs_229_3_hw.zip", "bo_2026_10_hw.zip", "cy_5_10_2026.zip")
        | {"ann/IMG_20261005_142233_1.jpg": "", f"ann/{V}": "v"},
        ["ann=z", "bo_2026_10_hw=z", "cy_5_10_2026=z"],
    ),
    "the same numbers on each student's two files": (
        {f"{n}/lab_3_1_{f}": n for n in ("cy", "di") for f in (S, V)},
        ["cy=cy", "di=di"],
    ),
    "Moodle": (
        {
            f"{MOODLE('Ann Lee_7')}/{S}": "a",
            f"{MOODLE('Ann Lee_8')}_/{S}": "b",
            f"{MOODLE('. Raj_9')}_{S}": "c",
            f"{MOODLE('Default group')}/{S}": "d",
            f"._{MOODLE('Ann Lee_7')}": "",
        },
        [". Raj#9=c", "Ann Lee#7=a", "Ann Lee#8=b", "Default group=d"],
    ),
    "Blackboard": (
        {
            f"{ATTEMPT('a_lee', 1)}.txt": "Name: Ann Lee (a_lee)\r\n",
            f"{ATTEMPT('a_lee', 1)}_{S}": "old",
            f"{ATTEMPT('a_lee', 2)}_my_scalar_fixed.py": "new",
            f"{ATTEMPT('bo', 1)}.txt": "",
            **own_zips(f"{ATTEMPT('cy', 1)}_hw.zip"),
        },
        ["Ann Lee#a_lee=new", "bo#bo?", "cy#cy=z"],
    ),
}


@pytest.mark.parametrize("make", [as_zip, as_folder])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_whose_work_it_is(make, layout):
    files, expected = LAYOUTS[layout]
    assert rows_of(make(files)) == expected


ONE_STUDENT = {
    "their name first": ({"jsmith_my_scalar.py": "a"}, "=a"),
    "a version": ({"My_Scalar_v2.py": "a", "test_my_scalar.py": "t"}, "=a"),
    "saved by Notepad": ({"my_scalar.py.txt": "a"}, "=a"),
    "a notebook": ({"my_scalar.ipynb": notebook("a"), S: BLANK}, "=a"),
    "begun, with no return yet": (
        {S: BLANK, f"new/{S}": BEGUN},
        f"={BEGUN.strip()}",
    ),
    "work beats a starter": ({S: BLANK, f"final/{S}": "a"}, "=a"),
    "a script beside it": ({S: "a", "plot_scalar.py": "b"}, "=a"),
    "the same twice": ({S: "a", "hw.zip": zipped({S: "a"})}, "=a"),
    "a folder for each engine": ({f"loops/{S}": "a", f"matrix/{V}": "b"}, "=a"),
    "a report beside both": ({S: "a", V: "b", "report.pdf": ""}, "=a"),
    "what start wrote": ({S: "a", "conftest.py": "", "rubric.toml": ""}, "=a"),
    "copies that differ": ({S: "a", "my_scalar (1).py": "b"}, "=a?"),
    "halves in two folders": ({f"li/{S}": "a", f"wei/{V}": "b"}, "=a?"),
    "a name that says nothing": ({"hw3.py": WORK}, f"={WORK.strip()}?"),
    "swapped names": ({S: "import numpy", V: "b"}, "=import numpy?"),
    "a half in another form": ({S: "a", "my_vectorized.docx": ""}, "=a?"),
    "a broken notebook": ({"my_scalar.ipynb": "{"}, "?"),
    "a broken zip beside both": ({S: "a", V: "b", "final.zip": "x"}, "=a?"),
}


@pytest.mark.parametrize("case", ONE_STUDENT)
def test_which_file_is_marked(case):
    files, expected = ONE_STUDENT[case]
    files = {f"ann/{name}": text for name, text in files.items()}
    path = as_zip(files | {f"bo/{S}": "b"})
    assert rows_of(path) == [f"ann{expected}", "bo=b"]


def test_an_unusual_name_is_reported():
    [row] = submissions(as_zip({"ann/my_vectorised.py": "a"}))
    assert "Used ann/my_vectorised.py as my_vectorized.py." in row.notes


def test_an_engine_that_is_not_set_raises_no_doubt():
    files = {f"ann/{V}": "a", f"ann/x/{S}": "b", f"ann/y/{S}": "c"}
    path = as_zip(files | {"ann/report.pdf": ""})
    assert rows_of(path, engines=["vectorized"]) == ["ann"]


def test_helpers_are_the_modules_that_an_answer_imports():
    path = as_zip(
        {
            f"lee_1_10_{S}": "import math, scalar_tools as t",
            "lee_1_11_scalar_tools-1.py": "from maths import g\n" + WORK,
            "lee_1_12_maths.py": "g = 1",
            "lee_1_13_unused.py": "",
            f"lee_1_14_{V}": "v",
            "wu_2_15_math.py": "",
        }
    )
    lee, _ = submissions(path)
    assert list(lee.helpers) == ["scalar_tools", "maths"] and not lee.review


def test_sections_are_given_as_several_paths():
    a = as_folder({f"ann/{S}": "a", f"bo/{S}": "b"}, "A")
    b = as_zip({f"ann/{S}": "c"}, "B.zip")
    assert rows_of(a, b, a) == ["ann=a", "ann=c", "bo=b"]


def test_one_students_files_keep_their_id():
    files = {f"lee_1_2_{S}": "a", f"lee_1_3_{V}": "a"}
    files |= {f"{MOODLE('Ann_7')}/{S}": "b", **own_zips("wu_4_5_hw.zip")}
    path = as_folder(files)
    assert rows_of(*path.glob("lee_*")) == ["lee#1=a"]
    assert rows_of(path / "wu_4_5_hw.zip") == ["wu#4=z"]
    assert rows_of(path / MOODLE("Ann_7")) == ["Ann#7=b"]
    assert rows_of(path / MOODLE("Ann_7") / S) == ["Ann#7=b"]
    assert rows_of(as_zip({f"li_6_7_hw3_{S}": "c"})) == ["li#6=c"]


@pytest.mark.parametrize(
    "name, user",
    [("team_2024_4796_9400", "4796"), ("al_60_9404_20261001", "60")],
)
def test_the_gradebook_says_which_number_is_the_user(name, user):
    [work], _ = students.find([as_zip({f"{name}_{S}": "a"})], {user})
    assert work.owner.id == user


def test_a_folder_that_is_no_student_is_reported():
    path = as_zip({f"cy/lab_3_1_{S}": "a", f"di/{S}": "b"})
    [note] = students.find([path])[1]
    assert note.startswith("cy is not a student")


def test_a_hidden_folder_with_no_answer_is_listed():
    files = {f"ann/{S}": "a", ".raj/hw.pdf": "", ".git/x": "", ".gitignore": ""}
    [note] = students.find([as_zip(files)])[1]
    assert note.endswith("like an answer: .raj.")


def test_helpers_and_starters_are_not_other_students():
    files = {
        "ann/my_scalar_v1.py": BLANK,
        "ann/my_scalar_v2.py": "import scalar_tools, scalar_sums",
        "ann/scalar_tools.py": WORK,
        "ann/scalar_sums.py": WORK,
    }
    [ann] = submissions(as_zip(files))
    assert {*ann.helpers} == {"scalar_tools", "scalar_sums"} and not ann.review


def test_utf8_names_without_the_flag_that_says_so():
    name = unicodedata.normalize("NFD", "Zoë李").encode()
    content = zipped({f"{'X' * len(name)}/{S}": "a"})
    Path("class.zip").write_bytes(content.replace(b"X" * len(name), name))
    assert rows_of("class.zip") == ["Zoë李=a"]


FOLDERS = st.lists(st.sampled_from(["hw", "old", "li", "li_wei"]), max_size=2)
NAMES = [S, V, "my_scalar (1).py", "jo_my_vectorised.py", "my_scalar_v2.py"]
FILES = st.dictionaries(
    st.builds(lambda a, b: "/".join([*a, b]), FOLDERS, st.sampled_from(NAMES)),
    st.sampled_from(["a", "b", BLANK]),
    min_size=1,
    max_size=5,
)
HANDED_IN = {
    "plain": lambda n, files: {f"s{n}/{p}": text for p, text in files.items()},
    "dot": lambda n, files: {f".s{n}/{p}": text for p, text in files.items()},
    "zipped": lambda n, files: {f"s{n}.zip": zipped(files)},
    "Canvas": lambda n, files: {f"s_{n + 1}_9{n}_hw.zip": zipped(files)},
    "Moodle": lambda n, files: {
        f"{MOODLE(f's_{n}')}/{p}": text for p, text in files.items()
    },
}


@settings(
    max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(HANDED_IN)), FILES),
        min_size=3,
        max_size=5,
    ),
    st.sampled_from(["", "all/"]),
)
def test_nobody_is_lost_and_a_classmate_changes_no_row(people, wrapper):
    def read(people):
        files = {
            wrapper + path: content
            for n, (kind, own) in enumerate(people)
            for path, content in HANDED_IN[kind](n, own).items()
        }
        return submissions(as_zip(files))

    def whole(row):
        return describe(row), row.notes, row.review

    rows = read(people)
    assert sum(len(row.files) for row in rows) == sum(len(f) for _, f in people)
    for row in rows:
        for file in row.files:
            listed = file.item.path in " ".join(row.notes + row.review)
            assert file in row.answers.values() or listed
    assert all(whole(row) in map(whole, rows) for row in read(people[:-1]))


def test_a_bad_zip_goes_to_review_and_costs_nobody_else():
    nested = zipped({S: "deep"})
    for _ in range(3):
        nested = zipped({"in.zip": nested})
    bad = {
        "outside": zipped({f"../../{S}": "out"}),
        "limit of 1,000,000": zipped({S: "#" * 2_000_000}),
        "nested": nested,
        "damaged": b"not a zip",
        "10,000 files": zipped(dict.fromkeys(map(str, range(10_001)), "")),
        "folders deep": zipped({"a/" * 2000 + S: "deep"}),
    }
    files = {f"{n}.zip": content for n, content in enumerate(bad.values())}
    *rows, good = submissions(as_zip(files | {f"z/{S}": "fine"}))
    for row, reason in zip(rows, bad, strict=True):
        assert not row.answers and reason in row.review[0]
    assert describe(good) == "z=fine" and os.listdir() == ["class.zip"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_link_to_other_work_is_not_followed():
    path = as_folder({f"ann/{S}": "a", "bo/x.csv": ""})
    (path / "bo" / S).symlink_to(f"../ann/{S}")
    assert rows_of(path) == ["ann=a", "bo?"]


def test_refusals(monkeypatch):
    Path("empty").mkdir()
    Path("cut.zip").write_bytes(zipped({"a": "a"})[:-9])
    monkeypatch.setattr(download, "MAX_ENTRIES", 2)
    for path, words in [
        ("empty", "no submissions"),
        ("nowhere", "no such"),
        ("cut.zip", "whole zip"),
        (as_zip(dict.fromkeys("abc", "")), "past the limit"),
    ]:
        with pytest.raises(InputError, match=words):
            students.find([Path(path)])
