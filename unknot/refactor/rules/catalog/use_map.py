"""This comprehension only calls one function on each item. `map(function, items)` says that
without a loop variable.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains, names, root_name
from unknot.refactor.rules.comprehensions import in_place_of, is_read_once
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.preconditions import proven_if
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    found = program.match(node, "[F(X) for X in S]", "(F(X) for X in S)")
    if not found or not root_name(function := found["F"]) or not isinstance(found["X"], ast.Name):
        return
    if names(function) & {found["X"].id, "print", "next"} or contains(function, ast.Subscript):
        return
    # `list(map(...))` would be no simpler than the comprehension was.
    if is_read_once(program, node) and found["S"].lineno == node.lineno:
        mapped = f"map({program.text(function)}, {program.text(found['S'])})"
        is_built_in = isinstance(function, ast.Name) and not program.is_shadowed(function)
        yield [in_place_of(program, node, mapped), proven_if(is_built_in)]
