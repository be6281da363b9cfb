"""A program's tokens and comments."""

import io
import tokenize
from collections.abc import Iterator


def tokens(code: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(code).readline)


def comments(code: str) -> list[str]:
    return [token.string for token in tokens(code) if token.type == tokenize.COMMENT]
