"""Both of these tests compare the same two values. One sign, such as `<=`, says it all."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.refactor.rules.conditions import comparison, merged, with_run
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.preconditions import ordered, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    word = "or" if isinstance(test.op, ast.Or) else "and"
    for index, (first, second) in enumerate(pairwise(test.values)):
        if (new := merged(program, first, second, word)) and (found := comparison(first)):
            safety = skippable(program, first), ordered(program, found.left, found.right)
            yield [Swap(test, with_run(program, test, index, index + 2, new)), *safety]
