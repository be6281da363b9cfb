"""`None` and an empty list, tuple or string all count as false. `not items` covers them with one
test.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.program.types import COLLECTIONS
from unknot.refactor.rules.conditions import with_run
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import of_kind, skippable
from unknot.refactor.rules.subject import Subject

_EMPTY = ("S == []", "S == ()", "S == ''", "len(S) == 0", "len(S) < 1", "S is None", "S == None")
_FULL = ("S != []", "S != ()", "S != ''", "len(S) > 0", "len(S) != 0", "S is not None", "S != None")


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    is_or = isinstance(test.op, ast.Or)
    patterns = (*_EMPTY, "not S") if is_or else (*_FULL, "S")
    for index, (first, second) in enumerate(pairwise(test.values)):
        one = program.match(first, *patterns)
        if one and program.fits(second, *patterns, **one) and not same(first, second):
            sequence = program.text(one["S"])
            new = f"not {sequence}" if is_or else sequence
            if is_or or program.is_tested(test):
                safety = of_kind(program, one["S"], *COLLECTIONS), skippable(program, first)
                shorter = with_run(program, test, index, index + 2, new)
                yield [Swap(test, shorter), *safety, Safety.UNPROVEN]
