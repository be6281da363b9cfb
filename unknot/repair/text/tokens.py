"""Tokens and the distance between programs. Python's own tokenizer gives up on broken code."""

import keyword
import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from unknot.program.pieces import indent_of
from unknot.program.tokens import STRING

_NUMBER = r"0[xXoObB]\w+|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PLAIN = rf"{_NUMBER}|\w+|(?:\*\*|//|<<|>>|[-+*/%&|^<>=!])=?|->|:=|[^ \t\f\n]"

TOKEN = re.compile(rf"(?:[rRbBfFuU]{{1,2}})?{STRING}|#[^\n]*|{_PLAIN}")
"""A quote that opens no string is a token of its own."""
UNQUOTED = re.compile(_PLAIN)
"""Sees no strings, for a line whose quotes cannot be trusted."""
_ROW = re.compile(rf"(?:[^\n\"'#]++|{STRING}|#[^\n]*|[\"'])*+\n?")

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
INDENT, DEDENT = "<indent>", "<dedent>"


def rows(code: str) -> list[str]:
    """Lines with their ends. A string that spans several lines keeps them together."""
    return [row for row in _ROW.findall(code) if row]


def spans(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(text) if token[0][0] != "#"]


@lru_cache(maxsize=1 << 15)
def words(text: str) -> tuple[str, ...]:
    """The tokens of `text`, without comments."""
    return tuple(word for word in TOKEN.findall(text) if word[0] != "#")


def is_string(word: str) -> bool:
    return len(word) > 1 and word[-1] in "'\""


def is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def stream(code: str) -> list[str]:
    """A program's tokens, with one for each change of indentation."""
    found: list[str] = []
    widths = [0]
    for row in rows(code):
        width, own = _row(row)
        if not own:
            continue
        while width < widths[-1]:
            widths.pop()
            found.append(DEDENT)
        if width > widths[-1]:
            widths.append(width)
            found.append(INDENT)
        found += own
    return found


@lru_cache(maxsize=1 << 15)
def _row(row: str) -> tuple[int, tuple[str, ...]]:
    return len(indent_of(row).expandtabs()), words(row)


_stream = lru_cache(maxsize=64)(stream)


def distance(before: str, after: str) -> int:
    """Token edit distance. Comments and spacing are free, but no change is less than one."""
    return 0 if before == after else max(1, Levenshtein.distance(_stream(before), stream(after)))
