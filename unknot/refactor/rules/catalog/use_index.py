"""This loop looks for the position of a value. `in` tells whether the value is there, and `index`
gives its first position.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names
from unknot.refactor.rules.comprehensions import same_search
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.preconditions import of_kind, skippable
from unknot.refactor.rules.subject import Subject

_SEARCHES = (
    "for I, X in enumerate(S):\n if X == V:\n  return I",
    "for I in range(len(S)):\n if S[I] == V:\n  return I",
    "for I in range(0, len(S)):\n if S[I] == V:\n  return I",
)


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    found = program.match(loop, *_SEARCHES)
    variables = names(loop.target)
    if not found or variables & names(found["V"]) or program.used_after(variables, loop):
        return
    source, wanted = found["S"], found["V"]
    items, value = program.text(source), program.text(wanted)
    yield [
        Replace([loop], [Block(f"if {value} in {items}", [f"return {items}.index({value})"])]),
        of_kind(program, source, str, list, tuple),
        same_search(program, source, wanted),
        skippable(program, [source, wanted]),
    ]
