"""This loop produces the same thing every time round. Multiplying repeats a string or a list: `"#"
* 3` is `"###"`, and `[0] * 3` is `[0, 0, 0]`.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains, names, root_name
from unknot.program.types import COLLECTIONS, IMMUTABLE
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.indexes import rounds
from unknot.refactor.rules.loops import EMPTY_LIST, Scan, appended, scans, then_newline
from unknot.refactor.rules.preconditions import eager, of_kind, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.For | ast.ListComp) -> Iterator[Edit]:
    if isinstance(node, ast.ListComp):
        found = program.match(node, "[E for X in S]")
        if found and _is_fixed(program, found["E"], found["X"]):
            for times, safety in _times(program, found["S"]):
                repeated = f"[{program.text(found['E'])}] * {times}"
                yield [Swap(node, repeated), safety, _eager(program, found["E"])]
        return
    for scan in scans(program, node):
        for times, safety in () if scan.test or scan.swaps else _times(program, node.iter):
            yield from ([*edit, safety] for edit in _printed(scan, times))
            yield from ([*edit, safety] for edit in _collected(scan, times))


def _times(program: Subject, source: ast.expr) -> Iterator[tuple[str, Safety]]:
    if times := rounds(program, source):
        yield times, Safety.SAFE
    elif root_name(source):
        yield f"len({program.text(source)})", of_kind(program, source, *COLLECTIONS)


def _is_fixed(program: Subject, value: ast.expr, variable: ast.expr) -> bool:
    """The places of a list may share a value that cannot change, or one that they share anyway."""
    is_shared = bool(root_name(value)) and not contains(value, ast.Slice)
    is_same = is_shared or program.kind(value) in IMMUTABLE
    return is_same and program.is_pure(value) and not names(value) & names(variable)


def _eager(program: Subject, value: ast.expr) -> Safety:
    """With no rounds, the value was never worked out."""
    return min(eager(program, [value]), skippable(program, value))


def _printed(scan: Scan, times: str) -> Iterator[Edit]:
    program = scan.program
    found = program.match(scan.body, "print(E, end='')")
    piece = found["E"] if found else None
    if piece and program.kind(piece) is str and _is_fixed(program, piece, scan.loop.target):
        edit = then_newline(program, scan.loop, f"{scan.text(piece)} * {times}")
        yield [*edit, _eager(program, piece)]


def _collected(scan: Scan, times: str) -> Iterator[Edit]:
    program = scan.program
    added = appended(program, scan.body)
    found = added or program.match(scan.body, "L += E")
    if not found or scan.sees(found["L"], found["E"]) or not program.is_pure(found["L"]):
        return
    piece, whole = found["E"], found["L"]
    if not _is_fixed(program, piece, scan.loop.target) or not (added or program.kind(piece) is str):
        return
    repeated = f"[{program.text(piece)}] * {times}" if added else f"{program.text(piece)} * {times}"
    if start := scan.setup(whole, *(EMPTY_LIST if added else ("''", "str()"))):
        yield scan.stored(start, repeated, _eager(program, piece))
    elif not (added and isinstance(scan.body[0], ast.Assign)):
        # `+=` would make a global list's name a local one.
        line = f".extend({repeated})" if added else f" += {repeated}"
        safety = of_kind(program, whole, list if added else str), eager(program, [whole])
        yield scan.replaced(program.text(whole) + line, _eager(program, piece), *safety)
