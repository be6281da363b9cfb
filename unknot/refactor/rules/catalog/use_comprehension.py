"""This loop only collects values in a list. A comprehension, or `list`, builds that list in one
expression, with no empty list to set up first.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.flow import (
    setup,
)
from unknot.refactor.rules.loops import (
    Scan,
    appended,
    is_empty_list,
    scans,
)
from unknot.refactor.rules.program import Program


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        added = appended(program, scan.body)
        if not added or scan.sees(added["L"], added["E"]):
            continue
        start = setup(program, added["L"], loop)
        if start and is_empty_list(program, start.value):
            yield scan.stored(start, scan.listed(added["E"]))
        elif (ready := scan.ready(added["E"])) and not _rebinds(scan):
            yield [Replace([loop], [f"{program.text(added['L'])}.extend({ready})"])]


def _rebinds(scan: Scan) -> bool:
    """`a = a + [x]` makes a new list, where `extend` would alter one that may be shared."""
    return isinstance(scan.body[0], ast.Assign)
