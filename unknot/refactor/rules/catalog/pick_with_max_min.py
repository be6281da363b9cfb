"""This `if` only picks the larger or the smaller of two values. `max` and `min` say that in a
word.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import differences, two_branches
from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    found = comparison(branch.test)
    if not found or found.sign not in ("<", "<=", ">", ">=") or not program.is_pure(branch.test):
        return
    small, large = (found.left, found.right) if "<" in found.sign else (found.right, found.left)
    both = f"({program.text(found.left)}, {program.text(found.right)})"
    if isinstance(branch, ast.IfExp):
        for name, pair in (("min", [small, large]), ("max", [large, small])):
            if same([branch.body, branch.orelse], pair):
                yield [Swap(branch, name + both)]
    elif choice := two_branches(program, branch):
        picks = _picks(choice.yes, choice.no, small, large) or {}
        calls = {spot: name + both for spot, name in picks.items()}
        if calls:
            yield [Replace(choice.statements, [program.written(choice.yes, calls)])]
    elif not branch.orelse and not program.is_elif(branch):
        yield from _updates(program, branch, small, large)


def _picks(yes: object, no: object, small: ast.expr, large: ast.expr) -> dict[ast.expr, str] | None:
    """Where `yes` has one of the two values and `no` the other; None if they differ otherwise."""
    spots = differences(yes, no, lambda one, other: _pick(one, other, small, large) is not None)
    picks = {one: _pick(one, other, small, large) for one, other in spots or ()}
    if any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot in picks):
        return None
    return {spot: name for spot, name in picks.items() if name} if all(picks.values()) else None


def _pick(one: ast.expr, other: ast.expr, small: ast.expr, large: ast.expr) -> str | None:
    if same([one, other], [small, large]):
        return "min"
    return "max" if same([one, other], [large, small]) else None


def _updates(program: Subject, branch: ast.If, small: ast.expr, large: ast.expr) -> Iterator[Edit]:
    found = program.match(branch.body, "A = B")
    if found and (name := _pick(found["B"], found["A"], small, large)):
        target = program.text(found["A"])
        yield [Replace([branch], [f"{target} = {name}({target}, {program.text(found['B'])})"])]
