"""An f-string puts each value right where it appears in the text. The reader no longer has to
match placeholders with arguments.
"""

import ast

from unknot.core.unparsing import unparse
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject

RUFF = ("UP032",)


def safety(program: Subject, call: ast.AST) -> Safety:
    """An f-string works its values out in the order of the text, each where it is used."""
    given = [*getattr(call, "args", ()), *getattr(call, "keywords", ())]
    return Safety.SAFE if len(given) == 1 and "{}" in unparse(call) else skippable(program, given)
