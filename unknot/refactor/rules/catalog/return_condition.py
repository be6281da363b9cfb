"""A condition is already `True` or `False`. Use it directly, without an `if` that only repeats the
answer.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile

from unknot.program.flow import leaves
from unknot.program.nodes import nodes_of
from unknot.refactor.rules.branches import choices, previous_case
from unknot.refactor.rules.conditions import as_boolean, negation
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.wrapping import settled_line

_MOST_TESTS = 3
_LONGEST = 72
_Path = list[tuple[ast.expr, bool, bool]]
"""Each test, the outcome that ends the matter there, and the answer that it then gives."""


def find(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    if isinstance(branch, ast.If):
        yield from _whole(program, branch)
        if _ends_a_run(program, branch):
            return
    for choice in choices(program, branch):
        match choice.yes, choice.no:
            case ast.Constant(bool(yes)), ast.Constant(bool(no)) if yes != no:
                safety = Safety.SAFE if yes else negation(program, choice.test)
                yield [*choice.edit(as_boolean(program, choice.test, yes)), safety]


def _ends_a_run(program: Subject, branch: ast.If) -> bool:
    """The last of several `elif`s with one answer would be left looking unlike the others."""
    earlier = previous_case(program, branch) if program.is_elif(branch) else None
    return earlier is not None and same(earlier.body, branch.body)


def _whole(program: Subject, branch: ast.If) -> Iterator[Edit]:
    """Several tests that each lead to `return True` or `return False` are one condition."""
    rest = list(
        takewhile(lambda line: isinstance(line, ast.If | ast.Return), program.after(branch))
    )
    old = [branch, *([] if leaves([branch]) else rest)]
    path = (
        _path(old) if not program.is_elif(branch) and not previous_case(program, branch) else None
    )
    if not path or not 1 < len(path) <= _MOST_TESTS or program.has_comments(old[0], old[-1]):
        return
    if len(path) != len(nodes_of(old, ast.If)) or any(
        program.kind(x) is not bool for x, _, _ in path
    ):
        return
    text, word = "", ""
    for test, outcome, answer in reversed(path):
        own = _word(test, outcome == answer)
        part = as_boolean(program, test, outcome == answer)
        outer = ("or" if answer else "and") if text else own
        parts = ((part, own), (text, word)) if text else ((part, own),)
        text = f" {outer} ".join(x if its in ("", outer) else f"({x})" for x, its in parts)
        word = outer
    if len(settled_line(text)) <= _LONGEST:
        safety = (negation(program, test) for test, outcome, answer in path if outcome != answer)
        yield [Replace(old, [f"return {text}"]), Safety.SAFE, *safety]


def _word(test: ast.expr, is_plain: bool) -> str:
    """What joins the parts of the test, or of its opposite."""
    if not isinstance(test, ast.BoolOp):
        return ""
    return "and" if isinstance(test.op, ast.And) == is_plain else "or"


def _answer(block: list[ast.stmt]) -> bool | None:
    match block:
        case [ast.Return(ast.Constant(bool(answer))), *_]:
            return answer
    return None


def _path(block: list[ast.stmt]) -> _Path | None:
    """None unless one side of each `if` answers at once."""
    match block:
        case [ast.If(test, body, orelse), *rest]:
            sides = {True: [*body, *rest], False: [*orelse, *rest]}
            yes, no = _answer(sides[True]), _answer(sides[False])
            if yes is not None and no is not None:
                return [(test, True, yes)] if yes != no else None
            for outcome, answer in ((True, yes), (False, no)):
                if answer is not None and (others := _path(sides[not outcome])):
                    return [(test, outcome, answer), *others]
    return None
