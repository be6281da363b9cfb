"""These lines come after a `return`, `break`, `continue` or `raise`, so they can never run.
Removing them spares the reader from working that out.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile

from unknot.program.flow import leaves
from unknot.program.nodes import contains
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject


def find(
    program: Subject, last: ast.Return | ast.Raise | ast.Break | ast.Continue | ast.If
) -> Iterator[Edit]:
    # A string standing alone is somebody's remark, and a `yield` makes its function a generator.
    dead = list(takewhile(lambda line: not _is_remark(line), program.after(last)))
    kinds = (ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal, ast.ClassDef, ast.FunctionDef)
    if dead and leaves([last]) and not contains(dead, *kinds):
        yield [Replace(dead)]


def _is_remark(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
