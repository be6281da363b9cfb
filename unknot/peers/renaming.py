"""Writes a classmate's program as the student would have."""

import ast
from collections import Counter
from functools import partial

from unknot.change.restore import restore
from unknot.core.errors import SourceError
from unknot.gate.policy.naming import says_nothing
from unknot.peers.roles import Roles, counterparts
from unknot.program import renaming
from unknot.program.pieces import ProgramText, read
from unknot.program.scopes import Variable

_MOST_VARIABLES = 200  # each is compared with each


def in_names_of(student: str, classmate: str) -> str | None:
    """`classmate` with the student's names, comments and layout. It has yet to pass the gate.

    None if either does not compile, or if the classmate's own comments cannot be removed.
    """
    try:
        code = restore(student, renamed(student, classmate))
        return None if _words(read(code)) - _words(read(student)) else code
    except SourceError:
        return None


def renamed(student: str, classmate: str) -> str:
    """Only names change. Where that would change what one refers to, `classmate` comes back."""
    ours, theirs = Roles(read(student)), Roles(read(classmate))
    if max(len(ours.roles), len(theirs.roles)) > _MOST_VARIABLES:
        return classmate
    return renaming.renamed(classmate, theirs.names, _choose(ours, theirs)) or classmate


def _choose(student: Roles, classmate: Roles) -> dict[Variable, str]:
    """Names for all variables. One with no counterpart keeps its own, or is named for its value."""
    new = renaming.Renaming(classmate.names)
    for variable in classmate.names.variables:
        if variable not in classmate.roles or new.is_keyword(variable):
            new.give(variable, variable[1])
    for variable, name in counterparts(student, classmate):
        if variable not in new.chosen and not new.clashes(variable, name):
            new.give(variable, name)
    for variable in classmate.roles:
        if variable not in new.chosen:
            wish, is_taken = variable[1], partial(new.clashes, variable)
            if says_nothing(wish) or is_taken(wish):
                wish = classmate.name_for(variable) or wish
            new.give(variable, renaming.fresh_name(wish, is_taken))
    return new.chosen


def _words(program: ProgramText) -> Counter[str]:
    prose = [ast.dump(piece.node) for piece in program.pieces if piece.is_prose]
    return Counter([*program.comments, *prose])
