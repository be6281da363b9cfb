"""Spells the strings and numbers in a candidate as the student spelled them."""

import ast
import tokenize
from collections.abc import Iterator
from functools import lru_cache

from unknot.core.source import lines, parse
from unknot.program.tokens import tokens


def respell(original: str, candidate: str) -> str:
    """So `"Yes"` keeps its quotes, and `1e9` its form, even in a statement that changed."""
    own = {token.string: value for token, value in _literals(original)}
    spellings = {value: text for text, value in reversed(own.items())}
    rows = lines(candidate)
    for token, value in reversed(list(_literals(candidate))):
        if token.string not in own and value in spellings:
            (row, start), (_, end) = token.start, token.end
            line = rows[row - 1]
            stands_clear = not (line[start - 1 : start] + line[end : end + 1]).strip(" \n()[]{},:=")
            if stands_clear:
                rows[row - 1] = line[:start] + spellings[value] + line[end:]
    return "".join(rows)


def _literals(code: str) -> Iterator[tuple[tokenize.TokenInfo, str]]:
    """Each one that fits on a line and is outside f-strings, with its meaning."""
    formatting = 0
    for token in tokens(code):
        kind = tokenize.tok_name[token.type]
        formatting += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        is_plain = not formatting and not token.string.lower().startswith(("f", "rf"))
        if kind in ("STRING", "NUMBER") and is_plain and "\n" not in token.string:
            yield token, _meaning(token.string)


@lru_cache(maxsize=4096)
def _meaning(literal: str) -> str:
    return ast.dump(parse(literal))
