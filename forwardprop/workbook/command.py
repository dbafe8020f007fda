"""Write the exercises as one HTML page that works from disk."""

import gzip
import pickle
import sys
from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, PackageLoader

from .. import ENGINES, ROOT, messages, options, saving
from ..console import wrap
from ..files import load
from ..grading.rubric import Rubric
from ..learner import starters
from ..messages import say
from .parts import files_of


def kit_files(rubric: Rubric) -> dict[str, bytes]:
    """The kit, and every fifth digit: in a browser, the loops are slow."""
    folders = [ROOT / name for name in [*ENGINES, "forwardprop"]]
    paths = [p for f in folders for p in [*f.rglob("*.py"), *f.rglob("*.toml")]]
    kit = {p.relative_to(ROOT).as_posix(): p.read_bytes() for p in paths}
    digits = load().take(slice(0, None, 5))
    work = rubric, digits.thetas, digits.X.round(3), digits.y
    return kit | {"work.pickle": pickle.dumps(work)}


def page(rubric: Rubric, name: str) -> str:
    """Its `name` helps to keep its saved work apart from another page's."""
    identity = name, rubric.title, list(rubric.points), messages.language()
    pages = Environment(loader=PackageLoader(__name__, "page"), autoescape=True)
    return pages.get_template("workbook.html").render(
        id=sha256(ascii(identity).encode()).hexdigest()[:16],
        python=files_of("pyodide") | files_of("numpy") | kit_files(rubric),
        editor=files_of("editor"),
        packed=lambda data: b64encode(gzip.compress(b"".join(data), 6)),
        rubric=rubric,
        starters=starters,
        messages=messages,
        digits_licence=(ROOT / "data/digits/LICENSE.txt").read_text("utf-8"),
    )


def main(argv: list[str]) -> int:
    parser = options.command("workbook", say("help.workbook.about"))
    options.add_out(parser, "workbook.html")
    options.add_rubric(parser)
    args = parser.parse_args(argv)
    rubric = Rubric.chosen(args.rubric, args.part)
    saving.check_free(args)
    with saving.draft_of(args.out) as draft:
        draft.write_text(page(rubric, args.out.name), encoding="utf-8")
    print(wrap(say("workbook.wrote", file=args.out)))
    for module in rubric.allow:
        if module.split(".")[0] not in {"numpy", *sys.stdlib_module_names}:
            print(wrap(say("workbook.absent-module", module=module)))
    return 0
