"""This branch does nothing that would not happen anyway: a loop moves on to its next round by
itself. Leave it out, and test for the case that needs work.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import LOOPS
from unknot.refactor.rules.conditions import negated
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    if branch.orelse and _is_idle(program, branch.orelse):
        yield [Replace(branch.orelse)]
    elif _is_idle(program, branch.body) and not branch.orelse and program.is_pure(branch.test):
        if program.is_elif(branch) or len(program.block(branch)) > 1:
            yield [Replace([branch])]
    elif _is_idle(program, branch.body) and branch.orelse:
        yield [Replace([branch], [Block(f"if {negated(program, branch.test)}", branch.orelse)])]


def _is_idle(program: Subject, block: list[ast.stmt]) -> bool:
    match block:
        case [ast.Pass()]:
            return True
        case [ast.Continue() as jump]:
            return _ends_round(program, jump)
        case [ast.Assign([ast.Name() as target], value)]:
            return same(target, value)
    return program.fits(block, "N += 0")


def _ends_round(program: Subject, statement: ast.stmt) -> bool:
    parent = program.parent[statement]
    if program.after(statement):
        return False
    if isinstance(parent, ast.If):
        return _ends_round(program, parent)
    return isinstance(parent, LOOPS) and statement in parent.body
