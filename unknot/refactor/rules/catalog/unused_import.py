"""The program never uses this import. Without it, the reader sees at a glance what the program
depends on.
"""

import ast
import sys

from unknot.program.nodes import IMPORTS
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import proven_if, unless
from unknot.refactor.rules.subject import Subject

RUFF = ("F401",)
_ACT_WHEN_IMPORTED = {"this", "antigravity", "readline"}


def safety(program: Subject, statement: ast.AST) -> Safety:
    if not isinstance(statement, IMPORTS):
        return Safety.UNSAFE
    module = getattr(statement, "module", None)
    modules = {(module or alias.name).partition(".")[0] for alias in statement.names}
    is_needed = program.sees_variables or program.is_guarded(statement)
    return min(
        unless(is_needed or modules & _ACT_WHEN_IMPORTED or program.has_comments(statement)),
        proven_if(modules <= sys.stdlib_module_names),
    )
