"""An `if` that holds nothing but another `if` asks for two things at once. Join the conditions
with `and` and save a level of indentation.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import (
    joined,
)
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program


def find(program: Program, branch: ast.If) -> Iterator[Edit]:
    match branch.body:
        case [ast.If(test, body, orelse)] if same(orelse, branch.orelse):
            both = joined(program, "and", [branch.test, test])
            yield [Replace([branch], [Block(f"if {both}", body, branch.orelse)])]
