"""This loop counts through numbers only to skip some of them. Give `range` the right start, end or
step, and the test is not needed.
"""

import ast
from collections.abc import Callable, Iterator
from itertools import pairwise

from unknot.program.nodes import SIGNS, nodes_of, number_value
from unknot.refactor.rules.conditions import OPPOSITE, ORDER_SIGNS, Relation, comparison, operands
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.indexes import IndexRange, index_range, range_from, shifted, uses
from unknot.refactor.rules.loops import filtered
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, undisturbed, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    indexes, index = index_range(program, loop.iter), loop.target
    test, wanted, body = filtered(loop.body)
    if not indexes or not test or loop.orelse or not isinstance(index, ast.Name):
        return
    if program.used_after({index.id}, loop) or index.id in program.changed(body):
        return
    readings = (
        _stepped(program, index, indexes, test, wanted),
        _clamped(program, index, indexes, test, wanted),
    )
    for given in filter(None, readings):
        limits = [
            each
            for each in nodes_of(test, ast.Name)
            if each.id != index.id and program.is_shadowed(each)
        ]
        yield [
            Replace([loop], [Block(f"for {index.id} in {given}", body)]),
            undisturbed(program, limits, body),
            eager(program, [test]),
            unless(program.has_comments(loop.target, body[0], inside=True)),
        ]


def _stepped(
    program: Subject, index: ast.expr, indexes: IndexRange, test: ast.expr, wanted: bool
) -> str | None:
    found = program.match(test, "I % K == R", "I % K != R", I=index)
    start = number_value(indexes.start) if indexes.start else 0
    step, rest = (number_value(found[hole]) for hole in "KR") if found else (None, None)
    if not (isinstance(start, int) and isinstance(step, int) and isinstance(rest, int)):
        return None
    is_equal = program.fits(test, "A == B") == wanted
    if not 0 <= rest < step or not (is_equal or step == 2):
        return None
    first = start + ((rest if is_equal else 1 - rest) - start) % step
    return f"range({first}, {program.text(indexes.stop)}, {step})"


def _clamped(
    program: Subject, index: ast.expr, indexes: IndexRange, test: ast.expr, wanted: bool
) -> str | None:
    """Every part of the test must put a whole number below or above the index."""
    starts = [program.text(indexes.start) if indexes.start else "0"]
    stops = [program.text(indexes.stop)]
    for found in _bounds(test, wanted):
        side = next((x for x in found.sides() if same(x.left, index)), None) if found else None
        if not side or side.sign not in ORDER_SIGNS or uses(index, [side.right]):
            return None
        if program.kind(side.right) is not int:
            return None
        limit = shifted(program, side.right, side.sign in (">", "<="))
        (starts if ">" in side.sign else stops).append(limit)
    return range_from(_extreme(max, starts), _extreme(min, stops))


def _bounds(test: ast.expr, wanted: bool) -> Iterator[Relation | None]:
    for part in operands(test, ast.And if wanted else ast.Or):
        if wanted and isinstance(part, ast.Compare):
            links = zip(pairwise([part.left, *part.comparators]), part.ops, strict=True)
            yield from (Relation(left, SIGNS[type(op)], right) for (left, right), op in links)
        else:
            found = comparison(part)
            yield found and Relation(found.left, OPPOSITE[found.sign], found.right)


def _extreme(pick: Callable[..., int], limits: list[str]) -> str:
    if all(limit.isdecimal() for limit in limits):
        return str(pick(map(int, limits)))
    return limits[0] if len(limits) == 1 else f"{pick.__name__}({', '.join(limits)})"
