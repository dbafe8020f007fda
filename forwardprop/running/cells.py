"""Turn a notebook's cell into plain Python that does what IPython would do.

Each line keeps its number. A magic that runs Python code is replaced by that
code. Any other becomes a call of get_ipython(), which does nothing here.
"""

import ast
import re
import warnings
from pathlib import PurePath

RUNS_CODE = "time", "prun", "capture"
MAX_LENGTH = 30_000  # IPython reads the whole cell again for each magic
MAGIC = re.compile(r"get_ipython\(\)\.run_(?:line|cell)_magic(\('.*['\"]\))$")


def as_python(cell: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell)
        return cell
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if len(cell) > MAX_LENGTH:
            return cell
    # IPython takes as long to load as numpy does, and few cells need it.
    from IPython.core.inputtransformer2 import TransformerManager

    code = re.sub(r"\A\s*\n", "", cell)  # IPython drops these empty lines
    try:
        python = TransformerManager().transform_cell(code)  # type: ignore[no-untyped-call]
        lines = [MAGIC.sub(code_of, line) for line in python.split("\n")]
    except (SyntaxError, ValueError, RuntimeError):
        return cell
    return "\n" * (cell.count("\n") - code.count("\n")) + "\n".join(lines)


def code_of(magic: re.Match[str]) -> str:
    name, line, *body = ast.literal_eval(magic[1])
    if name in RUNS_CODE:
        return "\n" + as_python(body[0]) if body else line.strip() or "None"
    if name == "pylab":
        return "from pylab import *"
    if name == "run" and (module := module_in(line)):
        return f"from {module} import *"
    return "get_ipython()"


def module_in(line: str) -> str:
    """The name under which the .py file on a magic's line is imported."""
    file = re.search(r"[^\s'\"]+(?=\.py\b)", line)
    name = PurePath(file[0]).name if file else ""
    return name if name.isidentifier() else ""


def module_written(cell: str) -> tuple[str, str]:
    """The module that a %%writefile cell makes, if any, and its code."""
    first = re.match(r"\s*%%(?:writefile|file) .*", cell)
    if not first:
        return "", ""
    return module_in(first[0]), cell.replace(first[0].lstrip(), "", 1)
