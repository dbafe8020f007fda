"""How often a finding's `lines` hold the line of a one-line slip.

    python benchmarks/slips.py [tuning|varied] [per answer] [--misses|--all]

Each slip is one edit to one line of a right answer in tests/answers. The
`tuning` answers guided the design, and the `varied` ones came after it, though
they helped to choose the order in which lines are tried.
"""

import random
import re
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from forwardprop import ENGINES, ROOT
from forwardprop.console import table
from forwardprop.faults.findings import Result
from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.messages import render

sys.path.insert(0, str(ROOT / "tests"))
from marking import grader_here

# Each edit is a pattern, and what may take its place.
MECHANICAL = {
    r" \+ ": [" - ", " * "],
    r" - ": [" + "],
    r" \* ": [" + ", " / ", " @ "],
    r" / ": [" * ", " // "],
    r" @ ": [" * "],
    r" [-+]= ": [" = ", " *= "],
    r" (==|>|<|>=) ": [" != ", " <= "],
    r"(?<![\w.])0(?![\w.])": ["1", "-1"],
    r"(?<![\w.])1(?![\w.])": ["0", "2"],
    r"(?<![\w.])2(?![\w.])": ["1", "3"],
    r"(?<=[(\[ ])-(?=\w)": [""],
    r" [-+] 1\b": [""],
    r"\.T\b": [""],
    r"(?<=[\w\])])$": [".T"],
    r"range\(([^,]+)\):": [r"range(1, \1):", r"range(\1 - 1):"],
    r"\[(\w+)\]\[(\w+)\]": [r"[\2][\1]", r"[\1]"],
    r"\b(sigmoid|log|exp|sum|reversed)\(": ["("],
    r"^    ( +)": [r"\1", r"        \1"],
}
BEGINNER = {
    r" ?\*\* ?": [" ^ ", " * "],
    r" \* \(": ["("],
    r"len\((\w+)\)": [r"\1"],
    r"range\(len\((\w+)\)\)": [r"\1", r"len(\1)"],
    r"(\w+)\.(append|insert|reverse)\(": [r"\1 = \1.\2("],
    r"(\w+)\.append\((.*)\)$": [r"\1 = \2", r"\1 += \2", r"\1.append[\2]"],
    r"(\w)\[(\w+)\]": [r"\1(\2)", r"\1", r"\1[\2 + 1]", r"\1[\2 - 1]"],
    r"\b(zeros|ones)\(\((.*?)\)": [r"\1((\2)[0]", r"\1(*(\2)"],
    r"\b(math|np)\.": [""],
    r"\bnp\.(exp|log)": [r"__import__('math').\1"],
    r"\(1 - (\w+)\)": [r"1 - \1", r"(\1 - 1)"],
    r"\(2 \* (\w+)\)": [r"2 * \1", r"(2\1)"],
    r"\[:, 1:\]": ["", "[1:]", "[:, 1]", "[:, :-1]"],
    r"\[:, :1\]": ["[:, 0]"],
    r"\b([a-z]{2})([a-z])([a-z]{2,})\b(?<!return)(?<!range)": [r"\1\3"],
    r"return ": [""],
    r"return (.*)": [r"print(\1)"],
    r"(?<=\w)\(\)": [""],
    r"[:)]$": ["", "）"],
    r" == ": [" = "],
    r" \+= ": [" =+ ", " + "],
    r", axis=\d": [""],
    r"(enumerate|zip)\(": ["("],
}


class Slip(NamedTuple):
    kind: str
    engine: str
    code: str
    line: int


def answers(group: str) -> Iterator[tuple[str, str]]:
    """The right answers of one group, each with its engine."""
    for engine in ENGINES:
        for name in ["varied"] if group == "varied" else ["right", "restated"]:
            file = ROOT / f"tests/answers/{name}_{engine}.toml"
            for code in tomllib.loads(file.read_text("utf-8")).values():
                yield engine, code


def edits(
    line: str, names: list[str], rng: random.Random
) -> list[tuple[str, str]]:
    """Each kind of slip that can be made in this line."""
    swap = {rf"(?<![\w.])({'|'.join(names)})\b(?!\()": names}
    tables = {"mechanical": MECHANICAL, "beginner": BEGINNER, "name": swap}
    return [
        (
            kind,
            line[: at.start()] + at.expand(rng.choice(new)) + line[at.end() :],
        )
        for kind, table in tables.items()
        for pattern, new in table.items()
        for at in re.finditer(pattern, line)
        if kind != "name" or rng.random() < 0.3
    ]


def slips(engine: str, code: str, rng: random.Random) -> list[Slip]:
    lines, found = code.split("\n"), []
    names: list[str] = []
    for n, line in enumerate(lines):
        text = line.split("#")[0].rstrip()
        if re.match(r"\s*def ", text):
            names = re.findall(r"(\w+)[,)]", text)
        elif names and re.match(r" +(?!print|import|from)\w", text):
            names += re.findall(r"(\w+)(?: = | in )", text)
            for kind, new in edits(text, sorted(set(names)), rng):
                edited = "\n".join([*lines[:n], new, *lines[n + 1 :]])
                found.append(Slip(kind, engine, edited, n + 1))
    return rng.sample(found, len(found))


def first_failure(slip: Slip) -> Result | None:
    with grader_here(slip.engine, slip.code) as grader:
        results = (grader.grade(f"{slip.engine}.{f}") for f in FUNCTIONS)
        return next((r for r in results if r.status == "failed"), None)


def failures(group: str, each: int) -> Iterator[tuple[Slip, Result]]:
    """For each answer, as many slips that crash as slips that do not."""
    rng = random.Random(f"{group} {each}")
    for engine, code in answers(group):
        wanted = Counter({True: each // 2, False: each // 2})
        for slip in slips(engine, code, rng):
            # Most slips crash, so look among the others once there are enough.
            if wanted.total() and (wanted[True] or slip.kind == "mechanical"):
                result = first_failure(slip)
                if result and wanted[crashed := bool(result.findings[0].crash)]:
                    wanted[crashed] -= 1
                    yield slip, result


def main(group: str = "tuning", each: str = "20", show: str = "") -> None:
    rows = defaultdict(list)
    for slip, result in failures(group, int(each)):
        first, message = result.findings[0], render.message(result)
        lines = {line for finding in result.findings for line in finding.lines}
        held = slip.line in lines
        row = (
            held,
            bool(lines) and not held,
            slip.line == first.line,
            len(lines),
        )
        for group in "all", "crash" if first.crash else "no crash":
            rows[group].append(row)
        if show == "--all" or (show and not held):
            edited = slip.code.split("\n")[slip.line - 1]
            print(
                f"=== {result.exercise}, line {slip.line}\n{edited}\n{message}"
            )
    text = [["", "slips", "held", "only others", "likeliest", "median lines"]]
    for group, found in sorted(rows.items()):
        *counts, sizes = zip(*found)
        figures = len(found), *map(sum, counts), median(sizes)
        text.append([group, *map(str, figures)])
    print(table(text, numbers=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
