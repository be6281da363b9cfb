"""`True` counts as 1 and `False` as 0. So `sum` of a comparison tells how many items pass it, with
no `if` and no list.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.comprehensions import as_list
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject

_COUNTS = (
    "sum([1 for X in S if T])",
    "sum([1 if T else 0 for X in S])",
    "len([E for X in S if T])",
)


def find(program: Subject, call: ast.Call) -> Iterator[Edit]:
    """A test of several parts reads better behind its `if`."""
    found = program.match(as_list(call), *_COUNTS)
    if (
        found
        and isinstance(found["T"], ast.Compare | ast.Call)
        and program.kind(found["T"]) is bool
    ):
        test, source = program.text(found["T"]), program.text(found["S"])
        new = f"sum({test} for {program.written(found['X'])} in {source})"
        yield [Swap(call, new), skippable(program, found.get("E", []))]
