"""Reading the branches of an `if`: as a choice between two values, or as a ladder of cases."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import cast

from unknot.program.flow import leaves
from unknot.program.nodes import COMPREHENSIONS, names, nodes_of, root_name
from unknot.program.spans import position
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.patterns import parts, same
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import REACH, Subject

Pairs = list[tuple[ast.expr, ast.expr]]
_NO_PLACE_FOR_A_TEST = (
    ast.BoolOp,
    ast.IfExp,
    ast.Lambda,
    ast.JoinedStr,
    ast.Slice,
    *COMPREHENSIONS,
)


@dataclass(frozen=True)
class TwoBranches:
    """A choice between two single statements."""

    test: ast.expr
    yes: ast.stmt
    no: ast.stmt
    statements: list[ast.stmt]
    """The `if`, and a statement beside it that plays the part of `else`."""
    safety: Safety = Safety.SAFE


def two_branches(program: Subject, branch: ast.If) -> TwoBranches | None:
    match program.before(branch)[-1:], branch.body, branch.orelse, program.after(branch)[:1]:
        case _, [yes], [no], _ if not hasattr(yes, "body") and not hasattr(no, "body"):
            return TwoBranches(branch.test, yes, no, [branch])
        case _, [ast.Return() as yes], [], [ast.Return() as no]:
            return TwoBranches(branch.test, yes, no, [branch, no])
        case [ast.Assign([ast.Name() as name]) as no], [ast.Assign([target]) as yes], [], _:
            is_read = name.id in names([branch.test, yes.value])
            flow = program.flow(program.scope_of(branch))
            is_seen = program.is_shared(name.id, no) or flow.is_read_after_failure(name.id, branch)
            if same(name, target) and not is_read and not is_seen:
                safety = skippable(program, [no.value, branch.test])
                return TwoBranches(branch.test, yes, no, [no, branch], safety)
    return None


@dataclass(frozen=True)
class Choice:
    """`yes if test else no`, however the student spelt it. The test has no `not` in front."""

    test: ast.expr
    yes: ast.expr
    no: ast.expr
    edit: Callable[[str], Edit]
    """Puts one expression in the place of the choice."""


def choices(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Choice]:
    """Each reading of it as a choice, from the smallest pair of values to the largest."""
    if isinstance(branch, ast.IfExp):
        found = [Choice(branch.test, branch.body, branch.orelse, partial(_swapped, branch))]
    elif both := two_branches(program, branch):
        found = list(_between(program, both))
    else:
        found = list(_update(program, branch))
    for choice in found:
        if inner := program.match(choice.test, "not X"):
            choice = replace(choice, test=inner["X"], yes=choice.no, no=choice.yes)
        yield choice


def _between(program: Subject, both: TwoBranches) -> Iterator[Choice]:
    spots = differences(both.yes, both.no) or []
    if not spots:
        return
    yes: ast.AST = spots[0][0]
    no: ast.AST = spots[0][1]
    while isinstance(yes, ast.expr | ast.keyword):
        holds_all = {one for one, _ in spots} <= set(ast.walk(yes))
        is_plain = holds_all and not isinstance(no, ast.Starred | ast.Slice)
        if is_plain and isinstance(yes, ast.expr) and _may_hold_test(program, both, yes):
            yield _choice(program, both, yes, cast(ast.expr, no))
        yes, no = program.parent[yes], program.parent[no]


def _choice(program: Subject, both: TwoBranches, yes: ast.expr, no: ast.expr) -> Choice:
    def edit(text: str) -> Edit:
        line = program.written(both.yes, {yes: grouped(text)})
        return [Replace(both.statements, [line]), both.safety]

    return Choice(both.test, yes, no, edit)


def _may_hold_test(program: Subject, both: TwoBranches, spot: ast.expr) -> bool:
    """Whether the test would still be made every time, and before whatever it may affect."""
    around = [*takewhile(lambda node: node is not both.yes, program.ancestors(spot))]
    if any(isinstance(node, _NO_PLACE_FOR_A_TEST) for node in around):
        return False
    if isinstance(spot, ast.Starred | ast.Slice) or not _is_value(program, spot):
        return False
    earlier = [node for node in nodes_of(both.yes, ast.expr) if node not in around]
    earlier = [node for node in earlier if position(node) < position(spot)]
    is_target = any(isinstance(getattr(node, "ctx", None), ast.Store) for node in around)
    if program.is_pure(both.test):
        return program.is_pure([*earlier, *([both.yes] if is_target else [])])
    return (
        not is_target
        and not names(earlier) & program.changed(both.test)
        and program.is_pure(earlier)
    )


def _is_value(program: Subject, spot: ast.expr) -> bool:
    is_called = getattr(program.parent[spot], "func", None) is spot
    return not is_called and not isinstance(getattr(spot, "ctx", None), ast.Store | ast.Del)


def _update(program: Subject, branch: ast.If) -> Iterator[Choice]:
    """`if test: x = value`, where the test reads `x`, chooses between the value and `x` itself."""
    match branch:
        case ast.If(test, [ast.Assign([target], value)], []) if not program.is_elif(branch):
            olds = [node for node in nodes_of(test, ast.expr) if same(node, target)]
            if olds and root_name(target) and program.is_pure(target):
                yield Choice(test, value, olds[0], partial(_stored, program, branch, target))


def _swapped(choice: ast.IfExp, text: str) -> Edit:
    return [Swap(choice, text), Safety.SAFE]


def _stored(program: Subject, branch: ast.If, target: ast.expr, text: str) -> Edit:
    return [Replace([branch], [f"{program.written(target)} = {text}"]), Safety.SAFE]


def differences(
    one: object, other: object, is_whole: Callable[[ast.expr, ast.expr], bool] | None = None
) -> Pairs | None:
    """The smallest expressions in which two pieces of code differ; None if more than those do.

    A pair that `is_whole` accepts is not taken apart further.
    """
    if same(one, other):
        return []
    whole = [(one, other)] if isinstance(one, ast.expr) and isinstance(other, ast.expr) else None
    pairs = parts(one, other)
    if pairs is None or (whole and is_whole and is_whole(*whole[0])):
        return whole
    found = [differences(*pair, is_whole) for pair in pairs]
    return whole if None in found else [pair for part in found for pair in part or ()]


def next_case(program: Subject, branch: ast.If) -> ast.If | None:
    """The `if` that is tried when this one's test fails, and only then."""
    following = branch.orelse or (program.after(branch)[:1] if leaves(branch.body) else [])
    return following[0] if len(following) == 1 and isinstance(following[0], ast.If) else None


def previous_case(program: Subject, branch: ast.If) -> ast.If | None:
    beside = [program.parent[branch], *program.before(branch)[-1:]]
    tried = (each for each in beside if isinstance(each, ast.If))
    return next((each for each in tried if next_case(program, each) is branch), None)


def ladder(program: Subject, branch: ast.If) -> list[ast.If]:
    """It and the cases after it, whether they use `elif` or early exits."""
    cases = [branch]
    while len(cases) < REACH and (case := next_case(program, cases[-1])):
        if cases[-1].orelse == [] and program.block(cases[-1]) is not program.block(branch):
            break
        cases.append(case)
    return cases


def statements_of(program: Subject, cases: Sequence[ast.If]) -> list[ast.stmt]:
    """Those of a ladder's cases that are not inside another."""
    return [case for case in cases if program.block(case) is program.block(cases[0])]


def same_run(program: Subject, branch: ast.If) -> list[ast.If]:
    """It and the cases after it that have its body. Empty unless it is the first of them."""
    if (earlier := previous_case(program, branch)) and same(earlier.body, branch.body):
        return []
    return list(takewhile(lambda case: same(case.body, branch.body), ladder(program, branch)))
