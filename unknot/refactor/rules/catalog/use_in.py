"""This condition compares one value with several others in turn. `value in (a, b)` asks the same
question and names the value once.
"""

import ast
from collections.abc import Iterator

from unknot.core.unparsing import unparse
from unknot.program.nodes import contains, names
from unknot.refactor.rules.conditions import comparison, with_run
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, proven_if, skippable, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    sign, word = ("==", "in") if isinstance(test.op, ast.Or) else ("!=", "not in")
    for index, first in enumerate(map(comparison, test.values)):
        for side in first.sides() if first and first.sign in (sign, word) else ():
            options = dict(_options(test.values[index:], side.left, sign, word))
            is_subject = not contains(side.left, ast.Constant) or names(side.left)
            if len(options) < 2 or not is_subject or test.values[index] not in options:
                continue
            stop = test.values.index([*options][-1]) + 1
            run, values = test.values[index:stop], [x for part in options.values() for x in part]
            between = [each for each in run if each not in options]
            new = f"{program.text(side.left)} {word} ({', '.join(map(program.text, values))})"
            yield [
                Swap(test, with_run(program, test, index, stop, new, *between)),
                # `in` works out every option, where `or` stops at the first that fits.
                eager(program, values, test.values[: index + 1]),
                skippable(program, run),
                unless(len({*map(unparse, values)}) < len(values)),  # one was meant to differ
                proven_if(all(program.kind(value) in (int, str, type(None)) for value in values)),
            ]


def _options(
    tests: list[ast.expr], subject: ast.expr, sign: str, word: str
) -> Iterator[tuple[ast.expr, list[ast.expr]]]:
    """Each test of the subject, with the values that it tries. Like tests may lie between."""
    for test in tests:
        if not (found := comparison(test)) or found.sign not in (sign, word):
            return
        for side in [side for side in found.sides() if same(side.left, subject)][:1]:
            if side.sign == sign:
                yield test, [side.right]
            elif isinstance(side.right, ast.Tuple | ast.List):
                yield test, side.right.elts
