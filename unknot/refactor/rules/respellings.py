"""Other spellings of a loop. They simplify nothing, but let a rule see what the loop does."""

import ast
from collections.abc import Iterator

from unknot.program.nodes import COMPREHENSIONS
from unknot.refactor.rules.catalog import while_to_for
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.preconditions import skippable, undisturbed
from unknot.refactor.rules.subject import Subject

_LONGEST_VALUE = 30


def respellings(program: Subject, loop: ast.For | ast.While) -> Iterator[Edit]:
    """Each leaves a `for` loop in the place of `loop`."""
    if isinstance(loop, ast.While):
        yield from while_to_for.find(program, loop)
        return
    match loop.body:
        case [ast.Assign([ast.Name() as name], value) as line, rest] if _is_short(program, value):
            yield from _without_temporary(program, loop, line, name, rest)


def _is_short(program: Subject, value: ast.expr) -> bool:
    return len(program.written(value)) <= _LONGEST_VALUE


def _without_temporary(
    program: Subject, loop: ast.For, line: ast.Assign, name: ast.Name, rest: ast.stmt
) -> Iterator[Edit]:
    places = occurrences(name, rest)
    holders = (ast.JoinedStr, ast.Lambda, *COMPREHENSIONS, ast.stmt)
    if len(places) != 1 or not isinstance(program.around(places[0], *holders), ast.stmt):
        return
    if name.id not in program.changed(rest) and not program.used_after({name.id}, loop):
        safety = skippable(program, line.value), undisturbed(program, line.value, rest)
        yield [Swap(places[0], program.text(line.value)), Replace([line]), *safety]
