"""These loops sit inside each other only to visit every combination of their numbers. `product` or
`combinations`, from `itertools`, gives the same ones in the same order from a single loop.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise, takewhile

from unknot.program.flow import jumps
from unknot.program.nodes import names
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.indexes import index_range, range_from, shifted
from unknot.refactor.rules.preconditions import eager, undisturbed
from unknot.refactor.rules.subject import Subject

_WORTH_A_PRODUCT = 3


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    nest = _nested(loop)
    sources = [each.iter for each in nest]
    is_apart = not names(sources) & names([each.target for each in nest])
    if len(nest) >= _WORTH_A_PRODUCT and is_apart and all(index_range(program, s) for s in sources):
        yield from _flattened(program, nest, "product", ", ".join(map(program.text, sources)))
    steps = takewhile(lambda pair: _starts_past(program, pair[1], pair[0]), pairwise(nest))
    nest = [loop, *(inner for _, inner in steps)]
    spans = [found for each in nest if (found := index_range(program, each.iter))]
    stops = [found.stop for found in spans]
    if len(spans) != len(nest) or len(nest) < 2 or not _reach(program, stops):
        return
    if not names(stops) & names([each.target for each in nest]):
        first = program.text(spans[0].start) if spans[0].start else "0"
        numbers = range_from(first, program.text(stops[-1]))
        yield from _flattened(program, nest, "combinations", f"{numbers}, {len(nest)}")


def _nested(loop: ast.For) -> list[ast.For]:
    """The loop, and each loop that is the whole body of the one before."""
    match loop.body:
        case [ast.For() as inner]:
            return [loop, *_nested(inner)]
    return [loop]


def _starts_past(program: Subject, inner: ast.For, outer: ast.For) -> bool:
    return program.fits(inner.iter, "range(I + 1, N)", I=outer.target)


def _reach(program: Subject, stops: list[ast.expr]) -> bool:
    """An outer loop may stop early by as many numbers as the loops inside it need."""
    return all(
        shifted(program, stop, 0) in [shifted(program, stops[-1], -by) for by in range(depth + 1)]
        for depth, stop in enumerate(reversed(stops))
    )


def _flattened(program: Subject, nest: list[ast.For], function: str, given: str) -> Iterator[Edit]:
    """No loop may be left early, and no loop's variable read later."""
    targets, body = [loop.target for loop in nest], nest[-1].body
    if jumps(body, ast.Break) or any(loop.orelse for loop in nest):
        return
    if len(names(targets)) < len(nest) or program.used_after(names(targets), nest[0]):
        return
    name, imports = program.imported("itertools", function, nest[0])
    loop = Block(f"for {', '.join(map(program.text, targets))} in {name}({given})", body)
    limits = [limit for each in nest for limit in vars(each.iter)["args"]]
    safety = eager(program, limits, nest[0].iter), undisturbed(program, [*limits, *targets], body)
    yield [Replace([nest[0]], [loop]), *imports, *safety]
