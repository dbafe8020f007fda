"""One file that was handed in, and what its name and its text say."""

import re
from dataclasses import dataclass
from functools import cached_property

from .. import InputError
from ..grading.exercises import FUNCTIONS
from ..learner import folder
from ..messages import say
from ..running import source, statements
from ..running.outcome import own_faults
from .platforms import Tag

MAX_LISTED = 20  # files in one sentence
ENGINE_WORDS = {"scalar": "scalar", "vectorized": "vectori[sz]ed?"}
ENGINE = re.compile(r"(?:my[ _-]?)?(?:scalar|vectori[sz]ed?)", re.I)
CODE = re.compile(r"\.(py|ipynb|txt)(\.txt)?$", re.I)  # Notepad adds .txt
# Browsers add " (1)" to a second copy, and Canvas adds "-1" or a UUID.
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+|-?[\da-f-]{36}){1,5}(?=\.\w+(/|$))")
FROM_START = {"conftest.py", "test_exercises.py", "README.md", "lesson.html"}
# Editors keep old copies in these folders.
HISTORY = re.compile(r"(^|/)\.(ipynb_checkpoints|virtual_documents|history)/")


@dataclass(eq=False)
class Entry:
    path: str  # as it is shown to the user
    parts: list[str]  # its path below its owner; a folder's ends with ""
    content: bytes = b""
    problem: str = ""  # why it cannot be read
    tag: Tag | None = None

    @property
    def upload(self) -> int:
        """A later upload has a larger number."""
        return self.tag.upload if self.tag else 0

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_folder(self) -> bool:
        """Blackboard's receipt has no name either, but it has content."""
        return not (self.name or self.problem or self.content)

    def module_in(self, folder: list[str]) -> str | None:
        """The name under which an answer in that folder could import it."""
        if self.parts[: len(folder)] != folder or not self.name.endswith(".py"):
            return None
        dotted = ".".join(self.first_path.split("/")[len(folder) :])
        return dotted.removesuffix(".py").removesuffix(".__init__")

    @cached_property
    def first_path(self) -> str:
        """Its path as its author wrote it, before any copy was numbered."""
        return COPY_NUMBER.sub("", "/".join(self.parts))

    @cached_property
    def engine(self) -> str | None:
        """The engine whose answer it is, by its name."""
        name = self.name.lower() if CODE.search(self.name) else ""
        found = [e for e, word in ENGINE_WORDS.items() if re.search(word, name)]
        return found[0] if len(found) == 1 else None

    @cached_property
    def author(self) -> str:
        """jo, for jo_my_scalar.py or jo.py, and "" for my_scalar.py."""
        address = re.match(r"[^@\s]+@[^_\s]+(?=_)", self.name)
        stem = self.name.rpartition(".")[0].removesuffix(".tar")
        return address[0] if address else ENGINE.split(stem)[0].strip(" _-.")

    @property
    def signature(self) -> str:
        """What its name adds to the usual one: an author, or a version."""
        stem = CODE.sub("", self.first_path.rpartition("/")[2])
        return ENGINE.sub("", stem).strip(" _-.")

    @cached_property
    def code(self) -> source.Source:
        """It is empty if the file is not code, or cannot be read."""
        ending = CODE.search(self.name)
        name = re.sub(r"(?i)(?<=\.ipynb)\.txt$", "", self.name)
        why = say("review.our-fault")
        with own_faults():
            try:
                return source.read(name, self.content if ending else b"")
            except InputError as error:
                why = str(error)
        self.problem = self.problem or why
        return source.Source(name, "")

    @cached_property
    def functions(self) -> set[str]:
        return begun_in(self.code)

    @property
    def answers(self) -> bool:
        """Is any exercise begun in it?"""
        return not self.functions.isdisjoint(FUNCTIONS)

    def cells_with(self, function: str) -> list[int]:
        """A notebook's cells, of any kind, in which that function is begun."""
        cells = {n: t for n, t in self.code.typed.items() if function in t}
        return sorted(
            number
            for number, text in cells.items()
            if function in begun_in(source.Source(self.name, text))
        )

    @cached_property
    def is_blank(self) -> bool:
        return folder.is_blank(self.code)

    @cached_property
    def imports(self) -> set[str]:
        return statements.imported(self.code)

    @property
    def style(self) -> str:
        """The engine whose answer it seems to be, by its text."""
        uses_numpy = any(name.startswith("numpy") for name in self.imports)
        return "vectorized" if uses_numpy else "scalar"


def begun_in(code: source.Source) -> set[str]:
    if not re.search(r"\b(def|lambda)\b", code.text):
        return set()  # it may be a long log, which is slow to read as Python
    return {each.name for each in statements.definitions(code) if each.begun}


def paths_of(entries: list[Entry]) -> str:
    paths = list(dict.fromkeys(entry.path for entry in entries))
    return ", ".join(paths[:MAX_LISTED] + ["..."] * (len(paths) > MAX_LISTED))
