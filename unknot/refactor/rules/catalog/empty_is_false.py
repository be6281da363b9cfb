"""An empty list, tuple or string counts as false. `not items` covers every kind of sequence with
one test.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.refactor.rules.conditions import with_run
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.subject import Subject


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    is_or = isinstance(test.op, ast.Or)
    patterns = ("S == []", "S == ()", "len(S) == 0") if is_or else ("S != []", "S != ()")
    for index, (first, second) in enumerate(pairwise(test.values)):
        one = program.match(first, *patterns)
        if one and program.fits(second, *patterns, **one) and program.is_pure(one["S"]):
            sequence = program.text(one["S"])
            new = f"not {sequence}" if is_or else f"len({sequence}) > 0"
            yield [Swap(test, with_run(program, test, index, index + 2, new))]
