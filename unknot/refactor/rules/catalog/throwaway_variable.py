"""The loop never uses its variable. Calling it `_` tells the reader that only the number of rounds
matters.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.flow import (
    reads,
    used_after,
)
from unknot.refactor.rules.loops import (
    uses,
)
from unknot.refactor.rules.program import Program


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    name = loop.target
    if (
        not isinstance(name, ast.Name)
        or name.id.startswith("_")
        or uses(name, [*loop.body, *loop.orelse])
    ):
        return
    if not reads(program.tree, "_") and not used_after(program, {name.id}, loop):
        yield [Swap(name, "_")]
