"""Find further suspects by their names, where values do not lead back to them.

One name may have been typed for another, or a result may have been dropped.
"""

import ast
import re
from collections import Counter
from difflib import get_close_matches

from ..faults.findings import Finding
from ..running.failures import nodes_at
from ..running.source import Place, Source
from ..running.statements import in_scope, tree_of

MISSING = re.compile(r"(?:^name|local variable) '(\w+)'")
NO_PART = re.compile(r"^'(?!numpy|list|NoneType).* has no attribute '(\w+)'")
# These say what went wrong, but not why.
VAGUE = None, "exception", "bias-shape", "not-stored"
# The cause of these may be a line whose numbers are not followed.
FROM_ABOVE = None, "exception", "bias-missing", "bias-last"
NEAR = 40  # lines


def mistyped(finding: Finding, source: Source) -> list[Place]:
    """More suspects for a fault that is already proved."""
    is_vague = finding.mistake in VAGUE
    numbers = listing_twice(tree_of(source)) if is_vague else []
    if finding.mistake in FROM_ABOVE:
        numbers += last_writers(finding.places[0], source)
    if finding.crash and (missing := MISSING.search(finding.crash.text)):
        line = source.line_of(finding.crash.frames[-1].place)
        numbers += setting_others(missing[1], names_around(line, source))
    elif finding.crash and (missing := NO_PART.search(finding.crash.text)):
        numbers += setting_others(missing[1], attributes_in(source))
    return [source.place(number) for number in numbers]


def may_be_set(name: str, place: Place, source: Source) -> bool:
    """Could a line that did not run have set the name before this place?"""
    line = source.line_of(place)
    above = [n for n in names_around(line, source) if n.lineno < line]
    found = [n for n in above + names_around(0, source) if n.id == name]
    is_shared = re.search(rf"(global|nonlocal) .*\b{name}\b", source.text)
    return bool(is_shared) or any(isinstance(n.ctx, ast.Store) for n in found)


def names_around(line: int, source: Source) -> list[ast.Name]:
    """The names in the function around a line, or outside all functions."""
    file = tree_of(source)
    around = [n for n in nodes_at(line, file) if isinstance(n, ast.FunctionDef)]
    body = (around[-1] if around else file).body
    return [n for s in body for n in in_scope(s) if isinstance(n, ast.Name)]


def attributes_in(source: Source) -> list[ast.Name]:
    """Each attribute, such as self.z, as if it were a plain name."""
    parts = (n for n in ast.walk(tree_of(source)) if type(n) is ast.Attribute)
    return [ast.copy_location(ast.Name(n.attr, n.ctx), n) for n in parts]


def listing_twice(file: ast.Module) -> list[int]:
    """Lines such as `return w1, w2, b1, b1`, but not a shape like (n, n)."""
    found = []
    for node in ast.walk(file):
        if isinstance(node, ast.Tuple | ast.Call):
            parts = node.elts if isinstance(node, ast.Tuple) else node.args
            names = [p.id for p in parts if isinstance(p, ast.Name)]
            if 1 < len(set(names) - {"_"}) < len(names) - names.count("_"):
                found.append(node.lineno)
    return found


def last_writers(place: Place, source: Source) -> list[int]:
    """The lines above that set or change a name on this one, or were meant to,
    as `add_ones(a)` was."""
    line, found = source.line_of(place), []
    used = re.split(r"(?<![=<>!])=(?!=)", place.code, maxsplit=1)[-1]
    for name in set(re.findall(r"(?<![\w.])(?:self\.)?[^\W\d]\w*", used)):
        writes = rf"{name} *(\[.*=|[-+*/]?=)|(?!print)[\w.]+\({name}\)$"
        for n in range(line - 1, max(line - NEAR, 0), -1):
            match = re.match(writes, code := source.place(n).code)
            found += [n] if match else []
            is_top = code.startswith("def ") and "." not in name
            if is_top or match and match[1] == "=":
                break
    return sorted(found)


def setting_others(missing: str, names: list[ast.Name]) -> list[int]:
    """The lines that set a similar name, which is set twice or never read."""
    read = {n.id for n in names if isinstance(n.ctx, ast.Load)}
    stores = [n for n in names if isinstance(n.ctx, ast.Store)]
    times = Counter(store.id for store in stores)
    odd = [name for name in times if times[name] > 1 or name not in read]
    alike = get_close_matches(missing, odd, n=2, cutoff=0.2)
    return [store.lineno for store in stores if store.id in alike]
