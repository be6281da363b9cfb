"""Syntax trees as strings of one character a node, so that comparing code is comparing strings."""

import ast
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

from unknot.program.nodes import BLOCK_FIELDS, is_literal

UNIT = "\n"
"""It opens each simple statement and each header."""
LITERAL = "0"
_VARIABLE, _MEMBER, _CLOSE = "v", ".", ")"


class Encoding(NamedTuple):
    """Strings of one length, each of which tells more than the one before."""

    shape: str
    anchored: str
    """With the names of attributes, keyword arguments and whatever is called."""
    exact: str


def plain(mark: str) -> Encoding:
    return Encoding(mark, mark, mark)


def _node_types(base: type[ast.AST] = ast.AST) -> list[type[ast.AST]]:
    own = [kind for kind in base.__subclasses__() if kind.__module__ in ("ast", "_ast")]
    return [base, *(below for kind in own for below in _node_types(kind))]


_TYPES = sorted(set(_node_types()), key=lambda kind: kind.__name__)
MARKS = {kind: plain(chr(0x7F + place)) for place, kind in enumerate(_TYPES)}
_FIELDS = {
    kind: tuple(
        name
        for name in kind._fields
        if name not in ("ctx", "type_comment")
        and (name not in BLOCK_FIELDS or issubclass(kind, ast.expr))
    )
    for kind in _TYPES
}
_CLOSING = plain(_CLOSE)


@lru_cache(maxsize=1 << 16)
def character(word: str) -> str:
    """One of a million. Two words that share one only make their code look a little more alike."""
    return chr(0x10000 + zlib.crc32(word.encode(errors="replace")) % 0x100000)


class Encoder:
    def __init__(self) -> None:
        self.marks: list[tuple[str, str, str]] = []
        self.variables: list[str] = []

    def encode(self, node: Any) -> None:
        """Leaves out the blocks under a header. Most of the time of a search is spent here."""
        kind, add = type(node), self.marks.append
        if kind is ast.Name:
            self._variable(node.id)
        elif kind is ast.Attribute:
            self._member(node.attr)
            self.encode(node.value)
        elif kind is ast.Constant:
            value = hex(node.value) if type(node.value) is int else repr(node.value)
            add((LITERAL, LITERAL, character(value)))
        elif kind is ast.Call:
            self._call(node)
        elif kind is ast.UnaryOp and is_literal(node):
            self.encode(node.operand)
            self.marks[-1] = (LITERAL, LITERAL, character("-" + self.marks[-1][2]))
        elif kind is ast.arg:
            self._variable(node.arg)
        else:
            self._fields(node)

    def _fields(self, node: ast.AST) -> None:
        kind = type(node)
        self.marks.append(MARKS[kind])
        for name in _FIELDS[kind]:
            value = getattr(node, name)
            for item in value if type(value) is list else (value,):
                if type(item) is str:
                    (self._variable if kind in _BINDERS else self._member)(item)
                elif isinstance(item, ast.AST):
                    self.encode(item)

    def _call(self, node: ast.Call) -> None:
        self.marks.append(MARKS[ast.Call])
        if type(node.func) is ast.Name:
            name = character(node.func.id)
            self.marks.append((_VARIABLE, name, name))
        else:
            self.encode(node.func)
        for argument in (*node.args, *node.keywords):
            self.encode(argument)
        self.marks.append(_CLOSING)

    def _variable(self, name: str) -> None:
        self.variables.append(mark := character(name))
        self.marks.append((_VARIABLE, _VARIABLE, mark))

    def _member(self, name: str) -> None:
        mark = character(name)
        self.marks.append((_MEMBER, mark, mark))


_BINDERS = {ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping}
