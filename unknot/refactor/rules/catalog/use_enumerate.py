"""This loop needs both the position and the item there. `enumerate` hands you the two together."""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.items import items_of, over_items
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    items = items_of(program, loop)
    if items and items.is_numbered:
        yield over_items(loop, items)
