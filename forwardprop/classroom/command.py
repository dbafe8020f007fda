"""`forwardprop grade`: check every input first, then mark, then write."""

import os
from argparse import Namespace
from pathlib import Path

from .. import InputError, console, options, saving
from ..messages import say
from . import by_hand, earlier, exports, imports, settings
from .gradebook import Gradebook
from .marking import mark_all
from .marks import Register
from .students import Finder


def parse(argv: list[str]) -> Namespace:
    parser = options.command("grade", say("grade.about"))
    add, path = parser.add_argument, options.path
    add("paths", type=path, nargs="*", metavar="PATH", help=say("grade.paths"))
    add("--out", type=path, required=True, metavar="DIR", help=say("grade.out"))
    options.add_rubric(parser)
    for name, kind, metavar in (
        ("gradebook", path, "FILE"),
        ("column", str, "NAME"),
        ("assignment", str, "NAME"),
        ("deadline", str, "TIME"),
        ("earlier", path, "DIR"),
        ("by-hand", path, "FILE"),
        ("jobs", options.number(int, 1, 64), "N"),
    ):
        add(f"--{name}", type=kind, metavar=metavar, help=say(f"grade.{name}"))
    # Or argparse cuts off seven letters for "usage: ", whatever the language.
    usage = parser.format_usage()
    parser.usage = usage[usage.index(parser.prog) :]
    args = parser.parse_intermixed_args(argv)
    if args.column and not args.gradebook:
        parser.error(say("grade.column-alone"))
    if not (args.paths or args.earlier):
        parser.error(say("grade.no-path"))
    return args


def check_free(folder: Path, earlier: Path | None) -> None:
    out = folder.resolve()
    in_use = out.exists() and (out.is_file() or any(out.iterdir()))
    in_earlier = earlier and earlier.resolve() in out.parents
    if in_use or in_earlier or out == Path.cwd():
        raise InputError(say("grade.out-in-use", folder=folder))
    above = next(parent for parent in out.parents if parent.exists())
    if not (above.is_dir() and os.access(above, os.W_OK)):
        raise InputError(say("grade.out-impossible", folder=folder))


def save(files: dict[str, bytes], out: Path) -> None:
    """Nothing is on disk until now, so a stopped run leaves nothing behind."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with saving.draft_of(out) as draft:
        (draft / "feedback").mkdir(parents=True)
        for name, content in files.items():
            # The name is UTF-8 on disk, even if the system's locale is not.
            (draft / os.fsdecode(name.encode())).write_bytes(content)
        if out.exists():
            out.rmdir()


def main(argv: list[str]) -> int:
    args = parse(argv)
    check_free(args.out, args.earlier)
    rubric = settings.rubric_from(args)
    title = args.assignment or rubric.title
    book = args.gradebook and Gradebook(args.gradebook, args.column, title)
    register = Register(rubric, book)
    if args.earlier:
        earlier.read(args.earlier, register)

    new = Finder(register).students_in(args.paths)
    if book and not book.fits([s.owner for s in register.students + new]):
        values = {"path": args.gradebook, "platform": book.platform}
        raise InputError(say("grade.other-class", **values))
    deadline = earlier.deadline_for(args.deadline, register, new)
    replaced = earlier.join(register, new, deadline)
    imports.prepare(register, title)
    if args.by_hand:
        by_hand.apply(args.by_hand, register)

    mark_all(list(replaced), args.jobs or min(os.cpu_count() or 1, 8))
    earlier.compare(register, replaced)
    files = exports.files_for(register, title)
    save(files, args.out.resolve())
    print(files["summary.txt"].decode())
    print(console.printable(say("grade.done", folder=args.out)))
    return 0
