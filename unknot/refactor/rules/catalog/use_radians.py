"""This formula turns degrees into radians. `math.radians` does that, and its name explains the
step.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.subject import Subject

_FORMULAS = ("D * P / 180", "P * D / 180", "D / 180 * P", "D * (P / 180)", "P / 180 * D")


def find(program: Subject, node: ast.BinOp) -> Iterator[Edit]:
    for found in (program.match(node, formula) for formula in _FORMULAS):
        if found and program.written(found["P"]) == "math.pi":
            yield [Swap(node, f"math.radians({program.text(found['D'])})")]
