"""This loop counts how often each item occurs. `Counter`, from `collections`, does that in one
call.
"""

import ast
from collections.abc import Iterator

from unknot.program.types import SEQUENCES
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.preconditions import of_kind, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "D[K] = D.get(K, 0) + 1", "D[K] = 1 + D.get(K, 0)")
        start = scan.setup(found["D"], "{}", "dict()") if found else None
        if found and start and not scan.sees(found["D"], found["K"]):
            name, imports = program.imported("collections", "Counter", loop)
            # A `Counter` prints differently, and counts a dictionary by its values.
            counted = f"dict({name}({scan.each(found['K'])}))"
            source = of_kind(program, scan.collection, *SEQUENCES, set, Iterator)
            yield [*scan.stored(start, counted, source, skippable(program, found["K"])), *imports]
