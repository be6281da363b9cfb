"""These loops sit inside each other only to visit every combination of their values.
`itertools.product` gives the same combinations from a single loop.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.flow import (
    changed,
    is_pure,
    jumps,
    used_after,
)
from unknot.refactor.rules.imports import imported
from unknot.refactor.rules.loops import (
    span,
)
from unknot.refactor.rules.program import Program, names

_WORTH_IT = 3


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    nest = [loop]
    while len(body := nest[-1].body) == 1 and isinstance(body[0], ast.For):
        nest.append(body[0])
    if len(nest) < _WORTH_IT or jumps(nest[-1], ast.Break) or any(each.orelse for each in nest):
        return
    sources, variables = [each.iter for each in nest], names([each.target for each in nest])
    if not all(span(program, source) for source in sources) or not is_pure(program, sources):
        return
    moving = changed(program, body)
    if (
        names(sources) & (variables | moving)
        or variables & moving
        or used_after(program, variables, loop)
    ):
        return
    name, imports = imported(program, "itertools", "product", loop)
    targets = ", ".join(program.text(each.target) for each in nest)
    header = f"for {targets} in {name}({', '.join(map(program.text, sources))})"
    yield [Replace([loop], [Block(header, body)]), *imports]
