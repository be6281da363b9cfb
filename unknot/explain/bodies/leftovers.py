"""Statements that say the same in other words, and statements that never did anything."""

from collections.abc import Sequence

from unknot.explain.bodies.decisions import is_same_value
from unknot.explain.bodies.effects import is_pure
from unknot.explain.bodies.idioms import canonical
from unknot.explain.bodies.pairing import Pairing, extent
from unknot.explain.bodies.renames import VariableRole, role
from unknot.explain.findings import RefactoringType
from unknot.explain.model import Statement
from unknot.explain.trees import JUMPS, ONE, Form, Node

# A variable of another C++ type may be there for its constructor, as a lock is.
_PLAIN_TYPES = ("int", "long", "double", "float", "bool", "char", "string", "std::string")


def explain_rewordings(pairing: Pairing) -> None:
    for old, new in pairing.mapping.pairs.items():
        is_open = old.node != new.node and pairing.accounted.isdisjoint((old, new))
        if is_open and is_same_value(_spelled(old), _spelled(new)):
            pairing.accounted |= {old, new}
            if not (old.is_rewritten or new.is_rewritten):
                what = f"`{old.text}` to `{new.text}`"
                pairing.report(RefactoringType.REWRITE_EXPRESSION, what, [old.place], [new.place])


def _spelled(statement: Statement) -> Node:
    node = statement.node
    if node.form is Form.OPERATOR and node.label.removeprefix("x") in ("++", "--"):
        node = Node(Form.ASSIGN, node.label[-1], (node.children[0], ONE))
    return canonical(node)


def undo_dead_code(pairing: Pairing) -> None:
    body, removed = pairing.before, set(pairing.mapping.removed)
    dead = [s for block in body.blocks for s in _unreachable(block)]
    dead += [s for s in body.all if s in removed and _is_unused(pairing, s)]
    dead = [s for s in dict.fromkeys(dead) if removed.issuperset(s.subtree())]
    for statement in dead:
        pairing.report(
            RefactoringType.REMOVE_DEAD_CODE, f"`{statement.text}`", extent([statement]), []
        )
    pairing.edit_old({statement: [] for statement in dead})


def _unreachable(block: Sequence[Statement]) -> Sequence[Statement]:
    """A label can be jumped to."""
    at = next((at for at, statement in enumerate(block) if _leaves(statement)), len(block))
    rest = block[at + 1 :]
    return () if any(each.node.form is Form.BLOCK for each in rest) else rest


def _leaves(statement: Statement) -> bool:
    if statement.node.form is Form.IF:
        return all(any(map(_leaves, arm)) for arm in (statement.body, statement.orelse))
    return statement.node.form in JUMPS


def _is_unused(pairing: Pairing, statement: Statement) -> bool:
    node, function = statement.node, pairing.old
    if not node.is_assignment or node.children[0].form is not Form.NAME or function.inner:
        return False
    variable, value = node.children
    if role(variable, function, pairing.before) is not VariableRole.LOCAL or not function.name:
        return False
    is_plain = all(each.inferred or each.type in _PLAIN_TYPES for each in statement.declares)
    is_alone = (
        function.body.uses.get(variable) == [statement] and variable not in pairing.after.uses
    )
    return is_plain and is_alone and is_pure(value)
