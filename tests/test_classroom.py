import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from conftest import PLAIN, WRONG_SIGN

from forwardprop import InputError
from forwardprop.classroom import archive
from forwardprop.classroom.submissions import find
from forwardprop.grading.exercises import STARTER

S, V = PLAIN["scalar"], PLAIN["vectorized"]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in files.items():
            file.writestr(name, text)
    return content.getvalue()


def download(files):
    Path("class.zip").write_bytes(zipped(files))
    return Path("class.zip")


def folder(files):
    for name, text in files.items():
        path = Path("class", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return Path("class")


def handed_in(path):
    return [(s.name, s.id, s.answers.get("scalar")) for s in find(path)[0]]


def rows(name):
    with open(f"out/{name}", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_class_is_marked_and_tallied(run):
    trap = f"open({os.path.abspath('ran')!r}, 'w')"
    path = folder(
        {
            "李雷/my_scalar.py": S,
            "李雷/my_vectorized.py": V,
            "李雷/conftest.py": trap,
            "Zoë/my_scalar.py": S + WRONG_SIGN,
            "Zoë/my_vectorized.py": V + WRONG_SIGN,
            "=1+1;@A1/My_Scalar.py": S + WRONG_SIGN,
            "misnamed/scalar.py": S,
            "roster.txt": "",
        }
    )
    (path / "empty").mkdir()
    result = run("grade", path, "--out", "out")
    assert result.status == 0 and not Path("ran").exists()
    marks = {row["name"]: row["score"] for row in rows("grades.csv")}
    assert marks == {
        "李雷": "100",
        "Zoë": "86",
        "'=1+1;'@A1": "43",
        "misnamed": "0",
        "empty": "0",
    }
    assert Path("out/grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert not Path("out/canvas.csv").exists()
    results = json.loads(Path("out/results.json").read_text())
    assert results["mistakes"] == {"sigmoid-sign": 2}
    zoe = results["students"][3]
    assert (zoe["name"], zoe["id"], zoe["max_score"]) == ("Zoë", None, 100)
    assert zoe["exercises"]["scalar.sigmoid"]["mistake"] == "sigmoid-sign"
    assert (
        Path("out", zoe["feedback"]).read_text("utf-8").count("wrong sign") == 2
    )
    for words in (
        "sigmoid-sign 2",
        "misnamed/scalar.py, as it is not named",
        "roster.txt",
    ):
        assert words in result.text
    assert Path("out/summary.txt").read_text("utf-8") in result.out

    before = Path("out/grades.csv").read_bytes()
    assert run("grade", path, "--out", "out").status == 2
    assert Path("out/grades.csv").read_bytes() == before


def test_canvas_and_the_forward_part(run):
    path = download(
        {
            "lee_11_900_my_scalar.py": "old",
            "lee_LATE_11_950_my_scalar-1.py": S + "\ndel cost",
            "lee_11_901_my_vectorized.py": V,
            "lee_12_902_work.zip": zipped(
                {"w/my_scalar.py": S, "__MACOSX/w/._a": ""}
            ),
            "josé_13_text.html": "",
        }
    )
    out = run(
        "grade", path, "--out", "out", "--part", "forward", "--assignment", "A1"
    )
    assert [list(row.values()) for row in rows("canvas.csv")] == [
        ["josé", "13", "", "0"],
        ["lee", "11", "", "100"],
        ["lee", "12", "", "50"],
    ]
    assert list(rows("canvas.csv")[0]) == ["Student", "ID", "Section", "A1"]
    assert "as the latest" in out.text and "Late" in out.text
    assert "MACOSX" not in out.text


UUID = "0b5c1e52-3c1f-4e0a-9d57-1f2a3b4c5d6e"
MOODLE = "Ann Lee_{}_assignsubmission_file"


@pytest.mark.parametrize("make", [download, folder])
@pytest.mark.parametrize(
    "files, expected",
    [
        ({"my_scalar.py": "a", "data/x.txt": ""}, [("class", None, "a")]),
        ({"ann/my_scalar.py": "a"}, [("ann", None, "a")]),
        (
            {"all/ann/my_scalar.py": "a", "all/bo/src/my_scalar.py": "b"},
            [("ann", None, "a"), ("bo", None, "b")],
        ),
        (
            {
                "ann/my_scalar.py": "a",
                "ann/my_scalar (1).py": "b",
                "ann/x/my_scalar.py": "",
            },
            [("ann", None, "b")],
        ),
        (
            {"ann/my_scalar.py": "a", "ann.zip": zipped({"my_scalar.py": "b"})},
            [("ann", None, "a"), ("ann", None, "b")],
        ),
        (
            {
                MOODLE.format(7) + "/my_scalar.py": "a",
                MOODLE.format(8) + "_/my_scalar.py": "b",
                MOODLE.format(9) + "_my_scalar.py": "c",
            },
            [
                ("Ann Lee", "7", "a"),
                ("Ann Lee", "8", "b"),
                ("Ann Lee", "9", "c"),
            ],
        ),
        (
            {
                f"LATE_anon_5_70_my_scalar-{UUID}.py": "a",
                "anon_xY3k9_71_my_scalar.py": "b",
            },
            [("anon", "5", "a"), ("anon", "xY3k9", "b")],
        ),
        ({"submissions/lee_1_2_my_scalar.py": "a"}, [("lee", "1", "a")]),
        (
            {"all.zip": zipped({"lee_1_2_my_scalar.py": "a"})},
            [("lee", "1", "a")],
        ),
        (
            {"my_scalar.py": "a", "backup/my_scalar.py": ""},
            [("class", None, "a")],
        ),
        (
            {"scalar/my_scalar.py": "a", "vectorized/my_vectorized.py": ""},
            [("class", None, "a")],
        ),
        (
            {
                "hw/ann/my_scalar.py": "a",
                "hw/bo/hw.ipynb": "",
                "roster.csv": "",
            },
            [("ann", None, "a"), ("bo", None, None)],
        ),
        (
            {f"{s}/{n}/my_scalar.py": s for s in "AB" for n in ("ann", "bo")},
            [(n, None, s) for n in ("ann", "bo") for s in "AB"],
        ),
        *[
            (
                {
                    f"{name}.zip": zipped({"my_scalar.py": name})
                    for name in names
                },
                [(name, None, name) for name in names],
            )
            for names in [
                ("ann_2024_10_01", "bo_2024_10_02"),
                ("hw_1_2_ann", "hw_1_2_bo"),
            ]
        ],
    ],
)
def test_layouts(make, files, expected):
    assert handed_in(make(files)) == expected


@pytest.mark.parametrize(
    "folders, names",
    [
        ("A/ann A/bo B/cy B/di C/ed", "ann bo C/ed cy di"),
        ("all/ann all/bo all/cy solution", "ann bo cy solution"),
        ("hw hw/ann hw/bo", "ann bo hw"),
        ("ann bo cy late/di late/ed", "ann bo cy late/di late/ed"),
        ("Part1/ann Part1/bo", "ann bo"),
        ("ann/hw bo/draft bo/final cy/hw cy/hw-2", "ann bo cy"),
        ("ann bo/work bo/forwardprop/grading/starter", "ann bo"),
    ],
)
def test_uneven_folders_merge_no_students(folders, names):
    path = download({f"{f}/my_scalar.py": f for f in folders.split()})
    assert [name for name, *_ in handed_in(path)] == names.split()


@pytest.mark.parametrize(
    "ann, bo",
    [
        ("ann/hw_05_10_2026.zip", "bo/hw_05_10_2026.zip"),
        ("ann/cs_229_3_hw.zip", "bo/cs_229_3_hw.zip"),
        ("cs_229_1001_ann.zip", "cs_229_1002_bo.zip"),
        ("ann_2026_10_hw.zip", "bo_2026_10_hw.zip"),
    ],
)
def test_own_names_are_not_taken_for_canvas(ann, bo):
    files = {name: zipped({"my_scalar.py": name}) for name in (ann, bo)}
    files["cy/IMG_20261005_142233_1.jpg"] = ""
    found = {answer: id for _, id, answer in handed_in(download(files))}
    assert found == {ann: None, bo: None, None: None}


def test_a_folder_for_each_engine_is_one_student():
    files = {"ann/loops/my_scalar.py": "a", "ann/matrices/my_vectorized.py": ""}
    path = download(files | {"bo/my_scalar.py": "b"})
    assert handed_in(path) == [("ann", None, "a"), ("bo", None, "b")]


def test_a_wrapper_named_like_an_upload_is_stepped_into():
    inner = {f"s{n}_{n}_9{n}_my_scalar.py": "a" for n in "123"}
    path = download({"cs_2026_101_all.zip": zipped(inner)})
    assert [id for _, id, _ in handed_in(path)] == ["1", "2", "3"]


def test_an_untouched_starter_never_beats_work():
    starter = (STARTER / "my_scalar.py").read_text("utf-8")
    files = {"ann/my_scalar.py": starter, "ann/final/my_scalar.py": "a"}
    path = download(files | {"my_scalar.py": starter})
    assert handed_in(path) == [("ann", None, "a")]
    assert "worked on" in find(path)[0][0].notes[0]


def test_marks_that_could_mislead_come_with_a_caution(run):
    part = S + "\ndel cost, gradients"
    path = download({"lee_1_2_my_scalar.py": part, "ann/my_scalar.py": part})
    text = run("grade", path, "--out", "out").text
    assert "by hand: ann." in text and "--part forward" in text


def test_a_clearly_newer_file_beats_a_copy_number():
    path = folder({"ann/my_scalar.py": "new", "ann/my_scalar (1).py": "old"})
    os.utime(path / "ann/my_scalar (1).py", (1e9, 1e9))
    assert handed_in(path) == [("ann", None, "new")]


def test_a_bad_zip_costs_its_owner_alone():
    nested = zipped({"my_scalar.py": "deep"})
    for _ in range(3):
        nested = zipped({"in.zip": nested})
    path = download(
        {
            "a.zip": zipped({"../../my_scalar.py": "out"}),
            "b.zip": zipped({"my_scalar.py": "#" * 2_000_000}),
            "c.zip": nested,
            "d.zip": b"not a zip",
            "e.zip": zipped(dict.fromkeys(map(str, range(10_001)), "")),
            "ee.zip": zipped({"a/" * 2000 + "my_scalar.py": "deep"}),
            "f/my_scalar.py": "fine",
        }
    )
    *bad, good = find(path)[0]
    reasons = [
        "outside",
        "limit of 1,000,000",
        "nested",
        "damaged",
        "10,000 files",
        "folders deep",
    ]
    for student, reason in zip(bad, reasons, strict=True):
        assert not student.answers and reason in student.notes[-1]
    assert good.answers == {"scalar": "fine"} and os.listdir() == ["class.zip"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_link_to_other_work_is_not_followed():
    path = folder({"ann/my_scalar.py": "a", "bo/notes.txt": ""})
    (path / "bo/my_scalar.py").symlink_to("../ann/my_scalar.py")
    assert handed_in(path)[1] == ("bo", None, None)


def test_refusals(monkeypatch):
    Path("empty").mkdir()
    Path("cut.zip").write_bytes(zipped({"a": "a"})[:-9])
    monkeypatch.setattr(archive, "MAX_ENTRIES", 2)
    for path, words in [
        ("empty", "no submissions"),
        ("nowhere", "no such"),
        ("cut.zip", "whole zip"),
        (download(dict.fromkeys("abc", "")), "past the limit"),
    ]:
        with pytest.raises(InputError, match=words):
            find(Path(path))


def test_marks_do_not_depend_on_the_load(run):
    slow = "\ndef accuracy(p, y):\n    while True: pass\n"
    sources = [S, S + WRONG_SIGN, S + slow]
    path = folder({f"{i}/my_scalar.py": sources[i % 3] for i in range(12)})
    for jobs in 1, 12:
        run("grade", path, "--out", jobs, "--jobs", jobs)
    assert (
        Path("1/results.json").read_text()
        == Path("12/results.json").read_text()
    )


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_leaves_no_child_and_no_marks():
    path = folder(
        {f"{i}/my_scalar.py": "sum(range(10**14))" for i in range(30)}
    )
    process = psutil.Popen(
        [sys.executable, "-m", "forwardprop", "grade", path, "--out", "out"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.default_int_handler
        ),
    )
    while not (children := process.children()):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert (
        b"Traceback" not in process.communicate()[1]
        and process.returncode == 130
    )
    assert not any(child.is_running() for child in children)
    assert os.listdir() == ["class"]
