"""These lines come after a `return`, `break`, `continue` or `raise`, so they can never run.
Removing them spares the reader from working that out.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import leaves
from unknot.program.nodes import is_literal
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.subject import Subject


def find(
    program: Subject, last: ast.Return | ast.Raise | ast.Break | ast.Continue | ast.If
) -> Iterator[Edit]:
    """Work that can never be done is a likely mistake, so only needless exits are removed."""
    dead = program.after(last)
    if dead and leaves([last]) and all(map(_only_leaves, dead)):
        yield [Replace(dead), Safety.SAFE]


def _only_leaves(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Return):
        return statement.value is None or is_literal(statement.value)
    return isinstance(statement, ast.Break | ast.Continue | ast.Pass)
