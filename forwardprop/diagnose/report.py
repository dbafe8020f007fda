"""Put the evidence into words, with a verdict for each function."""

import ast
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from ..console import printable, wrap
from ..faults.findings import Finding
from ..messages import excerpts, render, say
from ..running.source import Place, Source
from ..running.statements import split
from .evidence import SCRIPT, Evidence, Function

TRAINS = re.compile("train|fit|sgd|learn|descent|model", re.I)
CURVE = re.compile("sigm|relu|tanh|softmax|deriv|prime", re.I)  # no network
COMPUTES = re.compile(r"@|(dot|matmul|exp|tanh)\(")


def verdict(evidence: Evidence) -> str:
    if evidence.faults:
        return "wrong"
    return "right" if evidence.networks and not evidence.doubts else "not-run"


def entries(evidence: Evidence) -> list[dict[str, Any]]:
    pairs = evidence.faults + evidence.doubts + evidence.remarks
    functions = {f for f, _ in pairs} | evidence.checked - evidence.unsure
    order = sorted(functions, key=lambda f: (f.name == SCRIPT, f.place))
    return [entry(function, evidence) for function in order]


def entry(function: Function, evidence: Evidence) -> dict[str, Any]:
    def own(pairs: list[tuple[Function, Any]]) -> list[Any]:
        return [item for whose, item in pairs if whose == function]

    firsts: dict[Place, Finding] = {}  # a fault can be seen several times
    for finding in sorted(own(evidence.faults), key=lambda f: not f.mistake):
        firsts.setdefault(finding.places[0], finding)
    findings = list(firsts.values())
    reason = next(iter(own(evidence.doubts)), None)
    if function in evidence.unsure or function not in evidence.checked:
        reason = reason or say("diagnose.doubt.depends")
    status = "wrong" if findings else "not-run" if reason else "right"
    reason = None if findings else reason
    remarks = list(dict.fromkeys(own(evidence.remarks)))
    networks = list(dict.fromkeys(evidence.networks))
    name, (file, cell, line) = function.name, function.place[:3]
    title = say(
        "diagnose.script" if name == SCRIPT else "diagnose.function",
        name=function.title,
        file=file,
        place=excerpts.where(function.place),
        verdict=say(f"diagnose.verdict.{status}"),
    )
    lines = [title, *(wrap(text, "  ") for text in [reason, *remarks] if text)]
    for finding in findings:
        lines += ["", *explanation(finding), ""]
    return {
        "name": name,
        "class": function.owner,
        "file": file,
        "cell": cell,
        "line": line,
        "verdict": status,
        "findings": [x for each in findings for x in as_json(each, file)],
        "reason": reason,
        "conventions": networks if status == "right" else [],
        "remarks": remarks,
        "message": printable("\n".join(lines).replace("\n\n\n", "\n\n")),
    }


def as_json(finding: Finding, file: str) -> list[dict[str, Any]]:
    """Lines are counted in one file or cell, so each of those gets an entry."""
    groups = defaultdict(list)
    for place in finding.places:
        groups[place.file, place.cell].append(place)
    parts = [replace(finding, places=places) for places in groups.values()]
    first, *others = (render.finding_as_json(part, file) for part in parts)
    return [first, *(entry | {"same_fault": True} for entry in others)]


def explanation(finding: Finding) -> list[str]:
    if finding.crash:
        shown = [frame.place for frame in finding.crash.frames]
        others = [place for place in finding.places if place not in shown]
        lines = render.crash_lines(finding.crash)
        return lines + excerpts.listing("diagnose.or-here", others)
    step = finding.step if finding.layer else f"{finding.step}-anywhere"
    mistake = finding.mistake or f"unknown-{finding.step}"
    lines = [
        wrap(say(f"diagnose.step.{step}", layer=finding.layer)),
        wrap(say(f"diagnose.mistake.{mistake}")),
    ]
    first, *others = finding.places
    lines += excerpts.code("where.code", first)
    lines += excerpts.listing("diagnose.or-here", others)
    return lines


def lines_to_add(sources: list[Source]) -> str:
    """How to call a network that nothing calls, with its own names."""
    trees = [each.tree for source in sources for each in split(source)]
    found = [
        (tree, node)
        for tree in trees
        for node in (tree.body if isinstance(tree, ast.ClassDef) else [tree])
        if isinstance(node, ast.FunctionDef) and node.name[0] != "_"
    ]
    has_work = any(COMPUTES.search(ast.unparse(tree)) for tree, _ in found)
    training = [pair for pair in found if TRAINS.search(pair[1].name)]
    found = [pair for pair in found if not CURVE.search(pair[1].name)]
    if not (has_work and found):
        return say("diagnose.nothing")
    tree, function = (training or found)[-1]
    code = [call(function, function.name)]
    if isinstance(tree, ast.ClassDef):
        makers = [n for n in tree.body if getattr(n, "name", "") == "__init__"]
        made = call(makers[0], tree.name) if makers else f"{tree.name}()"
        code = [f"net = {made}", f"net.{code[0]}"]
    return "\n".join([wrap(say("diagnose.add")), *map(excerpts.indented, code)])


def call(function: Any, name: str) -> str:
    names = [arg.arg for arg in function.args.args if arg.arg != "self"]
    required = names[: len(names) - len(function.args.defaults)]
    return f"{name}({', '.join(f'{each}=...' for each in required)})"
