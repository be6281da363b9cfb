"""This loop keeps the first of each group of equal items. A dictionary holds each key once, in the
order of arrival, so `list(dict.fromkeys(items))` does the same for numbers, strings and tuples.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.flow import (
    setup,
)
from unknot.refactor.rules.loops import (
    Scan,
    appended,
    is_empty_list,
    scans,
)
from unknot.refactor.rules.patterns import Holes, same
from unknot.refactor.rules.program import Program


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        added, unseen = appended(program, scan.body), _unseen(scan)
        if not added or not unseen or not same(unseen["L"], added["L"]):
            continue
        start = setup(program, added["L"], loop)
        is_plain = scan.is_item(added["E"]) and scan.is_item(unseen["E"])
        if (
            is_plain
            and start
            and is_empty_list(program, start.value)
            and not scan.unfiltered().sees(added["L"])
        ):
            yield scan.stored(start, f"list(dict.fromkeys({scan.source}))")


def _unseen(scan: Scan) -> Holes | None:
    absent = ("E not in L", "not E in L", "L.count(E) == 0", "L.count(E) < 1", "(E in L) == False")
    present = ("E in L", "L.count(E) > 0")
    return scan.program.match(scan.test or [], *(absent if scan.wanted else present))
