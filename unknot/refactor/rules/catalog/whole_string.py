"""String methods such as `upper`, `lower` and `swapcase` work on a whole string. There is no need
to go through it one character at a time.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import scans, then_newline
from unknot.refactor.rules.subject import Subject

_CHANGES = ("C.swapcase()", "C.upper()", "C.lower()")


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        step = program.match(scan.body, "print(E, end='')", "T += E")
        change = program.match(step["E"], *_CHANGES) if step and not scan.test else None
        if not step or not change or not scan.is_item(change["C"]):
            continue
        whole = program.text(step["E"], {change["C"]: scan.source})
        if "T" not in step:
            yield then_newline(program, loop, whole)
        elif start := scan.setup(step["T"], "''"):
            yield scan.stored(start, whole)
