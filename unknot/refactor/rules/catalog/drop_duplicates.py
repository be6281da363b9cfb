"""This loop keeps the first of each group of equal items. A dictionary holds each key once, in the
order of arrival, so `list(dict.fromkeys(items))` does the same for numbers, strings and tuples.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import EMPTY_LIST, appended, scans
from unknot.refactor.rules.preconditions import of_item_kind
from unknot.refactor.rules.subject import Subject

_ABSENT = ("E not in L", "not E in L", "L.count(E) == 0", "L.count(E) < 1", "(E in L) == False")
_PRESENT = ("E in L", "L.count(E) > 0")


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        added = appended(program, scan.body)
        tests = _ABSENT if scan.wanted else _PRESENT
        if not added or not program.fits(scan.test or [], *tests, **added):
            continue
        start = scan.setup(added["L"], *EMPTY_LIST)
        if start and scan.is_item(added["E"]) and not scan.unfiltered().sees(added["L"]):
            keys = of_item_kind(program, scan.collection, int, str)
            yield scan.stored(start, f"list(dict.fromkeys({scan.source}))", keys)
