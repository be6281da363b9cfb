"""Writes a classmate's program as the student would have."""

import ast
import re
from collections import Counter, defaultdict

from unknot.change.restore import restore
from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.peers.roles import Roles, counterparts
from unknot.program.pieces import Program, read
from unknot.program.scopes import Names, Variable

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
    code = _spelt(classmate, theirs.names, _choose(ours, theirs))
    try:
        return code if _bindings(Names(parse(code))) == _bindings(theirs.names) else classmate
    except SourceError:
        return classmate


def _choose(student: Roles, classmate: Roles) -> dict[Variable, str]:
    """A name for every variable. One with no counterpart keeps its own, if that is still free."""
    keywords = {n.arg for n in ast.walk(classmate.names.module.node) if isinstance(n, ast.keyword)}
    chosen: dict[Variable, str] = {}
    holders: dict[str, list[Variable]] = defaultdict(list)

    def give(variable: Variable, name: str, anyway: bool = False) -> bool:
        if variable not in chosen and (anyway or not clashes(variable, name)):
            chosen[variable] = name
            holders[name].append(variable)
        return variable in chosen

    def clashes(variable: Variable, name: str) -> bool:
        names = classmate.names
        return any(_hides(variable, v, names) or _hides(v, variable, names) for v in holders[name])

    for variable in classmate.names.variables:
        by_keyword = variable[1] in keywords and classmate.signature(variable)
        if variable not in classmate.roles or by_keyword:
            give(variable, variable[1], anyway=True)
    for variable, name in counterparts(student, classmate):
        give(variable, name)
    for variable in classmate.roles:
        own, number = variable[1], 2
        while not give(variable, own):
            own, number = f"{variable[1]}{number}", number + 1
    return chosen


def _hides(inner: Variable, outer: Variable, names: Names) -> bool:
    """Under one name, some mention of `outer` would mean `inner`."""
    for mention in names.variables[outer]:
        for scope in mention.scope.outwards:
            if scope is inner[0]:
                return True
            if scope is outer[0]:
                break
    return False


def _spelt(code: str, names: Names, chosen: dict[Variable, str]) -> str:
    rows = [line.encode() for line in lines(code)]
    edits = []
    for mention in names.mentions:
        if (name := chosen[names.variable_at[mention.node]]) != mention.name and isinstance(
            mention.node, ast.Name | ast.arg | ast.FunctionDef
        ):
            row, word = mention.node.lineno - 1, re.escape(mention.name.encode())
            pattern = re.compile(rb"(?<!\w)%b(?!\w)" % word)
            if found := pattern.search(rows[row], mention.node.col_offset):
                edits.append((row, *found.span(), name))
    for row, start, end, name in sorted(set(edits), reverse=True):
        rows[row] = rows[row][:start] + name.encode() + rows[row][end:]
    return b"".join(rows).decode()


def _bindings(names: Names) -> list[int | str]:
    """For each mention, the number of its variable; for a built-in, its name."""
    numbers = {variable: number for number, variable in enumerate(names.variables)}
    variables = (names.variable_at[mention.node] for mention in names.mentions)
    return [numbers[variable] if variable[0] else variable[1] for variable in variables]


def _words(program: Program) -> Counter[str]:
    prose = [ast.dump(piece.node) for piece in program.pieces if piece.is_prose]
    return Counter([*program.comments, *prose])
