"""These branches turn capitals into small letters and small letters into capitals. The string
method `swapcase` does both, and leaves other characters alone.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import nodes_of
from unknot.refactor.rules.branches import differences
from unknot.refactor.rules.conditions import chain
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject

_FLIPS = {"C.islower()": "C.upper()", "C.isupper()": "C.lower()"}


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    first = program.match(branch.test, *_FLIPS)
    if not first or len(branch.body) != 1 or hasattr(branch.body[0], "body"):
        return
    letter, links, flips = first["C"], chain(branch), dict(_FLIPS)
    spots = [_spot(program, branch.body, flip, letter) for flip in _FLIPS.values()]
    spot = spots[0] or spots[1]
    if not spot or not program.is_pure(letter):
        return

    def does(block: list[ast.stmt], flip: str) -> bool:
        found = differences(branch.body, block, lambda one, _: one is spot)
        value = found[0][1] if found and len(found) == 1 and found[0][0] is spot else None
        return program.fits(spot if found == [] else value or [], flip, C=letter)

    for link in links:
        test = next((test for test in flips if program.fits(link.test, test, C=letter)), None)
        if not test or not does(link.body, flips.pop(test)):
            return
    if does(links[-1].orelse, next(iter(flips.values()), "C")):
        new = program.written(branch.body[0], {spot: f"{program.text(letter)}.swapcase()"})
        yield [Replace([branch], [new])]


def _spot(program: Subject, body: list[ast.stmt], flip: str, letter: ast.expr) -> ast.expr | None:
    return next((c for c in nodes_of(body, ast.Call) if program.fits(c, flip, C=letter)), None)
