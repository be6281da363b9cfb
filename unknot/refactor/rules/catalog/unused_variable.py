"""Nothing ever reads this variable. Working out its value only gives the reader more to follow."""

import ast
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from unknot.program.effects import failure_points
from unknot.program.nodes import FUNCTIONS, SCOPES, called, names, nodes_of, walk
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.preconditions import proven_if, skippable, unless
from unknot.refactor.rules.subject import Subject

_VALIDATE = ("int", "float", "index")
_SHORTEST_TYPO = 4


def find(program: Subject, statement: ast.Assign | ast.For) -> Iterator[Edit]:
    # Tests may read a module's variables, and `+=` may alter a list that has another name.
    if not isinstance(program.around(statement, *SCOPES), FUNCTIONS):
        return
    steps = nodes_of(statement, ast.stmt)
    stores = [node for node in walk(statement) if type(getattr(node, "ctx", None)) is ast.Store]
    if not all(isinstance(n, ast.Assign | ast.For | ast.If | ast.Name) for n in (*steps, *stores)):
        return
    if len(program.block(statement)) == 1 or program.used_after(names(stores), statement):
        return
    is_check = any(called(node) in _VALIDATE for node in walk(statement))
    is_slip = any(_may_be_a_slip(program, name, statement) for name in nodes_of(stores, ast.Name))
    yield [
        Replace([statement]),
        skippable(program, statement),
        unless(is_check or is_slip),
        proven_if(not failure_points(statement) and isinstance(statement, ast.Assign)),
    ]


def _may_be_a_slip(program: Subject, name: ast.Name, statement: ast.stmt) -> bool:
    """It may be meant for a global, an attribute or a name spelt much the same, or for later."""
    own = set(walk(statement))
    is_loop_variable = isinstance(program.parent[name], ast.For | ast.comprehension)
    others = [each for each in program.names.mentions if each.node not in own]
    is_read = any(each.name == name.id and not each.binds for each in others)
    alike = {each.name for each in others if OSA.distance(each.name, name.id) == 1}
    is_typo = len(name.id) >= _SHORTEST_TYPO and bool(alike)
    return not is_loop_variable and (is_read or is_typo or program.inference.is_own_member(name.id))
