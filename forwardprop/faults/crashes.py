"""Say what kind of error a crash is, and which lines it is about."""

import re
import unicodedata

from ..running.failures import Crash, Frame
from ..running.source import Place
from .findings import Finding

# The first pattern that is found gives the sentence in crash.toml, and its
# groups fill the gaps. Patterns are matched against the text from `facts`.
SYNTAX = {
    "character": r"invalid (?:non-printable )?character",
    "colon": r"expected ':'",
    "unclosed": r"'(.)' was never closed",
    "unopened": r"unmatched '(.)'",
    "other-bracket": r"closing parenthesis '(.)' does not match .* '(.)'",
    "no-block": r"expected an indented block",
    "tabs": r"inconsistent use of tabs",
    "indent": r"unexpected indent|unindent does not match",
    "outside": r"'(\w+)' (?:outside|not properly in)",
    "quote": r"unterminated",
    "print": r"call to 'print'",
    "else-if": r"\ncode: else ?if\b",
    "equals": r"\ncode: .*\b(?:if|elif|while) [^:]*[^=<>!]=[^=]",
    "lambda": r"\ncode: .*\blambda\b(?![\w, ]*:)",
    "plus-plus": r"\ncode: [^#]*\w(?:\+\+|--)\s*(?:#|\n)",
    "matlab": r"\ncode: [^#]*[\w)\] ](\.[*/^])",
    "no-operator": r"invalid (?:decimal|imaginary) literal|forgot a comma",
    "assign": r"cannot assign|illegal expression for augmented",
}
RUNNING = {
    "in-place": r"(?s)NoneType.*\nmade: .*"
    r"\.(append|insert|reverse|sort|extend)\(",
    "none": r"NoneType",
    "caret": r"form: BitXor",
    "import": r"name '(np|numpy|math)' is not defined",
    "library": r"name '(exp|log|e|dot|zeros|ones|argmax|mean)' is not defined",
    "ln": r"(?:name|attribute) 'ln'",
    "unknown-name": r"name '(\w+)' is not defined",
    "unset": r"local variable '(\w+)'",
    "call-number": r"not callable.*\n.*\nkinds: number",
    "call-container": r"'(?:list|tuple|dict|numpy.ndarray)' object is not call",
    "not-called": r"(?:TypeError|AttributeError).*'(?:builtin_\w+|function"
    r"|method|numpy.ufunc|type|numpy._ArrayFunctionDispatcher)'",
    "shape-brackets": r"Cannot interpret '\d+' as a data type",
    "join-brackets": r"(?s)(?:positional argument|scalar index).*"
    r"\nfailing: [\w.]*?(\w*stack|concatenate)\((?![(\[])",
    "arguments": r"(\w+)\(\) (?:takes|missing|got)",
    "matmul": r"matmul: .*\(size (\d+) is different from (\d+)\)",
    "dot": r"not aligned: (\d+) \(dim \d\) != (\d+)",
    "store": r"could not broadcast input|non-broadcastable output",
    "broadcast": r"could not be broadcast together",
    "join-flat": r"same number of dimensions",
    "join": r"must match exactly",
    "reshape": r"cannot reshape array of size (\d+)",
    "axis": r"axis (-?\d+) is out of bounds for array of dimension (\d+)",
    "integer-array": r"Cannot cast ufunc .*float.* to .*int",
    "one-number": r"arrays can be converted to Python scalars",
    "truth": r"truth value of an array",
    "many-indices": r"too many indices",
    "index-array": r"index (-?\d+) is out .* axis (\d) with size (\d+)",
    "index-store": r"list assignment index out of range",
    "index": r"index out of range",
    "index-pair": r"list indices must be .* not tuple",
    "index-type": r"indices must be|valid indices|used as indices",
    "index-number": r"(?:not subscriptable|index to scalar|item assignment)"
    r".*\n.*\nkinds: number",
    "lazy": r"'(zip|map|generator|enumerate|\w+iterator)' (?:object is not sub"
    r"|has no len)",
    "range-of-list": r"'(?:list|tuple|numpy.ndarray)' object cannot be interp"
    r"|converted to a scalar index",
    "whole-number": r"cannot be interpreted as an integer",
    "unpack": r"unpack",
    "loop-over-number": r"'(?:int|float|numpy.\w+\d)' object is not iterable",
    "length": r"'(?:int|float|numpy.\w+\d)' has no len",
    "join-list": r"concatenate list|for \+=?: '(?:int|float)' and 'list'",
    "list-for-number": r"TypeError.*(?:\blist\b|multiply sequence)",
    "list-for-array": r"'list' .* no attribute '(shape|T|size|dot|sum)'",
    "attribute": r"no attribute '(\w+)'",
    "key": r"^KeyError: (.*)",
    "log": r"math domain error|expected a positive input",
    "overflow": r"^OverflowError",
    "zero": r"^ZeroDivisionError",
    "recursion": r"^RecursionError",
    "assert": r"^AssertionError",
    "typing": r"^EOFError",
    "exit": r"^SystemExit",
}
LOCAL = (
    "caret",
    "ln",
    "call-container",
    "shape-brackets",
    "join-brackets",
    "index-pair",
)
# Characters that editors and input methods type, which NFKC does not mend.
PLAIN = str.maketrans("“”‘’−–—×·÷。、【】", "\"\"''---**/.,[]")


