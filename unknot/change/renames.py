"""Gives variables and parameters back the names that the student chose."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from unknot.change.alignment import by_scope, equal_pairs
from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.program.pieces import Piece, Program, read
from unknot.program.scopes import Mention, Names, Scope, Variable, parameters

_BY_TEXT = frozenset({"locals", "globals", "vars", "dir", "eval", "exec"})
_SPELLED = re.compile(r"(?<=Name\(id=')\w+|(?<=arg\(arg=')\w+|(?<=Global\(names=).*?\]")
_RENAMABLE = (ast.Name, ast.arg, ast.Global, ast.Nonlocal)
_DECISIVE = 1000
"""The votes of a place in a signature, which outweighs any likeness of statements."""


def undo_renames(original: str, candidate: str) -> str:
    """A rename stays wherever undoing it could change which variable a name means."""
    before, after = read(original), read(candidate)
    old_names, names = Names(before.tree), Names(after.tree)
    if any((None, name) in names.variables for name in _BY_TEXT):
        return candidate
    keywords = {node.arg for node in ast.walk(after.tree) if isinstance(node, ast.keyword)}
    chosen: dict[Mention, str] = {}
    spelled: dict[str, set[Mention]] = defaultdict(set)
    for mention in names.mentions:
        spelled[mention.name].add(mention)
    for ((home, current), name), _ in _votes(before, old_names, after, names).most_common():
        mentions = names.variables[home, current]
        by_keyword = current in keywords and any(isinstance(m.node, ast.arg) for m in mentions)
        if mentions[0] not in chosen and not by_keyword and _is_safe(home, mentions, spelled[name]):
            chosen |= dict.fromkeys(mentions, name)
            spelled[current].difference_update(mentions)
            spelled[name].update(mentions)
    return _rewrite(candidate, after.tree, chosen) if chosen else candidate


def _votes(
    before: Program, old_names: Names, after: Program, names: Names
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
            fresh = scope and ((scope.path, name) not in known or weight == _DECISIVE)
            if fresh and was[0] and name != was[1] and name != "_":
                votes[(scope, name), was[1]] += weight
    return votes


def _counterparts(old: list[Piece], new: list[Piece]) -> Iterator[tuple[ast.AST, ast.AST, int]]:
    shapes = ([_SPELLED.sub("", piece.key) for piece in side] for side in (old, new))
    for i, j in equal_pairs(*shapes):
        yield from ((a, b, 1) for a, b in zip(old[i].nodes(), new[j].nodes(), strict=False))
    targets = dict(_loops(old))
    for source, target in _loops(new):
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


def _is_safe(home: Scope | None, mentions: list[Mention], namesakes: set[Mention]) -> bool:
    """With one name, none of a variable's `mentions` would be confused with the `namesakes`."""
    if home is None or isinstance(home.node, ast.ClassDef):
        return False
    if not all(isinstance(mention.node, _RENAMABLE) for mention in mentions):
        return False
    between = {s for mention in mentions for s in mention.scope.outwards if home in s.outwards}
    for other in namesakes:
        owner = other.scope.owner(other.name)
        escapes = home in other.scope.outwards and not (owner and home in owner.outwards)
        if escapes or owner in between:
            return False
    return True


def _rewrite(code: str, tree: ast.Module, chosen: dict[Mention, str]) -> str:
    """`code` itself when the text cannot follow the tree, as in `f"{x=}"`."""
    rows = [line.encode() for line in lines(code)]
    edits = []
    for mention, name in chosen.items():
        row, column = vars(mention.node)["lineno"] - 1, vars(mention.node)["col_offset"]
        word = re.compile(rb"\b%b(?!\w)" % mention.name.encode())
        exact = mention.name.encode()
        if rows[row].startswith(exact, column) and isinstance(mention.node, ast.Name | ast.arg):
            edits.append((row, column, len(exact), name))
        elif found := word.search(rows[row], column):
            edits.append((row, found.start(), len(exact), name))
    for row, column, size, name in sorted(set(edits), reverse=True):
        rows[row] = rows[row][:column] + name.encode() + rows[row][column + size :]
    renamed = b"".join(rows).decode()
    try:
        same = ast.dump(parse(renamed)) == ast.dump(_renamed_tree(code, tree, chosen))
    except SourceError:
        return code
    return renamed if same else code


def _renamed_tree(code: str, shared: ast.Module, chosen: dict[Mention, str]) -> ast.Module:
    tree = parse(code)
    twins = dict(zip(ast.walk(shared), ast.walk(tree), strict=True))
    for mention, name in chosen.items():
        match node := twins[mention.node]:
            case ast.Name():
                node.id = name
            case ast.arg():
                node.arg = name
            case ast.Global() | ast.Nonlocal():
                node.names = [name if old == mention.name else old for old in node.names]
    return tree
