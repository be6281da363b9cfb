"""This `while` loop only counts. `for` with `range` starts, tests and advances the counter for
you, so none of the three can be forgotten.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import jumps
from unknot.program.nodes import names
from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.indexes import range_from, shifted, uses
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import undisturbed, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.While) -> Iterator[Edit]:
    step = program.match(loop.body[-1], "I += 1")
    body = loop.body[:-1]
    start = program.setup(step["I"], loop) if step else None
    if not step or not start or not body or loop.orelse or jumps(loop.body, ast.Continue):
        return
    counter, stop = step["I"], _stop(program, loop.test, step["I"])
    if not stop or program.used_after(names(counter), loop):
        return
    numbers = range_from(program.text(start.value), stop)
    counted = Block(f"for {program.text(counter)} in {numbers}", body)
    # `range` takes only whole numbers, and looks at its end just once.
    ends = [
        start.value,
        *(side for side in ast.iter_child_nodes(loop.test) if isinstance(side, ast.expr)),
    ]
    safety = (
        unless(any(program.kind(end) is not int for end in ends)),
        undisturbed(program, loop.test, body),
    )
    yield [Replace([start]), Replace([loop], [counted]), *safety]


def _stop(program: Subject, test: ast.expr, counter: ast.expr) -> str | None:
    """The first number that the counter does not take."""
    found = comparison(test)
    if not found or not program.is_pure(test):
        return None
    for side in found.sides():
        if (
            same(side.left, counter)
            and side.sign in ("<", "<=")
            and not uses(counter, [side.right])
        ):
            return shifted(program, side.right, 1 if side.sign == "<=" else 0)
    return None
