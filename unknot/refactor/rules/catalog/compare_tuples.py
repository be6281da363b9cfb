"""These tests compare two lists of values place by place. Tuples compare in just that way, going on
to the next place only on a tie, so one comparison of two tuples says it all.
"""

import ast
from collections.abc import Iterator

from unknot.core.unparsing import unparse
from unknot.refactor.rules.branches import same_run, statements_of
from unknot.refactor.rules.conditions import ORDER_SIGNS, Relation, comparison, operands
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety, Swap
from unknot.refactor.rules.preconditions import eager, ordered, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.If | ast.BoolOp) -> Iterator[Edit]:
    if isinstance(node, ast.BoolOp):
        yield from _equal(program, node)
    run = same_run(program, node) if isinstance(node, ast.If) else []
    whole = [case.test for case in run] if isinstance(node, ast.If) else [node]
    tests = [part for test in whole for part in operands(test, ast.Or)]
    places = _places(tests) if len(tests) > 1 else []
    if not places or len(run) == 1:
        return
    lefts, rights = [each.left for each in places], [each.right for each in places]
    left, right = (", ".join(map(program.text, side)) for side in (lefts, rights))
    new = f"({left}) {places[-1].sign} ({right})"
    safety = eager(program, [*lefts, *rights], tests[0]), ordered(program, *lefts, *rights)
    if isinstance(node, ast.BoolOp):
        yield [Swap(node, new), *safety, skippable(program, node)]
    else:
        block = Block(f"if {new}", node.body, run[-1].orelse)
        yield [Replace(statements_of(program, run), [block]), *safety, skippable(program, whole)]


def _places(tests: list[ast.expr]) -> list[Relation]:
    """The comparison that decides at each place, if each test asks for ties at all before it."""
    places: list[Relation] = []
    for test in tests:
        *ties, last = map(comparison, operands(test, ast.And))
        if not last or len(ties) != len(places) or last.sign not in ORDER_SIGNS:
            return []
        for tie, place in zip(ties, places, strict=True):
            is_tied = tie and tie.sign_for(place.left, place.right) == "=="
            if not is_tied or place.sign != last.sign[0]:
                return []
        places.append(last)
    return places


def _equal(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    """The parts of one thing against those of another, as in `a.x == b.x and a.y == b.y`."""
    sign = "==" if isinstance(test.op, ast.And) else "!="
    places = [found for found in map(comparison, test.values) if found and found.sign == sign]
    sides = [each.left for each in places], [each.right for each in places]
    if len(places) == len(test.values) and all(map(_are_parts, sides)):
        left, right = (", ".join(map(program.text, side)) for side in sides)
        safety = eager(program, [*sides[0], *sides[1]], test.values[0]), Safety.UNPROVEN
        yield [Swap(test, f"({left}) {sign} ({right})"), *safety]


def _are_parts(values: list[ast.expr]) -> bool:
    holders = {unparse(each.value) if isinstance(each, ast.Attribute) else "" for each in values}
    return len(holders) == 1 and "" not in holders and len({*map(unparse, values)}) == len(values)
