"""Beginners' slips in conditions, where ruff does not find them or cannot name the cause."""

import ast
import math
from collections.abc import Iterator, Mapping
from itertools import combinations, takewhile
from typing import TypeGuard

from unknot.core.unparsing import unparse
from unknot.program.model import ProgramModel
from unknot.program.nodes import FUNCTIONS, JUMPS, called, contains, is_literal, string_value

Suspect = tuple[str, ast.stmt | ast.expr, Mapping[str, ast.AST | str]]
"""A key of bugs.toml, where it is, and the values for its text."""

GIVE_NEW_TEXT = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "title", "capitalize"})
_TEXT_TESTS = frozenset({"isalpha", "isdigit", "isalnum", "islower", "isupper", "isspace"})
_TEXT_TESTS |= {"isnumeric", "isdecimal", "istitle"}
_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.NotEq: ast.Eq,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
}


def faulty_tests(program: ProgramModel) -> Iterator[Suspect]:
    for find in (_bare_values, _joined_tests, _comparisons, _uncalled, _branches):
        yield from find(program)


def _bare_values(program: ProgramModel) -> Iterator[Suspect]:
    """Values that stand where a comparison was meant."""
    for node in program.every(ast.BoolOp):
        is_or = isinstance(node.op, ast.Or)
        if all(map(_is_plain_value, node.values)):
            yield "joined-values", node, {"code": node}
        elif contains(node, ast.Compare) and (_is_tested(program, node) or _is_stray(node)):
            for value in node.values:
                if _is_plain_value(known := program.origin(value)):
                    name = "or-constant" if is_or and _value(known) else "bare-value"
                    is_setting = value is not known and not isinstance(_value(known), str)
                    if not is_setting and (_value(known) or _is_tested(program, node)):
                        yield name, node, {"code": node, "value": value}
    for branch in program.every(ast.If):
        if string_value(branch.test):
            yield "text-as-test", branch, {"code": branch.test}


def _is_plain_value(node: ast.expr) -> bool:
    return is_literal(node) and not isinstance(getattr(node, "value", None), bool)


def _joined_tests(program: ProgramModel) -> Iterator[Suspect]:
    for node in filter(program.is_pure, program.every(ast.BoolOp)):
        for one, other in combinations(filter(None, map(_Bound.of, node.values)), 2):
            quotes: dict[str, ast.AST | str] = {"code": node, "name": one.subject}
            if one.subject != other.subject:
                continue
            if vars(one) == vars(other):
                yield "test-twice", node, quotes
            elif isinstance(node.op, ast.Or) and one.opposite.excludes(other.opposite):
                yield "always-one", node, quotes
            elif isinstance(node.op, ast.And) and one.excludes(other):
                yield "never-both", node, quotes


def _comparisons(program: ProgramModel) -> Iterator[Suspect]:
    for node in program.every(ast.Compare):
        if not (bound := _Bound.of(node)):
            continue
        quotes: dict[str, ast.AST | str] = {"code": node, "name": node.left}
        kinds = {program.kind(node.left), type(bound.value)}
        if called(node.left) == "len" and bound.excludes(_Bound("", ast.GtE, 0)):
            yield "negative-length", node, quotes
        elif bound.sign not in (ast.Eq, ast.NotEq):
            continue
        elif kinds in ({str, int}, {str, float}):
            yield "text-and-number", node, quotes
        elif isinstance(text := bound.value, str):
            converted = {"lower": text.lower(), "upper": text.upper()}
            if converted.get(called(node.left), text) != text:
                yield "wrong-case", node, quotes


def _is_stray(node: ast.BoolOp) -> bool:
    """`x == "y" or "Y"` is a slip wherever it stands. `x > 0 and "yes" or "no"` is an old idiom."""
    return isinstance(node.op, ast.Or) and isinstance(node.values[0], ast.Compare)


def _is_tested(program: ProgramModel, node: ast.AST) -> bool:
    match parent := program.parent[node]:
        case ast.UnaryOp(ast.Not()):
            return True
        case ast.BoolOp():
            return _is_tested(program, parent)
    return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())


