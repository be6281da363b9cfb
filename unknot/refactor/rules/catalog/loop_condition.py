"""This loop runs "forever" and then leaves at its very start. Put the condition in the `while`
line, where readers look for it; `:=` stores a value and tests it in one go.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import comparison, negated
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.loops import uses
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.While) -> Iterator[Edit]:
    if not program.fits(loop.test, "True", "1") or loop.orelse:
        return
    match loop.body:
        case [ast.If(test, [ast.Break()], orelse), *rest] if orelse or rest:
            yield [Replace([loop], [Block(f"while {negated(program, test)}", [*orelse, *rest])])]
        case [ast.Assign([ast.Name() as name], value), ast.If(test, [ast.Break()], orelse), *rest]:
            found = comparison(test)
            read = (
                found.left
                if found and program.is_pure(found.right)
                else getattr(test, "operand", None)
            )
            if read and same(read, name) and uses(name, [test]) == 1 and (orelse or rest):
                stays = negated(program, test, {read: f"({name.id} := {program.text(value)})"})
                yield [Replace([loop], [Block(f"while {stays}", [*orelse, *rest])])]
