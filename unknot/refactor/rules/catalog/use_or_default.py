"""`a if a else b` gives the first value unless it is empty or zero. `a or b` is the usual way to
say that.
"""

import ast

from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject

RUFF = ("FURB110",)


def safety(program: Subject, choice: ast.AST) -> Safety:
    return skippable(program, getattr(choice, "test", choice))
