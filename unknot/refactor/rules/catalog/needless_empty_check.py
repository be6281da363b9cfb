"""A loop over an empty sequence runs zero times, and adding nothing changes nothing. The general
code already does the right thing in this case, so the check is not needed.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.core.unparsing import unparse
from unknot.program.nodes import names, root_name
from unknot.program.types import COLLECTIONS
from unknot.refactor.rules.branches import choices
from unknot.refactor.rules.conditions import OPPOSITE, comparison, operands, with_run
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.folding import EMPTY, NOT_POSITIVE, SpecialRun
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, may_be_none, of_kind, skippable, unless
from unknot.refactor.rules.subject import Subject

_SPECIAL = {
    "''": ("S == ''",),
    EMPTY: ("len(S) == 0", "len(S) < 1", "S == []", "S == ()", "list(S) == []", "tuple(S) == ()"),
    "0": ("S == 0",),
    "1": ("S == 1",),
    NOT_POSITIVE: ("S <= 0", "S < 1"),
}
_USUAL = {
    "''": ("S != ''",),
    EMPTY: ("len(S) > 0", "len(S) != 0", "len(S) >= 1", "len(S)", "S != []"),
    "0": ("S != 0",),
    NOT_POSITIVE: ("S > 0", "S >= 1"),
}


def find(program: Subject, guard: ast.If | ast.IfExp | ast.BoolOp) -> Iterator[Edit]:
    if isinstance(guard, ast.BoolOp):
        yield from _before_test(program, guard)
        return
    if isinstance(guard, ast.If) and not program.is_elif(guard):
        yield from _early_answer(program, guard)
        yield from _around_idle_work(program, guard)
    for choice in choices(program, guard):
        for holds, special, usual in (
            (True, choice.yes, choice.no),
            (False, choice.no, choice.yes),
        ):
            for run, safety in _cases(program, choice.test, holds):
                if same(run.value(special), run.value(usual)) and _is_new(program, special):
                    yield [*choice.edit(program.text(usual)), safety, skippable(program, usual)]


def _cases(program: Subject, test: ast.expr, holds: bool) -> Iterator[tuple[SpecialRun, Safety]]:
    """A run for the one value that gives `test` this outcome, if there is just one."""
    if inner := program.match(test, "not X"):
        yield from _cases(program, inner["X"], not holds)
        return
    tests = operands(test, ast.Or) if holds else [test]
    kinds = {int: "0", str: "''"}
    spellings = _SPECIAL if holds else _USUAL
    if not holds and root_name(test):
        spellings = {kinds.get(program.kind(test) or object, EMPTY): ("S",), "0": ("S",)}
    for value, patterns in spellings.items():
        found = program.match(tests[0], *patterns)
        if not found or not all(program.fits(each, *patterns, **found) for each in tests):
            continue
        if root_name(variable := found["S"]) and program.is_pure(variable):
            value = "''" if value == EMPTY and program.kind(variable) is str else value
            wanted = COLLECTIONS if value in ("''", EMPTY) else (int,)
            # Even a known type leaves the types of the values that it is combined with open.
            is_for_none = variable is test and may_be_none(program, variable)
            safety = min(of_kind(program, variable, *wanted), unless(is_for_none), Safety.UNPROVEN)
            yield SpecialRun(program, variable, value), safety
    yield from _by_difference(program, test, holds)


def _by_difference(
    program: Subject, test: ast.expr, holds: bool
) -> Iterator[tuple[SpecialRun, Safety]]:
    """Where `a > b` fails, `a - b` is not positive."""
    found = comparison(test)
    for side in found.sides() if found and program.is_pure(test) else ():
        sign = side.sign if holds else OPPOSITE[side.sign]
        if value := {"==": "0", "<=": NOT_POSITIVE, "<": NOT_POSITIVE}.get(sign):
            kinds = (of_kind(program, each, int) for each in (side.left, side.right))
            difference = ast.BinOp(side.left, ast.Sub(), side.right)
            yield SpecialRun(program, difference, value), min(Safety.UNPROVEN, *kinds)


def _before_test(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    """`len(text) > 0 and text.isdigit()`, where the second test gives the first one's answer."""
    is_or = isinstance(test.op, ast.Or)
    for index, (first, second) in enumerate(pairwise(test.values)):
        # A value of unknown type that is tested by itself may be None.
        is_plain = program.kind((program.match(first, "not X") or {"X": first})["X"]) is not None
        is_question = program.is_tested(test) or program.kind(first) is bool
        for run, safety in _cases(program, first, is_or) if is_plain and is_question else ():
            if unparse(run.value(second)) == str(is_or):
                shorter = with_run(program, test, index, index + 1)
                yield [Swap(test, shorter), safety, skippable(program, second)]


def _is_new(program: Subject, answer: ast.expr) -> bool:
    """An empty list that is handed back is not the same list as a new empty one."""
    return not isinstance(answer, ast.Name) or program.kind(answer) not in (list, dict, set)


def _early_answer(program: Subject, guard: ast.If) -> Iterator[Edit]:
    answer = program.match(guard.body, "return A")
    for run, safety in _cases(program, guard.test, True) if answer else ():
        run.know(program.before(guard))
        expected = answer and run.value(answer["A"])
        result = run.result([*guard.orelse, *program.after(guard)])
        if result and same(result, expected) and EMPTY not in names(result):
            yield [Replace([guard], guard.orelse), safety]


def _around_idle_work(program: Subject, guard: ast.If) -> Iterator[Edit]:
    for run, safety in () if guard.orelse else _cases(program, guard.test, False):
        if all(map(run.is_idle, guard.body)):
            targets = [line.target for line in guard.body if isinstance(line, ast.AugAssign)]
            yield [Replace([guard], guard.body), safety, eager(program, targets)]
