"""These cases all start by asking the same question. Ask it once, and tell the cases apart inside
that branch.
"""

import ast
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from unknot.program.nodes import blocks, contains, names
from unknot.program.spans import has_elif
from unknot.refactor.rules.branches import ladder, previous_case, statements_of
from unknot.refactor.rules.conditions import joined, operands
from unknot.refactor.rules.edits import Block, Edit, Part, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, skippable, unless
from unknot.refactor.rules.subject import Subject

_DEEPEST = 3


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    depth = sum(bool(blocks(up)) and not has_elif(up) for up in program.ancestors(branch))
    cases = ladder(program, branch)
    for shared in (
        operands(branch.test, ast.And) if len(cases) > 1 and depth <= _DEEPEST + 1 else ()
    ):
        run = list(takewhile(partial(_asks, shared), cases))
        earlier = previous_case(program, branch)
        if len(run) < 2 or (earlier and _asks(shared, earlier)):
            continue
        rests = [[x for x in operands(case.test, ast.And) if not same(x, shared)] for case in run]
        # Unless the last case takes all that is left, the others must still reach what follows.
        if all(rests[:-1]) and not (rests[-1] and run[-1].orelse):
            inner = _cases(program, run, rests)
            new = Block(f"if {program.text(shared)}", inner, run[-1].orelse)
            safety = (_asked_first(program, shared, case.test) for case in run)
            comments = unless(program.has_comments(run[0], run[-1].test))
            yield [Replace(statements_of(program, run), [new]), comments, *safety]


def _asks(shared: ast.expr, case: ast.If) -> bool:
    return any(same(shared, part) for part in operands(case.test, ast.And))


def _cases(program: Subject, run: list[ast.If], rests: list[list[ast.expr]]) -> list[Part]:
    inner: list[Part] = []
    for case, rest in reversed([*zip(run, rests, strict=True)]):
        header = f"if {joined(program, 'and', rest)}"
        if not rest:
            inner = list(case.body)
        elif case.orelse:
            inner = [Block(header, case.body, inner)]
        else:
            inner = [Block(header, case.body), *inner]
    return inner


def _asked_first(program: Subject, shared: ast.expr, test: ast.expr) -> Safety:
    earlier = list(takewhile(lambda part: not same(part, shared), operands(test, ast.And)))
    if not earlier:
        return skippable(program, test)
    # An earlier test of the same variable may be what keeps this one from failing.
    is_guard = contains(earlier, ast.Is, ast.IsNot) or "isinstance" in names(earlier)
    return min(skippable(program, test), eager(program, [shared], earlier[0]), unless(is_guard))
