"""This list is first filled with placeholders, and then every one of them is overwritten. Build it
from the real values straight away.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.flow import (
    is_pure,
    setup,
)
from unknot.refactor.rules.loops import (
    scans,
    span,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, names


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    yield from _converted(program, loop)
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


def _converted(program: Program, loop: ast.For) -> Iterator[Edit]:
    """Words that were split off the line before, so that nothing else holds their list."""
    earlier = program.before(loop)[-1:]
    found = program.match(
        [*earlier, loop],
        "L = T.split()\nfor I in range(len(L)):\n L[I] = F(L[I])",
        "L = T.split(D)\nfor I in range(len(L)):\n L[I] = F(L[I])",
    )
    if not found or not isinstance(start := earlier[0], ast.Assign):
        return
    if isinstance(found["F"], ast.Name) and is_pure(program, loop.body):
        for scan in scans(program, loop):
            yield scan.stored(start, f"list(map({found['F'].id}, {program.text(start.value)}))")
