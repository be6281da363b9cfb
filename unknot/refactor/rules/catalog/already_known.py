"""The tests before this one have already settled the answer by the time it is reached. Use a plain
`else`, or leave out the part that is known.
"""

import ast
from collections.abc import Iterator

from unknot.program.facts import facts
from unknot.program.flow import leaves
from unknot.program.nodes import names
from unknot.refactor.rules.conditions import ORDER_SIGNS, comparison, with_run
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, settled, skippable
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.If | ast.BoolOp) -> Iterator[Edit]:
    """Code that can never run is a likely mistake, so only tests are removed, never a branch."""
    if isinstance(node, ast.BoolOp):
        yield from _operands(program, node)
        return
    makes_dead_code = leaves(node.body) and program.after(node) and not program.is_elif(node)
    known = [] if node.orelse or makes_dead_code else facts(program, node)
    outcome, safety = settled(program, node.test, known) if known else (None, Safety.UNSAFE)
    if outcome and not settled(program, node.test, [])[0]:
        yield [Replace([node], node.body), safety, skippable(program, node.test)]


def _operands(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    is_and = isinstance(test.op, ast.And)
    is_question = program.is_tested(test) or program.kind(test) is bool
    if not is_question or settled(program, test, facts(program, test))[0] is not None:
        return
    for index, part in enumerate(test.values):
        known = facts(program, part)
        # The next operand may cover this one, unless this one is there to keep it from failing.
        for later in test.values[index + 1 : index + 2]:
            if eager(program, [later], part) is not Safety.UNSAFE:
                known = [*known, (later, is_and)]
        if any(_may_be_a_slip(part, other) for other in test.values if other is not part):
            known = facts(program, test)
        outcome, safety = settled(program, part, known)
        if outcome is is_and and settled(program, part, [])[0] is None:
            shorter = with_run(program, test, index, index + 1)
            yield [Swap(test, shorter), safety, skippable(program, part)]


def _may_be_a_slip(part: ast.expr, other: ast.expr) -> bool:
    """In `x > 0 and x > 0` or `x > 0 and x > 9`, another name or sign was probably meant."""
    one, two = comparison(part), comparison(other)
    is_order = one and two and one.sign in ORDER_SIGNS and two.sign in ORDER_SIGNS
    return same(part, other) or bool(is_order and names(part) == names(other))
