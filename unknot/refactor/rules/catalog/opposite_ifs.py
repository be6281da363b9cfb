"""Exactly one of these `if` statements runs. Joining them with `else` says so, and saves the last
test.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from unknot.refactor.rules.edits import Block, Edit, Part, Replace, Safety
from unknot.refactor.rules.preconditions import settled, skippable, undisturbed, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, first: ast.If) -> Iterator[Edit]:
    if first.orelse or program.is_elif(first):
        return
    branches = [first]
    for line in program.after(first)[:3]:
        if not isinstance(line, ast.If) or line.orelse:
            return
        bodies = [each for branch in branches for each in branch.body]
        branches.append(line)
        tests = [branch.test for branch in branches]
        safety = min(skippable(program, tests), undisturbed(program, tests, bodies))
        if safety is Safety.UNSAFE:
            return
        rest: Sequence[Part] = line.body
        for branch in reversed(branches[:-1]):
            rest = [Block(branch, branch.body, rest)]
        yield [Replace(list(branches), rest), safety, _exactly_one(program, tests)]


def _exactly_one(program: Subject, tests: list[ast.expr]) -> Safety:
    asked = [(late, [(early, True)], False) for early, late in combinations(tests, 2)]
    asked.append((tests[-1], [(test, False) for test in tests[:-1]], True))
    found = ((settled(program, test, known), wanted) for test, known, wanted in asked)
    return min(min(safety, unless(outcome is not wanted)) for (outcome, safety), wanted in found)