def _value(literal: ast.expr) -> object:
    try:
        return ast.literal_eval(literal)
    except ValueError:  # a minus sign before a string
        return None


class _Bound:
    """A comparison of something with a literal, as in `mark >= 50`."""

    def __init__(self, subject: str, sign: type[ast.cmpop], value: object) -> None:
        self.subject, self.sign, self.value = subject, sign, value

    @classmethod
    def of(cls, node: ast.expr) -> "_Bound | None":
        match node:
            case ast.Compare(left, [sign], [right]) if is_literal(right):
                return cls(unparse(left), type(sign), _value(right))
        return None

    @property
    def ends(self) -> tuple[tuple[float, int], tuple[float, int]] | None:
        """The least and the greatest that pass. The second number means just above or below."""
        if not isinstance(value := self.value, int | float):
            return None
        least, greatest = (-math.inf, 0), (math.inf, 0)
        return {
            ast.Eq: ((value, 0), (value, 0)),
            ast.Gt: ((value, 1), greatest),
            ast.GtE: ((value, 0), greatest),
            ast.Lt: (least, (value, -1)),
            ast.LtE: (least, (value, 0)),
        }.get(self.sign)

    @property
    def opposite(self) -> "_Bound":
        return _Bound(self.subject, _OPPOSITES.get(self.sign, ast.In), self.value)

    def excludes(self, other: "_Bound") -> bool:
        if self.ends and other.ends:
            return self.ends[1] < other.ends[0] or other.ends[1] < self.ends[0]
        return self.sign is other.sign is ast.Eq and self.value != other.value

    def covers(self, other: "_Bound") -> bool:
        if self.subject != other.subject or not (self.ends and other.ends):
            return False
        return self.ends[0] <= other.ends[0] and other.ends[1] <= self.ends[1]


def _uncalled(program: ProgramModel) -> Iterator[Suspect]:
    for node in program.every(ast.Attribute, ast.Name):
        is_compared = isinstance(parent := program.parent[node], ast.Compare) and any(
            map(is_literal, parent.comparators)
        )
        if (is_compared or _is_tested(program, node)) and is_function(program, node):
            yield "function-not-called", node, {"code": node}


def is_function(program: ProgramModel, node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        givers = program.bindings.get(node.id, [])
        return bool(givers) and all(isinstance(each, FUNCTIONS) for each in givers)
    if not isinstance(node, ast.Attribute) or program.inference.is_own_member(node.attr):
        return False
    return node.attr in _TEXT_TESTS | GIVE_NEW_TEXT - {"title"} | {"sort", "reverse"}


def _branches(program: ProgramModel) -> Iterator[Suspect]:
    choices: list[ast.If | ast.IfExp] = [*program.every(ast.If), *program.every(ast.IfExp)]
    for node in choices:
        code = {"code": node.test}
        if not program.is_pure(node.test):
            continue
        other = node.orelse or (program.after(node) if _is_guard(node) else [])
        if _dump(node.body) == _dump(other) and not _earlier_tests(program, node):
            yield "same-either-way", node, code
        for test in _earlier_tests(program, node):
            earlier, later = _Bound.of(test), _Bound.of(node.test)
            if _dump(test) == _dump(node.test) or (earlier and later and earlier.covers(later)):
                yield "repeated-test", node, code | {"earlier": test}


def _earlier_tests(program: ProgramModel, node: ast.AST) -> list[ast.expr]:
    """Those of the branches above it, or of the guards just before it."""
    parent = program.parent[node]
    if isinstance(parent, ast.If) and parent.orelse == [node] and program.is_pure(parent.test):
        return [parent.test, *_earlier_tests(program, parent)]
    above = takewhile(_is_guard, reversed(program.before(node))) if type(node) is ast.If else ()
    return [guard.test for guard in filter(_is_guard, above) if program.is_pure(guard.test)]


def _is_guard(node: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and not node.orelse and isinstance(node.body[-1], JUMPS)


def _dump(code: ast.expr | list[ast.stmt]) -> list[str]:
    return [ast.dump(each) for each in (code if isinstance(code, list) else [code])]
