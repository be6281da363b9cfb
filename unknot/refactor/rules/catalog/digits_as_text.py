"""This loop peels the digits off a number with `% 10` and `// 10`. `str(number)` gives the digits
directly, ready for `in` or `sum`.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains, names
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.loops import stored
from unknot.refactor.rules.subject import Subject

_HEADS = ("X", "X > 0", "X != 0", "X >= 1")


def find(program: Subject, loop: ast.While) -> Iterator[Edit]:
    """The number is taken to be positive, as such loops assume themselves."""
    peel = program.match(loop.body[-1], "X //= 10")
    if not peel or not isinstance(number := peel["X"], ast.Name) or loop.orelse:
        return
    if program.fits(loop.test, *_HEADS, X=number) and not program.used_after({number.id}, loop):
        yield from _summed(program, loop, number)
        yield from _searched(program, loop, number)


def _summed(program: Subject, loop: ast.While, number: ast.Name) -> Iterator[Edit]:
    found = program.match(loop.body[:-1], "T += X % 10", X=number)
    start = program.setup(found["T"], loop, "0") if found else None
    # A call of a hidden built-in is caught later, but `int` is only passed along here.
    if start and "int" not in program.bindings:
        yield stored(program, start, loop, f"sum(map(int, str({number.id})))")


def _searched(program: Subject, loop: ast.While, number: ast.Name) -> Iterator[Edit]:
    match loop.body[:-1]:
        case [ast.If(test, [*action, ast.Break() | ast.Return() as last], [])]:
            found = program.match(test, "X % 10 == D", X=number)
            digit = program.written(found["D"]) if found else ""
            body = action if isinstance(last, ast.Break) else [*action, last]
            is_plain = number.id not in names(body) and not contains(body, ast.Break, ast.Continue)
            if body and is_plain and digit in list("123456789"):
                question = f"if {program.quoted(digit)} in str({number.id})"
                yield [Replace([loop], [Block(question, body)])]
