"""Whether the names in a suggestion say what they hold."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from unknot.program.nodes import COMPREHENSIONS, DEFINITIONS, called, nodes_of
from unknot.program.pieces import Piece, ProgramText

_EMPTY = re.compile(r"_*(value|helper|temp|tmp|var|foo|func|[a-z]|)\d*|\w*[a-z]\d+", re.IGNORECASE)
_POSITIONS = re.compile(r"[ijk]|i?n?de?x|ind|pos|position|\w+_(index|idx|pos)")


class Holds(Enum):
    TRUTH = auto()
    NUMBER = auto()
    TEXT = auto()
    ITEMS = auto()
    TABLE = auto()
    POSITION = auto()
    ITEM = auto()
    """One of the items of a collection, in a loop."""


_GIVEN_BY = {
    **dict.fromkeys(("any", "all", "bool", "isinstance"), Holds.TRUTH),
    **dict.fromkeys(("sum", "len", "int", "float", "count", "abs", "ord", "prod"), Holds.NUMBER),
    **dict.fromkeys(("str", "join", "input", "lower", "upper", "strip", "format"), Holds.TEXT),
    **dict.fromkeys(("list", "set", "tuple", "sorted", "split"), Holds.ITEMS),
    **dict.fromkeys(("dict", "Counter", "defaultdict", "fromkeys"), Holds.TABLE),
}
_Meanings = dict[tuple[tuple[str, ...], str], set[Holds | None]]


def misnamed(old: ProgramText, new: ProgramText) -> Iterator[str]:
    """The student's names that now hold another kind of thing, and new ones that hide a name."""
    before, after = _meanings(old), _meanings(new)
    defined = {node.name for node in nodes_of(new.tree, *DEFINITIONS)}
    for (scope, name), kinds in after.items():
        was = before.get((scope, name))
        if was is None:
            is_index_name = kinds == {Holds.ITEM} and _POSITIONS.fullmatch(name)
            hides = name in defined or (hasattr(builtins, name) and name != "_")
            if is_index_name or (hides and kinds != {None}):
                yield name
        elif None not in was | kinds and was.isdisjoint(kinds) and _misleads(name, was, kinds):
            yield name


def _misleads(name: str, was: set[Holds | None], now: set[Holds | None]) -> bool:
    """A counter may become a loop's variable, and a flag of 0 and 1 may become True or False."""
    if now == {Holds.ITEM}:
        return bool(_POSITIONS.fullmatch(name))
    if Holds.TRUTH in now and re.search("flag|found|check|^(is|has|ok)", name):
        return False
    return not {Holds.POSITION, Holds.ITEM} & (was | now)


def says_nothing(name: str) -> bool:
    """As `value`, `x` and `count2` do."""
    return bool(_EMPTY.fullmatch(name))


def empty_names(old: ProgramText, new: ProgramText) -> Iterator[str]:
    """New names that say nothing. A loop's item may be short."""
    taken = {name for _, name in _meanings(old)} | {a.arg for a in nodes_of(old.tree, ast.arg)}
    taken |= {node.name for node in nodes_of(old.tree, *DEFINITIONS)}
    for (_, name), kinds in _meanings(new).items():
        is_short_item = len(name) == 1 and kinds <= {Holds.POSITION, Holds.ITEM}
        if name not in taken and name != "_" and says_nothing(name) and not is_short_item:
            yield name
    for node in nodes_of(new.tree, *DEFINITIONS):
        if node.name not in taken and says_nothing(node.name):
            yield node.name


def _meanings(program: ProgramText) -> _Meanings:
    """What each assignment or loop puts in each variable. None is for what does not show."""
    found: _Meanings = defaultdict(set)
    for piece in program.pieces:
        known = dict(_given(piece))
        for node in piece.nodes():
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node in known:
                found[piece.scope, node.id].add(known[node])
            elif isinstance(node, ast.arg):
                found[piece.scope, node.arg].add(None)
    return found


def _given(piece: Piece) -> Iterator[tuple[ast.AST, Holds | None]]:
    for node in (piece.node, *piece.nodes()) if piece.keyword != "else" else ():
        match node:
            case ast.Assign(targets, value):
                yield from ((each, None) for target in targets for each in ast.walk(target))
                yield from ((target, _holds(value)) for target in targets)
            case ast.AnnAssign(target, value=ast.expr() as value) | ast.NamedExpr(target, value):
                yield target, _holds(value)
            case ast.For(target, items) | ast.comprehension(target, items):
                kind = Holds.POSITION if called(items) == "range" else Holds.ITEM
                yield from ((each, kind) for each in ast.walk(target))
                if called(items) == "enumerate" and isinstance(target, ast.Tuple):
                    yield target.elts[0], Holds.POSITION
                elif isinstance(target, ast.Tuple) and called(items) != "zip":
                    yield from ((each, None) for each in target.elts)


def _holds(value: ast.expr) -> Holds | None:
    match value:
        case ast.Constant(bool()) | ast.Compare() | ast.UnaryOp(ast.Not()):
            return Holds.TRUTH
        case ast.Constant(int() | float()):
            return Holds.NUMBER
        case ast.Constant(str()) | ast.JoinedStr():
            return Holds.TEXT
        case ast.Dict() | ast.DictComp():
            return Holds.TABLE
        case ast.List() | ast.Set() | ast.Tuple():
            return Holds.ITEMS
    return Holds.ITEMS if isinstance(value, COMPREHENSIONS) else _GIVEN_BY.get(called(value))
