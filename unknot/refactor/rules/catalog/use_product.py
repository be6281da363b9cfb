"""These loops sit inside each other only to visit every combination of their values.
`itertools.product` gives the same combinations from a single loop.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import flattened, index_range, is_one_loop, nested
from unknot.refactor.rules.subject import Subject

_WORTH_IT = 3


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    nest = nested(loop)
    sources = [each.iter for each in nest]
    if len(nest) < _WORTH_IT or not all(index_range(program, source) for source in sources):
        return
    if names(sources) & names([each.target for each in nest]) or not is_one_loop(program, nest):
        return
    yield flattened(program, nest, "product", ", ".join(map(program.text, sources)))
