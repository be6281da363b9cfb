"""This branch does nothing that would not happen anyway. Leave it out, and test for the case that
needs work.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import LOOPS
from unknot.refactor.rules.conditions import negated, negation
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    """A comment in an idle branch says why nothing is done, and has nowhere else to go."""
    if branch.orelse and _is_idle(program, branch.orelse):
        yield [Replace(branch.orelse), Safety.SAFE]
    elif not _is_idle(program, branch.body) or program.has_comments(branch.test, branch.body[-1]):
        return
    elif branch.orelse:
        opposite = Block(f"if {negated(program, branch.test)}", branch.orelse)
        yield [Replace([branch], [opposite]), negation(program, branch.test)]
    elif program.is_elif(branch) or len(program.block(branch)) > 1:
        yield [Replace([branch]), skippable(program, branch.test)]


def _is_idle(program: Subject, block: list[ast.stmt]) -> bool:
    match block:
        case [ast.Pass()]:
            return True
        case [ast.Continue() as jump]:
            return _ends_round(program, jump)
        case [ast.Assign([ast.Name() as target], value)]:
            return same(target, value)
    found = program.match(block, "N += 0")
    return found is not None and isinstance(found["N"], ast.Name)


def _ends_round(program: Subject, statement: ast.stmt) -> bool:
    parent = program.parent[statement]
    if program.after(statement):
        return False
    if isinstance(parent, ast.If):
        return _ends_round(program, parent)
    return isinstance(parent, LOOPS) and statement in parent.body
