"""Reading a comparison of two items as: which is greater, and by what key."""

import ast
from dataclasses import dataclass

from unknot.program.nodes import names, nodes_of, walk
from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.preconditions import ordered
from unknot.refactor.rules.subject import Subject


@dataclass(frozen=True)
class Ranking:
    sign: str
    """As in `key(one) SIGN key(other)`."""
    key: str
    """The `key=...` argument, or nothing where the items themselves are compared."""


def ranking(
    program: Subject, test: ast.expr, one: ast.expr, other: ast.expr, item: str
) -> Ranking | None:
    """`item` names the parameter of the key."""
    found = comparison(test)
    if not found or found.sign not in ("<", "<=", ">", ">=") or not program.is_pure(test):
        return None
    if ordered(program, found.left, found.right) is Safety.UNSAFE and "=" in found.sign:
        return None
    for side in found.sides():
        spots = occurrences(one, side.left)
        mirror = occurrences(other, side.right)
        key = _shape(program, side.left, spots, item)
        if key and key == _shape(program, side.right, mirror, item):
            rest = set(nodes_of(side.left, ast.Name)).difference(walk(spots))
            if not names([*rest]) & names([one, other]):
                return Ranking(side.sign, key_argument(program, side.left, spots, item))
    return None


def _shape(program: Subject, code: ast.expr, spots: list[ast.expr], item: str) -> str:
    return "".join(program.written(code, dict.fromkeys(spots, item)).split()) if spots else ""


def key_argument(program: Subject, key: ast.expr, spots: list[ast.expr], item: str) -> str:
    """`spots` are where `key` mentions the item."""
    if spots == [key]:
        return ""
    call = program.match(key, "F(X)")
    if call and spots == [call["X"]]:
        return f"key={program.text(call['F'])}"
    return f"key=lambda {item}: {program.text(key, dict.fromkeys(spots, item))}"


def arguments(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
