"""These swaps put a few variables in order. `sorted` does that in one line, however many there
are.
"""

import ast
from collections.abc import Iterator
from itertools import permutations, takewhile

from unknot.program.nodes import names, nodes_of
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.preconditions import ordered
from unknot.refactor.rules.subject import Subject

_MOST_VARIABLES = 5


def find(program: Subject, first: ast.If) -> Iterator[Edit]:
    earlier = program.before(first)[-1:]
    if program.is_elif(first) or (earlier and _swap(program, earlier[0])):
        return
    run = list(takewhile(lambda line: _swap(program, line), [first, *program.after(first)]))
    swaps = [swap for line in run if (swap := _swap(program, line))]
    variables = list(dict.fromkeys(name for swap in swaps for name in swap))
    if swaps and len(variables) <= _MOST_VARIABLES and (order := _order(variables, swaps)):
        safety = ordered(program, *nodes_of([vars(line)["test"] for line in run], ast.Name))
        listed = ", ".join(order)
        yield [Replace(run, [f"{listed} = sorted([{listed}])"]), safety]


def _swap(program: Subject, line: ast.stmt) -> tuple[str, str] | None:
    """The variable that ends up with the smaller value, and the other."""
    swaps = ("A, B = B, A", "B, A = A, B", "T = A\n A = B\n B = T", "T = B\n B = A\n A = T")
    found = program.match(line, *(f"if A {sign} B:\n {s}" for sign in (">", ">=") for s in swaps))
    if not found or not isinstance(found["A"], ast.Name) or not isinstance(found["B"], ast.Name):
        return None
    if "T" in found and program.used_after(names(found["T"]), line):
        return None
    return found["A"].id, found["B"].id


def _order(variables: list[str], swaps: list[tuple[str, str]]) -> tuple[str, ...] | None:
    """The variables from smallest to largest, if the swaps end that way however they start."""
    endings = set()
    for ranks in permutations(range(len(variables))):
        values = dict(zip(variables, ranks, strict=True))
        for low, high in swaps:
            values[low], values[high] = sorted((values[low], values[high]))
        endings.add(tuple(sorted(variables, key=values.__getitem__)))
    return endings.pop() if len(endings) == 1 else None
