"""Exactly one of these `if` statements runs. Joining them with `else` says so, and saves the last
test.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Block, Edit, Part, Replace
from unknot.refactor.rules.facts import outcome_of
from unknot.refactor.rules.subject import Subject


def find(program: Subject, first: ast.If) -> Iterator[Edit]:
    run = [first, *takewhile(_is_plain_if, program.after(first)[:2])]
    for size in range(2, len(run) + 1):
        branches = [branch for branch in run[:size] if isinstance(branch, ast.If)]
        tests = [branch.test for branch in branches]
        bodies = [line for branch in branches[:-1] for line in branch.body]
        if first.orelse or not program.is_pure(tests) or names(tests) & program.changed(bodies):
            return
        if _are_exhaustive(tests):
            rest: Sequence[Part] = branches[-1].body
            for branch in reversed(branches[:-1]):
                rest = [Block(branch, branch.body, rest)]
            yield [Replace(branches, rest)]


def _is_plain_if(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and not statement.orelse


def _are_exhaustive(tests: list[ast.expr]) -> bool:
    pairs = combinations(tests, 2)
    apart = all(outcome_of(late, [(early, True)]) is False for early, late in pairs)
    return apart and outcome_of(tests[-1], [(test, False) for test in tests[:-1]]) is True
