"""Make a class's download, mark it, and read what was written."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

S, V = "my_scalar.py", "my_vectorized.py"
RIGHT = "import math\ndef sigmoid(z):\n    return 1 / (1 + math.exp(-z))\n"
WRONG = RIGHT.replace("-z", "z")
STUB = "def sigmoid(z):\n    raise NotImplementedError\n"
ACCURACY = """
def accuracy(p, y):
    return sum(p[i] == y[i] for i in range(len(y))) / len(y)
"""
ONE = 'title = "Lab 3"\n[points]\n"scalar.sigmoid" = 10\n'
TWO = 'title = "Lab 3"\n[points]\n"scalar.sigmoid" = 6\n"scalar.accuracy" = 4\n'
MOODLE = "{}_assignsubmission_file".format
ATTEMPT = "Lab_3_{}_attempt_2026-10-0{}-09-30-00".format


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in files.items():
            file.writestr(name, text)
    return content.getvalue()


def as_zip(files, name="class.zip"):
    return saved(name, zipped(files))


def as_folder(files, name="class"):
    for inside, text in files.items():
        saved(Path(name, inside), text)
    return Path(name)


def saved(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def notebook(*cells):
    """A cell that starts with TEXT is a text cell."""
    cells = [
        {"cell_type": "markdown" if "TEXT" in c else "code", "source": c}
        for c in cells
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


class Marks:
    """The folder that one run wrote."""

    def __init__(self, folder, text):
        self.folder, self.text = folder, text
        self.json = json.loads(self.read("results.json"))
        self.students = {s["name"]: s for s in self.json["students"]}

    def read(self, name):
        return (self.folder / name).read_bytes()

    def feedback(self, name):
        text = self.read(self.students[name]["feedback"]).decode()
        return " ".join(text.split())

    def names_in(self, name):
        return sorted(zipfile.ZipFile(self.folder / name).namelist())

    @property
    def rows(self):
        """name#id=score for each student, with ? for a score in review."""
        return " ".join(
            s["name"]
            + (f"#{s['id']}" if s["id"] else "")
            + ("?" if s["review"] else f"={s['score']}")
            for s in self.json["students"]
        )


@pytest.fixture
def grade(run):
    """Gives the Marks, or the message of a refusal."""

    def grade(*argv, rubric=ONE):
        out = Path(f"marks{len(list(Path().glob('marks*')))}")
        options = ["--rubric", saved("lab.toml", rubric)] if rubric else []
        result = run("grade", *argv, "--out", out, *options)
        if result.status == 0:
            return Marks(out, result.text)
        assert result.status == 2 and not out.exists()
        return result.text

    return grade
