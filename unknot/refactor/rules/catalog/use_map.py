"""This comprehension only calls one function on each item. `map(function, items)` says that
without a loop variable.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject

_CONSUMERS = (
    "sum(X)",
    "min(X)",
    "max(X)",
    "sorted(X)",
    "list(X)",
    "tuple(X)",
    "set(X)",
    "S.join(X)",
)


def find(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    found = program.match(node, "[F(X) for X in S]", "(F(X) for X in S)")
    if not found or not isinstance(found["F"], ast.Name) or not isinstance(found["X"], ast.Name):
        return
    parent = program.parent[node]
    if same(found["F"], found["X"]) or found["F"].id == "print" or isinstance(parent, ast.Expr):
        return
    mapped = f"map({found['F'].id}, {program.text(found['S'])})"
    if isinstance(node, ast.GeneratorExp):
        # As a call's only argument, a generator shares the call's brackets.
        shares = (
            isinstance(parent, ast.Call)
            and program.spans.of(parent)[1] == program.spans.of(node)[1]
        )
        yield [Swap(node, f"({mapped})" if shares else mapped)]
    elif _is_read_once(program, parent):  # `list(map(...))` would be no simpler than it was
        yield [Swap(node, mapped)]


def _is_read_once(program: Subject, parent: ast.AST) -> bool:
    match parent:
        case ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.Starred():
            return True
    return isinstance(parent, ast.Call) and program.fits(parent, *_CONSUMERS)
