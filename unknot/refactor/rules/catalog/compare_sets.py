"""This code asks of each item in turn whether another collection has it. Sets answer that for all
items at once: `set(a) <= set(b)` means that everything in `a` is also in `b`.
"""

import ast
from collections.abc import Iterator

from unknot.program.types import COLLECTIONS
from unknot.refactor.rules.comprehensions import match_over
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.indexes import uses
from unknot.refactor.rules.preconditions import eager, of_item_kind, of_kind, skippable
from unknot.refactor.rules.subject import Subject

_FORMS = {
    "all([X in B for X in A])": "{A} <= {B}",
    "any([X not in B for X in A])": "not {A} <= {B}",
    "all([X not in B for X in A])": "{A}.isdisjoint({B})",
}


def find(program: Subject, call: ast.Call) -> Iterator[Edit]:
    for pattern, form in _FORMS.items():
        found = match_over(program, call, pattern)
        if not found or uses(found["X"], [found["B"]]):
            continue
        items, whole = found["A"], found["B"]
        # In a string, `in` also finds a word, and in a range it needs no set of all the numbers.
        is_text = program.kind(whole) is str
        kinds = of_kind(program, items, str) if is_text else of_item_kind(program, items, int, str)
        yield [
            Swap(call, form.format(A=_as_set(program, items), B=_as_set(program, whole))),
            kinds,
            of_kind(program, items, *COLLECTIONS),
            of_kind(program, whole, str, list, tuple, set, dict),
            of_item_kind(program, whole, int, str),
            min(eager(program, [whole]), skippable(program, call)),
        ]


def _as_set(program: Subject, items: ast.expr) -> str:
    if isinstance(items, ast.List | ast.Tuple) and items.elts:
        return f"{{{', '.join(map(program.text, items.elts))}}}"
    return program.text(items) if program.kind(items) is set else f"set({program.text(items)})"
