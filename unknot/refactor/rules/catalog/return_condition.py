"""A condition is already `True` or `False`. Return or store it directly, without an `if` that only
repeats the answer.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import two_branches
from unknot.refactor.rules.conditions import is_boolean, negated
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    if isinstance(branch, ast.IfExp):
        for value in _values(program, branch.test, branch.body, branch.orelse):
            yield [Swap(branch, value)]
    elif choice := two_branches(program, branch):
        both = [choice.yes, choice.no]
        if found := program.match(both, "return A\nreturn B", "T = A\nT = B"):
            start = f"{program.text(found['T'])} =" if "T" in found else "return"
            for value in _values(program, branch.test, found["A"], found["B"]):
                yield [Replace(choice.statements, [f"{start} {value}"])]


def _values(program: Subject, test: ast.expr, yes: ast.expr, no: ast.expr) -> Iterator[str]:
    match yes, no:
        case ast.Constant(value=True), ast.Constant(value=False):
            if is_boolean(test) or _calls_own_function(program, test):
                yield program.text(test)
            if not is_boolean(test):
                yield f"bool({program.text(test)})"
        case ast.Constant(value=False), ast.Constant(value=True):
            yield negated(program, test)


def _calls_own_function(program: Subject, test: ast.expr) -> bool:
    """Such a function is nearly always a predicate, and the gate compares types."""
    if isinstance(test, ast.BoolOp):
        return all(is_boolean(part) or _calls_own_function(program, part) for part in test.values)
    function = getattr(test, "func", None)
    return isinstance(function, ast.Name) and program.is_shadowed(function)
