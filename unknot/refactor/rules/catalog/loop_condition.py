"""This loop runs "forever" and then leaves at its very start. Put the condition in the `while`
line, where readers look for it; `:=` stores a value and tests it in one go.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import jumps
from unknot.refactor.rules.conditions import negated, negation
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety
from unknot.refactor.rules.indexes import uses
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.While) -> Iterator[Edit]:
    if not program.fits(loop.test, "True", "1") or loop.orelse:
        return
    stored = loop.body[0] if program.fits(loop.body[0], "N = V") else None
    after: list[ast.stmt]
    match loop.body[1:] if stored else loop.body:
        case [ast.If(test, [ast.Break()], orelse), *rest]:
            stays, body, after = False, [*orelse, *rest], []
        case [ast.If(test, first, [ast.Break()]), *rest]:
            stays, body, after = True, [*first, *rest], []
        case [ast.If(test, [ast.Return()] as after, orelse), *rest]:
            stays, body = False, [*orelse, *rest]
        case _:
            return
    swaps = _stored_in_test(program, stored, test) if stored else {}
    if body and swaps is not None and not (after and jumps(body, ast.Break)):
        header = program.text(test, swaps) if stays else negated(program, test, swaps)
        new = Replace([loop], [Block(f"while {header}", body), *after])
        yield [new, Safety.SAFE if stays else negation(program, test)]


def _stored_in_test(program: Subject, line: ast.stmt, test: ast.expr) -> dict[ast.expr, str] | None:
    """Where the variable is the first thing that the test reads, `:=` can stand there."""
    match line, test:
        case ast.Assign([ast.Name() as name], value), ast.Compare(read, [_], [other]):
            is_plain = program.is_pure(other)
        case ast.Assign([ast.Name() as name], value), ast.UnaryOp(ast.Not(), read):
            is_plain = True
        case _:
            return None
    if is_plain and same(read, name) and uses(name, [test]) == 1:
        return {read: f"({name.id} := {program.text(value)})"}
    return None
