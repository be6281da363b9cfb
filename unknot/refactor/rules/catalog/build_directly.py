"""This list is first filled with placeholders, and then every one of them is overwritten. Build it
from the real values straight away.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.flow import (
    setup,
)
from unknot.refactor.rules.loops import (
    scans,
    span,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, names


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    found = program.match(loop, "for I in R:\n L[I] = E")
    start = setup(program, found["L"], loop) if found else None
    if not found or not start or names(found["L"]) & names([found["E"], loop.iter]):
        return
    indexes = span(program, loop.iter)
    made = program.match(
        start.value, "[P] * N", "[P for X in range(N)]", "[P for X in range(0, N)]"
    )
    if made and indexes and not indexes.start and same(made["N"], indexes.stop):
        for scan in scans(program, loop):
            yield scan.stored(start, scan.listed(found["E"]))
