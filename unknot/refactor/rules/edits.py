"""What a rule asks for. `render` turns it into a program."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias


@dataclass(frozen=True)
class Block:
    """An `if`, `for` or `while` with other contents, or a new `def`."""

    header: str | ast.If | ast.For | ast.While
    """New text, without the colon, or the statement whose first line is kept."""
    body: Sequence["Part"]
    orelse: Sequence["Part"] = ()


Part: TypeAlias = str | ast.stmt | Block
"""A new one-line statement, one of the student's that is kept with its comments, or a block."""


@dataclass(frozen=True)
class Replace:
    """Neighbouring statements give way to `new`. An `elif` counts as a statement."""

    old: Sequence[ast.stmt]
    new: Sequence[Part] = ()


@dataclass(frozen=True)
class Swap:
    """An expression gives way to other text."""

    old: ast.expr
    new: str


@dataclass(frozen=True)
class Import:
    """The program needs this import statement."""

    statement: str


class Safety(IntEnum):
    """What one of an edit's preconditions comes to, on the program model."""

    UNSAFE = 0
    """The program shows a way in which the edit goes wrong. It is never offered."""
    UNPROVEN = 1
    """It depends on types or values that the program does not give away. The gate decides."""
    SAFE = 2
    """Nothing changes, unless the program would have crashed by accident."""


Edit: TypeAlias = Sequence[Replace | Swap | Import | Safety]


def safety_of(edit: Edit) -> Safety:
    """That of its weakest precondition. An edit that states none has proven nothing."""
    return min((part for part in edit if isinstance(part, Safety)), default=Safety.UNPROVEN)
