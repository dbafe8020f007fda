"""Find the network in your own script, notebook or folder, and check it.

Your code runs in a guarded process, on numbers of our own.
"""

import json
from collections import Counter
from contextlib import closing
from dataclasses import astuple
from typing import Any

from .. import InputError, options
from ..console import printable, wrap
from ..messages import say
from ..running.parent import Child, Lost
from ..running.source import Place
from .project import Project, collect

WORKER = "forwardprop.diagnose.diagnosis:Diagnosis"
MODULES = "pandas", "sklearn"  # the child can find these, if they are installed
SECONDS = 8  # for one statement or function that does not look at the clock
MAX_RESTARTS = 5


def diagnose(project: Project) -> list[dict[str, Any]]:
    """Code that ends the child is left out of the next try."""
    sources = {
        name: astuple(source) for name, source in project.sources.items()
    }
    # Helper files import the least, so they are reported first.
    order = sorted(sources, key=lambda name: len(project.imports[name]))
    fatal: list[tuple[Place, str]] = []
    while True:
        args = [sources, project.imports, fatal]
        child = Child(WORKER, args, ["numpy"], SECONDS, modules=MODULES)
        with closing(child):
            try:
                entries = []
                for file in order:
                    entries += child.ask("diagnose", file)
                return entries
            except Lost as lost:
                if not lost.place or len(fatal) == MAX_RESTARTS:
                    raise InputError(say("diagnose.lost")) from None
                fatal.append((lost.place, lost.reason))


def print_report(entries: list[dict[str, Any]], notes: list[str]) -> None:
    messages = "\n".join(entry["message"] for entry in entries)
    print(printable(messages.rstrip()))
    print()
    for note in notes:
        print(wrap(note))
    count = Counter(entry["verdict"] for entry in entries)
    right, wrong, not_run = count["right"], count["wrong"], count["not-run"]
    print(say("diagnose.total", right=right, wrong=wrong, not_run=not_run))


def main(argv: list[str]) -> int:
    parser = options.command("diagnose", __doc__)
    parser.add_argument(
        "path",
        type=options.path,
        metavar="PATH",
        help="a .py file, a notebook or a folder",
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print one JSON object in place of the text",
    )
    args = parser.parse_args(argv)
    project = collect(args.path)
    entries = diagnose(project)
    if args.json:
        report = {"functions": entries, "notes": project.unread}
        print(json.dumps(report, indent=1))
    elif entries:
        print_report(entries, project.unread)
    else:
        nothing = say("diagnose.nothing", path=args.path)
        raise InputError(wrap(" ".join([nothing, *project.unread])))
    return 1 if any(entry["verdict"] == "wrong" for entry in entries) else 0
