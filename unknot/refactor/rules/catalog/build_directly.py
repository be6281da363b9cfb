"""This list is first filled with placeholders, and then every one of them is overwritten. Build it
from the real values straight away.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.indexes import index_range
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject

_PLACEHOLDERS = ("[P] * N", "[P for X in range(N)]", "[P for X in range(0, N)]")


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    yield from _converted(program, loop)
    found = program.match(loop, "for I in R:\n L[I] = E")
    indexes = index_range(program, loop.iter)
    if not found or not indexes or indexes.start:
        return
    start = program.setup(found["L"], loop)
    is_filled = start and program.fits(start.value, *_PLACEHOLDERS, N=indexes.stop)
    if start and is_filled and not names(found["L"]) & names([found["E"], loop.iter]):
        for scan in scans(program, loop):
            placeholders = skippable(program, start.value)
            yield scan.stored(start, scan.listed(found["E"]), placeholders)


def _converted(program: Subject, loop: ast.For) -> Iterator[Edit]:
    """Words that were split off the line before, so that nothing else holds their list."""
    earlier = program.before(loop)[-1:]
    found = program.match(
        [*earlier, loop],
        "L = T.split()\nfor I in range(len(L)):\n L[I] = F(L[I])",
        "L = T.split(D)\nfor I in range(len(L)):\n L[I] = F(L[I])",
    )
    if not found or not isinstance(start := earlier[0], ast.Assign):
        return
    if isinstance(found["F"], ast.Name) and program.is_pure(loop.body):
        for scan in scans(program, loop):
            yield scan.stored(start, f"list(map({found['F'].id}, {program.text(start.value)}))")
