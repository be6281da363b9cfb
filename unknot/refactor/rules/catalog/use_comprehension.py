"""This loop only collects values in a list. A comprehension, or `list`, builds that list in one
expression, with no empty list to set up first.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import nodes_of
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.loops import EMPTY_LIST, Scan, appended, scans
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        yield from _tuple(scan)
        added = appended(program, scan.body)
        if not added or scan.sees(added["L"], added["E"]) or _takes_out(added["E"]):
            continue
        if start := scan.setup(added["L"], *EMPTY_LIST):
            yield scan.stored(start, scan.listed(added["E"]))
        elif (ready := scan.ready(added["E"])) and not _rebinds(scan):
            yield [Replace([loop], [f"{program.text(added['L'])}.extend({ready})"])]


def _takes_out(value: ast.expr) -> bool:
    """Nobody expects a comprehension to empty another list as it goes."""
    return any(node.attr.startswith("pop") for node in nodes_of(value, ast.Attribute))


def _rebinds(scan: Scan) -> bool:
    """`a = a + [x]` makes a new list, where `extend` would alter one that may be shared."""
    return isinstance(scan.body[0], ast.Assign)


def _tuple(scan: Scan) -> Iterator[Edit]:
    found = scan.program.match(scan.body, "T += (E,)")
    start = scan.setup(found["T"], "()", "tuple()") if found else None
    if found and start and not scan.sees(found["T"], found["E"]):
        yield scan.stored(start, f"tuple({scan.each(found['E'])})")
