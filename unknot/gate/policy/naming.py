"""Whether the names in a suggestion say what they hold."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from unknot.program.model import ProgramModel
from unknot.program.nodes import DEFINITIONS, called, nodes_of
from unknot.program.pieces import read
from unknot.program.scopes import Names

_EMPTY = re.compile(r"_*(value|helper|temp|tmp|var|foo|func|[a-z]|)\d*|\w*[a-z]\d+", re.IGNORECASE)
_POSITIONS = re.compile(r"[ijk]|i?n?de?x|ind|pos|position|\w+_(index|idx|pos)")
_BUILT_IN = set(dir(builtins)) - {"_"}
_NOT_FOR = {
    "min": "^(max|largest|biggest|highest|longest|greatest|oldest)",
    "max": "^(min(_|$|imum)|smallest|lowest|shortest|youngest)",
    "Div": "^(total|sum|count)s?$",
}
_FLAGS = re.compile("flag|found|check|^(is|has|ok)")


class Holds(Enum):
    TRUTH = auto()
    NUMBER = auto()
    TEXT = auto()
    ITEMS = auto()
    TABLE = auto()
    POSITION = auto()
    ITEM = auto()
    """One of the items of a collection, in a loop."""
    DEFINITION = auto()


_BY_KIND: dict[type | None, Holds] = {
    bool: Holds.TRUTH,
    int: Holds.NUMBER,
    float: Holds.NUMBER,
    str: Holds.TEXT,
    list: Holds.ITEMS,
    set: Holds.ITEMS,
    tuple: Holds.ITEMS,
    dict: Holds.TABLE,
}
_IN_LOOPS = {Holds.POSITION, Holds.ITEM}
_Kinds = set[Holds | None]
"""What a variable is given. None is for what the program does not show."""


def misnamed(before: str, after: str) -> Iterator[str]:
    """The student's names that now hold another kind of thing, and new ones that hide a name."""
    old, new = _meanings(before), _meanings(after)
    defined = {name for (_, name), kinds in new.items() if Holds.DEFINITION in kinds}
    for (scope, name), kinds in new.items():
        if was := old.get((scope, name)):
            if None not in was | kinds and was.isdisjoint(kinds) and _misleads(name, was, kinds):
                yield name
        elif Holds.DEFINITION not in kinds:
            is_position = kinds == {Holds.ITEM} and _POSITIONS.fullmatch(name)
            if is_position or name in defined or name in _BUILT_IN:
                yield name


def _misleads(name: str, was: _Kinds, now: _Kinds) -> bool:
    """A counter may become a loop's variable, and a flag of 0 and 1 may become True or False."""
    if now == {Holds.ITEM}:
        return bool(_POSITIONS.fullmatch(name))
    return not (Holds.TRUTH in now and _FLAGS.search(name)) and not _IN_LOOPS & (was | now)


def contradicted(tree: ast.Module) -> set[str]:
    """Names such as `largest` for a `min`, and `total` for a quotient."""
    found = set()
    for node in nodes_of(tree, ast.Assign):
        match node:
            case ast.Assign([ast.Name(name)], value):
                made = called(value) or type(getattr(value, "op", None)).__name__
                if made in _NOT_FOR and re.search(_NOT_FOR[made], name.lower()):
                    found.add(name)
    return found


def says_nothing(name: str) -> bool:
    """As `value`, `x` and `count2` do."""
    return bool(_EMPTY.fullmatch(name))


def empty_names(before: str, after: str) -> Iterator[str]:
    """New names that say nothing. A loop's item may be one letter."""
    taken = {"_", *(mention.name for mention in Names(read(before).tree).mentions)}
    for (_, name), kinds in _meanings(after).items():
        if name not in taken and says_nothing(name) and not (len(name) == 1 and kinds <= _IN_LOOPS):
            yield name


@lru_cache(maxsize=32)
def _meanings(code: str) -> dict[tuple[tuple[str, ...], str], _Kinds]:
    """Of the variables and definitions in each function. Parameters and imports are left out."""
    program = ProgramModel(code)
    found: dict[tuple[tuple[str, ...], str], _Kinds] = defaultdict(set)
    for mention in program.names.mentions:
        place, node = (mention.scope.path, mention.name), mention.node
        if isinstance(node, DEFINITIONS):
            found[place].add(Holds.DEFINITION)
        elif mention.binds and isinstance(node, ast.Name):
            found[place] |= _given(program, node)
    return {place: kinds for place, kinds in found.items() if kinds}


def _given(program: ProgramModel, target: ast.Name) -> _Kinds:
    parent = program.parent[target]
    match parent, program.parent.get(parent):
        case (ast.AugAssign(), _):
            return set()
        case (ast.Assign(_, value) | ast.AnnAssign(value=ast.expr() as value), _):
            return {_BY_KIND.get(program.kind(value))}
        case (ast.For(iter=items) | ast.comprehension(iter=items), _):
            return {Holds.POSITION if program.kind(items) is range else Holds.ITEM}
        case (ast.Tuple(elts), ast.For(iter=items) | ast.comprehension(iter=items)):
            if called(items) == "enumerate" and target is elts[0]:
                return {Holds.POSITION}
            return {Holds.ITEM if called(items) in ("enumerate", "zip") else Holds.POSITION}
    return {None}
