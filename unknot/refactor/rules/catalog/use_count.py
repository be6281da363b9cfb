"""This loop counts the items that equal one value. A list's `count` method does that, and its name
tells the reader what is going on.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.loops import NEW_LIST, Scan, index_range, scans
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found, equal = program.match(scan.body, "N += 1", "N = 1 + N"), scan.compared("==")
        if not found or not equal or scan.sees(found["N"]):
            continue
        # A list of one value for each number of a range is a roundabout way to count.
        if index_range(program, loop.iter) and not scan.swaps:
            continue
        is_plain = scan.is_item(equal[0])
        if is_plain and not _may_be_list(scan):
            continue
        values = scan.source if is_plain else scan.unfiltered().listed(equal[0])
        counted = f"{values}.count({scan.text(equal[1])})"
        if start := scan.setup(found["N"], "0"):
            yield scan.stored(start, counted)
        else:
            yield [Replace([loop], [f"{program.text(found['N'])} += {counted}"])]


def _may_be_list(scan: Scan) -> bool:
    """Most calls, such as `map` and `keys`, give something that has no `count`."""
    is_call = isinstance(scan.loop.iter, ast.Call) and not scan.swaps
    return not is_call or scan.program.fits(scan.loop.iter, *NEW_LIST)
