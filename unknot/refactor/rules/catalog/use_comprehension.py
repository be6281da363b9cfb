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
        yield from _tuple(scan)
        added = appended(program, scan.body)
        if not added or scan.sees(added["L"], added["E"]) or _takes_out(added["E"]):
            continue
        start = setup(program, added["L"], loop)
        if start and is_empty_list(program, start.value):
            yield scan.stored(start, scan.listed(added["E"]))
        elif (ready := scan.ready(added["E"])) and not _rebinds(scan):
            yield [Replace([loop], [f"{program.text(added['L'])}.extend({ready})"])]


def _takes_out(value: ast.expr) -> bool:
    """Nobody expects a comprehension to empty another list as it goes."""
    methods = (node.attr for node in ast.walk(value) if isinstance(node, ast.Attribute))
    return any(method.startswith("pop") for method in methods)


def _rebinds(scan: Scan) -> bool:
    """`a = a + [x]` makes a new list, where `extend` would alter one that may be shared."""
    return isinstance(scan.body[0], ast.Assign)


def _tuple(scan: Scan) -> Iterator[Edit]:
    program = scan.program
    found = program.match(scan.body, "T += (E,)")
    start = setup(program, found["T"], scan.loop) if found else None
    is_empty = start and program.match(start.value, "()", "tuple()") is not None
    if found and start and is_empty and not scan.sees(found["T"], found["E"]):
        yield scan.stored(start, f"tuple({scan.each(found['E'])})")
