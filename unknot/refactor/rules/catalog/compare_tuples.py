"""These tests compare two lists of values place by place, and go on to the next place only on a
tie. Tuples compare in just that way, so one comparison of two tuples says it all.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import same_run, statements_of
from unknot.refactor.rules.conditions import ORDER_SIGNS, Relation, comparison, operands
from unknot.refactor.rules.edits import Block, Edit, Replace, Swap
from unknot.refactor.rules.preconditions import eager, ordered, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.If | ast.BoolOp) -> Iterator[Edit]:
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
