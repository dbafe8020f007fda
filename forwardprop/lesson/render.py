"""Fill the templates in page/ with a network's figures."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from compare import experiment

from ..comparison import report, timing
from ..files import Problem
from ..files.problem import KIT
from ..messages import language, say, sentences
from . import figures, images, stepper, text

SIGNATURE = '<meta name="generator" content="forwardprop lesson">'
TEMPLATES = Path(__file__).parent / "page"


def say_html(key: str, /, **values: object) -> Markup:
    """A sentence of the page may hold tags, but the text put into it cannot."""
    texts = {k: escape(v) for k, v in values.items() if isinstance(v, str)}
    return Markup(say(key, **values | texts))


def templates_for(problem: Problem, order: str | None) -> Environment:
    p, pictures = problem.predictions(), images.of(problem, order)
    sample = problem.spread(min(1000, figures.WORK // problem.weights))
    agreement = experiment(sample, lam=0, gradients=False)
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        say=say_html,
        script_sentences=sentences("page-scripts", language()),
        signature=Markup(SIGNATURE),
        source=lambda name: Markup((TEMPLATES / name).read_text("utf-8")),
        problem=problem,
        KIT=KIT,
        notes=report.notes(problem, agreement),
        accuracy=None if problem.y is None else (p == problem.y).mean(),
        shown=figures.shown_units(problem),
        examples=figures.examples(problem, p),
        picture_of=pictures and (lambda x: figures.png(pictures.shades(x))),
        weights=figures.weight_pictures(problem, pictures) if pictures else {},
        pad_data=figures.pad_data(problem),
        confusion=figures.confusion(problem, p),
        small=stepper.named_numbers(),
        agreement=agreement,
        ladder=timing.Ladder(sample),
        report=report,
        LogAxis=figures.LogAxis,
    )
    return templates


def lesson_page(digits: Problem) -> str:
    """The lesson, whose text is about the kit's own digits and weights."""
    get = templates_for(digits, None).get_template
    body, headings = text.as_html(lambda n: get(f"figures/{n}.html").render())
    return get("lesson.html").render(body=Markup(body), headings=headings)


def own_page(problem: Problem, order: str | None = None) -> str:
    """Only figures and their captions, which are true of any network."""
    # The page may be shared, so it names files but not where they are.
    files = [[Path(f).name for f in s.split(", ")] for s in problem.sources]
    page = templates_for(problem, order).get_template("own.html")
    return page.render(files=files, questions=images.question(problem, order))
