"""Whether a variable's value is still needed, on the statements of either language."""

from collections.abc import Sequence

from unknot.explain.model import Body, Statement
from unknot.explain.trees import ENDLESS, Form, Node


def reads_first(block: Sequence[Statement], variable: Node) -> bool | None:
    """True if the block may use the value, False if nothing after it can, and otherwise None."""
    for statement in block:
        is_declared = statement.node.label == "for_statement" and variable in statement.assigns
        if variable in statement.reads and not is_declared:
            return True
        if variable in statement.assigns or statement.node.form is Form.RETURN:
            return False
        arms = [reads_first(arm, variable) for arm in (statement.body, statement.orelse)]
        is_entered = statement.node.form is Form.BLOCK or statement.node in ENDLESS
        if arms[0] is False and (arms[1] is False or is_entered):
            return False
        if any(arms):
            return True
    return None


def is_read_after(body: Body, statement: Statement, variable: Node) -> bool:
    """By the statements that follow, or by the next round of a loop."""
    for each in (statement, *body.ancestors(statement)):
        if each is not statement and each.is_loop and _next_round_reads(each, variable):
            return True
        rest = body.block_of(each)[body.position[each] + 1 :]
        if (found := reads_first(rest, variable)) is not None:
            return found
    return False


def _next_round_reads(loop: Statement, variable: Node) -> bool:
    if loop.node.form is Form.FOR:  # it works out its items only once
        return variable not in loop.assigns and bool(reads_first(loop.body, variable))
    return bool(reads_first([loop], variable))


def ends_function(body: Body, statement: Statement) -> bool:
    """Whether nothing runs after it."""
    around = list(body.ancestors(statement))
    is_last = all(body.block_of(each)[-1] is each for each in (statement, *around))
    return is_last and not any(each.is_loop for each in around)
