"""This `if` only removes a minus sign. `abs` gives a number's size whatever its sign."""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    flips = ("X = -X", "X *= -1", "X = -1 * X")
    found = program.match(branch, *(f"if X < 0:\n {flip}" for flip in flips))
    if found and program.is_pure(found["X"]):
        yield [Replace([branch], [f"{program.text(found['X'])} = abs({program.text(found['X'])})"])]
