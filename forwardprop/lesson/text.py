"""Turn docs/lesson.md into HTML.

GitHub shows that file as it is. Two kinds of comment in it, unseen there,
tell the page what to add:

    <!-- code: sigmoid -->  ...  <!-- end -->   both engines' source
    <!-- figure: network -->                    a macro in page/*.html

`python -m forwardprop.lesson.text` refreshes the file's copies of the source.
"""

import inspect
import re
from collections.abc import Callable
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

import scalar
import vectorized

from .. import ROOT

LESSON = ROOT / "docs" / "lesson.md"
CODE = re.compile(r"<!-- code: (\w+) -->.*?<!-- end -->", re.DOTALL)


def excerpt(function: Callable[..., Any]) -> str:
    """The source without its docstring, whose formula is typeset above it."""
    source = inspect.getsource(function)
    return re.sub(r' *""".*?"""\n', "", source, count=1, flags=re.DOTALL)


def refreshed(text: str) -> str:
    def twins(match: re.Match[str]) -> str:
        blocks = [
            f"```python\n# {engine.__name__}\n"
            f"{excerpt(getattr(engine, match[1]))}```\n"
            for engine in (scalar, vectorized)
        ]
        return f"<!-- code: {match[1]} -->\n{''.join(blocks)}<!-- end -->"

    return CODE.sub(twins, text)


def typeset(latex: str, display: str) -> str:
    spaced = '<mo lspace=".17em" rspace=".17em">log</mo>'  # as TeX sets it
    return convert(latex, display=display).replace("<mi>log</mi>", spaced)


def fence(self: Any, tokens: Any, i: int, *_: Any) -> str:
    language, code = tokens[i].info, tokens[i].content
    if language == "math":
        math = typeset(code, "block")
        return f'<div class="scroll equation" tabindex="0">{math}</div>\n'
    caption = ""
    if match := re.match(r"# (scalar|vectorized)\n", code):
        caption, code = (
            f"<figcaption>{match[1]}</figcaption>",
            code[match.end() :],
        )
    coloured = highlight(
        code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)
    )
    block = f'<pre tabindex="0">{coloured}</pre>'
    return f'<figure class="code">{caption}{block}</figure>\n'


def code_inline(self: Any, tokens: Any, i: int, *_: Any) -> str:
    code = tokens[i].content
    return (
        typeset(code[1:], "inline")
        if code[0] == "$"
        else f"<code>{escape(code)}</code>"
    )


def as_html(figure: Callable[[str], str]) -> tuple[str, list[tuple[str, str]]]:
    """The lesson's body, and the anchor and title of each section."""
    text = refreshed(LESSON.read_text(encoding="utf-8"))
    text = CODE.sub('<div class="twins">\n\n\\g<0>\n\n</div>', text)
    text = re.sub(r"\$`(.+?)`\$", r"`$\1`", text)  # GitHub's inline maths
    markdown = MarkdownIt().enable("table")
    markdown.add_render_rule("fence", fence)
    markdown.add_render_rule("code_inline", code_inline)
    html = markdown.render(text)

    sections = []

    def anchor(match: re.Match[str]) -> str:
        name = "-".join(re.findall(r"[a-z0-9]+", match[1].lower()))
        sections.append((name, match[1]))
        return f'<h3 id="{name}">{match[1]}</h3>'

    html = re.sub(r"<h3>(.*?)</h3>", anchor, html)
    # Last, so that users' text in a figure meets none of the steps above.
    html = re.sub(r"<!-- figure: (\w+) -->", lambda m: figure(m[1]), html)
    return html, sections


if __name__ == "__main__":
    fresh = refreshed(LESSON.read_text(encoding="utf-8"))
    LESSON.write_text(fresh, encoding="utf-8", newline="\n")
