"""Both of these tests compare the same two values. One sign, such as `<=`, says it all."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.refactor.rules.conditions import (
    OUTCOMES,
    comparison,
    with_run,
)
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.flow import (
    is_pure,
)
from unknot.refactor.rules.program import Program


def find(program: Program, test: ast.BoolOp) -> Iterator[Edit]:
    for index, pair in enumerate(pairwise(test.values)):
        one, other = map(comparison, pair)
        sign = other.sign_for(one.left, one.right) if one and other else None
        if (
            not one
            or one.sign not in OUTCOMES
            or sign not in OUTCOMES
            or not is_pure(program, pair)
        ):
            continue
        first, second = OUTCOMES[one.sign], OUTCOMES[sign]
        outcomes = first | second if isinstance(test.op, ast.Or) else first & second
        for merged in (merged for merged in OUTCOMES if OUTCOMES[merged] == outcomes):
            new = f"{program.text(one.left)} {merged} {program.text(one.right)}"
            yield [Swap(test, with_run(program, test, index, index + 2, new))]
