"""This loop counts positions only to look up the items. Loop over the items themselves, with `zip`
to walk two sequences together.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.indexes import ALL_INDEXES, BACKWARDS
from unknot.refactor.rules.items import items_of, over_items
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    items = items_of(program, loop) if program.fits(loop.iter, *ALL_INDEXES, *BACKWARDS) else None
    if items and not loop.orelse and not items.is_numbered:
        yield over_items(loop, items)
