"""This loop peels the digits off a number with `% 10` and `// 10`. `str(number)` gives the digits
directly, ready for `in` or `sum`.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.flow import (
    setup,
    used_after,
)
from unknot.refactor.rules.loops import stored
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, contains, names

_HEADS = ("X", "X > 0", "X != 0", "X >= 1")


def find(program: Program, loop: ast.While) -> Iterator[Edit]:
    """The number is taken to be positive, as such loops assume themselves."""
    peel = program.match(loop.body[-1], "X //= 10")
    if not peel or not isinstance(number := peel["X"], ast.Name) or loop.orelse:
        return
    heads = (program.match(loop.test, head) for head in _HEADS)
    if not any(head and same(head["X"], number) for head in heads):
        return
    if not used_after(program, {number.id}, loop):
        yield from _summed(program, loop, number)
        yield from _searched(program, loop, number)


def _summed(program: Program, loop: ast.While, number: ast.Name) -> Iterator[Edit]:
    found = program.match(loop.body[:-1], "T += X % 10")
    start = setup(program, found["T"], loop) if found and same(found["X"], number) else None
    # A call of a hidden built-in is caught later, but `int` is only passed along here.
    if start and program.match(start.value, "0") is not None and "int" not in program.bindings:
        yield stored(program, start, loop, f"sum(map(int, str({number.id})))")


def _searched(program: Program, loop: ast.While, number: ast.Name) -> Iterator[Edit]:
    match loop.body[:-1]:
        case [ast.If(test, [*action, ast.Break() | ast.Return() as last], [])]:
            found = program.match(test, "X % 10 == D")
            digit = program.written(found["D"]) if found and same(found["X"], number) else ""
            body = action if isinstance(last, ast.Break) else [*action, last]
            is_plain = (
                body
                and number.id not in names(body)
                and not contains(body, ast.Break, ast.Continue)
            )
            if is_plain and digit in list("123456789"):
                question = f"if {program.quoted(digit)} in str({number.id})"
                yield [Replace([loop], [Block(question, body)])]
