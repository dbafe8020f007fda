"""What was found out about one function, and how to say it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..console import wrap
from ..faults.findings import Finding
from ..messages import excerpts, render, say
from ..running.source import Place

SCRIPT = "<script>"  # the name for a script's own lines


class Reason(NamedTuple):
    """Why a function could not be run."""

    name: str  # of its sentence
    text: str = ""
    place: Place | None = None


@dataclass
class Verdict:
    name: str
    owner: str | None  # the class of a method
    place: Place
    roles: list[str] = field(default_factory=list)  # the exercises that it does
    findings: list[Finding] = field(default_factory=list)
    conventions: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # these are no faults
    reason: Reason | None = None

    @property
    def status(self) -> str:
        if self.reason:
            return "not-run"
        return "wrong" if self.findings else "right"


def as_json(verdict: Verdict) -> dict[str, Any]:
    file, cell, line, _ = verdict.place
    entry: dict[str, Any] = {
        "name": verdict.name,
        "class": verdict.owner,
        "file": file,
        "cell": cell,
        "line": line,
        "verdict": verdict.status,
        "findings": [render.finding_as_json(f, file) for f in verdict.findings],
        "reason": None,
        "conventions": [say(f"convention.{c}") for c in verdict.conventions],
        "remarks": [say(f"diagnose-remark.{r}") for r in verdict.remarks],
    }
    if reason := verdict.reason:
        entry["reason"] = say(f"not-run.{reason.name}", text=reason.text)
    return entry | {"message": message(verdict, entry)}


def without_arguments(finding: Finding) -> Finding:
    """They are far too large to show."""
    if finding.example is None:
        return finding
    return replace(finding, example=replace(finding.example, args={}))


def message(verdict: Verdict, entry: dict[str, Any]) -> str:
    name = f"{verdict.owner}.{verdict.name}" if verdict.owner else verdict.name
    title = say(
        "diagnose.script" if name == SCRIPT else "diagnose.function",
        name=name,
        file=verdict.place.file,
        place=excerpts.where(verdict.place),
        verdict=say(f"diagnose.{verdict.status}"),
    )
    sentences = [say(f"role.{role}") for role in verdict.roles]
    sentences += entry["conventions"] + entry["remarks"]
    sentences.append(entry["reason"] or "")
    lines = [title, *wrap(" ".join(sentences), "  ").splitlines()]
    if verdict.reason and verdict.reason.place:
        code = excerpts.code("where.code", verdict.reason.place)
        lines += [f"  {line}" for line in code]
    if verdict.findings:
        findings = list(map(without_arguments, verdict.findings))
        lines += ["", render.explanation(findings, "vectorized", name), ""]
    return "\n".join(lines)
