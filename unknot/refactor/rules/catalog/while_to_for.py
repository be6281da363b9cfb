"""This `while` loop only counts. `for` with `range` starts, tests and advances the counter for
you, so none of the three can be forgotten.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import (
    comparison,
)
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.flow import (
    changed,
    is_pure,
    jumps,
    setup,
    used_after,
)
from unknot.refactor.rules.loops import (
    shifted,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, contains, names
from unknot.refactor.rules.ranking import arguments


def find(program: Program, loop: ast.While) -> Iterator[Edit]:
    step = program.match(loop.body[-1], "I += 1")
    body = loop.body[:-1]
    start = setup(program, step["I"], loop) if step else None
    if not step or not start or not body or loop.orelse or jumps(loop, ast.Continue):
        return
    found, counter = comparison(loop.test), step["I"]
    for side in found.sides() if found else ():
        if (
            not same(side.left, counter)
            or side.sign not in ("<", "<=")
            or not is_pure(program, side.right)
        ):
            continue
        is_whole = not contains(side.right, ast.Div) and isinstance(
            getattr(start.value, "value", 0), int
        )
        if (
            is_whole
            and not names(loop.test) & changed(program, body)
            and not used_after(program, names(counter), loop)
        ):
            first = program.text(start.value)
            bounds = arguments(
                first if first != "0" else "", shifted(program, side.right, int("=" in side.sign))
            )
            counted = Block(f"for {program.text(counter)} in range({bounds})", body)
            yield [Replace([start]), Replace([loop], [counted])]
