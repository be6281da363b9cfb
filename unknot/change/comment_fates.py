"""Which of the student's comments are still true after a change, and which have lost their code."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise

from unknot.change.alignment import Alignment
from unknot.change.contrast import identity
from unknot.change.polarity import is_inverted, is_still_asked
from unknot.change.remarks import Remark, remarks
from unknot.core.errors import SourceError
from unknot.core.source import lines
from unknot.program.nodes import JUMPS, LOOPS, names
from unknot.program.pieces import Piece, ProgramText, is_comment, read

_BRANCHES = frozenset({"if", "elif", "else", "except", "case"})
_MOST_STACKED = 2  # statements whose comments may meet at one new statement
_STARTING_VALUE = r"= *(\[\]|\{\}|''|\"\"|-?\d+)$"
_MECHANICS = {
    r"\b(loop|iterat)\w*": r"\b(for|while)\b",
    r"\b(empty (list|dict|string|set)|initial|init\b|assum)": _STARTING_VALUE,
    r"\b(start|begin)\w* (at|with|from)\b": _STARTING_VALUE + "|range",
    r"\b(append|increment|increase)\w*": r"append|\+=",
    r"\b(flag|break|continue)\b": r"\b(True|False|break|continue)\b",
}
"""Words for how code works, each with a pattern for code that still works so."""
_OF_A_FLAG = re.compile(r"\b(not?|yet|true|false|default|until|unless|so far)\b", re.IGNORECASE)
_ASKS = re.compile(r"\b(if|when|whether)\b|\?", re.IGNORECASE)


class Fate(Enum):
    STAYS = auto()
    GONE = auto()
    """The code that it described is not there any more."""
    INVERTED = auto()
    """The test that it described now asks the opposite."""
    HOMELESS = auto()
    """Its code is still there, but shares a line with other code, or is not where it now stands."""


@lru_cache(maxsize=256)
def fates(before: str, after: str) -> tuple[tuple[Remark, Fate], ...]:
    """For each comment of `before`, whether or not `after` has it. Raises `SourceError`."""
    return tuple(_Judge(read(before), read(after)).fates()) if "#" in before else ()


def without_stale_comments(before: str, after: str) -> str:
    """`after`, less the comments whose code is gone or inverted. Never raises."""
    try:
        judged = fates(before, after)
    except SourceError:
        return after
    stale = {remark.text for remark, fate in judged if fate in (Fate.GONE, Fate.INVERTED)}
    if not stale:
        return after
    true = Counter(remark.text for remark, fate in judged if fate in (Fate.STAYS, Fate.HOMELESS))
    old, new, rows = read(before), read(after), lines(after)
    settled = {_setting(old, remark, before) for remark, fate in judged if fate is Fate.STAYS}
    for remark in sorted(remarks(new), key=lambda each: _setting(new, each, after) not in settled):
        true[remark.text] -= 1
        if remark.text in stale and true[remark.text] < 0:
            code = rows[remark.row].rstrip().removesuffix(remark.text).rstrip()
            rows[remark.row] = code and code + "\n" * rows[remark.row].count("\n")
    return "".join(rows)


def _setting(program: ProgramText, remark: Remark, code: str) -> tuple[str, str, bool]:
    """Tells comments with the same words apart."""
    key = program.pieces[remark.owner].key if remark.owner >= 0 else ""
    return remark.text, key, is_comment(lines(code)[remark.row])


class _Judge:
    def __init__(self, before: ProgramText, after: ProgramText) -> None:
        self._old, self._new = before.pieces, after.pieces
        self._remarks = remarks(before)
        # Without comments, so that taking one out changes the fate of none.
        bare = [replace(piece, above=(), trail="", inner=()) for piece in self._new]
        self._alignment = Alignment(self._old, bare)
        self._kept = self._alignment.kept
        self._now_at: dict[str, list[int]] = defaultdict(list)
        for remark in remarks(after):
            self._now_at[remark.text].append(remark.owner)

    def fates(self) -> Iterator[tuple[Remark, Fate]]:
        found = {remark: self._fate(remark) for remark in self._remarks}
        moved = [r for r, fate in found.items() if fate is Fate.STAYS and self._is_rewritten(r)]
        meeting = defaultdict(set)
        for remark in moved:
            meeting[tuple(self._now_at[remark.text])].add(remark.owner)
        for remark in moved:
            places = tuple(self._now_at[remark.text])
            if places and len(meeting[places]) > _MOST_STACKED:
                found[remark] = Fate.HOMELESS
        for one, other in pairwise(r for r, fate in found.items() if fate is Fate.STAYS):
            if self._has_overtaken(one, other):
                found[one] = Fate.HOMELESS
        yield from found.items()

    def _has_overtaken(self, first: Remark, second: Remark) -> bool:
        """Comments that changed places with new code no longer tell the steps in order."""
        one, other = self._now_at[first.text], self._now_at[second.text]
        if len(one) != 1 or len(other) != 1 or min(first.owner, second.owner, *other) < 0:
            return False
        same_scope = self._new[one[0]].scope == self._new[other[0]].scope
        is_new = any(self._has_lost_twin(each.owner) for each in (first, second))
        return same_scope and is_new and one > other

    def _is_rewritten(self, remark: Remark) -> bool:
        return remark.owner >= 0 and remark.owner not in self._kept

    def _fate(self, remark: Remark) -> Fate:
        if (was := remark.owner) < 0:
            return Fate.STAYS
        piece = self._old[was]
        if was in self._kept:
            return self._of_kept(remark)
        written = self._written[piece.scope]
        if piece.keyword in ("if", "elif", "while") and is_inverted(piece, written):
            return Fate.INVERTED
        if piece.keyword == "elif" and was + 1 in self._kept and not self._has_lost_twin(was + 1):
            return Fate.STAYS
        if self._heads_what_is_left(remark):
            return Fate.STAYS
        if not self._alignment.anchor(was).merged:
            return Fate.GONE
        if _is_bookkeeping(piece) and not self._heads_a_flags_work(remark):
            return Fate.GONE
        if self._is_merged_case(was):
            return Fate.HOMELESS if _survives(piece, written) else Fate.GONE
        heir = self._new[self._alignment.anchor(was).place]
        is_stale = self._tells_of_a_lost_test(remark) or self._tells_of_what_went(remark, heir)
        return Fate.GONE if is_stale else Fate.STAYS

    def _heads_what_is_left(self, remark: Remark) -> bool:
        """It stood above an `if` that has gone, tells of no test, and the work is still there."""
        header = self._old[was := remark.owner]
        if header.keyword != "if" or remark.row >= header.rows.start or _ASKS.search(remark.text):
            return False
        inside = {*ast.walk(header.node)}
        left = (self._old[at] for at in self._kept if at > was and self._old[at].node in inside)
        return any(not piece.is_header and not _is_bookkeeping(piece) for piece in left)

    def _heads_a_flags_work(self, remark: Remark) -> bool:
        """It stood above `found = False`, says nothing of that value, and `found` is still set."""
        flag, heir = self._old[remark.owner], self._new[self._alignment.anchor(remark.owner).place]
        match flag.node, heir.node:
            case ast.Assign([ast.Name(name)]), ast.Assign([ast.Name(other)]) if name == other:
                return remark.row < flag.rows.start and not _OF_A_FLAG.search(remark.text)
        return False

    def _of_kept(self, remark: Remark) -> Fate:
        """The statement may have been merged with its twin, or parted from its comment."""
        was, now = remark.owner, self._kept[remark.owner]
        header = _header_of(self._old, was)
        has_twin = header is not None and self._is_branch(header) and self._has_lost_twin(was)
        if has_twin and self._test_of(header or 0) not in self._kept:
            return Fate.GONE if _is_bookkeeping(self._old[was]) else Fate.HOMELESS
        places = self._now_at[remark.text]
        is_beside = not places or any(self._leads_to(place, now) for place in places)
        return Fate.STAYS if is_beside else Fate.HOMELESS

    def _leads_to(self, place: int, now: int) -> bool:
        """It is that statement, or new code in the same block that comes just before or after."""
        first, last = sorted((max(place, 0), now))
        between = (at for at in range(first, last + 1) if at != now)
        is_clear = not any(at in self._alignment.origin for at in between)
        return is_clear and _header_of(self._new, first) == _header_of(self._new, last)

    def _is_branch(self, was: int) -> bool:
        return self._old[was].keyword in _BRANCHES

    def _has_lost_twin(self, was: int) -> bool:
        return identity(self._old[was]) in self._lost

    @cached_property
    def _lost(self) -> Counter[tuple[tuple[str, ...], str]]:
        return Counter(map(identity, self._old)) - Counter(map(identity, self._new))

    @cached_property
    def _written(self) -> dict[tuple[str, ...], list[Piece]]:
        """The new statements of each function."""
        found = defaultdict(list)
        for place, piece in enumerate(self._new):
            if place not in self._alignment.origin:
                found[piece.scope].append(piece)
        return found

    def _test_of(self, header: int) -> int:
        """The header itself, or for an `else` the `if` or `elif` above it."""
        node = self._old[header].node
        return next(place for place, piece in enumerate(self._old) if piece.node is node)

    def _is_merged_case(self, was: int) -> bool:
        """It was one of several cases, and has no branch of its own any more."""
        piece, header = self._old[was], _header_of(self._old, was)
        if piece.keyword in ("elif", "except", "case"):
            return self._new[self._alignment.anchor(was).place].keyword != piece.keyword
        if header is None or not self._is_branch(header):
            header = _guard_before(self._old, was)
        elif not _has_other_case(self._old[header]):
            return False
        return header is not None and self._is_folded(self._test_of(header))

    def _is_folded(self, test: int) -> bool:
        if test in self._kept:
            return False
        anchor, scope = self._alignment.anchor(test), self._old[test].scope
        has_fewer = _branch_count(self._new, scope) < _branch_count(self._old, scope)
        return has_fewer or not (anchor.merged and self._new[anchor.place].is_header)

    def _tells_of_a_lost_test(self, remark: Remark) -> bool:
        """It is on or under an `if` that nothing asks any more. A heading may outlive that."""
        test = remark.owner
        if self._old[test].keyword != "if":
            test = _header_of(self._old, test) or 0
        header = self._old[test]
        if header.keyword != "if" or test in self._kept:
            return False
        written = self._written[header.scope]
        if is_still_asked(header, written) or any(p.keyword in ("if", "elif") for p in written):
            return False
        outer = _header_of(self._old, test)
        is_heading = remark.row < header.rows.start and (outer is None or outer in self._kept)
        return not is_heading or bool(_ASKS.search(remark.text))

    def _tells_of_what_went(self, remark: Remark, heir: Piece) -> bool:
        """It speaks of a loop, a starting value or a variable that the new statement lacks."""
        words = remark.text.lower()
        piece = self._old[remark.owner]
        is_alone = (
            sum(count for (scope, _), count in self._lost.items() if scope == piece.scope) == 1
        )
        for word, code in _MECHANICS.items():
            was_so = not is_alone or re.search(code, piece.text)
            if was_so and re.search(word, words) and not re.search(code, heir.text):
                return True
        left = {name for p in self._new if p.scope == heir.scope for name in names(p.parts)}
        gone = names(self._old[remark.owner].parts) - left
        return any(re.search(rf"\b{name}\b", remark.text) for name in gone if "_" in name[1:])


def _header_of(pieces: Sequence[Piece], place: int) -> int | None:
    """The header of the block that holds a piece."""
    outer = (at for at in range(place - 1, -1, -1) if pieces[at].depth < pieces[place].depth)
    return next(outer, None)


def _guard_before(pieces: Sequence[Piece], place: int) -> int | None:
    """The `if` just above, if it ends in a jump: what follows is then its other case."""
    last, piece = pieces[place - 1], pieces[place]
    if place and last.depth == piece.depth + 1 and isinstance(last.node, JUMPS):
        header = _header_of(pieces, place - 1)
        if header is not None and pieces[header].keyword in _BRANCHES and not piece.is_header:
            return header
    return None


def _has_other_case(header: Piece) -> bool:
    node = header.node
    if header.keyword != "if" or not isinstance(node, ast.If):
        return not isinstance(node, LOOPS)
    return bool(node.orelse) or isinstance(node.body[-1], ast.Return)


def _branch_count(pieces: Sequence[Piece], scope: tuple[str, ...]) -> int:
    return sum(piece.scope == scope and piece.keyword in _BRANCHES for piece in pieces)


def _is_bookkeeping(piece: Piece) -> bool:
    """It only steers, or notes the answer to a test."""
    match piece.node:
        case ast.Pass() | ast.Break() | ast.Continue() | ast.Return(None):
            return True
        case ast.Return(ast.Constant(bool())) | ast.Assign(value=ast.Constant(bool())):
            return True
    return False


def _survives(piece: Piece, written: Sequence[Piece]) -> bool:
    """Whether each of its literals is in the new code, or if it has none, each of its names."""

    def parts(pieces: Sequence[Piece], kind: type[ast.AST]) -> set[str]:
        return {ast.dump(n) for each in pieces for n in each.nodes() if isinstance(n, kind)}

    kind = ast.Constant if parts([piece], ast.Constant) else ast.Name
    return parts([piece], kind) <= parts(written, kind)
