"""This loop counts the items that equal one value. A list's `count` method does that, and its name
tells the reader what is going on.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.flow import (
    setup,
)
from unknot.refactor.rules.loops import (
    Scan,
    scans,
    span,
)
from unknot.refactor.rules.patterns import Holes
from unknot.refactor.rules.program import Program


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found, equal = _counter(program, scan), scan.compared("==")
        if (
            not found
            or not equal
            or scan.sees(found["N"])
            or span(program, loop.iter)
            and not scan.swaps
        ):
            continue
        values = scan.source if scan.is_item(equal[0]) else scan.unfiltered().listed(equal[0])
        counted = f"{values}.count({scan.text(equal[1])})"
        start = setup(program, found["N"], loop)
        if start and program.match(start.value, "0") is not None:
            yield scan.stored(start, counted)
        else:
            yield [Replace([loop], [f"{program.text(found['N'])} += {counted}"])]


def _counter(program: Program, scan: Scan) -> Holes | None:
    return program.match(scan.body, "N += 1", "N = 1 + N")
