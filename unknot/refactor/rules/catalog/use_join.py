"""This loop builds a string piece by piece. `join` puts all the pieces together in one step."""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.flow import (
    setup,
)
from unknot.refactor.rules.loops import (
    scans,
)
from unknot.refactor.rules.program import Program


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "T += E")
        if not found or scan.sees(found["T"], found["E"]) or not scan.varies(found["E"]):
            continue
        start = setup(program, found["T"], loop)
        if start and program.match(start.value, "''", "str()") is not None:
            yield scan.stored(start, f"{program.quoted('')}.join({scan.each(found['E'])})")
