"""Fill the templates in page/ with a network's figures."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

import vectorized

from ..advice import advice
from ..comparison import report
from ..files import Problem
from ..files.problem import KIT
from . import charts, figures, stepper, text

SIGNATURE = '<meta name="generator" content="forwardprop lesson">'
TEMPLATES = Path(__file__).parent / "page"


def templates_for(problem: Problem) -> Environment:
    p, y = problem.predictions(), problem.y
    agreement, ladder = charts.measurements(problem)
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        signature=Markup(SIGNATURE),
        source=lambda name: Markup((TEMPLATES / name).read_text("utf-8")),
        problem=problem,
        has_kit_digits=problem.sources[0] == KIT,
        notes=report.notes(problem) + advice(problem, p),
        accuracy=None if y is None else vectorized.accuracy(p, y),
        shown=figures.shown_units(problem),
        examples=figures.examples(problem, p),
        pictures=figures.weight_pictures(problem),
        pad_data=figures.pad_data(problem),
        confused=figures.confusion(problem, p),
        small=stepper.starting_numbers(),
        agreement=agreement,
        gaps=charts.layer_gaps(agreement),
        ladder=ladder,
        report=report,
        LogAxis=charts.LogAxis,
    )
    return templates


def lesson_page(digits: Problem) -> str:
    """The lesson, whose text is about the kit's own digits and weights."""
    templates = templates_for(digits)

    def figure(name: str) -> str:
        return templates.get_template(f"figures/{name}.html").render()

    body, contents = text.as_html(figure)
    title, body = body.removeprefix("<h1>").split("</h1>", 1)
    return templates.get_template("lesson.html").render(
        title=title, body=Markup(body), contents=contents
    )


def without_folders(source: str) -> str:
    """The page may be shared, so it names files but not where they are."""
    return ", ".join(Path(file).name for file in source.split(", "))


def own_page(problem: Problem) -> str:
    """Only figures and their captions, which are true of any network."""
    page = templates_for(problem).get_template("own.html")
    return page.render(
        title=f"Your {'-'.join(map(str, problem.layers))} network",
        sources=[without_folders(source) for source in problem.sources],
    )
