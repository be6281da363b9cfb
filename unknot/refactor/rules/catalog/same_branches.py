"""These branches do exactly the same thing. Write that code once, under one condition that covers
both cases.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import leaves
from unknot.refactor.rules.conditions import joined, merged
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    following = program.after(branch)
    otherwise = branch.orelse or (following[: len(branch.body)] if leaves(branch.body) else [])
    second = otherwise[0] if otherwise and len(branch.orelse) <= 1 else None
    if same(branch.body, otherwise) and program.is_pure(branch.test):
        yield [Replace([branch], branch.orelse)]
    elif isinstance(second, ast.If) and same(branch.body, second.body):
        one = program.is_pure(branch.test) and merged(program, branch.test, second.test, "or")
        either = one or joined(program, "or", [branch.test, second.test])
        old = [branch] if branch.orelse else [branch, second]
        yield [Replace(old, [Block(f"if {either}", branch.body, second.orelse)])]
