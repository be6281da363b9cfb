"""This loop counts positions only to look up the items. Loop over the items themselves, with `zip`
to walk two sequences together.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.flow import (
    used_after,
)
from unknot.refactor.rules.loops import (
    lookups,
    uses,
)
from unknot.refactor.rules.program import Program, names


def find(program: Program, loop: ast.For) -> Iterator[Edit]:
    whole = program.match(loop.iter, "range(len(S))", "range(0, len(S))")
    found = lookups(program, loop.target, loop.body) if whole else []
    if (
        not whole
        or len(found) != uses(loop.target, loop.body)
        or used_after(program, names(loop.target), loop)
    ):
        return
    sequences = list(dict.fromkeys(program.text(lookup.value) for lookup in found))
    if program.text(whole["S"]) not in sequences or len(sequences) > 2:
        return
    wishes = [("item", "element")] if len(sequences) == 1 else [("first",), ("second",)]
    items = dict(zip(sequences, (program.fresh(*wish) for wish in wishes), strict=True))
    yield [
        Swap(loop.target, ", ".join(items.values())),
        Swap(loop.iter, sequences[0] if len(items) == 1 else f"zip({', '.join(sequences)})"),
        *(Swap(lookup, items[program.text(lookup.value)]) for lookup in found),
    ]
