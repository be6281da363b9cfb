"""This `if` only removes a minus sign. `abs` gives a number's size whatever its sign."""

import ast
from collections.abc import Iterator

from unknot.program.nodes import number_value
from unknot.refactor.rules.branches import choices
from unknot.refactor.rules.conditions import ORDER_SIGNS, comparison
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import of_kind, proven_if, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    for choice in choices(program, branch):
        order = comparison(choice.test)
        for side in order.sides() if order and order.sign in ORDER_SIGNS else ():
            up, down = (choice.yes, choice.no) if ">" in side.sign else (choice.no, choice.yes)
            is_flip = number_value(side.right) == 0 and same(up, side.left)
            is_flip = is_flip and program.fits(down, "-X", "X * -1", "-1 * X", "0 - X", X=up)
            sides = {"A": side.left, "B": side.right}
            is_gap = program.fits(up, "A - B", **sides) and program.fits(down, "B - A", **sides)
            if is_flip or is_gap:
                safety = _safety(program, side.left, side.right)
                yield [*choice.edit(f"abs({program.text(up)})"), safety]
    if found := program.match(branch, "if X < 0:\n X *= -1"):
        number = program.text(found["X"])
        if isinstance(branch, ast.If):
            yield [Replace([branch], [f"{number} = abs({number})"]), _safety(program, found["X"])]


def _safety(program: Subject, *values: ast.expr) -> Safety:
    """`abs` also takes the sign off -0.0."""
    kinds = [of_kind(program, value, int, float) for value in values]
    is_whole = all(program.kind(value) is int for value in values)
    return min(skippable(program, values), proven_if(is_whole), *kinds)
