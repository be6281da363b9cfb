"""Spells the strings and numbers in a candidate as the student spelled them."""

import ast
import tokenize
from collections.abc import Iterator
from functools import lru_cache

from unknot.core.source import parse
from unknot.program.spans import Spans, spliced
from unknot.program.tokens import tokens

_NESTING = {"FSTRING_START": 1, "FSTRING_END": -1, "TSTRING_START": 1, "TSTRING_END": -1}
"""From Python 3.12 on, an f-string is several tokens."""


def respell(original: str, candidate: str) -> str:
    """So `"Yes"` keeps its quotes, and `1e9` its form, even in a statement that changed."""
    own = {token.string: value for token, value in _literals(original)}
    spellings = {value: text for text, value in reversed(own.items())}
    spans, splices = Spans(candidate), []
    for token, value in _literals(candidate):
        start, end = spans.offset(*token.start), spans.offset(*token.end)
        neighbours = candidate[start - 1 : start] + candidate[end : end + 1]
        if token.string not in own and value in spellings and not neighbours.strip(" \n()[]{},:="):
            splices.append((start, end, spellings[value]))
    return spliced(candidate, splices)


def _literals(code: str) -> Iterator[tuple[tokenize.TokenInfo, str]]:
    """Each one that fits on a line and is outside f-strings, with its meaning."""
    formatting = 0
    for token in tokens(code):
        kind = tokenize.tok_name[token.type]
        formatting += _NESTING.get(kind, 0)
        is_plain = not formatting and not token.string.lower().startswith(("f", "rf"))
        if kind in ("STRING", "NUMBER") and is_plain and "\n" not in token.string:
            yield token, _meaning(token.string)


@lru_cache(maxsize=4096)
def _meaning(literal: str) -> str:
    return ast.dump(parse(literal))
