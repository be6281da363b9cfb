"""Reading a comparison of two items as: which is greater, and by what key."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.flow import is_pure
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, names


@dataclass(frozen=True)
class Ranking:
    sign: str
    """As in `key(one) SIGN key(other)`."""
    key: str
    """The `key=...` argument, or nothing where the items themselves are compared."""


def ranking(
    program: Program, test: ast.expr, one: ast.expr, other: ast.expr, item: str
) -> Ranking | None:
    """`item` names the parameter of the key."""
    found = comparison(test)
    if not found or found.sign not in ("<", "<=", ">", ">=") or not is_pure(program, test):
        return None
    for side in found.sides():
        spots = _spots(side.left, lambda node: same(node, one))
        mirror = _spots(side.right, lambda node: same(node, other))
        key = _shape(program, side.left, spots, item)
        if key and key == _shape(program, side.right, mirror, item):
            rest = set(ast.walk(side.left)) - {n for s in spots for n in ast.walk(s)}
            if not names([n for n in rest if isinstance(n, ast.Name)]) & names([one, other]):
                return Ranking(side.sign, key_argument(program, side.left, spots, item))
    return None


def _spots(code: ast.expr, fits: Callable[[ast.expr], bool]) -> list[ast.expr]:
    return [node for node in ast.walk(code) if isinstance(node, ast.expr) and fits(node)]


def _shape(program: Program, code: ast.expr, spots: list[ast.expr], item: str) -> str:
    return "".join(program.written(code, dict.fromkeys(spots, item)).split()) if spots else ""


def key_argument(program: Program, key: ast.expr, spots: list[ast.expr], item: str) -> str:
    """`spots` are where `key` mentions the item."""
    if spots == [key]:
        return ""
    call = program.match(key, "F(X)")
    if call and spots == [call["X"]]:
        return f"key={program.text(call['F'])}"
    return f"key=lambda {item}: {program.text(key, dict.fromkeys(spots, item))}"


def arguments(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
