"""Find the functions in a file that could be part of the network."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..running import names
from ..running.source import Place, Source
from ..running.statements import Statement
from .verdict import Verdict

EXPONENTIAL = "exp|expit|tanh|e|pow(er)?|.*([Ss]igmoid|[Ll]ogistic).*"
LOGS = "log(1p|2|10|addexp|_expit)?|xlogy"
# By their names, these belong to the network, or do another job.
NETWORK = "sigmoid|predict|cost|forward|prop|grad|hypothes"
OTHER_JOB = (
    "^(lr|train|fit|main|check_?(nn|grad))|_lr$|logistic_?r|vs_?all|descent|"
    "approx|numeric|likelihood|num_?grad|grad.*check|optimi|minimi|update|"
    "plot|display|submit|init"
)
# Logistic regression has such functions too, but none of these words.
LAYERS = "(theta|w|weights?|[az])_?[23]|hidden|layer|thetas|nn|neur|prop"


@dataclass(eq=False)
class Function:
    name: str
    owner: str | None  # the class of a method
    place: Place
    required: list[str]  # its parameters, without self
    optional: list[str]
    words: set[str]  # the names in its code
    all_words: set[str]  # with those in the learner's functions that it calls

    def uses(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.all_words)

    def verdict(self, **found: Any) -> Verdict:
        return Verdict(self.name, self.owner, self.place, **found)


def definitions(
    statements: list[Statement],
) -> Iterator[tuple[str, str | None, ast.FunctionDef | ast.Lambda]]:
    for statement in statements:
        for node in names.in_scope(statement.tree):
            if isinstance(node, ast.FunctionDef):
                yield node.name, None, node
            elif isinstance(node, ast.ClassDef):
                methods = [
                    m for m in node.body if isinstance(m, ast.FunctionDef)
                ]
                yield from ((m.name, node.name, m) for m in methods)
            elif isinstance(node, ast.Assign) and isinstance(
                node.value, ast.Lambda
            ):
                yield ast.unparse(node.targets[0]), None, node.value


def functions_in(source: Source, statements: list[Statement]) -> list[Function]:
    """If a name is defined twice, the last definition wins."""
    found = {}
    for name, owner, node in definitions(statements):
        parameters = [arg.arg for arg in node.args.args]
        count = len(parameters) - len(node.args.defaults)
        required, optional = parameters[:count], parameters[count:]
        decorators = map(ast.unparse, getattr(node, "decorator_list", []))
        if owner and "staticmethod" not in decorators:
            required = required[1:]
        if node.args.vararg:
            required.append("*" + node.args.vararg.arg)
        words = {
            getattr(part, "id", None) or getattr(part, "attr", "")
            for part in ast.walk(node)
        }
        place = source.place(node.lineno)
        found[owner, name] = Function(
            name, owner, place, required, optional, words, set(words)
        )
    return list(found.values())


def link(functions: list[Function]) -> None:
    """Add the names in the functions that each one calls, at any depth."""
    words: dict[str, set[str]] = {}
    for function in functions:
        words.setdefault(function.name, set()).update(function.words)
    for function in functions:
        found = function.all_words
        while more := set().union(*(words.get(n, ()) for n in found)) - found:
            found |= more


def has_network_name(name: str) -> bool:
    name = name.lower()
    return bool(
        re.search(f"{NETWORK}|net", name) and not re.search(OTHER_JOB, name)
    )


def could_be_network(function: Function) -> bool:
    if re.search(OTHER_JOB, function.name.lower()):
        return False
    has_the_maths = function.uses(f"{EXPONENTIAL}|{LOGS}")
    return has_network_name(function.name) or has_the_maths


def looks_like_network(function: Function) -> bool:
    """Is it worth telling the learner that this one could not be run?"""
    words = " ".join([function.name, *function.required, *function.all_words])
    has_layers = bool(re.search(LAYERS, words.lower()))
    return has_network_name(function.name) and has_layers
