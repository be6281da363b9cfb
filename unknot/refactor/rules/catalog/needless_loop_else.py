"""A loop's `else` is skipped only when the loop ends with `break`, and this loop has none. The
code always runs, so write it after the loop.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import jumps
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For | ast.While) -> Iterator[Edit]:
    if loop.orelse and not jumps(loop.body, ast.Break):
        rest = [line for line in loop.orelse if not isinstance(line, ast.Pass)]
        yield [Replace([loop], [Block(loop, loop.body), *rest]), Safety.SAFE]
