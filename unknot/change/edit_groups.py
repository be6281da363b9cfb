"""Which edits of a change evidently need each other."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, pairwise

from unknot.core.source import lines
from unknot.program.nodes import JUMPS
from unknot.program.pieces import CLAUSES, Piece, is_comment, read
from unknot.program.scopes import Names, bound_name

_LOOPS = {"while", "for"}
_MOVABLE = (ast.Compare, ast.Call, ast.BoolOp, ast.BinOp, ast.Subscript)


@dataclass
class _Side:
    """What an edit takes out, or what it puts in."""

    pieces: list[Piece] = field(default_factory=list)
    mentions: Counter[Hashable] = field(default_factory=Counter)
    bindings: Counter[Hashable] = field(default_factory=Counter)
    contents: Counter[Hashable] = field(default_factory=Counter)
    """Its comments, statements and larger expressions."""

    @property
    def outline(self) -> list[str]:
        depth = min((piece.depth for piece in self.pieces), default=0)
        return [piece.keyword for piece in self.pieces if piece.depth == depth and piece.keyword]

    @property
    def exits(self) -> int:
        return sum(isinstance(piece.node, JUMPS) for piece in self.pieces)


class _Effect:
    def __init__(self, rows: range, old: _Side, new: _Side) -> None:
        self.rows = rows
        self.pieces = old.pieces + new.pieces
        self.defines = _differing(old.bindings, new.bindings)
        self.uses = _differing(old.mentions, new.mentions) | set(old.bindings | new.bindings)
        self.lost, self.gained = set(old.contents - new.contents), set(new.contents - old.contents)
        self.reshapes = old.outline != new.outline
        self.breaks_chain = self.reshapes and any(
            side.pieces[0].keyword in CLAUSES for side in (old, new) if side.pieces
        )
        self.exits = new.exits - old.exits
        self.has_exit = bool(old.exits or new.exits)
        self.is_loop_header = {piece.keyword for piece in self.pieces} in ({"while"}, _LOOPS)
        self.redefines = set(old.bindings & new.bindings)
        self.drops = set() if new.pieces else set(old.mentions)
        self.prints = any(piece.text.startswith("print(") for piece in old.pieces)
        self.is_deletion = not new.pieces
        self.is_blank = not (self.pieces or old.contents or new.contents)

    def needs(self, other: "_Effect") -> bool:
        """`other` uses what this defines, or takes up what this drops."""
        shares_variable = self.defines & other.uses or self.redefines & other.drops
        return bool(shares_variable or self.lost & other.gained)


def group(before: str, after: str, spans: Sequence[tuple[range, range]]) -> list[frozenset[int]]:
    old, new = _sides(before, [s[0] for s in spans]), _sides(after, [s[1] for s in spans])
    effects = [_Effect(span[0], *sides) for span, *sides in zip(spans, old, new, strict=True)]
    redefined = set[Hashable]().union(*(effect.redefines for effect in effects))
    for effect in effects:
        # A loop that goes belongs with the new value of what it sets, not of what it reads.
        if effect.defines & redefined:
            effect.drops &= effect.defines
    groups = {index: frozenset({index}) for index in range(len(spans))}
    pieces = read(before).pieces
    for a, b in chain(_links(effects, pieces), _chain_links(effects, pieces)):
        if b not in groups[a]:
            groups |= dict.fromkeys(groups[a] | groups[b], groups[a] | groups[b])
    return sorted(set(groups.values()), key=min)


def _links(effects: list[_Effect], pieces: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    starts = [piece.rows.start for piece in pieces if piece.keyword not in CLAUSES]
    for (a, first), (b, second) in combinations(enumerate(effects), 2):
        if first.needs(second) or second.needs(first):
            yield a, b
        elif b == a + 1:
            touching = not any(first.rows.stop <= row < second.rows.start for row in starts)
            if touching and _one_construct(first, second):
                yield a, b


def _chain_links(effects: list[_Effect], pieces: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    """A clause that comes or goes depends on edits to the other headers of its statement."""
    edit_at = {row: index for index, effect in enumerate(effects) for row in effect.rows}
    chains: dict[int, list[int]] = defaultdict(list)
    opened: dict[int, int] = {}
    for place, piece in enumerate(pieces):
        opened[piece.depth] = opened[piece.depth] if piece.keyword in CLAUSES else place
        if piece.is_header and piece.rows.start in edit_at:
            chains[opened[piece.depth]].append(edit_at[piece.rows.start])
    for indexes in chains.values():
        if any(effects[index].breaks_chain for index in indexes):
            yield from pairwise(indexes)


def _one_construct(first: _Effect, second: _Effect) -> bool:
    """Of two edits with no statement between them, neither makes sense alone."""
    if first.is_blank or second.is_blank:
        return first.rows.stop == second.rows.start
    if len({effect.pieces[0].scope for effect in (first, second) if effect.pieces}) > 1:
        return False
    return second.breaks_chain or _shift_output(first, second) or _shift_flow(first, second)


def _shift_output(first: _Effect, second: _Effect) -> bool:
    """One `print` goes, and the one beside it changes."""
    return first.prints and second.prints and first.is_deletion != second.is_deletion


def _shift_flow(first: _Effect, second: _Effect) -> bool:
    """A jump or a clause comes or goes, and its neighbour makes up for it."""
    if first.has_exit and second.has_exit:
        return bool(first.exits or second.exits) or first.breaks_chain
    return bool(second.exits and first.is_loop_header) or (first.breaks_chain and second.reshapes)


def _differing(old: Counter[Hashable], new: Counter[Hashable]) -> set[Hashable]:
    return set(old - new) | set(new - old)


def _sides(code: str, spans: list[range]) -> list[_Side]:
    program, source = read(code), lines(code)
    names = Names(program.tree)
    sides = [_Side() for _ in spans]
    side_at = {row: side for side, rows in zip(sides, spans, strict=True) for row in rows}
    for piece in program.pieces:
        if side := side_at.get(piece.rows.start):
            _add(side, piece, names)
    for row, side in side_at.items():
        if is_comment(source[row]):
            side.contents[source[row].strip()] += 1
    for side, rows in zip(sides, spans, strict=True):
        _forget_loop_variables(side, rows)
    return sides


def _forget_loop_variables(side: _Side, rows: range) -> None:
    """The variable of a loop that lies wholly inside an edit is of no concern to other edits."""
    for piece in side.pieces:
        if piece.keyword == "for" and vars(piece.node)["end_lineno"] <= rows.stop:
            for name in map(bound_name, ast.walk(piece.parts[0])):
                del side.mentions[piece.scope, name], side.bindings[piece.scope, name]


def _add(side: _Side, piece: Piece, names: Names) -> None:
    side.pieces.append(piece)
    side.contents.update(filter(None, [piece.trailing_comment.strip()]))
    side.contents.update(text.strip() for _, text in piece.inner)
    if not piece.keyword:
        side.contents[piece.scope, piece.key] += 1
    if piece.keyword in ("if", "elif", "while"):
        side.contents[piece.scope, ast.dump(piece.parts[0])] += 1
    for node in {piece.node, *piece.nodes()}:
        if isinstance(node, _MOVABLE) or _is_operand(node, piece):
            side.contents[piece.scope, ast.dump(node)] += 1
        scope, name = names.variable_at.get(node, (None, ""))
        if scope and not isinstance(scope.node, ast.expr):
            side.mentions[scope.path, name] += 1
            if bound_name(node) or isinstance(node, ast.arg):
                side.bindings[scope.path, name] += 1


def _is_operand(node: ast.AST, piece: Piece) -> bool:
    """A plain name or a negation that is a whole condition of an `and` or an `or`."""
    return isinstance(node, ast.Name | ast.UnaryOp) and any(
        isinstance(part, ast.BoolOp) and node in part.values for part in piece.parts
    )
