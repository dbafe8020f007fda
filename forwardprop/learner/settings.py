"""A folder's settings, which are lines at the top of its test_exercises.py."""

import os
import re
from pathlib import Path

from .. import messages

TESTS, RUBRIC = "test_exercises.py", "rubric.toml"


def setting(folder: Path, name: str) -> str:
    """The word after `NAME =`, or nothing if there is no such line."""
    text = (folder / TESTS).read_bytes() if (folder / TESTS).is_file() else b""
    found = re.search(rf"(?m)^{name} *= *['\"]?(\w+)".encode(), text)
    return found[1].decode() if found else ""


def prefer(language: str) -> None:
    """Use this language, unless --lang or the environment has chosen one."""
    if language != "en" and not os.environ.get(messages.SETTING):
        messages.use(language)


def use_language_of(folder: Path) -> None:
    prefer(setting(folder, "LANG"))
