"""Brackets only where they are needed, so that rules can paste expressions into any text."""

import ast
import re

from unknot.core.errors import SourceError
from unknot.core.source import parse

# Source that compiles holds no NUL.
_OPEN, _CLOSE = "\0(", "\0)"
_INNERMOST = re.compile("\0\\(([^\0]*)\0\\)")


def grouped(text: str) -> str:
    """`text` in brackets that `settle` drops unless the meaning depends on them."""
    return f"{_OPEN}{text}{_CLOSE}"


def settle(text: str) -> str:
    """`text` is a whole program."""
    if _OPEN not in text:
        return text
    meaning = _meaning(text)
    while found := _INNERMOST.search(text):
        before, after = text[: found.start()], text[found.end() :]
        bare = before + found[1] + after
        text = bare if _meaning(bare) == meaning else f"{before}({found[1]}){after}"
    return text


def _meaning(text: str) -> str | None:
    try:
        return ast.dump(parse(text.replace("\0", "")))
    except SourceError:
        return None
