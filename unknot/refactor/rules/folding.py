"""What code comes to for one special value, such as an empty list, by folding its constants."""

import ast
from collections.abc import Sequence
from typing import Any

from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.program.effects import failure_points
from unknot.program.nodes import COMPREHENSIONS, SIGNS, last_name, names, number_value, string_value
from unknot.program.reasoning import COMPARE
from unknot.refactor.rules.patterns import Holes, fit, same
from unknot.refactor.rules.subject import Subject

EMPTY = "EMPTY_COLLECTION"
"""Stands for an empty collection or iterator of unknown type."""
NOT_POSITIVE = "NOT_POSITIVE"
"""Stands for a whole number that is zero or less."""

# Each `E` is empty, each `Z` is a number that is not positive, and each `T` is a string literal.
_STEPS = {
    "0": "len(E); sum(E)",
    "False": "any(E); A in []; ''.isdigit(); ''.isalpha(); ''.isalnum(); ''.isnumeric(); "
    "''.isupper(); ''.islower()",
    "True": "all(E); not E; not False",
    "[]": "list(); list(E); sorted(E); sorted(E, key=A); sorted(E, reverse=A); [A] * Z; "
    "sorted(E, key=A, reverse=B); ''.split(); [][:A]; [][A:]; [][:]; [][::-1]; [].copy()",
    "()": "tuple(E)",
    "{}": "dict.fromkeys(E); dict(E); dict()",
    "''": "T.join(E); T * Z; Z * T; ''[:A]; ''[A:]; ''[::-1]; ''.replace(A, B); ''.lower(); "
    "''.upper(); ''.strip()",
    EMPTY: "enumerate(E); reversed(E); zip(E, A); map(A, E); range(Z); range(0, Z); range(1, Z); "
    "range(1, 1); E.items(); E.values(); E.keys(); E.copy(); E[:]; E[:A]; E[A:]; E[::-1]; A[:0]",
    "A": "A + ''; '' + A; A + 0; 0 + A; A - 0; A * 1; 1 * A",
}
_WHOLE = {ast.Add: int.__add__, ast.Sub: int.__sub__, ast.Mult: int.__mul__}


def expression(text: str) -> ast.expr:
    value: ast.expr = vars(parse(text).body[0])["value"]
    return value


def is_empty(value: ast.expr) -> bool:
    return unparse(value) in (EMPTY, "[]", "()", "{}", "''")


class SpecialRun:
    """Follows straight-line code as it would run if one expression had a special value."""

    def __init__(self, program: Subject, special: ast.expr, value: str) -> None:
        self._program = program
        self._values = {unparse(special): expression(value)}

    def know(self, earlier: Sequence[ast.stmt]) -> None:
        """Takes in the literals that these statements leave in other variables."""
        given = dict(self._values)
        for line in earlier:
            for name in self._program.changed(line):
                self._values.pop(name, None)
            match line:
                case ast.Assign([ast.Name(name)], value) if not names(value):
                    self._values[name] = value
        self._values |= given

    def result(self, block: Sequence[ast.stmt]) -> ast.expr | None:
        """What the block returns, if it does nothing else and that can be told."""
        for statement in block:
            match statement:
                case ast.Return(ast.expr() as value) if self._program.is_pure(value):
                    return self.value(value)
                case ast.Assign([target], value):
                    if not self._assign(target, self.value(value), statement):
                        return None
                case _ if not self.is_idle(statement):
                    return None
        return None

    def _assign(self, target: ast.expr, value: ast.expr, statement: ast.stmt) -> bool:
        """False unless it only gives local variables values that can be followed."""
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = zip(target.elts, value.elts, strict=False)
            is_even = len(target.elts) == len(value.elts)
            return is_even and all(self._assign(*pair, statement) for pair in pairs)
        if not isinstance(target, ast.Name) or not _is_constant(value):
            return False
        self._values = {
            k: v for k, v in self._values.items() if target.id not in names(expression(k))
        }
        self._values[target.id] = value
        return self._program.scope_of(statement).owner(target.id) is self._program.scope_of(
            statement
        )

    def is_idle(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.For(iter=source, orelse=[]):
                return self._program.is_pure(source) and is_empty(self.value(source))
            case ast.While(test, _, []) | ast.If(test, _, []):
                return unparse(value := self.value(test)) in ("0", "False") or is_empty(value)
            case ast.AugAssign(_, ast.Add() | ast.Sub(), value):
                return unparse(self.value(value)) in ("0", "''", "[]")
            case ast.Assign([target], value) if same(self.value(value), target):
                return True
            case ast.Expr(ast.Call(ast.Attribute(_, "extend" | "update"), [value], [])):
                return is_empty(self.value(value))
            case ast.Expr(ast.Call(ast.Attribute(holder, "sort" | "reverse"))):
                return unparse(self.value(holder)) == "[]"
        return False

    def value(self, node: ast.expr) -> ast.expr:
        if known := self._values.get(unparse(node)):
            return known
        match node:
            case ast.ListComp(_, [first, *_]) if is_empty(self.value(first.iter)):
                return expression("[]")
            case ast.GeneratorExp(_, [first, *_]) if is_empty(self.value(first.iter)):
                return expression(EMPTY)
            case ast.DictComp(_, _, [first, *_]) if is_empty(self.value(first.iter)):
                return expression("{}")
        if isinstance(node, (*COMPREHENSIONS, ast.Lambda)):
            return node
        fields: dict[str, Any] = {field: self._part(part) for field, part in ast.iter_fields(node)}
        return self._folded(type(node)(**fields))

    def _part(self, part: object) -> object:
        if isinstance(part, list):
            return [self._part(each) for each in part]
        return self.value(part) if isinstance(part, ast.expr) else part

    def _folded(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.BinOp(ast.Constant(int(a)), op, ast.Constant(int(b))) if type(op) in _WHOLE:
                return ast.Constant(_WHOLE[type(op)](a, b))
            case ast.BinOp(ast.Constant(0 | 1) as base, ast.Pow(), ast.Constant(2 | 3)):
                return base
            case ast.Compare(ast.Constant(int(a)), [sign], [ast.Constant(int(b))]):
                compare = COMPARE.get(SIGNS[type(sign)])
                return ast.Constant(compare(a, b)) if compare else node
        for result, patterns in _STEPS.items():
            for pattern in patterns.split("; "):
                holes = fit(pattern, node, lambda name: name.id in self._program.bindings, {})
                if holes is not None and _are_special(holes):
                    return holes.get(result) or expression(result)
        return node


def _is_constant(value: ast.expr) -> bool:
    return names(value) <= {EMPTY} and not failure_points(value)


def _are_special(holes: Holes) -> bool:
    number = holes.get("Z", ast.Constant(0))
    size = number_value(number)
    return (
        is_empty(holes.get("E", expression(EMPTY)))
        and (last_name(number) == NOT_POSITIVE or (isinstance(size, int) and size <= 0))
        and string_value(holes.get("T", ast.Constant(""))) is not None
    )