def facts(crash: Crash) -> str:
    last = crash.frames[-1]
    code, (start, end) = last.place.code, last.span
    nones = [
        place.code
        for frame in crash.frames
        for seen in frame.names
        for place in seen.made
        if seen.kind == "NoneType"
    ]
    return (
        f"{crash.error}: {' '.join(crash.text.split())}\n"
        f"form: {last.form}\n"
        f"kinds: {' '.join(seen.kind for seen in last.operands)}\n"
        f"code: {code}\n"
        f"failing: {code[start:end]}\n"
        f"made: {' '.join(nones)} {code[start:end]}"
    )


def kind_of(crash: Crash) -> tuple[str, list[str]]:
    """The name of the sentence on this error, and the values for its gaps."""
    table = SYNTAX if crash.error == "SyntaxError" else RUNNING
    text = facts(crash)
    for kind, pattern in table.items():
        if found := re.search(pattern, text):
            if kind == "character":
                return foreign_character(crash.text)
            if kind == "broadcast":
                return clash(crash.text)
            return kind, list(found.groups())
    return ("syntax" if table is SYNTAX else ""), []


def foreign_character(text: str) -> tuple[str, list[str]]:
    typed = chr(int(re.findall(r"U\+(\w+)", text)[0], 16))
    plain = unicodedata.normalize("NFKC", typed.translate(PLAIN))
    if not typed.isprintable():
        return "invisible", []
    if plain.isascii() and not plain.isalnum():
        return "character", [typed, plain]
    return "symbol", [typed]


def clash(text: str) -> tuple[str, list[str]]:
    """The first two sizes, from the right, that numpy could not line up."""
    shapes = re.findall(r"\(([\d,]*)\)", text)
    a, b = ([*re.findall(r"\d+", shape)][::-1] for shape in shapes[:2])
    sizes = next(([i, j] for i, j in zip(a, b) if "1" != i != j != "1"), [])
    if sorted([len(a), len(b)]) == [1, 2] and a[-1] == b[-1]:
        return "broadcast-flat", sizes
    if a == b[::-1]:
        return "broadcast-turned", sizes
    if len(a) == len(b) == 2 and a[0] == b[1]:
        return "broadcast-product", sizes
    return ("broadcast" if sizes else ""), sizes


def is_local(crash: Crash) -> bool:
    """Is it an error in how the line is written, whatever its values are?"""
    return kind_of(crash)[0] in LOCAL


def makers(frame: Frame) -> list[Place]:
    return [place for seen in frame.names for place in seen.made]


def crash_finding(crash: Crash) -> Finding:
    """The failing line, the lines that made its values, and its caller."""
    *callers, last = crash.frames
    places = [last.place, *(p for p in crash.related)]
    places += [p for p in makers(last) if not p.code.startswith("def ")]
    if any(place.code.startswith("def ") for place in makers(last)):
        places += [frame.place for frame in callers[-1:]]
    unreadable = crash.error == "SyntaxError"
    mistake = "syntax-error" if unreadable else "exception"
    return Finding(mistake=mistake, places=places, crash=crash)
