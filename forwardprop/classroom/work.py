"""What one student handed in, and what each file holds."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from .. import InputError
from ..grading.exercises import FUNCTIONS
from ..learner.answers import imports_in, is_blank
from ..running import source
from .download import Item
from .names import CODE, engine_of, signature_in, without_copy_number
from .platforms import Owner, Tag


@dataclass(eq=False)
class File:
    item: Item
    path: str  # within the student's work, without what a platform added
    tag: Tag | None = None

    def __post_init__(self) -> None:
        self.folder, _, self.name = self.path.rpartition("/")
        self.upload = self.tag.upload if self.tag else 0
        self.problem = self.item.problem
        self.source: source.Source | None = None
        is_code = CODE.fullmatch(self.name) or engine_of(self.name)
        if is_code and not self.problem:
            name = re.sub(r"(?i)(\.py)?(\.txt)+$", ".py", self.name)
            try:
                self.source = source.read(
                    name.replace(".ipynb.py", ".ipynb"), self.item.content
                )
            except InputError as error:
                self.problem = str(error)

    def is_inside(self, folder: str) -> bool:
        return not folder or f"{self.folder}/".startswith(f"{folder}/")

    @property
    def text(self) -> str:
        return self.source.text if self.source else ""

    @property
    def module(self) -> str:
        """The name under which its author imported it."""
        return without_copy_number(self.name).removesuffix(".py")

    @property
    def signature(self) -> str:
        return signature_in(self.name)

    @cached_property
    def imports(self) -> set[str]:
        return imports_in(self.text)

    @cached_property
    def functions(self) -> set[str]:
        """The exercises that it defines."""
        return set(re.findall(r"\bdef +(\w+)", self.text)) & set(FUNCTIONS)

    @cached_property
    def is_blank(self) -> bool:
        return not self.source or is_blank(self.source)


@dataclass
class Work:
    owner: Owner
    files: list[File] = field(default_factory=list)
    loose: bool = False  # it lies among the students' folders, in none of them
