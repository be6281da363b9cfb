"""Nothing ever reads this variable. Working out its value only gives the reader more to follow."""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.flow import (
    is_pure,
    used_after,
)
from unknot.refactor.rules.program import FUNCTIONS, SCOPES, Program, contains, names


def find(program: Program, statement: ast.Assign | ast.For) -> Iterator[Edit]:
    steps = [node for node in ast.walk(statement) if isinstance(node, ast.stmt)]
    kinds = (ast.Assign, ast.AugAssign, ast.For, ast.If)
    stores = [
        node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)
    ]
    if not all(isinstance(step, kinds) for step in steps) or not all(
        isinstance(n, ast.Name) for n in stores
    ):
        return
    # Tests may read a module's variables, and `+=` may alter a list that has another name.
    if not isinstance(program.around(statement, *SCOPES), FUNCTIONS) or contains(
        statement, ast.AugAssign
    ):
        return
    if (
        len(program.block(statement)) > 1
        and is_pure(program, statement)
        and not used_after(program, names(stores), statement)
    ):
        yield [Replace([statement])]
