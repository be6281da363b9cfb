"""The tests that control has passed by the time it reaches a place, and that still hold there."""

import ast
from collections.abc import Iterator
from itertools import islice

from unknot.program.flow import leaves
from unknot.program.model import ProgramModel
from unknot.program.nodes import COMPREHENSIONS, SCOPES, called, names
from unknot.program.reasoning import Fact

_MOST_STEPS = 60
_Step = tuple[list[ast.AST], list[Fact]]
"""Code that may have run since, with the tests that control passed before it."""


def facts(program: ProgramModel, place: ast.stmt | ast.expr) -> list[Fact]:
    known: list[Fact] = []
    moved: set[str] = set()
    for step, tests in islice(_way_back(program, place), _MOST_STEPS):
        moved |= program.changed(step)
        known += [fact for fact in tests if program.is_pure(fact[0]) and not names(fact[0]) & moved]
    return known


def _way_back(program: ProgramModel, place: ast.stmt | ast.expr) -> Iterator[_Step]:
    for node in (place, *program.ancestors(place)):
        parent = program.parent[node]
        for earlier in reversed(program.before(node) if isinstance(node, ast.stmt) else []):
            yield from _past(earlier)
        if isinstance(parent, (*SCOPES, *COMPREHENSIONS, ast.comprehension)):
            return
        yield from _entered(program, parent, node)


def _entered(program: ProgramModel, parent: ast.AST, child: ast.AST) -> Iterator[_Step]:
    match parent:
        case ast.If(test) | ast.IfExp(test) if child is test:
            pass
        case ast.If(test, body):
            yield [test], [(test, child in body)]
        case ast.IfExp(test, yes):
            yield [test], [(test, child is yes)]
        case ast.BoolOp(operator, values) if isinstance(child, ast.expr):
            for earlier in reversed(values[: values.index(child)]):
                yield [earlier], [(earlier, isinstance(operator, ast.And))]
        case ast.While(test, body) if child in body:
            yield [test], [(test, True)]
            yield [parent], []
        case ast.For() if child in parent.body:
            yield [], _about_item(program, parent)
            yield [parent], []
        case _:
            yield [other for other in ast.iter_child_nodes(parent) if other is not child], []


def _about_item(program: ProgramModel, loop: ast.For) -> list[Fact]:
    """That a loop's variable is in its collection, or between the ends of its range."""
    item, source = loop.target, loop.iter
    if not isinstance(item, ast.Name) or names(source) & program.changed([item, *loop.body]):
        return []
    if isinstance(source, ast.Name):
        return [(ast.Compare(item, [ast.In()], [source]), True)]
    given = getattr(source, "args", [])
    if called(source) != "range" or program.kind(source) is not range or len(given) not in (1, 2):
        return []
    start, stop = [ast.Constant(0), *given][-2:]
    return [(ast.Compare(start, [ast.LtE(), ast.Lt()], [item, stop]), True)]


def _past(statement: ast.stmt) -> Iterator[_Step]:
    if isinstance(statement, ast.If) and leaves(statement.body):
        for inner in reversed(statement.orelse):
            yield from _past(inner)
        yield [statement.test], [(statement.test, False)]
    else:
        yield [statement], []
