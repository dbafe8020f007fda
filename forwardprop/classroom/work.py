"""One student's files, and which of them are marked.

The choice never depends on which file would score better.
"""

import os
import re
from dataclasses import dataclass
from functools import cached_property

from ..grading.exercises import FUNCTIONS
from ..learner.folder import helper_paths, is_blank
from ..running.source import Source
from ..running.statements import definitions
from .platforms import BLACKBOARD, Tag

ENGINE = re.compile(r"(?i)(?:my[ _-]?)?(scalar|vectori[sz]ed?)")
USES_NUMPY = re.compile(r"(?m)^[^#\n]*\b((np|numpy)\.\w|from numpy)")
CODE = ".py", ".ipynb", ".txt"  # Notepad adds .txt
# Browsers add " (1)" to a second copy, and Canvas adds "-1" or a UUID.
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+|-?[\da-f-]{36}){1,5}(?=\.\w+(/|$))")
BACKUPS = {".ipynb_checkpoints", ".virtual_documents", ".history"}
# In Blackboard's receipt, this shows that the student wrote in its text box.
TYPED = re.compile(
    r"</?[a-z]+[ />]|https?://|Submission Field:\s+(?!There is no|Comments:)\S"
)
# What is no student's own writing, unless it defines an exercise.
ROUTINE = re.compile(
    r"""(?ix)
      (^|/)($|\.(?!.*\.icloud$))  # a folder, a receipt, or something hidden
    | \.(mat|np[yz]|csv|xls|pkl|db|log)$  # data
    | \.(toml|ini|cfg|ya?ml|lock)$  # settings
    | env[^/]*/(bin|scripts|lib|lib64|include|share|etc)\b  # an environment
    | (^|/)(license|makefile|readme|readme\.md|requirements\.txt)$
    | (conftest\.py|test_exercises\.py|lesson\.html)$  # what `start` wrote
    | (results\.json|summary\.txt)$|feedback(/|\.zip)  # what `grade` wrote
    """
)


@dataclass(eq=False)
class Entry:
    parts: list[str]  # its path below its owner; a folder's ends with ""
    code: Source = Source("", "")  # empty, unless it is code or text
    digest: str = ""
    problem: str = ""  # why it cannot be read
    path: str = ""  # as it is shown to the user
    tag: Tag | None = None
    is_loose: bool = False  # it lay among the class, in no folder

    def __post_init__(self) -> None:
        self.name = self.parts[-1] if self.parts else ""
        self.own_path = COPY_NUMBER.sub("", "/".join(self.parts))
        self.upload = self.tag.upload if self.tag else 0
        # A later upload replaces the one in its slot. A Blackboard attempt
        # replaces files of any name, but Canvas numbers each file.
        is_attempt = self.tag and self.tag.owner.platform == BLACKBOARD
        self.slot = "" if is_attempt else self.own_path.lower()
        words = ENGINE.findall(self.name.lower())
        self.engine = ""  # the one whose answer it is, by its name
        if len(words) == 1 and self.name.lower().endswith(CODE):
            self.engine = "scalar" if words == ["scalar"] else "vectorized"
        has_typing = not self.name and TYPED.search(self.code.text)
        self.is_routine = bool(ROUTINE.search(self.own_path)) and not has_typing
        self.is_backup = not BACKUPS.isdisjoint(self.parts)
        self.is_answer = bool(self.engine) and not self.is_backup
        stem = os.path.splitext(self.own_path)[0].rpartition("/")[2]
        self.is_usual = stem.lower() == f"my_{self.engine}"

    @property
    def author(self) -> str:
        """jo, for jo_my_scalar.py or jo.py, and "" for my_scalar.py."""
        address = re.match(r"[^@\s]+@[^_\s]+(?=_)", self.name)
        stem = os.path.splitext(self.name)[0].removesuffix(".tar")
        return address[0] if address else ENGINE.split(stem)[0].strip(" _-.")

    @property
    def style(self) -> str:
        """The engine whose answer it seems to be, by its code."""
        return "vectorized" if USES_NUMPY.search(self.code.text) else "scalar"

    @cached_property
    def functions(self) -> set[str]:
        return begun_in(self.code.text)

    @property
    def has_exercises(self) -> bool:
        return not self.functions.isdisjoint(FUNCTIONS)

    @cached_property
    def is_begun(self) -> bool:
        return self.has_exercises or not is_blank(self.code)


def begun_in(text: str) -> set[str]:
    if not re.search(r"\b(def|lambda)\b", text):
        return set()  # it may be a long log, which is slow to read as Python
    return {each.name for each in definitions(Source("", text)) if each.begun}


def candidates(engine: str, entries: list[Entry]) -> list[Entry]:
    """The files that could be this answer. The first is the one to mark.

    Work replaces a starter, and a later upload replaces an earlier one.
    """
    named = [e for e in entries if e.is_answer and e.engine == engine]
    found = [e for e in named if e.is_begun] or [e for e in named if e.digest]
    last = {e.slot: e.upload for e in sorted(found, key=lambda e: e.upload)}
    found = [entry for entry in found if entry.upload == last[entry.slot]]
    found.sort(key=lambda e: (len(e.parts), len(e.name)))
    return sorted(found, key=lambda e: (not e.is_usual, not e.has_exercises))


def helpers_of(answer: Entry, entries: list[Entry]) -> dict[str, Entry]:
    """The student's own modules that an answer imports, directly or not."""
    folder = "".join(answer.own_path.rpartition("/")[:2])
    latest = {e.own_path: e for e in sorted(entries, key=lambda e: e.upload)}
    usable = {path: e.code for path, e in latest.items() if e.digest}
    paths = helper_paths([answer.code], lambda path: usable.get(folder + path))
    return {module: latest[folder + path] for module, path in paths.items()}
