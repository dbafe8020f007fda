"""Find the lines where one name may have been typed in place of another.

The values do not lead back to such a line, so its text has to show it.
"""

import ast
import re
from collections import Counter
from difflib import get_close_matches

from ..faults.findings import Finding
from ..running.failures import nodes_at
from ..running.source import Place, Source
from ..running.statements import in_scope, split

MISSING = re.compile(r"(?:^name|local variable) '(\w+)'")


def mistyped(finding: Finding, source: Source) -> list[Place]:
    """More suspects for a fault that is already proved."""
    file = ast.Module([statement.tree for statement in split(source)], [])
    numbers = listing_twice(file)
    if finding.crash and (missing := MISSING.search(finding.crash.text)):
        places = [source.place(n + 1) for n in range(len(source.lines))]
        line = places.index(finding.crash.frames[-1].place) + 1
        numbers += setting_others(missing[1], line, file)
    return [source.place(number) for number in numbers]


def listing_twice(file: ast.Module) -> list[int]:
    """As in `return w1, w2, b1, b1`. Two of a kind may be a square's shape."""
    found = []
    for node in ast.walk(file):
        if isinstance(node, ast.Tuple | ast.Call):
            parts = node.elts if isinstance(node, ast.Tuple) else node.args
            names = [p.id for p in parts if isinstance(p, ast.Name)]
            if 1 < len(set(names) - {"_"}) < len(names) - names.count("_"):
                found.append(node.lineno)
    return found


def setting_others(missing: str, line: int, file: ast.Module) -> list[int]:
    """The lines that set a similar name, which is set twice or never read."""
    around = [n for n in nodes_at(line, file) if isinstance(n, ast.FunctionDef)]
    body = (around[-1] if around else file).body
    names = [n for s in body for n in in_scope(s) if isinstance(n, ast.Name)]
    read = {n.id for n in names if isinstance(n.ctx, ast.Load)}
    stores = [n for n in names if isinstance(n.ctx, ast.Store)]
    times = Counter(store.id for store in stores)
    odd = [name for name in times if times[name] > 1 or name not in read]
    alike = get_close_matches(missing, odd, n=2, cutoff=0.2)
    return [store.lineno for store in stores if store.id in alike]
