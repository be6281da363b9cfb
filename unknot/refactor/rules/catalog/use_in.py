"""This condition compares one value with several others in turn. `value in (a, b)` asks the same
question and names the value once.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains, names
from unknot.refactor.rules.conditions import comparison, with_run
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject

_MAY_FAIL = (ast.Subscript, ast.Div, ast.FloorDiv, ast.Mod)


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    sign, word = ("==", "in") if isinstance(test.op, ast.Or) else ("!=", "not in")
    for index, first in enumerate(map(comparison, test.values)):
        for side in first.sides() if first and first.sign == sign else ():
            options = dict(_options(test.values[index:], side.left, sign))
            stop, values = test.values.index([*options][-1]) + 1, [*options.values()]
            run = test.values[index:stop]
            # `in` works out every option, where `or` stops at the first that fits.
            is_safe = not contains(values[1:], *_MAY_FAIL)
            is_subject = not contains(side.left, ast.Constant) or names(side.left)
            if len(options) > 1 and is_safe and is_subject and program.is_pure(run):
                new = f"{program.text(side.left)} {word} ({', '.join(map(program.text, values))})"
                between = [each for each in run if each not in options]
                yield [Swap(test, with_run(program, test, index, stop, new, *between))]


def _options(
    tests: list[ast.expr], subject: ast.expr, sign: str
) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each test of the subject, with its other side. Like tests of others may lie between."""
    for test in tests:
        if not (found := comparison(test)) or found.sign != sign:
            return
        sides = [side for side in found.sides() if same(side.left, subject)]
        yield from [(test, sides[0].right)] if sides else []
