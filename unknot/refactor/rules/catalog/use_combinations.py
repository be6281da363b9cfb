"""Each of these loops starts just past the one around it, so together they visit every way of
choosing different numbers. `itertools.combinations` gives those choices in the same order from a
single loop.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise, takewhile

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import (
    flattened,
    index_range,
    is_one_loop,
    nested,
    range_from,
    shifted,
)
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    steps = takewhile(lambda pair: _starts_past(program, pair[1], pair[0]), pairwise(nested(loop)))
    nest = [loop, *(inner for _, inner in steps)]
    spans = [found for each in nest if (found := index_range(program, each.iter))]
    if len(spans) != len(nest) or len(nest) < 2 or not is_one_loop(program, nest):
        return
    stops = [found.stop for found in spans]
    if not names(stops) & names([each.target for each in nest]) and _reach(program, stops):
        first = program.text(spans[0].start) if spans[0].start else "0"
        numbers = range_from(first, program.text(stops[-1]))
        yield flattened(program, nest, "combinations", f"{numbers}, {len(nest)}")


def _starts_past(program: Subject, inner: ast.For, outer: ast.For) -> bool:
    return program.fits(inner.iter, "range(I + 1, N)", I=outer.target)


def _reach(program: Subject, stops: list[ast.expr]) -> bool:
    """An outer loop may stop early by as many numbers as the loops inside it need."""
    return all(
        shifted(program, stop, 0) in [shifted(program, stops[-1], -by) for by in range(depth + 1)]
        for depth, stop in enumerate(reversed(stops))
    )
