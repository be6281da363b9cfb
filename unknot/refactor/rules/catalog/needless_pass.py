"""`pass` is only needed where a block would otherwise be empty. This block has other lines."""

import ast

from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import unless
from unknot.refactor.rules.subject import Subject

RUFF = ("PIE790",)


def safety(program: Subject, statement: ast.AST) -> Safety:
    return unless(isinstance(statement, ast.stmt) and program.has_comments(statement))
