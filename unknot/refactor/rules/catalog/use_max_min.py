"""This loop walks through the items to find the largest or the smallest. `max` and `min` do that
for you, and `key=` tells them what to compare.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import LOOPS, names
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.indexes import index_range, range_from, shifted
from unknot.refactor.rules.loops import Scan, scans
from unknot.refactor.rules.preconditions import unless
from unknot.refactor.rules.ranking import Ranking, arguments, key_argument, ranking
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    """An empty sequence fails with another error than it did, which a handler would notice."""
    safety = unless(program.is_guarded(loop)), Safety.UNPROVEN
    return ([*edit, *safety] for edit in _edits(program, loop))


def _edits(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        if not scan.test or not scan.wanted:
            continue
        if found := program.match(scan.body, "B = V"):
            yield from _best(scan, scan.test, found["B"], found["V"])
            yield from _best_index(scan, scan.test, found["B"], found["V"])
        elif found := program.match(scan.body, "A = V\nB = W", "A, B = V, W"):
            pairs = (found["A"], found["V"]), (found["B"], found["W"])
            yield from _best_and_key(scan, scan.test, *pairs)
            yield from _best_and_key(scan, scan.test, *pairs[::-1])


def _function(order: Ranking) -> str:
    return "max" if ">" in order.sign else "min"


def _whole(scan: Scan, first: ast.expr) -> str | None:
    """The sequence that the loop covers, if it starts from that sequence's first item."""
    program = scan.program
    if found := program.match(first, "S[0]"):
        whole = program.text(found["S"])
        return whole if scan.source in (whole, f"{whole}[1:]") else None
    return None


def _best(scan: Scan, test: ast.expr, best: ast.expr, value: ast.expr) -> Iterator[Edit]:
    program = scan.program
    order = ranking(program, test, value, best, scan.item)
    start = scan.setup(best)
    if (
        not order
        or not start
        or not scan.varies(value)
        or names(best) & names([value, scan.loop.iter])
    ):
        return
    if not scan.item.isidentifier() or (order.key and not scan.is_item(value)):
        return
    function = _function(order)
    if scan.is_item(value) and (whole := _whole(scan, start.value)):
        # Of equal items `max` keeps the first, and a loop that tests with >= keeps the last.
        items = f"reversed({whole})" if order.key and "=" in order.sign else whole
        yield scan.stored(start, f"{function}({arguments(items, order.key)})")
    elif not order.key:
        yield from _from_any_start(scan.unfiltered(), function, start, value)


def _from_any_start(
    scan: Scan, function: str, start: ast.Assign, value: ast.expr
) -> Iterator[Edit]:
    first = scan.program.text(start.value)
    spots = scan.mentions(value)
    whole = scan.source.removesuffix("[1:]")
    if first == scan.program.text(value, dict.fromkeys(spots, f"{whole}[0]")):
        yield scan.stored(start, f"{function}({scan.each(value).replace(scan.source, whole)})")
    elif ready := scan.ready(value):
        yield scan.stored(start, f"{function}([{first}, *{ready}])")


def _best_index(scan: Scan, test: ast.expr, best: ast.expr, value: ast.expr) -> Iterator[Edit]:
    program = scan.program
    indexes, start = index_range(program, scan.loop.iter), scan.setup(best)
    order = ranking(program, test, value, best, scan.item)
    if not (indexes and start and order and order.key and scan.is_item(value)) or "=" in order.sign:
        return
    begin = program.text(indexes.start) if indexes.start else "0"
    starts = [shifted(program, start.value, by).replace(" ", "") for by in (0, 1)]
    if begin.replace(" ", "") in starts:
        first = program.text(start.value)
        numbers = range_from(first, program.text(indexes.stop))
        # An enclosing loop nearly always runs only while there are items left.
        default = "" if isinstance(program.around(scan.loop, *LOOPS), LOOPS) else f"default={first}"
        given = arguments(numbers, order.key, default)
        yield scan.stored(start, f"{_function(order)}({given})")


def _best_and_key(
    scan: Scan, test: ast.expr, item: tuple[ast.expr, ast.expr], key: tuple[ast.expr, ast.expr]
) -> Iterator[Edit]:
    """The loop remembers both the best item and its key, which nothing reads afterwards."""
    program = scan.program
    start, key_start = scan.setup(item[0]), scan.setup(key[0])
    order = ranking(program, test, key[1], key[0], scan.item)
    if (
        not (start and key_start and order and scan.is_item(item[1]))
        or order.key
        or "=" in order.sign
    ):
        return
    spots = scan.mentions(key[1])
    firsts = [
        program.text(key[1], dict.fromkeys(spots, program.text(x))) for x in (start.value, item[0])
    ]
    whole = _whole(scan, start.value)
    if (
        whole
        and program.text(key_start.value) in firsts
        and not program.used_after(names(key[0]), scan.loop)
    ):
        by = key_argument(program, key[1], spots, scan.item)
        yield [
            Replace([key_start]),
            *scan.stored(start, f"{_function(order)}({arguments(whole, by)})"),
        ]
