"""This code counts the items that equal one value. The `count` method does that, and its name tells
the reader what is going on.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import called, names
from unknot.refactor.rules.comprehensions import match_over, same_search
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.indexes import index_range
from unknot.refactor.rules.loops import Scan, scans
from unknot.refactor.rules.preconditions import of_kind, unless
from unknot.refactor.rules.subject import Subject

_COUNTS = (
    "sum([1 for X in S if X == V])",
    "sum([X == V for X in S])",
    "len([X for X in S if X == V])",
    "len([1 for X in S if X == V])",
)


def find(program: Subject, node: ast.For | ast.Call) -> Iterator[Edit]:
    if isinstance(node, ast.For):
        for scan in scans(program, node):
            yield from _counted(scan)
    elif found := match_over(program, node, *_COUNTS):
        source, wanted = found["S"], found["V"]
        if not names(found["X"]) & names(wanted):
            counted = f"{program.text(source)}.count({program.text(wanted)})"
            yield [Swap(node, counted), _has_count(program, source, wanted)]


def _counted(scan: Scan) -> Iterator[Edit]:
    program = scan.program
    found, equal = program.match(scan.body, "N += 1", "N = 1 + N"), scan.compared("==")
    if not found or not equal or scan.sees(found["N"]):
        return
    # A list of one value for each number of a range is a roundabout way to count.
    if index_range(program, scan.loop.iter) and not scan.swaps:
        return
    if scan.is_item(equal[0]) and not scan.source.startswith("reversed("):
        values, safety = scan.source, _has_count(program, scan.collection, equal[1])
    else:
        values, safety = scan.unfiltered().listed(equal[0]), Safety.UNPROVEN
    counted = f"{values}.count({scan.text(equal[1])})"
    if start := scan.setup(found["N"], "0"):
        yield scan.stored(start, counted, safety)
    elif program.is_pure([found["N"], equal[0]]):
        line = f"{program.text(found['N'])} += {counted}"
        yield scan.replaced(line, safety, Safety.UNPROVEN)


def _has_count(program: Subject, source: ast.expr, wanted: ast.expr) -> Safety:
    is_view = called(source) in ("keys", "values", "items")
    return min(
        of_kind(program, source, str, list, tuple),
        same_search(program, source, wanted),
        unless(is_view or not program.is_pure(wanted)),
    )
