"""An `if` that holds nothing but another `if` asks for two things at once. Join the conditions
with `and` and save a level of indentation.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains
from unknot.refactor.rules.conditions import joined
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    match branch.body:
        case [ast.If(test, body, orelse)] if same(orelse, branch.orelse):
            if not any(map(_joins_bitwise, (branch.test, test))):
                both = joined(program, "and", [branch.test, test])
                yield [Replace([branch], [Block(f"if {both}", body, branch.orelse)]), Safety.SAFE]


def _joins_bitwise(test: ast.expr) -> bool:
    """`(a < b) & (b < c) and d` would leave the reader to work out which binds first."""
    is_bitwise = isinstance(test, ast.BinOp) and isinstance(test.op, ast.BitAnd | ast.BitOr)
    return is_bitwise and contains(test, ast.Compare)
