"""Mark one submission on Gradescope. It runs in the folder /autograder."""

import json
import sys
from pathlib import Path
from typing import Any

from ... import __version__, console, options
from ...messages import say
from .. import download, settings
from ..marking import mark
from ..marks import Student
from ..platforms import Owner


def results_for(student: Student) -> dict[str, Any]:
    """Gradescope must have a score, so the student is told of any doubt."""
    paragraphs = (
        [say("feedback.too-low"), *student.review] if student.review else []
    )
    paragraphs += student.notes
    tests = []
    for name, result in student.exercises.items():
        passed = result["status"] == "passed"
        points = round(student.rubric.points[name], 6)
        paragraphs += result["notes"]
        tests.append(
            {
                "name": name,
                "score": points if passed else 0,
                "max_score": points,
                "status": "passed" if passed else "failed",
                "output": result["message"],
            }
        )
    return {
        "score": student.score,
        "output": "\n\n".join(map(console.wrap, dict.fromkeys(paragraphs))),
        "output_format": "text",
        "test_output_format": "text",
        "extra_data": {"version": __version__, "review": student.review},
        "tests": tests,
    }


def main(argv: list[str]) -> int:
    parser = options.command("gradescope", say("grade.gradescope"))
    options.add_rubric(parser)
    rubric = settings.rubric_from(parser.parse_args(argv))
    student = Student(Owner(""), rubric, download.read(Path("submission")))
    mark(student)
    results = json.dumps(results_for(student), indent=1)
    Path("results/results.json").write_text(results, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(console.run(lambda: main(sys.argv[1:])))
