"""Taking out the largest or smallest item again and again is a way of sorting. `sorted` does it in
one call, much faster, and leaves the original list as it was.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.indexes import ALL_INDEXES
from unknot.refactor.rules.loops import EMPTY_LIST, appended, stored
from unknot.refactor.rules.patterns import Holes, same
from unknot.refactor.rules.ranking import arguments
from unknot.refactor.rules.subject import Subject

_HEADS = ("S", "len(S) > 0", "len(S) != 0", "len(S) >= 1", "S != []", "len(S)")
_PICKS = ("F(S)", "F(S, key=K)")


def find(program: Subject, loop: ast.While | ast.For) -> Iterator[Edit]:
    moved = _moved(program, loop.body)
    pick = program.match(moved["B"], *_PICKS, S=moved["S"]) if moved else None
    if not moved or not pick or loop.orelse:
        return
    start = program.setup(moved["L"], loop, *EMPTY_LIST)
    if not start or not _empties(program, loop, pick["S"]):
        return
    # `sorted` leaves the list full, which a caller or another method would see.
    if not program.is_new(pick["S"]) or not program.is_pure(pick.get("K", [])):
        return
    gone = program.changed(loop) - names(moved["L"])
    if not program.fits(pick["F"], "max", "min") or program.used_after(gone, loop):
        return
    key = f"key={program.text(pick['K'])}" if "K" in pick else ""
    reverse = "reverse=True" if program.written(pick["F"]) == "max" else ""
    yield stored(
        program, start, loop, f"sorted({arguments(program.text(pick['S']), key, reverse)})"
    )


def _moved(program: Subject, body: list[ast.stmt]) -> Holes | None:
    """The item B that each round moves from list S to list L."""
    named = program.match(body[:1], "N = B") or {}
    steps = body[1:] if named else body
    for add, remove in (steps, steps[::-1]) if len(steps) == 2 else ():
        added, removed = appended(program, [add]), program.match(remove, "S.remove(E)")
        if added and removed and same(added["E"], removed["E"]):
            if named and same(named["N"], added["E"]):
                return {**added, **removed, **named}
            if not named and add is steps[0]:
                return {**added, **removed, "B": added["E"]}
    return None


def _empties(program: Subject, loop: ast.While | ast.For, source: ast.expr) -> bool:
    if isinstance(loop, ast.While):
        return program.fits(loop.test, *_HEADS, S=source)
    return program.fits(loop.iter, *ALL_INDEXES, S=source)
