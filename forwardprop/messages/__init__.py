"""Every sentence that the kit says, with one folder for each language.

The key "files.empty" is the entry `empty` in files.toml. An entry is a whole
sentence or more, and the kit fills in each {name}. The language is kept in an
environment variable, so that child processes speak it too.
"""

import os
import tomllib
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
SETTING = "FORWARDPROP_LANG"


@cache
def languages() -> list[str]:
    return sorted(file.parent.name for file in HERE.glob("*/console.toml"))


def language() -> str:
    """The language in use. A setting such as zh_CN or ZH means zh."""
    setting = os.environ.get(SETTING, "")[:2].lower()
    return setting if setting in languages() else "en"


def use(name: str) -> None:
    os.environ[SETTING] = name


@cache
def sentences(topic: str, language: str) -> dict[str, str]:
    """One file's entries. One that is under [section] is named section.name."""
    text = (HERE / language / f"{topic}.toml").read_text(encoding="utf-8")
    found: dict[str, str] = {}
    for name, entry in tomllib.loads(text).items():
        if isinstance(entry, dict):
            found |= {f"{name}.{key}": value for key, value in entry.items()}
        else:
            found[name] = entry
    return found


def say(key: str, /, **values: object) -> str:
    topic, name = key.split(".", 1)
    return sentences(topic, language())[name].format(**values)


def say_first(*keys: str, **values: object) -> str:
    """The first of these entries that exists, or else nothing."""
    for key in keys:
        topic, name = key.split(".", 1)
        if name in sentences(topic, language()):
            return say(key, **values)
    return ""
