"""One student's files: which are marked, and what the others could hold.

The choice never depends on which file would score better.
"""

import hashlib
import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from ..grading.exercises import FUNCTIONS
from ..learner.folder import NOT_HELPERS, is_blank
from ..running.source import Source, read
from ..running.statements import definitions, imported
from .platforms import BLACKBOARD, Tag

MAX_LISTED = 20  # files in one sentence
ENGINE = re.compile(r"(?i)(?:my[ _-]?)?(scalar|vectori[sz]ed?)")
CODE = re.compile(r"(?i)\.(py|ipynb|txt)$")  # Notepad adds .txt
# Browsers add " (1)" to a second copy, and Canvas adds "-1" or a UUID.
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+|-?[\da-f-]{36}){1,5}(?=\.\w+(/|$))")
HISTORY = re.compile(r"(^|/)\.(ipynb_checkpoints|virtual_documents|history)/")
NOT_WRITING = re.compile(
    r"""(?ix)
      \.(mat|np[yz]|csv|pkl|db|log)$  # data
    | \.(toml|ini|cfg|ya?ml|lock|iml)$  # settings
    | (^|/)\.  # hidden files and folders
    | env[^/]*/(bin|scripts|lib|lib64|include|share|etc)/  # an environment
    | (^|/)(license|makefile|readme|readme\.md)$  # usual in a project
    | (conftest\.py|test_exercises\.py|lesson\.html)$  # what `start` wrote
    """
)
# These go with an answer, and can stand in its place only if there is none.
BESIDE_CODE = re.compile(
    r"""(?ix)
      (report|write.?up|readme|报告).*\.(pdf|docx?|odt|tex|html)$
    | \.(png|jpe?g|gif|svg|md|py|ipynb|txt)$
    """
)


@dataclass(eq=False)
class Entry:
    parts: list[str]  # its path below its owner; a folder's ends with ""
    path: str = ""  # as it is shown to the user
    content: bytes = b""
    problem: str = ""  # why it cannot be read
    tag: Tag | None = None

    def __post_init__(self) -> None:
        self.name = self.parts[-1] if self.parts else ""
        self.upload = self.tag.upload if self.tag else 0
        # A later upload replaces the one in its slot. A Blackboard attempt
        # replaces files of any name, but Canvas numbers each file.
        self.first_path = COPY_NUMBER.sub("", "/".join(self.parts))
        is_attempt = self.tag and self.tag.owner.platform == BLACKBOARD
        self.slot = "" if is_attempt else self.first_path.lower()
        words = ENGINE.findall(self.name) if CODE.search(self.name) else []
        self.engine = ""  # the one whose answer it is, by its name
        if len(words) == 1:
            self.engine = "scalar" if words[0][0] in "sS" else "vectorized"

    @property
    def author(self) -> str:
        """jo, for jo_my_scalar.py or jo.py, and "" for my_scalar.py."""
        address = re.match(r"[^@\s]+@[^_\s]+(?=_)", self.name)
        stem = self.name.rpartition(".")[0].removesuffix(".tar")
        return address[0] if address else ENGINE.split(stem)[0].strip(" _-.")

    @cached_property
    def code(self) -> Source:
        """It is empty if the file is not code, or cannot be read."""
        name = self.name.replace(".ipynb.txt", ".ipynb")
        try:
            return read(name, self.content)
        except Exception as error:  # no file may stop the rest of the class
            self.problem = self.problem or str(error)
            return Source(name, "")

    @cached_property
    def functions(self) -> set[str]:
        return begun_in(self.code)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def has_answers(self) -> bool:
        return not self.functions.isdisjoint(FUNCTIONS)


def begun_in(code: Source) -> set[str]:
    if not re.search(r"\b(def|lambda)\b", code.text):
        return set()  # it may be a long log, which is slow to read as Python
    return {each.name for each in definitions(code) if each.begun}


def paths_of(entries: list[Entry]) -> str:
    paths = list(dict.fromkeys(entry.path for entry in entries))
    return ", ".join(paths[:MAX_LISTED] + ["..."] * (len(paths) > MAX_LISTED))


