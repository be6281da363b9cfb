"""This loop builds a string piece by piece. `join` puts all the pieces together in one step."""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "T += E")
        if not found or scan.sees(found["T"], found["E"]) or not scan.varies(found["E"]):
            continue
        if start := scan.setup(found["T"], "''", "str()"):
            yield scan.stored(start, f"{program.quoted('')}.join({scan.each(found['E'])})")
