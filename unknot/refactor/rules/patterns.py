"""Patterns are Python in which each capital letter is a hole for an expression.

A hole that occurs twice stands for the same code. `A < B` also fits `b > a`, `A == B` fits either
way round, `A not in B` also fits `not a in b`, and `A += B` also fits `a = a + b`.
"""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeAlias

from unknot.core.source import parse
from unknot.program.nodes import SIGNS, Code, nodes_of

Holes: TypeAlias = dict[str, ast.expr]

MIRROR = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
"""Each sign, as it is written with its two sides swapped."""
_OPERATORS = {sign: operator for operator, sign in SIGNS.items()}
_IGNORED = {"ctx", "kind", "type_comment"}


def same(one: object, other: object) -> bool:
    """Whether two nodes, or lists of them, are the same code, whatever their layout."""
    if (pairs := parts(one, other)) is not None:
        return all(same(*pair) for pair in pairs)
    return type(one) is type(other) and one == other


def occurrences(wanted: ast.expr, code: Code) -> list[ast.expr]:
    return [node for node in nodes_of(code, ast.expr) if same(node, wanted)]


def fit(
    pattern: str, code: object, is_shadowed: Callable[[ast.Name], bool], known: Holes
) -> Holes | None:
    statements = _parsed(pattern)
    wanted: object = statements
    if isinstance(code, ast.expr) and isinstance(statements[0], ast.Expr):
        wanted = statements[0].value
    elif isinstance(code, ast.stmt):
        code = [code]
    return next(_Fitter(is_shadowed).fits(wanted, code, known), None)


@cache
def _parsed(pattern: str) -> list[ast.stmt]:
    return parse(pattern, grammar_only=True).body


def parts(one: object, other: object) -> list[tuple[object, object]] | None:
    """The fields of two nodes of one kind, or the items of two lists of one length, in pairs."""
    if isinstance(one, ast.AST) and type(one) is type(other):
        fields = (field for field in one._fields if field not in _IGNORED)
        return [(getattr(one, field), getattr(other, field)) for field in fields]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return list(zip(one, other, strict=True))
    return None


def _spellings(code: object) -> Iterator[object]:
    yield code
    match code:
        case ast.Compare(left, [op], [right]) if sign := MIRROR.get(SIGNS[type(op)]):
            yield ast.Compare(right, [_OPERATORS[sign]()], [left])
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.In()], right)):
            yield ast.Compare(left, [ast.NotIn()], right)
        case ast.Assign([target], ast.BinOp(left, operator, right)):
            if isinstance(target, ast.Name | ast.Attribute | ast.Subscript) and same(target, left):
                yield ast.AugAssign(target, operator, right)


class _Fitter:
    def __init__(self, is_shadowed: Callable[[ast.Name], bool]) -> None:
        self._is_shadowed = is_shadowed

    def fits(self, wanted: object, code: object, holes: Holes) -> Iterator[Holes]:
        if isinstance(wanted, ast.Name):
            yield from self._name(wanted.id, code, holes)
        elif isinstance(wanted, ast.AST | list):
            for spelling in _spellings(code):
                if (pairs := parts(wanted, spelling)) is not None:
                    yield from self._all(pairs, holes)
        elif same(wanted, code):
            yield holes

    def _name(self, name: str, code: object, holes: Holes) -> Iterator[Holes]:
        if not name.isupper():
            if isinstance(code, ast.Name) and code.id == name and not self._is_shadowed(code):
                yield holes
        elif name in holes:
            if same(holes[name], code):
                yield holes
        elif isinstance(code, ast.expr) and not isinstance(code, ast.Starred | ast.Slice):
            yield {**holes, name: code}

    def _all(self, pairs: list[tuple[object, object]], holes: Holes) -> Iterator[Holes]:
        if not pairs:
            yield holes
            return
        for found in self.fits(*pairs[0], holes):
            yield from self._all(pairs[1:], found)
