"""This `if` only picks the larger or the smaller of two values. `max` and `min` say that in a
word.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import TwoBranches, choices, differences, two_branches
from unknot.refactor.rules.conditions import ORDER_SIGNS, Relation, comparison
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.preconditions import ordered, skippable, undisturbed
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    for choice in choices(program, branch):
        for order in _orders(choice.test):
            if call := _call(program, order, choice.yes, choice.no):
                yield [*choice.edit(call), _safety(program, order)]
    both = two_branches(program, branch) if isinstance(branch, ast.If) else None
    for order in _orders(both.test) if both else ():
        yield from _several(program, both, order) if both else ()


def _orders(test: ast.expr) -> list[Relation]:
    found = comparison(test)
    return [found] if found and found.sign in ORDER_SIGNS else []


def _call(program: Subject, order: Relation, yes: ast.expr, no: ast.expr) -> str | None:
    """Of two equal values, such as 100 and 100.0, `max` and `min` give the first."""
    if not (sign := order.sign_for(yes, no)):
        return None
    first, second = (yes, no) if "=" in sign else (no, yes)
    if program.kind(yes) is program.kind(no) is int:
        first, second = order.left, order.right
    return f"{'max' if '>' in sign else 'min'}({program.text(first)}, {program.text(second)})"


def _safety(program: Subject, order: Relation) -> Safety:
    values = [order.left, order.right]
    is_strict = "=" not in order.sign
    return min(skippable(program, values), Safety.SAFE if is_strict else ordered(program, *values))


def _several(program: Subject, both: TwoBranches, order: Relation) -> Iterator[Edit]:
    """As in `print(a, b)` against `print(b, a)`."""
    spots = differences(both.yes, both.no, lambda *pair: bool(order.sign_for(*pair))) or []
    calls = {yes: call for yes, no in spots if (call := _call(program, order, yes, no))}
    is_stored = any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot in calls)
    if len(calls) == len(spots) > 1 and not is_stored:
        line = program.written(both.yes, calls)
        kept = undisturbed(program, both.test, both.yes)
        yield [Replace(both.statements, [line]), both.safety, _safety(program, order), kept]
