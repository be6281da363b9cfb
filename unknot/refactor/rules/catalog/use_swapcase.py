"""These branches turn capitals into small letters and small letters into capitals. The string
method `swapcase` does both, and leaves other characters alone.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import (
    chain,
)
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.flow import (
    is_pure,
)
from unknot.refactor.rules.program import Program, walk


def find(program: Program, branch: ast.If) -> Iterator[Edit]:
    links = chain(branch)
    first = program.match(branch.test, "C.islower()", "C.isupper()")
    if not first or len(links) > 2 or len(branch.body) != 1 or not is_pure(program, first["C"]):
        return
    letter = program.text(first["C"])
    calls = [
        n
        for n in walk(branch.body)
        if isinstance(n, ast.expr) and program.match(n, "C.upper()", "C.lower()")
    ]
    if len(calls) != 1 or hasattr(branch.body[0], "body"):
        return

    def saying(value: str) -> str:
        return program.written(branch.body[0], {calls[0]: value})

    flips = {
        f"{letter}.islower()": saying(f"{letter}.upper()"),
        f"{letter}.isupper()": saying(f"{letter}.lower()"),
    }
    if any(
        [flips.pop(program.written(link.test), None)] != _texts(program, link.body)
        for link in links
    ):
        return
    if _texts(program, links[-1].orelse) == [*flips.values(), saying(letter)][:1]:
        yield [Replace([branch], [saying(f"{letter}.swapcase()")])]


def _texts(program: Program, block: list[ast.stmt]) -> list[str]:
    return [program.written(statement) for statement in block]
