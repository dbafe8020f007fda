"""Turn docs/lesson.md into HTML.

GitHub shows that file as it is. Comments in it, unseen there, tell the page
what to add or leave out:

    <!-- code: sigmoid -->  ...  <!-- end -->   both engines' source
    <!-- figure: forward -->                    page/figures/forward.html
    <!-- not on the page -->                    the paragraph that follows

`python -m forwardprop.lesson.text` refreshes the file's copies of the source.
Another language has only the prose, in messages/LANGUAGE/lesson.md. There each
paragraph is under a comment that holds the first six of its English words.
"""

import inspect
import re
from collections.abc import Callable
from functools import cache
from html import escape
from itertools import pairwise
from types import ModuleType
from typing import Any

from markdown_it import MarkdownIt

import scalar
import vectorized

from .. import ROOT, messages
from . import typeset

LESSON = ROOT / "docs" / "lesson.md"
CODE = re.compile(r"<!-- code: ([\w ]+) -->.*?<!-- end -->", re.DOTALL)


@cache
def prose_in(language: str) -> dict[str, str]:
    file = messages.HERE / language / "lesson.md"
    text = file.read_text("utf-8") if file.exists() else ""
    return dict(re.findall("<!-- (.+) -->\n(.+)", text))


def translated(english: str) -> str:
    opening = " ".join(english.split()[:6])
    return prose_in(messages.language()).get(opening, english)


def excerpt(function: Callable[..., Any]) -> str:
    """The source without its docstring, whose formula is typeset above it."""
    source = inspect.getsource(function)
    return re.sub(r' *""".*?"""\n', "", source, count=1, flags=re.DOTALL)


def listing(engine: ModuleType, names: list[str]) -> str:
    """A public function, and any others that are named from the same file."""
    file = inspect.getmodule(getattr(engine, names[0]))
    source = "\n".join(excerpt(getattr(file, name)) for name in names)
    return f"```python\n# {engine.__name__}\n{source}```\n"


def refreshed(text: str) -> str:
    def twins(match: re.Match[str]) -> str:
        names = match[1].split()
        blocks = listing(scalar, names) + listing(vectorized, names)
        return f"<!-- code: {match[1]} -->\n{blocks}<!-- end -->"

    return CODE.sub(twins, text)


def fence(self: Any, tokens: Any, i: int, *_: Any) -> str:
    kind, source = tokens[i].info, tokens[i].content
    if kind == "math":
        return typeset.equation(source)
    return typeset.code(source, kind)


def code_inline(self: Any, tokens: Any, i: int, *_: Any) -> str:
    code = tokens[i].content
    if code.startswith("$"):
        return typeset.maths(code[1:])
    return f"<code>{escape(code)}</code>"


def image(self: Any, tokens: Any, i: int, *_: Any) -> str:
    """A drawing goes inside the page, where it takes the page's colours."""
    svg = (LESSON.parent / tokens[i].attrs["src"]).read_text("utf-8")
    svg = re.sub("[^>]+(?=</text>)", lambda label: translated(label[0]), svg)
    description = escape(translated(tokens[i].content))
    start = f'<svg class="drawing" role="img" aria-label="{description}"'
    return svg.replace("<svg", start, 1)


def as_html(figure: Callable[[str], str]) -> tuple[str, list[tuple[str, ...]]]:
    """The lesson after its title, and each heading's tag, id and words."""
    text = refreshed(LESSON.read_text(encoding="utf-8"))
    text = CODE.sub('<div class="twins">\n\n\\g<0>\n\n</div>', text)
    text = re.sub(r"(?s)<!-- not on the page -->.*?\n\n", "", text)
    markdown = MarkdownIt().enable("table")
    for rule in fence, code_inline, image:
        markdown.add_render_rule(rule.__name__, rule)
    tokens = markdown.parse(text)
    headings: list[tuple[str, ...]] = []
    for before, token in pairwise(tokens):
        if token.type == "inline":
            prose = translated(token.content)
            if before.type == "heading_open":  # its id is the English words
                anchor = "-".join(re.findall(r"\w+", token.content.lower()))
                before.attrs["id"] = anchor
                headings.append((before.tag, anchor, prose))
            prose = re.sub(r"\$`(.+?)`\$", r"`$\1`", prose)  # GitHub's maths
            token.children = markdown.parseInline(prose)[0].children
    html = markdown.renderer.render(tokens, markdown.options, {})
    html = re.sub(r"<!-- figure: (\w+) -->", lambda m: figure(m[1]), html)
    return html.partition("</h1>")[2], headings


if __name__ == "__main__":
    fresh = refreshed(LESSON.read_text(encoding="utf-8"))
    LESSON.write_text(fresh, encoding="utf-8", newline="\n")
