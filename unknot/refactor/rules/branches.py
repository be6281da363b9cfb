"""Comparing the branches of an `if`."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from unknot.refactor.rules.patterns import parts, same
from unknot.refactor.rules.subject import Subject


@dataclass(frozen=True)
class TwoBranches:
    """A choice between two single statements."""

    test: ast.expr
    yes: ast.stmt
    no: ast.stmt
    statements: list[ast.stmt]
    """The `if`, and the `return` after it where that plays the part of `else`."""


def two_branches(program: Subject, branch: ast.If) -> TwoBranches | None:
    match branch.body, branch.orelse, program.after(branch)[:1]:
        case [yes], [no], _ if not hasattr(yes, "body") and not hasattr(no, "body"):
            return TwoBranches(branch.test, yes, no, [branch])
        case [ast.Return() as yes], [], [ast.Return() as no]:
            return TwoBranches(branch.test, yes, no, [branch, no])
    return None


Pairs = list[tuple[ast.expr, ast.expr]]


def differences(
    one: object, other: object, is_whole: Callable[[ast.expr, ast.expr], bool] | None = None
) -> Pairs | None:
    """The smallest expressions in which two pieces of code differ; None if more than those do.

    A pair that `is_whole` accepts is not taken apart further.
    """
    if same(one, other):
        return []
    whole = [(one, other)] if isinstance(one, ast.expr) and isinstance(other, ast.expr) else None
    pairs = parts(one, other)
    if pairs is None or (whole and is_whole and is_whole(*whole[0])):
        return whole
    found = [differences(*pair, is_whole) for pair in pairs]
    return whole if None in found else [pair for part in found for pair in part or ()]
