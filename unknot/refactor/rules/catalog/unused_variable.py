"""Nothing ever reads this variable. Working out its value only gives the reader more to follow."""

import ast
from collections.abc import Iterator

from unknot.program.nodes import FUNCTIONS, SCOPES, names, nodes_of, walk
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject


def find(program: Subject, statement: ast.Assign | ast.For) -> Iterator[Edit]:
    # Tests may read a module's variables, and `+=` may alter a list that has another name.
    if not isinstance(program.around(statement, *SCOPES), FUNCTIONS):
        return
    steps = nodes_of(statement, ast.stmt)
    stores = [node for node in walk(statement) if type(getattr(node, "ctx", None)) is ast.Store]
    if not all(isinstance(n, ast.Assign | ast.For | ast.If | ast.Name) for n in (*steps, *stores)):
        return
    is_needless = program.is_pure(statement) and not program.used_after(names(stores), statement)
    if is_needless and len(program.block(statement)) > 1:
        yield [Replace([statement])]
