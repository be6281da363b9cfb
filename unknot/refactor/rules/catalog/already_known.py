"""The tests before this one have already settled the answer by the time it is reached. Use a plain
`else`, or leave out the part that is known.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import LOOPS, SCOPES, names
from unknot.refactor.rules.conditions import joined, operands
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.facts import facts, outcome_of
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    if not program.is_pure(branch.test):
        return
    known = facts(program, branch)
    kind = ast.Or if isinstance(getattr(branch.test, "op", None), ast.Or) else ast.And
    parts = operands(branch.test, kind)
    neutral = kind is ast.And
    open_parts = [
        p for p in parts if (_is_member(program, p) or outcome_of(p, known)) is not neutral
    ]
    if not open_parts:
        always = branch.body if neutral else branch.orelse
        if always or program.is_elif(branch) or len(program.block(branch)) > 1:
            yield [Replace([branch], always)]
    elif len(open_parts) < len(parts):
        yield [Swap(branch.test, joined(program, "and" if neutral else "or", open_parts))]


def _is_member(program: Subject, test: ast.expr) -> bool:
    """`x in items`, inside `for x in items`."""
    loop = program.around(test, *LOOPS, *SCOPES)
    if not isinstance(loop, ast.For) or not isinstance(loop.iter, ast.Name):
        return False
    is_about_item = program.fits(test, "X in S", X=loop.target, S=loop.iter)
    return is_about_item and not names(test) & program.changed(loop.body)
