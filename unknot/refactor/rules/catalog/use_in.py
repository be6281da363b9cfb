"""This condition compares one value with several others in turn. `value in (a, b)` asks the same
question and names the value once.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import (
    comparison,
    with_run,
)
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.flow import (
    is_pure,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, contains, names


def find(program: Program, test: ast.BoolOp) -> Iterator[Edit]:
    sign, word = ("==", "in") if isinstance(test.op, ast.Or) else ("!=", "not in")
    for index, first in enumerate(map(comparison, test.values)):
        for side in first.sides() if first and first.sign == sign else ():
            options = list(_options(test.values[index:], side.left, sign))
            run = test.values[index : index + len(options)]
            # `in` works out every option, where `or` stops at the first that fits.
            is_safe = not contains(options[1:], ast.Subscript, ast.Div, ast.FloorDiv, ast.Mod)
            is_subject = not contains(side.left, ast.Constant) or names(side.left)
            if len(options) > 1 and is_safe and is_subject and is_pure(program, run):
                new = f"{program.text(side.left)} {word} ({', '.join(map(program.text, options))})"
                yield [Swap(test, with_run(program, test, index, index + len(options), new))]


def _options(tests: list[ast.expr], subject: ast.expr, sign: str) -> Iterator[ast.expr]:
    for found in map(comparison, tests):
        sides = [side for side in found.sides() if same(side.left, subject)] if found else []
        if not sides or sides[0].sign != sign:
            return
        yield sides[0].right