def copies_of(engine: str, entries: list[Entry]) -> list[Entry]:
    """The different files that have an equal claim to be this answer."""
    found = [e for e in entries if e.engine == engine]
    found = [e for e in found if e.code.text or not e.problem]
    others = [e for e in entries if not e.engine and e.has_answers]
    if others and all(is_blank(entry.code) for entry in found):
        found += [entry for entry in others if style_of(entry) == engine]
    if len(found) < 2:
        return found
    modules = {f"{name}.py" for e in found for name in imported(e.code)}

    def claim(entry: Entry) -> tuple[bool, bool, bool]:
        """Work beats a starter, a script, a helper and an editor's copy."""
        is_usual = entry.name.lower().startswith(f"my_{engine}.")
        is_answer = entry.has_answers and entry.name not in modules
        is_old = HISTORY.search(entry.path)
        return not is_blank(entry.code), is_usual or is_answer, not is_old

    most = max(map(claim, found))
    best = [entry for entry in found if claim(entry) == most]
    # Keep only the last upload in each slot.
    last = {e.slot: e.upload for e in sorted(best, key=lambda e: e.upload)}
    best = [entry for entry in best if entry.upload == last[entry.slot]]
    first, *others = sorted(best, key=lambda e: (len(e.parts), len(e.name)))
    rivals = [entry for entry in others if is_rival(entry, first)]
    return [first] if is_blank(first.code) else [first, *rivals]


def style_of(entry: Entry) -> str:
    """The engine whose answer it seems to be, whatever its name."""
    return "vectorized" if "numpy" in imported(entry.code) else "scalar"


def is_rival(entry: Entry, first: Entry) -> bool:
    """With no platform's word, even equal files may be two people's: if they
    lie side by side, or have different names in front."""
    if entry.code.text != first.code.text:
        return True
    is_beside = (
        len(entry.parts) == len(first.parts) and entry.slot != first.slot
    )
    return not entry.tag and (is_beside or entry.author != first.author)


def helpers_of(answer: Entry, entries: list[Entry]) -> dict[str, Entry]:
    """The student's own modules that an answer imports, directly or not."""
    folder = "".join(answer.first_path.rpartition("/")[:2])
    latest = {e.first_path: e for e in sorted(entries, key=lambda e: e.upload)}
    helpers: dict[str, Entry] = {}
    waiting = [answer]
    while waiting:
        for module in imported(waiting.pop().code) - NOT_HELPERS - {*helpers}:
            stem = folder + module.replace(".", "/")
            for path in {f"{stem}.py", f"{stem}/__init__.py"} & latest.keys():
                helpers[module] = latest[path]
                waiting.append(latest[path])
    return helpers


def could_hold(entry: Entry, exercise: str, used: Entry | None) -> bool:
    """Could a file that was not marked hold this exercise's answer?"""
    engine, function = exercise.split(".")
    if entry.engine not in (engine, ""):
        return False
    has_work = used is not None and not is_blank(used.code)
    if used and has_work:
        if entry.slot == used.slot and entry.upload != used.upload:
            return entry.upload > used.upload
        if entry.code.text == used.code.text or HISTORY.search(entry.path):
            return False
    if function in entry.functions or entry.problem:
        return True
    if entry.engine:  # unless it is a starter, a part of the work, or a test
        is_test = f"my_{engine}" in imported(entry.code)
        return not (is_blank(entry.code) or entry.functions or is_test)
    return not (has_work and BESIDE_CODE.search(entry.name))


def unused_among(entries: list[Entry], used: Container[str]) -> list[Entry]:
    """What was not marked, and may be the student's own writing."""
    last = max((e.upload for e in entries if e.path in used), default=0)

    def is_writing(entry: Entry) -> bool:
        if entry.engine or entry.has_answers:
            return True
        if NOT_WRITING.search(entry.first_path):
            return False
        # A folder has no name, and nor has the receipt of a Blackboard attempt.
        is_later = entry.content and entry.upload > last
        return bool(entry.name or entry.problem or is_later)

    return [e for e in entries if e.path not in used and is_writing(e)]


def seem_swapped(entries: list[Entry]) -> bool:
    """Are both answers begun, with numpy only in the scalar one?"""
    begun = [entry for entry in entries if entry.engine and entry.functions]
    styles = {(entry.engine, style_of(entry)) for entry in begun}
    return styles == {("scalar", "vectorized"), ("vectorized", "scalar")}
