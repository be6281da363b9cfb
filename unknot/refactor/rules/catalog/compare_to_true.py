"""A condition is already true or false. Test it directly, or with `not`, without comparing it to
`True` or `False`.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.conditions import negated, negation
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.preconditions import unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, test: ast.Compare) -> Iterator[Edit]:
    """`None == False` and `2 == True` are both false, so the value must be True or False."""
    holds = program.match(test, "X == True", "X != False")
    if found := holds or program.match(test, "X == False", "X != True"):
        value = found["X"]
        text = program.text(value) if holds else negated(program, value)
        safety = Safety.SAFE if holds else negation(program, value)
        yield [Swap(test, text), unless(program.kind(value) is not bool), safety]
