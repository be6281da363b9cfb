"""`range` starts at zero unless told otherwise. `range(n)` is the usual way to write `range(0,
n)`.
"""

import ast

from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.subject import Subject

RUFF = ("PIE808",)


def safety(program: Subject, start: ast.AST) -> Safety:
    return Safety.SAFE
