"""Mark one submission on Gradescope. It runs in the folder /autograder."""

import json
import sys
from pathlib import Path
from typing import Any

from ... import __version__, console, options
from ...messages import say
from .. import download, marking
from ..marks import Student
from ..platforms import Owner


def results_for(student: Student) -> dict[str, Any]:
    """Gradescope must have a score, so the student is told of any doubt."""
    warning = [say("feedback.too-low")] if student.review else []
    paragraphs, tests = warning + student.review + student.notes, []
    for name, result in student.exercises.items():
        passed = result["status"] == "passed"
        points = round(student.rubric.points[name], 6)
        paragraphs += result["notes"]
        test = {"name": name, "output": result["message"], "max_score": points}
        test["score"] = points if passed else 0
        tests.append(test | {"status": "passed" if passed else "failed"})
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
    rubric = marking.rubric_from(parser.parse_args(argv))
    student = Student(Owner(""), rubric, download.read(Path("submission")))
    marking.mark(student)
    results = json.dumps(results_for(student), indent=1)
    Path("results/results.json").write_text(results, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(console.run(lambda: main(sys.argv[1:])))
