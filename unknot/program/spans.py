"""Where a node is in a program's text, and how to put other text there.

`ast` counts a node's columns in UTF-8 bytes. No other module reads them.
"""

import ast
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, TypeVar

from unknot.core.source import lines

Span = tuple[int, int]
"""The offsets of a first character and of the one after the last."""
Splice = tuple[int, int, str]
"""A span, and the text that takes its place."""

_Node = TypeVar("_Node", bound=ast.AST)


class Spans:
    """Before Python 3.12, a node inside an f-string may have no true position."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.lines = lines(code)
        self._starts = [0, *accumulate(map(len, self.lines))]

    def offset(self, line: int, column: int = 0) -> int:
        """`line` counts from 1, and `column` counts characters from 0, as `tokenize` does."""
        return self._starts[line - 1] + column

    def of(self, node: ast.AST) -> Span:
        """A definition's span leaves out its decorators, and an expression's its brackets."""
        at = vars(node)
        start = self._from_bytes(at["lineno"], at["col_offset"])
        return start, self._from_bytes(at["end_lineno"], at["end_col_offset"])

    def before(self, node: ast.AST) -> str:
        """What stands before the node on its first line."""
        return self.code[self.offset(position(node)[0]) : self.of(node)[0]]

    def text(self, node: ast.AST, swaps: Mapping[_Node, str] | None = None) -> str:
        """The node as it is written, with other text for those of `swaps` that are inside it."""
        start, end = self.of(node)
        return self.replaced(swaps, start, end) if swaps else self.code[start:end]

    def replaced(self, swaps: Mapping[_Node, str], start: int = 0, end: int | None = None) -> str:
        """The program, or a slice of it, with other text for these nodes."""
        return spliced(self.code, [(*self.of(old), new) for old, new in swaps.items()], start, end)

    def _from_bytes(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        if not text.isascii():
            column = len(text.encode()[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column


def spliced(code: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`code[start:end]` with the splices that lie in it. Of two that overlap, the first is made."""
    end = len(code) if end is None else end
    parts = []
    for first, last, new in sorted(splices):
        if start <= first and last <= end:
            parts += [code[start:first], new]
            start = last
    return "".join(parts) + code[start:end]


def position(node: Any) -> tuple[int, int]:
    """Its line, and a number that orders the nodes on that line."""
    return node.lineno, node.col_offset


def line_range(node: Any) -> tuple[int, int]:
    """Its first and last lines, from 1. A definition starts at its first decorator."""
    decorators = getattr(node, "decorator_list", None)
    return decorators[0].lineno if decorators else node.lineno, node.end_lineno


def has_elif(node: ast.AST) -> bool:
    """Whether it is an `if` that goes on with `elif`, and not with an `if` under `else`."""
    match node:
        case ast.If(orelse=[ast.If() as chained]):
            return chained.col_offset == node.col_offset
    return False
