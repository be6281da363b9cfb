"""Comparing the branches of an `if`."""

import ast
from dataclasses import dataclass

from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program


@dataclass(frozen=True)
class Fork:
    """A choice between two single statements."""

    test: ast.expr
    yes: ast.stmt
    no: ast.stmt
    statements: list[ast.stmt]
    """The `if`, and the `return` after it where that plays the part of `else`."""


def fork(program: Program, branch: ast.If) -> Fork | None:
    match branch.body, branch.orelse, program.after(branch)[:1]:
        case [yes], [no], _ if not hasattr(yes, "body") and not hasattr(no, "body"):
            return Fork(branch.test, yes, no, [branch])
        case [ast.Return() as yes], [], [ast.Return() as no]:
            return Fork(branch.test, yes, no, [branch, no])
    return None


def differences(one: object, other: object) -> list[tuple[ast.expr, ast.expr]] | None:
    """The smallest expressions in which two pieces of code differ; None if more than those do."""
    if same(one, other):
        return []
    inner = _inner_differences(one, other)
    if inner is None and isinstance(one, ast.expr) and isinstance(other, ast.expr):
        return [(one, other)]
    return inner


def _inner_differences(one: object, other: object) -> list[tuple[ast.expr, ast.expr]] | None:
    if type(one) is not type(other):
        return None
    if isinstance(one, ast.AST):
        pairs = [(getattr(one, field), getattr(other, field)) for field in one._fields]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        pairs = list(zip(one, other, strict=True))
    else:
        return None
    found = [differences(*pair) for pair in pairs]
    return None if None in found else [pair for part in found for pair in part or ()]
