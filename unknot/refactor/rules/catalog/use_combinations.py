"""Each of these loops starts just past the one around it, so together they visit every way of
choosing different numbers. `itertools.combinations` gives those choices in the same order from a
single loop.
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
    shifted,
    span,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, names
from unknot.refactor.rules.ranking import arguments


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    nest = [loop]
    while (
        len(body := nest[-1].body) == 1
        and isinstance(body[0], ast.For)
        and _starts_past(program, body[0], nest[-1])
    ):
        nest.append(body[0])
    spans = [found for each in nest if (found := span(program, each.iter))]
    if (
        len(spans) != len(nest)
        or len(nest) < 2
        or jumps(nest[-1], ast.Break)
        or any(each.orelse for each in nest)
    ):
        return
    variables, stop = names([each.target for each in nest]), spans[-1].stop
    bounds = [found.stop for found in spans]
    if not is_pure(program, bounds) or names(bounds) & (variables | changed(program, body)):
        return
    if (
        variables & changed(program, body)
        or used_after(program, variables, loop)
        or not _reach(program, bounds)
    ):
        return
    first = program.text(spans[0].start) if spans[0].start else ""
    name, imports = imported(program, "itertools", "combinations", loop)
    targets = ", ".join(program.written(each.target) for each in nest)
    header = f"for {targets} in {name}(range({arguments(first, program.text(stop))}), {len(nest)})"
    yield [Replace([loop], [Block(header, body)]), *imports]


def _starts_past(program: Program, inner: ast.For, outer: ast.For) -> bool:
    found = program.match(inner.iter, "range(I + 1, N)")
    return bool(found and same(found["I"], outer.target))


def _reach(program: Program, stops: list[ast.expr]) -> bool:
    """An outer loop may stop early by as many numbers as the loops inside it need."""
    return all(
        shifted(program, stop, 0) in [shifted(program, stops[-1], -by) for by in range(depth + 1)]
        for depth, stop in enumerate(reversed(stops))
    )
