"""This condition says things in a roundabout way. The shorter form means the same."""

import ast

from unknot.program.nodes import called
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import eager, proven_if, skippable
from unknot.refactor.rules.subject import Subject

RUFF = ("SIM101", "PIE810", "SIM208", "SIM201", "E713", "E714")


def safety(program: Subject, test: ast.AST) -> Safety:
    """Calls that are joined into one have all their arguments worked out."""
    if not isinstance(test, ast.BoolOp):
        return Safety.SAFE
    given = [each for call in test.values[1:] for each in getattr(call, "args", ())]
    is_in_order = len({called(each) for each in test.values}) == 1
    return min(
        eager(program, given, test.values[0]), skippable(program, test), proven_if(is_in_order)
    )
