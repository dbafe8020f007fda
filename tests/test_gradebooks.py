"""Marks and feedback on their way back. The results here are made up."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from downloads import as_zip, csv_rows, submissions

from forwardprop import InputError
from forwardprop.classroom import outputs
from forwardprop.classroom.gradebook import Gradebook
from forwardprop.classroom.marks import Marked
from forwardprop.faults.findings import Result
from forwardprop.grading.rubric import Rubric

RUBRIC = Rubric("Lab 3", (), {"scalar.sigmoid": 1, "scalar.cost": 3})


def written(files, export=None, column=None):
    """The output, when each answer's text names what it passes."""
    marks = []
    for row in submissions(as_zip(files), engines=["scalar"]):
        text = row.answers["scalar"].text if row.answers else ""
        results = {
            name: Result(name, "passed" if name[7:] in text else "not-started")
            for name in RUBRIC.points
        }
        marks.append(Marked(row, RUBRIC, results, list(row.review), row.unread))
    gradebook = None
    if export is not None:
        Path("export.csv").write_bytes(export)
        gradebook = Gradebook(Path("export.csv"), column, RUBRIC.title)
        gradebook.check([marked.submission.owner for marked in marks])
    return outputs.files_for(marks, [], "Lab 3", gradebook)


def summary(files):
    return " ".join(files["summary.txt"].decode().split())


def names_in(content):
    return sorted(zipfile.ZipFile(io.BytesIO(content)).namelist())


def before_and_after(template):
    """<old>new> marks a cell that must change."""
    return (re.sub(r"<(.*?)>(.*?)>", side, template) for side in (r"\1", r"\2"))


CANVAS_FILES = {
    "leeann_11_900_my_scalar.py": "sigmoid cost",
    "team_1_4711_9100_my_scalar.py": "cost",
    "wu_13_902_work.rar": "",
    "ex_15_903_my_scalar.py": "cost",
    "gone_99_904_my_scalar.py": "cost",
}
CANVAS = '''\
Student,ID,SIS Login ID,Section,Lab 2 (7),Lab 3 (812),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,10.00,(read only)
"Lee, Zoë",11,alee,"A ""x""",=1+1,<>10>,007

"Ng, Bo",4711,bng,A,4.00,<2.00>7.5>,80
"Wu, Cy",13,cwu,A,,,
"Li, Di",14,dli,A,,3.00,
"Ex, Ed",15,eex,A,,EX,'''


@pytest.mark.parametrize(
    "encoding, ending",
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")],
    ids=["as exported", "with a BOM", "saved by Excel"],
)
def test_canvas_gets_its_own_file_back(encoding, ending):
    before, after = before_and_after(CANVAS.replace("\n", ending))
    files = written(CANVAS_FILES, before.encode(encoding))
    assert files["gradebook.csv"] == after.encode(encoding)
    missing = json.loads(files["results.json"])["missing"]
    assert missing == [{"name": "Li, Di", "id": "14"}]
    for words in (
        "Handed nothing in: Li, Di (14)",
        "by hand: gone (99)",
        "Ng, Bo (2.00 to 7.5)",
        "scaled from 4 to its 10 points",
    ):
        assert words in summary(files)
    assert summary(files).startswith("Needs review")


@pytest.mark.parametrize(
    "export",
    [
        "Student;ID;Section;A (1)\nPoints Possible;;;10,00\nBo;4711;;<>7,5>\n",
        "Student,ID,Section,A (1)\nBo,4711,,<>75%>\n",
        "Term 1\nLastName,FirstName,ID,Section,A (1)\nNg,Bo,4711,,<>75%>\n",
        "Student,ID,Section,A (1)\nBo,4711,,<3>75%>\nWu,13,,4\n",
    ],
    ids=["decimal commas", "no points", "a title", "review keeps an old mark"],
)
def test_other_canvas_exports(export):
    before, after = before_and_after(export)
    files = written(CANVAS_FILES, before.encode())
    assert files["gradebook.csv"].decode() == after


def test_canvas_without_a_gradebook():
    files = written(CANVAS_FILES | {"anon_3xYz9_905_my_scalar.py": "cost"})
    marks = {row["ID"]: row["Lab 3"] for row in csv_rows(files["canvas.csv"])}
    assert marks == {
        "11": "100%",
        "4711": "75%",
        "13": "",
        "15": "75%",
        "99": "75%",
    }
    scores = [row["score"] for row in csv_rows(files["grades.csv"])]
    assert scores == ["3", "3", "3", "4", "3", ""]
    # Canvas reads the first two fields that are numbers.
    ids = [
        "_".join([field for field in name.split("_") if field.isdigit()][:2])
        for name in names_in(files["canvas-feedback.zip"])
    ]
    assert ids == ["15_903", "99_904", "11_900", "4711_9100", "13_902"]


def test_two_submissions_for_one_cell_go_to_review():
    files = {f"{n}_11_90_my_scalar.py": "cost" for n in ("old", "new")}
    [row] = csv_rows(written(files)["canvas.csv"])
    assert row["Lab 3"] == ""


