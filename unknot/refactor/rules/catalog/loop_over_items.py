"""This loop counts positions only to look up the items. Loop over the items themselves, with `zip`
to walk two sequences together.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.loops import ALL_INDEXES, lookups, uses
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    whole = program.match(loop.iter, *ALL_INDEXES)
    found = lookups(program, loop.target, loop.body) if whole else []
    if (
        not whole
        or len(found) != uses(loop.target, loop.body)
        or program.used_after(names(loop.target), loop)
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
