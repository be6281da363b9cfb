"""This loop needs both the position and the item there. `enumerate` hands you the two together."""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.loops import ALL_INDEXES, lookups, uses
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    whole = program.match(loop.iter, *ALL_INDEXES)
    if not whole or names(loop.target) & program.changed(loop.body):
        return
    found = [x for x in lookups(program, loop.target, loop.body) if same(x.value, whole["S"])]
    if 0 < len(found) < uses(loop.target, loop.body):
        item = program.fresh("item", "element")
        yield [
            Swap(loop.target, f"{program.text(loop.target)}, {item}"),
            Swap(loop.iter, f"enumerate({program.text(whole['S'])})"),
            *(Swap(lookup, item) for lookup in found),
        ]
