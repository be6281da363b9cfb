"""This builds a list or a comprehension where a built-in function can take the items as they are.
Pass the items to that function directly.
"""

import ast

from unknot.program.nodes import called, contains
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import proven_if, skippable, unless
from unknot.refactor.rules.subject import Subject

RUFF = ("C416", "C400", "C401", "C403", "C404", "C411", "C414", "C419", "C420")
_ORDERS = ("sorted", "reversed")


def safety(program: Subject, node: ast.AST) -> Safety:
    inner = next(iter(getattr(node, "args", ())), None)
    if isinstance(node, ast.ListComp) and called(program.parent[node]) in ("any", "all"):
        return skippable(program, node)  # a generator stops at the first answer
    if inner and called(inner) in _ORDERS:  # the inner order settles ties, and a set's order
        return min(unless(contains(node, ast.keyword)), Safety.UNPROVEN)
    return proven_if(program.is_pure(node))
