"""A condition is already `True` or `False`. Use it directly, without an `if` that only repeats the
answer.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import choices, previous_case
from unknot.refactor.rules.conditions import as_boolean, negation
from unknot.refactor.rules.edits import Edit, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    if isinstance(branch, ast.If) and _ends_a_run(program, branch):
        return
    for choice in choices(program, branch):
        match choice.yes, choice.no:
            case ast.Constant(bool(yes)), ast.Constant(bool(no)) if yes != no:
                safety = Safety.SAFE if yes else negation(program, choice.test)
                yield [*choice.edit(as_boolean(program, choice.test, yes)), safety]


def _ends_a_run(program: Subject, branch: ast.If) -> bool:
    """The last of several `elif`s with one answer would be left looking unlike the others."""
    earlier = previous_case(program, branch) if program.is_elif(branch) else None
    return earlier is not None and same(earlier.body, branch.body)
