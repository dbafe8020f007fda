"""`forwardprop lesson`: write the lesson, or a user's network, as one page."""

import subprocess
import sys
from pathlib import Path

from .. import options, saving
from ..console import printable, wrap
from ..files import from_options
from ..messages import say
from . import images, render


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return render.SIGNATURE.encode() in file.read(500)


def open_in_browser(address: str) -> None:
    """Use another process, because a text-mode browser waits for typing."""
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", address],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def main(argv: list[str]) -> int:
    parser = options.command("lesson", say("help.lesson.about"))
    options.add_out(parser, "lesson.html")
    options.add_files(parser)
    parser.add_argument("--images", choices=images.ORDERS)
    parser.add_argument("--open", action="store_true")
    args = parser.parse_args(argv)
    saving.check_free(args, is_ours(args.out))
    problem = from_options(args)
    if any([args.data, args.labels, args.weights, args.zero]):
        html = render.own_page(problem, args.images)
        notes = [say("lesson.own"), *images.question(problem, args.images)]
    else:
        html, notes = render.lesson_page(problem), []
    with saving.draft_of(args.out) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")
    address = args.out.resolve().as_uri()
    wrote = printable(say("lesson.wrote", file=args.out, address=address))
    print(wrote, *map(wrap, notes), sep="\n")
    if args.open:
        open_in_browser(address)
    return 0
