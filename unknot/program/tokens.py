"""A program's tokens and comments."""

import io
import tokenize
from collections.abc import Iterator

BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
"""How each changes the depth of nesting."""
_TRIPLE = r'"""(?:[^\\]|\\.)*?"""' + r"|'''(?:[^\\]|\\.)*?'''"
_SINGLE = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)*'"
STRING = rf"(?s:{_TRIPLE}|{_SINGLE})"
"""A pattern for a string without its prefix, for code that `tokens` may refuse as broken."""


def tokens(code: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(code).readline)


def comments(code: str) -> list[str]:
    return [token.string for token in tokens(code) if token.type == tokenize.COMMENT]
