"""This comprehension only hands on items that are already there. Use them as they are, or let
`list`, `dict` or a slice collect them.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import called, names
from unknot.program.types import SEQUENCES
from unknot.refactor.rules.comprehensions import in_place_of, is_read_once
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.indexes import BACKWARDS, index_range, sliced, within
from unknot.refactor.rules.preconditions import of_kind, unless
from unknot.refactor.rules.subject import Subject

_Comprehension = ast.ListComp | ast.GeneratorExp | ast.DictComp
_VIEWS = {
    "D": ("[K for K, V in D.items()]",),
    "D.values()": ("[V for K, V in D.items()]", "[D[K] for K in D]", "[D[K] for K in D.keys()]"),
}
_ZIPPED = (
    "{K: B[I] for I, K in enumerate(A)}",
    "{A[I]: B[I] for I in range(len(A))}",
    "{A[I]: V for I, V in enumerate(B)}",
)


def find(program: Subject, node: _Comprehension) -> Iterator[Edit]:
    if isinstance(node, ast.DictComp):
        found = program.match(node, *_ZIPPED)
        if found and not names([found["A"], found["B"]]) & names(node.generators[0].target):
            pairs = f"zip({program.text(found['A'])}, {program.text(found['B'])})"
            yield [Swap(node, f"dict({pairs})"), unless(program.is_guarded(node)), Safety.UNPROVEN]
        return
    for source, kind, safety in _sources(program, ast.ListComp(node.elt, node.generators)):
        is_counted = called(program.parent[node]) == "Counter"  # it reads a dictionary's values
        if (is_read_once(program, node) and not is_counted) or (
            kind is list and isinstance(node, ast.ListComp)
        ):
            yield [in_place_of(program, node, source), safety]
        elif isinstance(node, ast.ListComp):
            yield [Swap(node, f"list({source})"), safety]


def _sources(program: Subject, node: ast.ListComp) -> Iterator[tuple[str, type | None, Safety]]:
    """Code that gives the same items, and its type if that is a new collection."""
    if (found := program.match(node, "[X for X in S]")) and isinstance(found["X"], ast.Name):
        is_new = program.fits(found["S"], "T.split()", "T.split(D)", "list(T)", "sorted(T)")
        yield program.text(found["S"]), program.kind(found["S"]) if is_new else None, Safety.SAFE
    for view, patterns in _VIEWS.items():
        if found := program.match(node, *patterns):
            table = found["D"]
            yield program.text(table) + view[1:], None, of_kind(program, table, dict)
    found = program.match(node, "[S[I] for I in R]")
    if found and not names(found["S"]) & names(found["I"]) and program.is_pure(found["S"]):
        sequence, kind = found["S"], program.kind(found["S"])
        if program.fits(found["R"], *BACKWARDS, S=sequence):
            yield f"{program.text(sequence)}[::-1]", kind, of_kind(program, sequence, *SEQUENCES)
        elif indexes := index_range(program, found["R"]):
            part = sliced(program, sequence, indexes)
            is_new = part != program.text(sequence)
            yield part, kind if is_new else None, within(program, sequence, indexes)
