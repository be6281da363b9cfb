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
        if not found or not equal or scan.sees(found["N"]):
            continue
        # A list of one value for each number of a range is a roundabout way to count.
        if span(program, loop.iter) and not scan.swaps:
            continue
        is_plain = scan.is_item(equal[0])
        if is_plain and not _may_be_list(scan):
            continue
        values = scan.source if is_plain else scan.unfiltered().listed(equal[0])
        counted = f"{values}.count({scan.text(equal[1])})"
        start = setup(program, found["N"], loop)
        if start and program.match(start.value, "0") is not None:
            yield scan.stored(start, counted)
        else:
            yield [Replace([loop], [f"{program.text(found['N'])} += {counted}"])]


def _counter(program: Program, scan: Scan) -> Holes | None:
    return program.match(scan.body, "N += 1", "N = 1 + N")


def _may_be_list(scan: Scan) -> bool:
    """Most calls, such as `map` and `keys`, give something that has no `count`."""
    source = scan.loop.iter
    lists = ("T.split()", "T.split(D)", "list(T)", "sorted(T)")
    return bool(
        scan.swaps or not isinstance(source, ast.Call) or scan.program.match(source, *lists)
    )
