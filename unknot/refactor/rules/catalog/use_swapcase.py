"""These branches turn capitals into small letters and small letters into capitals. The string
method `swapcase` does both, and leaves other characters alone.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.branches import differences
from unknot.refactor.rules.conditions import (
    chain,
)
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.flow import (
    is_pure,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, walk

_FLIPS = {"C.islower()": "C.upper()", "C.isupper()": "C.lower()"}


def find(program: Program, branch: ast.If) -> Iterator[Edit]:
    first = program.match(branch.test, *_FLIPS)
    if not first or len(branch.body) != 1 or hasattr(branch.body[0], "body"):
        return
    letter, links, flips = first["C"], chain(branch), dict(_FLIPS)
    spots = [_spot(program, branch.body, flip, letter) for flip in _FLIPS.values()]
    spot = spots[0] or spots[1]
    if not spot or not is_pure(program, letter):
        return

    def does(block: list[ast.stmt], flip: str) -> bool:
        found = differences(branch.body, block, lambda one, _: one is spot)
        value = found[0][1] if found and len(found) == 1 and found[0][0] is spot else None
        return _is(program, spot if found == [] else value, flip, letter)

    for link in links:
        test = next((test for test in flips if _is(program, link.test, test, letter)), None)
        if not test or not does(link.body, flips.pop(test)):
            return
    if does(links[-1].orelse, next(iter(flips.values()), "C")):
        new = program.written(branch.body[0], {spot: f"{program.text(letter)}.swapcase()"})
        yield [Replace([branch], [new])]


def _is(program: Program, node: ast.AST | None, pattern: str, letter: ast.expr) -> bool:
    found = program.match(node, pattern) if isinstance(node, ast.expr) else None
    return bool(found and same(found["C"], letter))


def _spot(program: Program, body: list[ast.stmt], flip: str, letter: ast.expr) -> ast.expr | None:
    calls = (node for node in walk(body) if isinstance(node, ast.Call))
    return next((call for call in calls if _is(program, call, flip, letter)), None)