def test_two_folders_whose_files_look_like_one_upload_go_to_review():
    files = {f"{n}/lab_3_1_my_scalar.py": "cost" for n in ("cy", "di")}
    rows = csv_rows(written(files)["grades.csv"])
    assert [row["score"] for row in rows] == ["", ""]
    assert "cy/" in rows[0]["review"] and "di/" in rows[1]["review"]


def test_a_name_matches_however_its_accents_are_stored():
    header = "Identifier,Full name,Status,Grade,Maximum Grade,Feedback\n"
    export = f"{header}Participant 7,Jose\u0301,Submitted,,4.00,\n"
    work = {"José_7_assignsubmission_file/my_scalar.py": "cost"}
    [row] = csv_rows(written(work, export.encode())["gradebook.csv"])
    assert row["Grade"] == "3"


MOODLE_FILES = {
    "Ann ONeil_700_assignsubmission_file/my_scalar.py": "cost",
    "Team A_701_assignsubmission_file/my_scalar.py": "sigmoid",
    "Default group_assignsubmission_file/my_scalar.py": "sigmoid cost",
}
MOODLE = {
    "groups": """\
Identifier,"Full name",Status,Group,Grade,"Maximum Grade","Last modified"
"Participant 700","Ann O'Neil",Submitted,,<>15>,20.00,-
"Participant 701","Bo Ng","No submission","Team B",,20.00,-
"Participant 702","Cy Wu",Submitted,"Team A",<>5>,20.00,-
"Participant 703","Di Li",Submitted,"Team A",<>5>,20.00,-
"Participant 704","Ed Fox",Submitted,"Default group",<>20>,20.00,-
""",
    "German": """\
ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Zuletzt geändert"
Teilnehmer/in700,"Ann O'Neil",Abgegeben,<>"1,5">,"2,00",-
Teilnehmer/in701,"Bo Ng",Abgegeben,,"2,00",-
""",
}


@pytest.mark.parametrize("kind", MOODLE)
def test_moodle_gets_its_worksheet_back(kind):
    before, after = before_and_after(MOODLE[kind])
    files = written(MOODLE_FILES, before.encode("utf-8-sig"))
    assert files["gradebook.csv"] == after.encode("utf-8-sig")
    assert names_in(files["moodle-feedback.zip"]) == [
        "Ann ONeil_700_assignsubmission_file/feedback.txt",
        "Team A_701_assignsubmission_file/feedback.txt",
    ]
    assert "feedback/ by hand: Default group" in summary(files)


ATTEMPT = "Lab_3_{}_attempt_2026-10-01-09-30-00_my_scalar.py".format
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 8 Score] |1"\t\
"Quiz [Total Pts: 8 Score] |812"\r
"李"\t"Ann"\t"a_lee"\t""\t<"Needs Grading">"6">\r
"Lee"\t"Bo"\t"lee"\t""\t""\r
"Wu"\t"Cy"\t"cy"\t""\t<"">"2">\r
"""


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_blackboard_gets_its_own_file_back(encoding):
    before, after = before_and_after("\ufeff" + BLACKBOARD)
    handed_in = {ATTEMPT("a_lee"): "cost", "CY/my_scalar.py": "sigmoid"}
    files = written(handed_in, before.encode(encoding))
    assert files["gradebook.csv"] == after.encode(encoding)


def test_blackboard_feedback_is_text_and_keeps_a_persons_comment():
    export = b"Username,A [Total Pts: 4] |1,Feedback to Learner\nbo,,Good!\n"
    handed_in = {ATTEMPT("bo"): "cost", ATTEMPT("bo") + "<b>.pdf": ""}
    once = written(handed_in, export)["gradebook.csv"]
    comment = csv_rows(once)[0]["Feedback to Learner"]
    assert comment.startswith("Good!") and "Score: 3/4" in comment
    assert "&lt;b&gt;" in comment and once.count(b"\n") == 2
    assert written(handed_in, once)["gradebook.csv"] == once


@pytest.mark.parametrize("column", ["lab 2", "Lab 2 (7)"])
def test_a_column_is_chosen_by_name(column):
    before, _ = before_and_after(CANVAS)
    files = written(CANVAS_FILES, before.encode(), column)
    assert b"bng,A,3.75,2.00" in files["gradebook.csv"]


REFUSED = {
    '--column "B \\(2\\)"': "Student,ID,Section,A (1),B (2)\nAnn,11,,,",
    "no column for an assignment": "Student,ID,Section\nAnn,11,",
    "No submission belongs": "Student,ID,Section,A (1)\nAnn,12,,",
    "grade type to Point": "Identifier,Name,Status,Grade,Scale,X\nP 7,A,,,a b,",
    "display to Score": "Username,A [Total Pts: 4 Letter] |1\nbo,",
    "not an Excel workbook": "PK\3\4",
    "not a gradebook": "",
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_gradebook_that_cannot_be_filled_is_refused(words):
    with pytest.raises(InputError, match=words):
        written(CANVAS_FILES, REFUSED[words].encode())
