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
# In a cell of one line, IPython lets a magic go without its %.
BARE_MAGIC = re.compile(
    r"\s*(pip|conda|cd|ls|cat|mkdir|matplotlib) [^=\n].*\s*"
)
MAGIC = re.compile(r"get_ipython\(\)\.run_(?:line|cell)_magic(\('.*['\"]\))$")


def as_python(cell: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell)
        return cell
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if len(cell) > MAX_LENGTH:
            return cell
    if BARE_MAGIC.fullmatch(cell):
        return "\n" * cell.count("\n")
    # IPython takes as long to load as numpy does, and few cells need it.
    from IPython.core.inputtransformer2 import TransformerManager

    code = re.sub(r"\A\s*\n", "", cell)  # IPython drops these empty lines
    # Until version 9, it took the first line's indent off every line with it.
    indent = code[: len(code) - len(code.lstrip(" \t"))]
    code = re.sub(f"(?m)^{indent}", "", code)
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
    """The module that a magic's line names: lib.h for lib/h.py or lib/h."""
    words = (word.strip("'\"").removeprefix("./") for word in line.split())
    names = (word.removesuffix(".py") for word in words)
    found = (name for name in names if name.replace("/", "").isidentifier())
    return next(found, "").replace("/", ".")


def modules_written(cells: list[str]) -> dict[str, str]:
    """The code of each module that a %%writefile cell makes, or adds to."""
    found: dict[str, str] = {}
    for cell in cells:
        if first := re.match(r"\s*%%(?:writefile|file) (.*\.py\b.*)", cell):
            name = module_in(first[1]) or PurePath(first[1].strip()).stem
            adds = {"-a", "--append"}.intersection(first[1].split())
            before = found.get(name, "") if adds else ""
            found[name] = before + cell.replace(first[0].lstrip(), "", 1)
    return found
