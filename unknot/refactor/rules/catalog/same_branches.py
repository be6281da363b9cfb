"""These branches do exactly the same thing. Write that code once, under one condition that covers
both cases.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import leaves
from unknot.refactor.rules.branches import previous_case, same_run, statements_of
from unknot.refactor.rules.conditions import joined, merged
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import skippable, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    """An `if` and an `else` that are alike are a likely mistake, unless they end a ladder."""
    earlier, run = previous_case(program, branch), same_run(program, branch)
    if len(run) > 1 and not program.has_comments(run[0], run[-1].body[-1]):
        tests = [case.test for case in run]
        either, safety = joined(program, "or", tests), Safety.SAFE
        if len(run) == 2 and (one := merged(program, tests[0], tests[1], "or")):
            either, safety = one, min(skippable(program, tests), Safety.UNPROVEN)
        new = Block(f"if {either}", branch.body, run[-1].orelse)
        yield [Replace(statements_of(program, run), [new]), safety]
    following = program.after(branch)[: len(branch.body)] if leaves(branch.body) else []
    if earlier and same(branch.body, branch.orelse or following):
        safety = min(skippable(program, branch.test), unless(program.has_comments(branch)))
        yield [Replace([branch], branch.orelse), safety]
