"""Gives variables and parameters back the names that the student chose."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from unknot.change.alignment import by_scope, equal_pairs
from unknot.program.effects import SEE_VARIABLES
from unknot.program.nodes import COMPREHENSIONS, nodes_of
from unknot.program.pieces import Piece, ProgramText, read
from unknot.program.renaming import Renaming, renamed
from unknot.program.scopes import Names, Variable, parameters

_SPELLED = re.compile(r"(?<=Name\(id=')\w+|(?<=arg\(arg=')\w+|(?<=Global\(names=).*?\]")
_RENAMABLE = (ast.Name, ast.arg, ast.Global, ast.Nonlocal)
_DECISIVE = 1000
"""The votes of a place in a signature, which outweighs any similarity of statements."""


def undo_renames(original: str, candidate: str) -> str:
    """A rename stays wherever undoing it could change which variable a name means."""
    before, after = read(original), read(candidate)
    old_names, names = Names(before.tree), Names(after.tree)
    if any((None, name) in names.variables for name in SEE_VARIABLES):
        return candidate
    renaming, done = Renaming(names), set()
    for variable in names.variables:
        renaming.give(variable, variable[1])
    for (variable, name), _ in _votes(before, old_names, after, names).most_common():
        is_free = variable not in done and not renaming.is_keyword(variable)
        if is_free and _is_plain(variable, names) and not renaming.clashes(variable, name):
            renaming.give(variable, name)
            done.add(variable)
    code = renamed(candidate, names, renaming.chosen) or candidate
    return code if _constants(read(code)) == _constants(after) else candidate


def _constants(program: ProgramText) -> list[object]:
    """A renaming changes the text in `f"{x=}"`."""
    return [node.value for node in nodes_of(program.tree, ast.Constant)]


def _votes(
    before: ProgramText, old_names: Names, after: ProgramText, names: Names
) -> Counter[tuple[Variable, str]]:
    """How often each new variable stands where one of the student's stood."""
    known = {(scope.path, name) for scope, name in old_names.variables if scope}
    votes: Counter[tuple[Variable, str]] = Counter()
    old_scopes = by_scope(before.pieces)
    for path, places in by_scope(after.pieces).items():
        old = [before.pieces[place] for place in old_scopes.get(path, ())]
        new = [after.pieces[place] for place in places]
        for old_node, node, weight in _counterparts(old, new):
            was = old_names.variable_at.get(old_node, (None, ""))
            scope, name = names.variable_at.get(node, (None, ""))
            is_free = weight == _DECISIVE or (scope and isinstance(scope.node, COMPREHENSIONS))
            fresh = scope and (is_free or (scope.path, name) not in known)
            if fresh and was[0] and name != was[1] and name != "_":
                votes[(scope, name), was[1]] += weight
    return votes


def _counterparts(old: list[Piece], new: list[Piece]) -> Iterator[tuple[ast.AST, ast.AST, int]]:
    shapes = ([_SPELLED.sub("", piece.key) for piece in side] for side in (old, new))
    for i, j in equal_pairs(*shapes):
        yield from ((a, b, 1) for a, b in zip(old[i].nodes(), new[j].nodes(), strict=False))
    same = {piece.key for piece in old} & {piece.key for piece in new}
    targets = dict(_loops(old)) | dict(_loops([piece for piece in old if piece.key not in same]))
    for source, target in _loops([piece for piece in new if piece.key not in same]):
        if source in targets and type(target) is type(targets[source]):
            pairs = zip(ast.walk(targets[source]), ast.walk(target), strict=False)
            yield from ((a, b, 1) for a, b in pairs)
    old_parameters, new_parameters = _parameters(old), _parameters(new)
    if len(old_parameters) == len(new_parameters):
        taken = {parameter.arg for parameter in old_parameters}
        signature = zip(old_parameters, new_parameters, strict=True)
        yield from ((a, b, _DECISIVE) for a, b in signature if b.arg not in taken)


def _parameters(pieces: list[Piece]) -> list[ast.arg]:
    return next((parameters(piece.node) for piece in pieces if piece.keyword == "def"), [])


def _loops(pieces: list[Piece]) -> Iterator[tuple[str, ast.expr]]:
    """The shape of what each loop or comprehension goes through, and its target."""
    for piece in pieces:
        for node in (piece.node, *piece.nodes()):
            if isinstance(node, ast.For | ast.comprehension):
                yield _SPELLED.sub("", ast.dump(node.iter)), node.target


def _is_plain(variable: Variable, names: Names) -> bool:
    """Neither a member of a class, nor a function or an import."""
    if variable[0] is None or isinstance(variable[0].node, ast.ClassDef):
        return False
    return all(isinstance(mention.node, _RENAMABLE) for mention in names.variables[variable])
