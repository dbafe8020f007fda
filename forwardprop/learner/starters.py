"""Put together the stubs that a learner starts from, as .py or as a notebook.

Their code and equations are in starter/, and their sentences in the catalogue.
"""

import json
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from ..grading.exercises import exercises
from ..grading.rubric import Rubric
from ..messages import language, say
from .progress import goals, part_of

STARTER = Path(__file__).parent / "starter"
IMPORTS = {"scalar": "import math", "vectorized": "import numpy as np"}
TAB = "    "


class Stub(NamedTuple):
    exercise: str  # such as scalar.sigmoid
    part: str
    optional: bool  # a small step that has no points
    code: str
    equations: list[str]
    hints: list[str]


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


def stubs(rubric: Rubric) -> Iterator[Stub]:
    """What this rubric sets, with the small steps, in the order to do them."""
    for exercise in rubric.offered:
        engine, function = exercise.split(".")
        fixed = fixed_parts(engine)[function]
        optional = exercise not in rubric.points
        text = [fixed["equations"], say(f"exercise.about.{exercise}")]
        if optional:
            goal = goals(exercise, rubric)[0].split(".")[1]
            text.append(say("starter.optional", goal=goal))
        docstring = "\n\n".join([*text, fixed["example"]])
        body = indent(f'"""{docstring}\n"""\nraise NotImplementedError', TAB)
        code = f"def {function}({fixed['parameters']}):\n{body}"
        equations = fixed["equations"].splitlines()
        part = part_of(exercise)
        yield Stub(exercise, part, optional, code, equations, hints(exercise))


def introduction(engine: str) -> str:
    return say("starter.introduction", engine=say(f"starter.{engine}"))


def parts(engine: str, rubric: Rubric) -> dict[str, list[Stub]]:
    """One engine's stubs, under each part's heading."""
    own = (stub for stub in stubs(rubric) if stub.exercise.startswith(engine))
    return {
        say(f"starter.{part}"): list(group)
        for part, group in groupby(own, lambda stub: stub.part)
    }


def supplied(engine: str, rubric: Rubric) -> list[str]:
    """A comment on each function that comes earlier, but is not set."""
    own = [name for name in exercises(steps=True) if name.startswith(engine)]
    last = max(own.index(name) for name in own if name in rubric.points)
    comments = []
    for exercise in own[:last]:
        function = exercise.split(".")[1]
        if exercise not in rubric.points and exercise in exercises():
            fixed = fixed_parts(engine)[function]
            call = f"{function}({fixed['parameters']})"
            about = f"{fixed['equations']}\n{say(f'exercise.about.{exercise}')}"
            text = f"{say('starter.supplied', call=call)}\n{indent(about, TAB)}"
            comments.append(indent(text, "# "))
    return comments


def script(engine: str, rubric: Rubric) -> str:
    """The text of a .py file."""
    top = f'"""{introduction(engine)}\n\n{say("starter.how-to-grade")}\n"""'
    blocks = []
    for heading, group in parts(engine, rubric).items():
        blocks += [f"# {heading}", *(stub.code for stub in group)]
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
    for heading, group in parts(engine, rubric).items():
        cells.append(("markdown", f"## {heading}"))
        for stub in group:
            cells.append(("code", stub.code))
            cells.append(("code", f'check("{stub.exercise}")'))
    cells.append(("markdown", say("starter.notebook.hand-in", engine=engine)))
    cells.append(("code", f'check("{engine}")'))
    return ipynb(cells)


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
    kernel = {"name": "python3", "display_name": "Python 3"}
    content = {
        "cells": [
            {
                "cell_type": kind,
                "id": f"cell-{number}",
                "metadata": {},
                "source": source.splitlines(keepends=True),
                **(not_run if kind == "code" else {}),
            }
            for number, (kind, source) in enumerate(cells, start=1)
        ],
        "metadata": {
            "kernelspec": kernel | {"language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"
