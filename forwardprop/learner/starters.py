"""Put together the stubs that a learner starts from, as .py or as a notebook.

Their code and equations are in starter/, and their sentences in the catalogue.
"""

import json
import tomllib
from functools import cache
from itertools import groupby
from pathlib import Path
from textwrap import indent

from ..grading.rubric import Rubric
from ..messages import language, say, sentences
from .progress import goals, part_of

STARTER = Path(__file__).parent / "starter"
IMPORTS = {"scalar": "import math", "vectorized": "import numpy as np"}
TAB = "    "


@cache
def fixed_parts(engine: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((STARTER / f"{engine}.toml").read_text("utf-8"))


def hints(exercise: str) -> list[str]:
    """The idea, a plan, and code with gaps."""
    engine, function = exercise.split(".")
    return [
        say(f"exercise.idea.{function}"),
        say(f"exercise.plan.{exercise}"),
        indent(fixed_parts(engine)[function]["gaps"], TAB),
    ]


class Stub:
    def __init__(self, exercise: str, rubric: Rubric) -> None:
        engine, function = exercise.split(".")
        fixed = fixed_parts(engine)[function]
        self.exercise, self.part = exercise, part_of(exercise)
        self.optional = exercise not in rubric.points  # a step without points
        worded, lines = sentences("equations", language()), fixed["equations"]
        self.equations = [worded.get(line, line) for line in lines.splitlines()]
        text = ["\n".join(self.equations), say(f"exercise.about.{exercise}")]
        if self.optional:
            goal = goals(exercise, rubric)[0].split(".")[1]
            text.append(say("starter.optional", goal=goal))
        self.call = f"{function}({fixed['parameters']})"
        self.docstring = "\n\n".join([*text, fixed["example"]])
        body = f'"""{self.docstring}\n"""\nraise NotImplementedError'
        self.code = f"def {self.call}:\n{indent(body, TAB)}"


def stubs(rubric: Rubric, engine: str = "") -> list[Stub]:
    """What this rubric sets, with the small steps, in the order to do them."""
    return [Stub(e, rubric) for e in rubric.offered if e.startswith(engine)]


def introduction(engine: str) -> str:
    return say("starter.introduction", engine=say(f"starter.{engine}"))


def supplied(engine: str, rubric: Rubric) -> list[str]:
    """A comment on each function that comes earlier, but is not set."""
    comments, earlier = list[str](), list[str]()
    for stub in stubs(Rubric.of_part("all"), engine):
        if stub.exercise in rubric.points:
            comments = earlier.copy()
        elif not stub.optional:
            title = say("starter.supplied", call=stub.call)
            text = f"{title}\n{indent(stub.docstring, TAB)}"
            earlier.append(indent(text, "# ", lambda line: True))
    return comments


def script(engine: str, rubric: Rubric) -> str:
    """The text of a .py file."""
    top = f'"""{introduction(engine)}\n\n{say("starter.how-to-grade")}\n"""'
    blocks = []
    for part, group in groupby(stubs(rubric, engine), lambda stub: stub.part):
        blocks += ["# " + say(f"starter.{part}"), *(s.code for s in group)]
    functions = "\n\n\n".join(blocks) + "\n"
    comments = supplied(engine, rubric)
    return "\n\n".join([top, IMPORTS[engine], *comments, functions])


def notebook(engine: str, rubric: Rubric) -> str:
    """The text of an .ipynb file."""
    how = say("starter.notebook.how")
    cells = [
        ("markdown", f"# my_{engine}\n\n{introduction(engine)}\n\n{how}"),
        ("code", f"{IMPORTS[engine]}\n\n{setup(rubric)}"),
        *(("code", comment) for comment in supplied(engine, rubric)),
    ]
    for part, group in groupby(stubs(rubric, engine), lambda stub: stub.part):
        cells.append(("markdown", "## " + say(f"starter.{part}")))
        for stub in group:
            cells.append(("code", stub.code))
            cells.append(("code", f'check("{stub.exercise}")'))
    cells.append(("markdown", say("starter.notebook.hand-in", engine=engine)))
    return ipynb([*cells, ("code", f'check("{engine}")')])


def setup(rubric: Rubric) -> str:
    """A notebook may travel alone, so it says for itself what is set."""
    settings: dict[str, object] = {}
    if not rubric.percent:
        settings = {"points": rubric.points, "allow": rubric.allow}
    elif rubric != Rubric.of_part("all"):
        settings["part"] = "forward"
    if language() != "en":
        settings["lang"] = language()
    imports = "from forwardprop.notebook import check, hint"
    if not settings:
        return imports
    arguments = "".join(
        indent(f"{name}={json.dumps(value, indent=4)},\n", TAB)
        for name, value in settings.items()
    )
    comment = say("starter.notebook.set-work")
    return f"{imports}, set_work\n\n# {comment}\nset_work(\n{arguments})"


def ipynb(cells: list[tuple[str, str]]) -> str:
    """A notebook's JSON, from each cell's type and source."""
    not_run: dict[str, object] = {"execution_count": None, "outputs": []}
    entries = [
        {"cell_type": kind, "metadata": {}, "source": source.splitlines(True)}
        | (not_run if kind == "code" else {})
        for kind, source in cells
    ]
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    content = {"nbformat": 4, "nbformat_minor": 4, "cells": entries}
    content["metadata"] = {"kernelspec": kernel}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"
