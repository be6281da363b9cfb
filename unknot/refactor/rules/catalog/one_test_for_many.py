"""This condition makes one test several times, each time with another value. `any` and `all` make a
test for each of several values, so it is written once.
"""

import ast
from collections.abc import Iterator

from unknot.core.unparsing import unparse
from unknot.program.effects import failure_points
from unknot.program.nodes import COMPREHENSIONS, contains, is_literal, root_name
from unknot.program.types import COLLECTIONS
from unknot.refactor.rules.comprehensions import match_over
from unknot.refactor.rules.conditions import comparison, joined, with_run
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, of_kind, skippable, unless
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.switches import varying

_WORTH_IT = 3


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    function = "any" if isinstance(test.op, ast.Or) else "all"
    is_question = program.is_tested(test) or program.kind(test) is bool
    for start in range(len(test.values) - 1) if is_question else ():
        yield from _one_pass(program, test, start, function)
        stops = range(len(test.values), start + _WORTH_IT - 1, -1)
        runs = ((stop, varying(test.values[start:stop])) for stop in stops)
        stop, spots = next(((stop, spots) for stop, spots in runs if spots), (0, None))
        is_first = not start or not varying(test.values[start - 1 : stop])
        if spots and is_first and _are_values(program, test.values[start], spots):
            name = program.fresh(
                "part" if program.kind(spots[0]) is str else "value", "each", near=test
            )
            asked = program.text(test.values[start], {spots[0]: name})
            new = f"{function}({asked} for {name} in ({', '.join(map(program.text, spots))}))"
            safety = (
                eager(program, spots, test.values[start]),
                skippable(program, test.values[start:stop]),
            )
            yield [Swap(test, with_run(program, test, start, stop, new)), *safety]


def _are_values(program: Subject, first: ast.expr, spots: list[ast.expr]) -> bool:
    """`in` says a row of `==` better, and a value that occurs twice is a likely mistake."""
    is_equality = (found := comparison(first)) and found.sign in ("==", "!=")
    is_side = program.parent[spots[0]] is first and is_literal(spots[0])
    if spots[0] is first or (is_equality and is_side) or contains(first, *COMPREHENSIONS):
        return False
    is_plain = all(is_literal(spot) or root_name(spot) for spot in spots)
    is_called = getattr(program.parent[spots[0]], "func", None) is spots[0]
    return is_plain and not is_called and len({*map(unparse, spots)}) == len(spots)


def _one_pass(program: Subject, test: ast.BoolOp, start: int, function: str) -> Iterator[Edit]:
    """`any(...) or any(...)` over the same items, where the two tests become one."""
    pattern = f"{function}([T for X in S])"
    first, second = (match_over(program, each, pattern) for each in test.values[start : start + 2])
    if first and second and same([first["X"], first["S"]], [second["X"], second["S"]]):
        both = joined(program, "or" if function == "any" else "and", [first["T"], second["T"]])
        new = f"{function}({both} for {program.text(first['X'])} in {program.text(first['S'])})"
        yield [
            Swap(test, with_run(program, test, start, start + 2, new)),
            of_kind(program, first["S"], *COLLECTIONS),
            skippable(program, test.values[start : start + 2]),
            min(unless(failure_points(second["T"])), Safety.UNPROVEN),
        ]
